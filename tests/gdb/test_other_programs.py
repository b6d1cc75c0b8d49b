"""Bare-metal and Linux programs under gdb, and lldb in gdb's place."""

import re
import unittest

import support
from debugging import Server, Setup, at, mark

TRAP = """
        .globl  _start
_start: la      t0, handler
        csrw    mtvec, t0
bad:    unimp
        .align  2
handler:
        li      a0, 0
        li      a7, 93
        ecall
"""

LINUX = """
#include <errno.h>
#include <pthread.h>
#include <unistd.h>
_Thread_local int mine = 3;
int twice(int x)
{
    return 2 * x;
}
void *work(void *unused) { mine = 21, close(-1); twice(mine); return unused; }
int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); return pthread_join(t, 0); }
"""


def linux_program():
    return support.compile_linux(support.scratch_file("linux.c", LINUX), "-O0", "-g", "-pthread")


class Gdb(unittest.TestCase):
    def test_machine_csrs(self):
        for xlen in support.XLENS:
            program = support.compile_bare(support.scratch_file("trap.S", TRAP), xlen=xlen)
            transcript = Setup().debug(
                "break *&handler", "continue",
                mark("$mcause", "$mepc == (long)&bad", "$mtvec == (long)&handler"), program=program)
            self.assertEqual(transcript.marks(), [(2, 1, 1)])

    def test_a_hosted_program_has_no_machine_csrs(self):
        self.assertIn("<unavailable>", Setup().debug("print $mcause")[0])

    def test_thread_locals_under_linux(self):
        for plain in (False, True):
            with self.subTest(plain=plain):
                transcript = Setup(plain=plain).debug(
                    "break twice", "continue", mark("mine", "(int)errno"), "thread 1", mark("mine"),
                    program=linux_program())
                self.assertEqual(transcript.marks(), [(21, 9), 3])


class Lldb(unittest.TestCase):
    def debug(self, program, *commands):
        lldb = support.require_tool("lldb-19")
        with Server("0", program) as server:
            words = [word for command in (f"gdb-remote {server.address}", *commands)
                     for word in ("-o", command)]
            return support.run(lldb, "--no-lldbinit", "-b", program, *words, status=None).stdout

    def test_linux_program(self):
        text = self.debug(linux_program(), "b twice", "c", "bt", "register read a0")
        self.assertRegex(text, r"frame #0: .*twice\(x=21\).*\n +frame #1: .*work")
        self.assertRegex(text, r" = 0x0+15\n")

    def test_one_stop_per_path(self):
        for xlen in support.XLENS:
            text = self.debug(Setup(xlen).program(), f"b {at('store out')}", "c", "p tid / 32",
                              "c", "p tid / 32", "c")
            self.assertEqual(re.findall(r"^\(int\) (\d+)", text, re.MULTILINE), ["0", "1"])
            self.assertIn("exited with status = 0", text)


if __name__ == "__main__":
    unittest.main()
