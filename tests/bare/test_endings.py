"""Only the end of start-up code is an exit. Any other endless loop is a hang."""

import unittest

import support

GCC = support.CROSS_PREFIX + "gcc"
PICOLIBC = ["--specs=picolibc.specs", "--oslib=semihost", "-O2", "-march=rv32imac", "-mabi=ilp32"]
STUCK = 124

RETURNS = '#include <stdio.h>\nint main(void) { puts("done"); return 3; }'
PANICS = """#include <stdio.h>
    __attribute__((noipa)) int report(int a, int b) { puts("failed"); return a + b; }
    int main(void) { report(0, 0); for (;;) continue; }"""

# It makes a semihosting call, TICKFREQ, and then goes on with the body.
ASSEMBLY = """
.globl _start
_start: li a0, 0x31
        .option push; .option norvc; slli x0, x0, 31; ebreak; srai x0, x0, 7; .option pop
        {body}
main:   li a0, 3; ret
report: li a0, 0; ret
"""


def picolibc(text, *flags):
    program = support.scratch_path("program")
    support.run(GCC, *PICOLIBC, *flags, support.scratch_file("main.c", text), "-o", program)
    return program


def assembled(body, *flags):
    return support.compile_bare(support.scratch_file("start.s", ASSEMBLY.format(body=body)), *flags)


class Endings(unittest.TestCase):
    def check_hangs(self, program):
        return support.rvsimt("--max-insns", 100000, program, status=STUCK)

    def test_a_return_from_main_is_an_exit(self):
        for flags in ([], ["-s"], ["--crt0=minimal", "-s"], ["-Wl,--no-relax", "-s"]):
            self.assertEqual(support.rvsimt(picolibc(RETURNS, *flags), status=3).stdout, "done\n")
        for flags in ([], ["-mno-relax"]):
            support.rvsimt(assembled("call main; 1: j 1b", *flags), status=3)

    def test_other_jumps_to_themselves_hang(self):
        for flags in ([], ["-s"], ["--crt0=semihost"]):
            self.assertEqual(self.check_hangs(picolibc(PANICS, *flags)).stdout, "failed\n")
        for body in ("li a0, 0; 1: j 1b", "call report; 1: j 1b",
                     "la t0, 1f; csrw mtvec, t0; ebreak; .balign 4; .option norvc; jal main; "
                     "1: j 1b"):
            for flags in ([], ["-s"]):
                self.check_hangs(assembled(body, *flags))


if __name__ == "__main__":
    unittest.main()
