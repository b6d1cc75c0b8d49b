"""The tools see all the bytes that cbo.zero stores."""

import unittest

import support

SOURCE = """#include <stdlib.h>
#define ZERO(address) __asm__ volatile(".insn i 0x0f, 2, x0, %0, 4" : : "r"(address) : "memory")
_Alignas(64) volatile int words[16] = {[13] = 5};
int main(void)
{
    char *half = aligned_alloc(64, 32);
    ZERO(words + 2);
    ZERO(half);
    return words[13];
}
"""


def program():
    return support.compile_hosted(support.scratch_file("zero.c", SOURCE), "-O0")


class CacheBlocks(unittest.TestCase):
    def test_a_watchpoint_fires_once(self):
        support.require_tool("gdb-multiarch")
        script = support.scratch_file("commands", "watch words[13]\ncontinue\ncontinue\n")
        text = support.run(support.command_path("RVSIMT_GDB"), "-nx", "-batch", "-x", script,
                           program()).stdout
        self.assertRegex(text, "(?s)Old value = 5\nNew value = 0\n.*exited normally")

    def test_check_finds_an_overrun(self):
        report = support.rvsimt("--check", program(), status=66).stderr
        self.assertIn("zero.c:8", report)
        self.assertNotIn("zero.c:7", report)


if __name__ == "__main__":
    unittest.main()
