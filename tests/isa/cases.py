"""Every instruction that QEMU can judge, as cases for differential.py.

Sources are a1 to a3 and fa1 to fa3, results go to a0 and fa0, and a4 holds an address.
"""

import functools

import support
from differential import ARENA, Case
from operands import DOUBLE, SINGLE
from rows import BASIC_SETTINGS, ROUNDING_SETTINGS, Addresses, RowMaker

STATIC_MODES = ("rne", "rtz", "rdn", "rup", "rmm")
IMMEDIATES = (0, 1, -1, 2047, -2048)
AMO_OPERATIONS = "swap add xor and or min max minu maxu".split()
SEQUENCES = 40


class Cases:
    def __init__(self, xlen):
        self.xlen = xlen
        self.rng = support.seeded_random("isa", xlen)
        self.maker = RowMaker(self.rng, xlen)
        self.integer_rows = self.maker.integer_rows()
        # Enough to show which registers and lanes an instruction reads and writes.
        self.few_integer_rows = self.integer_rows[:6:2]

    def for_xlen(self, common, rv64="", rv32=""):
        return f"{common} {rv64 if self.xlen == 64 else rv32}".split()

    # Integers

    @property
    def binary_names(self):
        return self.for_xlen(
            "add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu "
            "sh1add sh2add sh3add andn orn xnor min minu max maxu rol ror bclr bext binv bset "
            "clmul clmulh clmulr",
            "addw subw sllw srlw sraw mulw divw divuw remw remuw "
            "add.uw sh1add.uw sh2add.uw sh3add.uw rolw rorw")

    def integer(self):
        for name in self.binary_names:
            yield from self._with_registers(name, ["a0,a1,a2", "a1,a1,a2", "a2,a1,a2", "a1,a1,a1",
                                                   "zero,a1,a2", "a0,zero,a2", "a0,a1,zero"])
        for name in self.for_xlen("clz ctz cpop sext.b sext.h zext.h orc.b rev8", "clzw cpopw"):
            yield from self._with_registers(name, ["a0,a1", "a1,a1", "zero,a1", "a0,zero"])
        for name in self.for_xlen("addi slti sltiu xori ori andi", "addiw"):
            yield from self._with_immediates(name, (*IMMEDIATES, self.rng.randint(-70, 70)))
        for name in self.for_xlen("slli srli srai rori bclri bexti binvi bseti", "slli.uw"):
            yield from self._with_immediates(name, self._shift_amounts(self.xlen))
        for name in self.for_xlen("", "slliw srliw sraiw roriw"):
            yield from self._with_immediates(name, self._shift_amounts(32))
        for upper in (0, 1, 0x7ffff, 0x80000, 0xfffff):
            yield from self._brief(f"lui a0,{upper}; lui zero,{upper}",
                                   f"1:; auipc a0,{upper}; {self._relative_to('1b')}")
        yield from self._defined_by_the_specification()
        yield from self._compressed_integer()

    def _brief(self, *codes):
        return [Case(code, self.few_integer_rows) for code in codes]

    def _with_registers(self, name, operand_lists):
        yield Case(f"{name} {operand_lists[0]}", self.integer_rows)
        yield from self._brief(*(f"{name} {operands}" for operands in operand_lists[1:]))

    def _with_immediates(self, name, immediates):
        rows = self.integer_rows[::2]
        yield from (Case(f"{name} a0,a1,{value}", rows) for value in immediates)
        yield from self._brief(*(f"{name} {registers},{immediates[-1]}"
                                 for registers in ("a1,a1", "zero,a1", "a0,zero")))

    def _shift_amounts(self, bits):
        return 0, 1, bits // 2, bits - 1, self.rng.randrange(2, bits)

    @staticmethod
    def _relative_to(label):
        """The two programs lay out their code differently, so an address in a0 must cancel."""
        return f"lui t1,%hi({label}); addi t1,t1,%lo({label}); sub a0,a0,t1"

    def _defined_by_the_specification(self):
        """QEMU 7.2 lacks Zicond, and its ctzw is wrong when the low word is zero."""
        for rd in ("a0", "a1", "a2", "zero"):
            for funct3, skip in ((5, "beqz"), (7, "bnez")):  # czero.eqz, czero.nez
                yield Case(f".insn r 0x33,{funct3},7,{rd},a1,a2", self.integer_rows,
                           definition=f"li t0,0; {skip} a2,1f; mv t0,a1; 1:; mv {rd},t0")
            if self.xlen == 64:
                yield Case(f"ctzw {rd},a1", self.integer_rows,
                           definition=f"bseti t0,a1,32; ctz {rd},t0")

    def _compressed_integer(self):
        for name in self.for_xlen("c.add c.mv c.sub c.xor c.or c.and", "c.addw c.subw"):
            yield from self._with_registers(name, ["a1,a2", "a1,a1"])
        for name in self.for_xlen("c.addi c.li c.andi", "c.addiw"):
            yield from self._brief(*(f"{name} a1,{value}" for value in (-32, -1, 0, 10, 21, 31)))
        for name in ("c.slli", "c.srli", "c.srai"):
            yield from self._brief(*(f"{name} a1,{n}" for n in self._shift_amounts(self.xlen)[1:]))
        yield from self._brief(
            "c.slli64 a1; c.srli64 a2; c.srai64 a3",  # hints: shifts by zero
            "c.nop", "c.li zero,1; c.mv zero,a1; c.add zero,a1; c.slli zero,1; mv a0,zero",
            *(f"c.lui a0,{upper}" for upper in (1, 31, 0xfffe0, 0xfffff)),
            *(f"c.addi4spn a0,sp,{value}; sub a0,a0,sp" for value in (4, 340, 680, 1020)),
            *(f"mv t0,sp; c.addi16sp sp,{value}; sub a0,sp,t0; mv sp,t0"
              for value in (-512, -16, 160, 336, 496)))

    # Branches, jumps and CSRs

    def control(self):
        for name in "beq bne blt bge bltu bgeu".split():
            yield Case(f"{name} a1,a2,1f; addi a0,a0,1; 1:", self.integer_rows)
            yield Case(f"j 2f; 1:; addi a0,a0,1; ret; 2:; {name} a1,zero,1b", self.integer_rows)
            yield from self._brief(f"{name} a1,a1,1f; addi a0,a0,1; 1:")
        for name in ("c.beqz", "c.bnez"):
            yield Case(f"{name} a1,1f; addi a0,a0,1; 1:", self.integer_rows)
        yield from self._jumps()
        yield from self._csrs()
        yield from self._brief("fence; fence r,w; fence.tso; addi a0,a1,1", "fence.i; addi a0,a1,1")

    def _jumps(self):
        """Each indirect jump lands on one of two targets, depending on a1."""
        def targets(after):
            return f"1:; addi a3,a3,1; 2:; addi a3,a3,2; addi a3,a3,4; {after}"

        choose = "lui a5,%hi(2f); addi a5,a5,%lo(2f); andi t0,a1,5; add a5,a5,t0"
        link = self._relative_to("1b")
        yield from self._brief(
            f"jal a0,2f; {targets(link)}",
            f"c.j 2f; {targets('')}",
            f"{choose}; c.jr a5; {targets('')}",
            f"{choose}; jalr a5,0(a5); {targets(f'mv a0,a5; {link}')}",
            *(f"{choose}; addi a5,a5,{-offset}; jalr a0,{offset}(a5); {targets(link)}"
              for offset in (0, 1, 2047, -2047)),
            *(f"mv t2,ra; {choose}; {call}; 1:; mv a0,ra; {link}; mv ra,t2; ret; "
              "2:; addi a3,a3,1; ret"
              for call in ["c.jalr a5", "jalr ra,0(a5)"] + ["c.jal 2f"] * (self.xlen == 32)))

    def _csrs(self):
        for csr in ("fflags", "frm", "fcsr"):
            for name in ("csrrw", "csrrs", "csrrc"):
                yield from self._brief(
                    *(f"{name} {rd},{csr},{rs1}"
                      for rd, rs1 in (("a0", "a1"), ("a1", "a1"), ("zero", "a1"), ("a0", "zero"))),
                    *(f"{name}i a0,{csr},{value}" for value in (0, 2, 21, 31)))

    # Floats

    def rounded_arithmetic(self, s):
        return [*(f"{name}.{s} fa0,fa1,fa2" for name in ("fadd", "fsub", "fmul", "fdiv")),
                *(f"{name}.{s} fa0,fa1,fa2,fa3" for name in ("fmadd", "fmsub", "fnmadd", "fnmsub")),
                f"fsqrt.{s} fa0,fa1"]

    def unrounded(self, s):
        return [*(f"{name}.{s} fa0,fa1,fa2"
                  for name in ("fsgnj", "fsgnjn", "fsgnjx", "fmin", "fmax")),
                *(f"{name}.{s} a0,fa1,fa2" for name in ("feq", "flt", "fle")), f"fclass.{s} a0,fa1",
                *{"s": ["fmv.x.w a0,fa1", "fcvt.d.s fa0,fa1"],
                  "d": ["fmv.x.d a0,fa1"] * (self.xlen == 64),
                  "h": ["fmv.x.h a0,fa1", "fcvt.s.h fa0,fa1", "fcvt.d.h fa0,fa1"]}[s]]

    def narrowing(self, s):
        return [*(f"fcvt.{kind}.{s} a0,fa1" for kind in self.for_xlen("w wu", "l lu")),
                *["fcvt.s.d fa0,fa1"] * (s == "d")]

    def rounded_from_integer(self):
        return [f"fcvt.{kinds} fa0,a1" for kinds in self.for_xlen("s.w s.wu", "s.l s.lu d.l d.lu")]

    def exact_from_integer(self):
        names = self.for_xlen("fcvt.d.w fcvt.d.wu fmv.w.x", "fmv.d.x")
        return [f"{name} fa0,a1" for name in names]

    def single(self):
        return self._floats(SINGLE)

    def double(self):
        return self._floats(DOUBLE)

    def _floats(self, float_format):
        source, suffix = self.maker.floats[float_format], float_format.suffix
        make_rows = functools.partial(self.maker.float_rows, float_format)
        yield from self._in_every_mode(self.rounded_arithmetic(suffix),
                                       functools.partial(make_rows, source.arithmetic_kinds))
        yield from self._in_every_mode(self.narrowing(suffix),
                                       functools.partial(make_rows, source.conversion_kinds))

        rows = make_rows((*source.general_kinds, source.tiny), ROUNDING_SETTINGS)
        yield from (Case(code, rows) for code in self.unrounded(suffix))

        rows = make_rows((source.ordinary, source.edges))
        for code in (*self.rounded_arithmetic(suffix), *self.narrowing(suffix),
                     *self.unrounded(suffix)):
            yield from (Case(variant, rows) for variant in self._sharing_registers(code))

    def from_integer(self):
        yield from self._in_every_mode(self.rounded_from_integer(), self.maker.integer_rows)
        yield from (Case(code, self.integer_rows) for code in self.exact_from_integer())
        # fcvt.d.w and fcvt.d.s with rounding modes, which the assembler refuses to write.
        yield from self._brief(".insn r 0x53,7,0x69,fa0,a1,x0", ".insn r 0x53,1,0x21,fa0,fa1,f0")
        yield from self._brief(*(code.replace(",a1", ",zero") for code in
                                 self.rounded_from_integer() + self.exact_from_integer()))

    @staticmethod
    def _in_every_mode(codes, make_rows):
        dynamic_rows, static_rows = make_rows(ROUNDING_SETTINGS), make_rows(BASIC_SETTINGS)
        for code in codes:
            yield Case(f"{code},dyn", dynamic_rows)
            yield from (Case(f"{code},{mode}", static_rows) for mode in STATIC_MODES)

    @staticmethod
    def _sharing_registers(code):
        """The result goes to each source in turn, or to x0; then all sources are one register."""
        name, operands = code.split()
        rd, *sources = operands.split(",")
        for destination in sources if rd == "fa0" else ["zero"]:
            yield f"{name} {destination},{','.join(sources)}"
        yield f"{name} {rd}{',fa1' * len(sources)}"

    def sequences(self):
        """Random runs, in which formats, flags and modes carry from one instruction to the next."""
        for float_format in (SINGLE, DOUBLE):
            source, suffix = self.maker.floats[float_format], float_format.suffix
            rows = self.maker.float_rows(float_format, (source.positive, source.whole),
                                         ROUNDING_SETTINGS[:1] + ROUNDING_SETTINGS[-4:])
            usual = self.rounded_arithmetic(suffix) + self.unrounded(suffix)
            rare = [*self.rounded_arithmetic("s"), *self.unrounded("s"), *self.narrowing("s"),
                    *self.rounded_arithmetic("d"), *self.unrounded("d"), *self.narrowing("d"),
                    *self.rounded_from_integer(), *self.exact_from_integer(),
                    *(f"{name} a0,a1,a2" for name in self.binary_names[::4]),
                    *["frflags a0", "fsflags a0,a1", "fsflags a0,zero"] * 4,
                    *(f"fsrmi a0,{mode}" for mode in range(len(STATIC_MODES)))]
            for _ in range(SEQUENCES):
                codes = (self.rng.choice(self.rng.choice((usual, rare))) for _ in range(8))
                yield Case("; ".join(map(self._with_random_registers, codes)), rows)

    def _with_random_registers(self, code):
        name, operands = code.split()
        return name + " " + ",".join(
            f"{each[:-1]}{self.rng.randrange(4)}" if "a" in each else each
            for each in operands.split(","))

    # Memory

    def memory(self):
        accesses = {1: "lb lbu sb".split(), 2: "lh lhu sh flh fsh".split(),
                    4: self.for_xlen("lw sw flw fsw", "lwu"), 8: self.for_xlen("fld fsd", "ld sd")}
        for size, names in accesses.items():
            rows = self.maker.memory_rows(Addresses(self.rng, size).any())
            # An sp that points into another thread's stack counts as a stack overflow.
            sp_rows = [row for row in rows if all(each.region in (ARENA, column)
                                                  for column, each in enumerate(row.inputs))]
            for code in (code for name in names for code in self._accesses(name)):
                yield Case(code, sp_rows if "(sp)" in code else rows, uses_memory=True)

    def _accesses(self, name):
        def access(mnemonic, register, offset, base="a4"):
            code = f"addi {base},a4,{-offset}; {mnemonic} {register},{offset}({base})"
            return f"mv t0,sp; {code}; mv sp,t0" if base == "sp" else code

        register = "fa1" if name.startswith("f") else "a1"
        yield access(name, register, 0)
        yield access(name, register, self.rng.choice((-2047, -5, 2047)), base="sp")
        if name.startswith("l"):
            yield f"{name} zero,0(a4); {name} a4,0(a4); mv a0,a4"
        elif name.startswith("s"):
            yield access(name, "zero", 2047)
        elif name.startswith("fs"):
            # Unlike the random registers, this one has the same format in every lane.
            load = f"fcvt.{name[-1].replace('w', 's')}.w fa1,a1"
            yield f"{load}; {access(name, register, -8)}"
        if name in self.for_xlen("lw sw fld fsd", "ld sd", "flw fsw"):
            yield access(f"c.{name}", register, 8 * self.rng.randrange(16))
            yield access(f"c.{name}sp", register, 8 * self.rng.randrange(32), base="sp")

    def atomics(self):
        for suffix in self.for_xlen("w", "d"):
            addresses = Addresses(self.rng, 4 if suffix == "w" else 8)
            rows = self.maker.memory_rows(addresses.aligned())
            for operation in AMO_OPERATIONS:
                name = f"amo{operation}.{suffix}"
                for code in (f"{name} a0,a1,(a4)", f"{name}.aqrl a1,a1,(a4)",
                             f"{name}.aq zero,a1,(a4)", f"{name}.rl a4,zero,(a4); mv a0,a4"):
                    yield Case(code, rows, uses_memory=True)

            # Lanes that share a word behave unlike threads that take turns: see test_lockstep.py.
            rows = self.maker.memory_rows(addresses.distinct())
            lr, sc = f"lr.{suffix}", f"sc.{suffix}"
            for code in (f"{lr} a0,(a4); {sc} a2,a1,(a4)", f"{sc} a2,a1,(a4)",
                         f"{lr}.aq zero,(a4); {sc}.rl a1,a1,(a4); {sc} a2,a3,(a4)",
                         f"{lr} a0,(a4); {sc} zero,zero,(a4)"):
                yield Case(code, rows, uses_memory=True)


GROUPS = (Cases.integer, Cases.control, Cases.single, Cases.double, Cases.from_integer,
          Cases.sequences, Cases.memory, Cases.atomics)
