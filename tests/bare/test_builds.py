"""One program, built in each way that users build, gives one output."""

import unittest

import support

SOURCE = support.TESTS / "bare" / "portable.c"
GCC = support.CROSS_PREFIX + "gcc"
RV32I, RV32IMAC = ["-march=rv32i", "-mabi=ilp32"], ["-march=rv32imac", "-mabi=ilp32"]
RV64GC = ["-march=rv64imafdc", "-mabi=lp64d", "-mcmodel=medany"]
RV32E = ["-march=rv32e", "-mabi=ilp32e"]
PICOLIBC = ["--specs=picolibc.specs", "--oslib=semihost", "-O2", "-g"]
NEWLIB = ["-DNEWLIB", "-nostdlib", "-O2"]


def expected():
    state = 2463534242
    for _ in range(1000):
        state ^= state << 13 & 0xffffffff
        state ^= state >> 17
        state ^= state << 5 & 0xffffffff
    return f"{(state + 1000) % 2**32:08x}\n"


def build(*command):
    program = support.scratch_path("program")
    support.run(*command, "-o", program)
    return program


class Builds(unittest.TestCase):
    def check(self, *command):
        with self.subTest(" ".join(map(str, command))):
            program = build(*command)
            result = support.rvsimt(program, status=7, cwd=program.parent)
            self.assertEqual((result.stdout, result.stderr), (expected(), ""))

    def test_rvsimt_cc(self):
        for flags in (["-Os"], ["-gz"], ["-s"], RV32I, RV32IMAC, ["--rv64"]):
            self.check(support.command_path("RVSIMT_CC"), SOURCE, *flags)

    def test_picolibc(self):
        for flags in (RV32I, RV32E, [*RV32IMAC, "-s"], [*RV32IMAC, "--crt0=semihost"],
                      [*RV64GC, "--crt0=semihost", "-Os", "-gz"], [*RV64GC, "--crt0=hosted"],
                      [*RV64GC, "-Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80200000"]):
            self.check(GCC, *PICOLIBC, SOURCE, *flags)

    def test_newlib(self):
        for flags in (RV32I, RV32E, RV64GC):
            self.check(GCC, *NEWLIB, SOURCE, *flags, "-lgcc")

    def test_clang(self):
        compiled = build(support.require_tool("clang"), "--target=riscv32-unknown-elf", *RV32IMAC,
                         *NEWLIB, "-g", "-c", SOURCE)
        self.check(GCC, *RV32IMAC, "-nostdlib", "-x", "none", compiled, "-lgcc")

    def test_glibc(self):
        compiler = support.require_tool("riscv64-linux-gnu-gcc")
        for flags in (["-O2"], ["-Os", "-g", "-gz"], ["-s"]):
            self.check(compiler, "-static", SOURCE, *flags)
        self.check(compiler, SOURCE)


if __name__ == "__main__":
    unittest.main()
