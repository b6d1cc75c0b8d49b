"""Cases for Zfh, and for the extensions that QEMU 7.2 lacks.

Each of the latter has a `definition`, which spells out its specification in older instructions.
"""

import math

from cases import STATIC_MODES, Cases
from differential import Case
from operands import DOUBLE, HALF, SINGLE
from rows import Addresses

FORMATS = (HALF, SINGLE, DOUBLE)
# Zfa's table of fli's constants, by index.
CONSTANTS = (-1, "min", 2 ** -16, 2 ** -15, 2 ** -8, 2 ** -7, 0.0625, 0.125, 0.25, 0.3125, 0.375,
             0.4375, 0.5, 0.625, 0.75, 0.875, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 8, 16, 128, 256,
             2 ** 15, 2 ** 16, "inf", "nan")


def constant_text(value):
    """As C's %a prints it."""
    if isinstance(value, str):
        return value
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def constant_bits(value, float_format):
    if value == "min":
        return 1 << float_format.fraction_bits
    if value == 2 ** 16 and float_format is HALF:
        value = math.inf
    return float_format.encode(float(value))


def with_room(code):
    return f"addi sp,sp,-16; {code}; addi sp,sp,16"


def load_bits(register, bits):
    return with_room(f"li t0,{bits % 2 ** 32}; sw t0,0(sp); li t0,{bits >> 32}; sw t0,4(sp); "
                     f"fld {register},0(sp)")


