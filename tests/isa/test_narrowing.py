"""--isa, and the messages that name an extension. Expected values are from the specification."""

import unittest

import support
from differential import architecture

EXIT_ILLEGAL = 132
PROGRAM = ".option norvc\n.globl _start\n_start: {}\nli a7, 93; li t0, 93; ecall\n"

# An instruction, an ISA that is just enough for it, one that is not, and what that one lacks.
NEEDS = (
    ("mul a1, a1, a1", "rv32i_zmmul", "rv32iafdc", "Zmmul (part of M)"),
    ("div a1, a1, a1", "rv32im", "rv32i_zmmul", "M"),
    ("lr.w a1, (sp)", "rv32i_zalrsc", "rv32i_zaamo", "Zalrsc (part of A)"),
    ("fadd.s f0, f0, f0", "rv32if", "rv32imac", "F"),
    ("csrr a1, fflags", "RV32I2p1_F2p2", "rv32imac", "F"),
    ("fadd.d f0, f0, f0", "rv32id", "rv32if", "D"),
    (".insn 0x0585", "rv32i_zca", "rv32g", "Zca (part of C)"),  # c.addi a1, 1
    (".insn 0x2002", "rv32idc", "rv32id_zca", "Zcd"),  # c.fldsp f0, 0(sp)
    (".insn 0x9df5", "rv32i_zcb", "rv32gc", "Zcb"),  # c.not a1
    (".insn 0x9de5", "rv32ib_zcb", "rv32i_zcb", "Zbb"),  # c.sext.b a1
    ("fcvt.s.h f0, f0", "rva22u64", "rva20u64", "Zfhmin"),
    ("fadd.h f0, f0, f0", "rva22u64_zfh", "rva22u64", "Zfh"),
    (".insn 0xf2180053", "rv32id_zfa", "rv32i_zfa", "D"),  # fli.d f0, 1
    ("clmul a1, a1, a1", "rv32izbc", "rv32gcb", "Zbc"),
    ("wrs.nto", "rv32i_zawrs", "rv32gc", "Zawrs"),
    ("addi a1, sp, -128; cbo.zero (a1)", "rv32i_zicboz", "rv32i_zicbom", "Zicboz"),
    ("rdcycle a1", "rv32i_zicntr", "rv32i_zihpm", "Zicntr"),
    ("csrr a1, hpmcounter3", "rv32i_zihpm", "rv32i_zicntr", "Zihpm"),
    ("mv t6, a0", "rv32i", "rv32e", "the registers x16 to x31"),
)

# Encodings as clang 19 assembles them.
LACKING = {
    0x28b6252f: "Zacas", 0x00b6052f: "Zabha", 0x08c5c533: "Zbkb", 0x28c5c533: "Zbkx",
    0x32c58533: "Zkne", 0x3ac58533: "Zknd", 0x10259513: "Zknh", 0x30c58533: "Zksed",
    0x10859513: "Zksh", 0x01501573: "Zkr", 0x4485f553: "Zfbfmin", 0x10200073: "extension S",
    0xc2202573: "no vector extension", 0x0205e087: "no vector extension",
}


def build(code, xlen=32):
    source = support.scratch_file("narrow.s", PROGRAM.format(code))
    return support.compile_bare(source, f"-march={architecture(xlen)}", xlen=xlen)


def image(program):
    path = program.with_suffix(".hex")
    support.run(support.CROSS_PREFIX + "objcopy", "-O", "ihex", program, path)
    return path


class Narrowing(unittest.TestCase):
    def test_an_instruction_needs_its_extensions(self):
        for code, enough, too_little, lacking in NEEDS:
            with self.subTest(code):
                program = build(code, 64 if enough.startswith("rva") else 32)
                support.rvsimt("--isa", enough, program)
                result = support.rvsimt("--isa", too_little, program, status=EXIT_ILLEGAL)
                self.assertIn(f"needs {lacking}, which --isa has left out", result.stderr)

    def test_hints_need_nothing(self):
        support.rvsimt("--isa", "rv32i", build("pause; prefetch.r 0(zero); fence.i"))

    def test_misa(self):
        for isa, letters in (("rv32i", "I"), ("rv32imac", "IMAC"), ("rv32g_zfinx", "IMA"),
                             ("rv32i_zba_zbb_zbs_zaamo_zalrsc", "IBA"), ("rv32gcb", "IMAFDCB")):
            value = 1 << 30 | sum(1 << ord(letter) - ord("A") for letter in letters + "UX")
            support.rvsimt("--isa", isa,
                           build(f"csrr a0, misa; li a1, {value}; sub a0, a0, a1; snez a0, a0"))

    def test_it_describes_an_image(self):
        support.rvsimt("--isa", "rv64i", image(build("li a0, 6; slli a0, a0, 32; srli a0, a0, 33",
                                                     64)), status=3)
        # Under Zfinx and Zhinx, fa1 stands for a1.
        for isa, suffix in (("rv32i_zfinx", "s"), ("rv32i_zhinx", "h")):
            doubled = build(f"li a1, 21; fcvt.{suffix}.w fa2, a1; fadd.{suffix} fa2, fa2, fa2;"
                            f"mv a3, a2; fcvt.w.{suffix} a0, fa3")
            support.rvsimt("--isa", isa, image(doubled), status=42)

    def test_refusals(self):
        for options, message in ((["rv32gcv"], "no extension V"),
                                 (["rv32i_zcmp"], "extension Zcmp"),
                                 (["rv32i_zve32x"], "extension Zve32x"), (["imac"], "such as"),
                                 (["rv32i-m"], "'-m'"), (["rva23u64"], "Rva23u64"),
                                 (["rv64gc"], "built for RV32"),
                                 (["rv32i", "--xlen", 64], "disagree")):
            result = support.rvsimt("--isa", *options, build(""), status=support.EXIT_REFUSED)
            self.assertIn(message, result.stderr)

    def test_extensions_that_rvsimt_lacks_are_named(self):
        for word, name in LACKING.items():
            result = support.rvsimt(build(f".insn {word:#x}", 64), status=EXIT_ILLEGAL)
            self.assertIn(name, result.stderr)


if __name__ == "__main__":
    unittest.main()
