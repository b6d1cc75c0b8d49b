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
        return support.rvsimt(program, status=STUCK)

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

    def test_a_hang_is_explained(self):
        timer = "li t0, 0x200bff8; 1: wfi; lw t1, 0(t0); beqz t1, 1b"
        command = "li t0, 0x20040; li t1, 1; {}; .data; .zero 128\n"
        for body, flags, reason in (
                ("li t0, 0x10000000; sb t0, 0(t0); li t1, 3; sb t1, 3(t0); 1: j 1b", [],
                 "wrote to 0x10000003,"),
                (timer, [], "keeps reading 0x200bff8,"), (timer, [], "no interrupts"),
                ("call main; 1: j 1b; main: ret", [], "main has returned"),
                (command.format("sw t1, 0(t0); sw zero, 4(t0); 1: j 1b"), ["-s"], "HTIF.*0x20040"),
                (command.format("1: sw t1, 0(t0); j 1b"), ["-s"], "HTIF.*0x20040")):
            source = support.scratch_file("board.s", f".globl _start; _start: {body}\n")
            program = support.compile_bare(source, "-Wl,-Tdata=0x20000", *flags)
            self.assertRegex(self.check_hangs(program).stderr, reason)

    def test_the_stack_and_the_data_are_no_devices(self):
        self.assertNotIn("outside its own memory", self.check_hangs(picolibc(PANICS)).stderr)


if __name__ == "__main__":
    unittest.main()