class ExtensionCases(Cases):
    def _rows(self, float_format, *kinds):
        source = self.maker.floats[float_format]
        return self.maker.float_rows(float_format, [getattr(source, kind) for kind in kinds])

    @staticmethod
    def _each_mode(codes, rows):
        return [Case(f"{code},{mode}", rows) for code in codes for mode in ("dyn", "rmm")]

    def half(self):
        rows = self._rows(HALF, "ordinary", "edges", "any_bits", "close", "short", "tiny", "huge")
        yield from self._each_mode(self.rounded_arithmetic("h") + self.narrowing("h"), rows)
        yield from (Case(code, rows) for code in self.unrounded("h"))
        for wider in (SINGLE, DOUBLE):
            yield from self._each_mode([f"fcvt.h.{wider.suffix} fa0,fa1"],
                                       self._rows(wider, "edges", "ordinary", "half_limits"))
        yield from self._each_mode(
            [f"fcvt.h.{kind} fa0,a1" for kind in self.for_xlen("w wu", "l lu")], self.integer_rows)
        yield from self._brief("fmv.h.x fa0,a1")

    def additional_floats(self):
        for float_format in FORMATS:
            s = float_format.suffix
            for value in CONSTANTS:
                yield Case(f"fli.{s} fa0,{constant_text(value)}", self.few_integer_rows[::2],
                           definition=load_bits(
                               "fa0", float_format.box | constant_bits(value, float_format)))
            rows = self._rows(float_format, "ordinary", "edges", "close", "zeros")
            ordered = f"feq.{s} t0,fa1,fa1; feq.{s} t1,fa2,fa2; and t0,t0,t1"
            for name in ("fmin", "fmax"):
                yield Case(f"{name}m.{s} fa0,fa1,fa2", rows,
                           definition=f"{ordered}; {name}.{s} fa0,fa1,fa2; bnez t0,1f; "
                                      f"fadd.{s} fa0,fa1,fa2,rne; 1:")
            for name in ("flt", "fle"):
                yield Case(f"{name}q.{s} a0,fa1,fa2", rows,
                           definition=f"{ordered}; li a0,0; beqz t0,1f; {name}.{s} a0,fa1,fa2; 1:")
            yield from self._rounding(float_format)
        yield self._modular_conversion()
        if self.xlen == 32:
            yield Case("fmvh.x.d a0,fa1", self.few_integer_rows,
                       definition=with_room("fsd fa1,0(sp); lw a0,4(sp)"))
            yield Case("fmvp.d.x fa0,a1,a2", self.integer_rows,
                       definition=with_room("sw a1,0(sp); sw a2,4(sp); fld fa0,0(sp)"))

    def _rounding(self, float_format):
        """Adding the least power of two whose last place is 1 rounds a smaller number."""
        s = float_format.suffix
        rows = self._rows(float_format, "ordinary", "edges", "halves", "any_bits")
        power = load_bits("ft0", float_format.box
                          | float_format.encode(2 ** float_format.fraction_bits))
        for mode in ("dyn", *STATIC_MODES):
            for name, restore in (("fround", "fsflags t2"), ("froundnx", "")):
                yield Case(
                    f"{name}.{s} fa0,fa1,{mode}", rows,
                    definition=f"{power}; feq.{s} t0,fa1,fa1; frflags t2; fmax.{s} fa0,fa1,fa1; "
                               f"beqz t0,1f; fabs.{s} ft1,fa1; flt.{s} t0,ft1,ft0; beqz t0,1f; "
                               f"fsgnj.{s} ft0,ft0,fa1; fadd.{s} ft1,fa1,ft0,{mode}; "
                               f"fsub.{s} ft1,ft1,ft0,rne; fsgnj.{s} fa0,ft1,fa1; {restore}; 1:")

    def _modular_conversion(self):
        """The significand, in t1 and a0, is shifted bit by bit until its exponent, t2, is 0."""
        w = "w" * (self.xlen == 64)
        rows = self._rows(DOUBLE, "edges", "any_bits", "halves", "word_range", "above_words",
                          "integer_limits")
        return Case("fcvtmod.w.d a0,fa1,rtz", rows, definition=with_room(
            "fcvt.w.d zero,fa1,rtz; fsd fa1,0(sp); lw a0,0(sp); lw t1,4(sp); srli t2,t1,20; "
            f"andi t2,t2,0x7ff; addi t2,t2,-1075; slli{w} t1,t1,12; srli{w} t1,t1,12; "
            f"bseti t1,t1,20; 1:; bgez t2,2f; srli{w} a0,a0,1; slli{w} t0,t1,31; or a0,a0,t0; "
            f"srli t1,t1,1; addi t2,t2,1; j 1b; 2:; beqz t2,3f; slli{w} a0,a0,1; addi t2,t2,-1; "
            f"j 2b; 3:; lw t1,4(sp); bgez t1,4f; neg{w} a0,a0; 4:"))

    def small_extensions(self):
        """Zcb, the cache's instructions, and those that do next to nothing."""
        expansions = {"c.zext.b a1": "andi a1,a1,255", "c.not a1": "xori a1,a1,-1",
                      "c.mul a1,a2": "mul a1,a1,a2",
                      **{f"c.{name} a1": f"{name} a1,a1"
                         for name in self.for_xlen("sext.b sext.h zext.h", "zext.w")},
                      **{f"mop.r.{n} a0,a1": "li a0,0" for n in range(32)},
                      **{f"mop.rr.{n} a0,a1,a2": "li a0,0" for n in range(8)},
                      **{f"c.mop.{n}": "nop" for n in range(1, 16, 2)},
                      "mop.r.7 zero,a1; mv a0,zero": "li a0,0",
                      "wrs.nto; wrs.sto; pause; mv a0,zero": "li a0,0",
                      "prefetch.i 0(a1); prefetch.r 32(a1); prefetch.w -64(a1)": "nop"}
        yield from (Case(code, self.few_integer_rows, definition=meaning)
                    for code, meaning in expansions.items())

        for size, names in ((1, ("lbu", "sb")), (2, ("lhu", "lh", "sh"))):
            rows = self.maker.memory_rows(Addresses(self.rng, size).distinct())[:4]
            for code in (f"addi a4,a4,{-offset}; c.{name} a1,{offset}(a4)"
                         for name in names for offset in range(0, 4, size)):
                yield Case(code, rows, uses_memory=True, definition=code.replace("c.", ""))

        rows = self.maker.memory_rows(Addresses(self.rng, 1).in_arena())
        yield Case("cbo.clean (a4); cbo.flush (a4); cbo.inval (a4)", rows, True, definition="nop")
        yield Case("cbo.zero (a4)", rows, True, definition="andi t0,a4,-64; " + "; ".join(
            f"sw zero,{offset}(t0)" for offset in range(0, 64, 4)))


EXTENSION_GROUPS = (ExtensionCases.half, ExtensionCases.additional_floats,
                    ExtensionCases.small_extensions)
