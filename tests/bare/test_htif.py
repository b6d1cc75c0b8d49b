"""HTIF. The calls' arguments are those of Spike's front end, and the console answers as QEMU's."""

import unittest

import support

PROGRAM = r"""
#include <stdint.h>
volatile uint64_t tohost, fromhost;
#define EXPECT(condition) if (!(condition)) return __COUNTER__ + 1
#define PATH(text) (uintptr_t)text, sizeof text
#define CALL(...) call((uint64_t[8]){__VA_ARGS__})
#define HERE (uint64_t)-100

static uint64_t command(uint64_t request, uint64_t payload)
{
    fromhost = 0;
    tohost = request << 48 | payload;
    while (!fromhost)
        continue;
    return fromhost;
}

static int64_t call(volatile uint64_t *block)
{
    __sync_synchronize();
    command(0, (uintptr_t)block);
    __sync_synchronize();
    return block[0];
}

void *memset(void *to, int byte, __SIZE_TYPE__ size)
{
    while (size--)
        ((volatile char *)to)[size] = byte;
    return to;
}

static uint64_t buffer[64];
static int body(void) { BODY; return 0; }
void _start(void) { command(0, body() << 1 | 1); }
"""

# Each sends the command in a0 and a1 to the address in s0.
HALVES = ("sw a0, 0(s0); sw a1, 4(s0)", "sw a1, 4(s0); sw a0, 0(s0)",
          "sw a1, 4(s0); li a2, 0; sw a0, 0(s0)",
          "sw a0, -8(sp); sw a1, -4(sp); fld f0, -8(sp); fsd f0, 0(s0)")


def compiled(body, xlen):
    source = support.scratch_file("htif.c", PROGRAM.replace("BODY", body))
    return support.compile_bare(source, "-O1", "-ffreestanding", "-mno-relax", xlen=xlen)


def assembled(body):
    source = support.scratch_file("htif.s", f"""
        .globl _start; _start: la s0, tohost; {body}
        .data; .balign 8; tohost: .dword 0; fromhost: .dword 0\n""")
    return support.compile_bare(source, "-mno-relax")


class Calls(unittest.TestCase):
    def test_a_path_is_followed_by_its_length(self):
        for xlen in support.XLENS:
            folder = support.scratch_path("link").parent
            (folder / "link").symlink_to("d/new")
            (folder / "old").touch()
            support.rvsimt(compiled("""
                EXPECT(CALL(34, HERE, PATH("d"), 0700) == 0);
                int64_t file = CALL(56, HERE, PATH("d/f"), 0x42, 0600);
                EXPECT(CALL(64, file, (uintptr_t)"hello", 5) == 5);
                EXPECT(CALL(68, file, (uintptr_t)"J", 1, 0) == 1);
                EXPECT(CALL(67, file, (uintptr_t)buffer, 8, 3) == 2);
                EXPECT(CALL(38, HERE, PATH("d/f"), HERE, PATH("d/new")) == 0);
                EXPECT(CALL(48, HERE, PATH("d/new"), 4) == 0);
                EXPECT(CALL(48, HERE, PATH("d/f"), 0) == -2);
                EXPECT(CALL(79, HERE, PATH("link"), (uintptr_t)buffer, 0) == 0);
                EXPECT(((uint32_t *)buffer)[4] == 0100600);
                EXPECT(CALL(1039, PATH("link"), (uintptr_t)buffer) == 0);
                EXPECT(((uint32_t *)buffer)[4] == 0120777);
                EXPECT(CALL(78, HERE, PATH("link"), (uintptr_t)buffer, 100) == 5);
                EXPECT(CALL(35, HERE, PATH("old"), 0) == 0)""", xlen), cwd=folder)
            self.assertEqual((folder / "d/new").read_text(), "Jello")
            self.assertEqual((folder / "d").stat().st_mode & 0o777, 0o700)
            self.assertFalse((folder / "old").exists())

    def test_arguments(self):
        program = compiled("""
            EXPECT(CALL(2011, (uintptr_t)buffer, 8) == -12);
            EXPECT(CALL(2011, (uintptr_t)buffer, sizeof buffer) == 0);
            EXPECT(buffer[0] == 2 && buffer[3] == 0 && buffer[4] == 0);
            CALL(64, 1, buffer[2], 4)""", 32)
        self.assertEqual(support.rvsimt(program, "a b").stdout, "a b\0")

    def test_failure_is_never_taken_for_success(self):
        support.rvsimt(compiled("return 256", 32), status=1)
        support.rvsimt(compiled("CALL(93, 7)", 32), status=7)


class Commands(unittest.TestCase):
    def test_console(self):
        for xlen in support.XLENS:
            program = compiled("""
                EXPECT(command(0x100, 0) == (0x100ull << 48 | 0x100 | 'x'));
                EXPECT(command(0x100, 0) == (0x100ull << 48 | 0x100));
                EXPECT(command(0x101, '!') == (0x101ull << 48 | 0x100 | '!'))""", xlen)
            self.assertEqual(support.rvsimt(program, stdin="x\0").stdout, "!")
            support.rvsimt("--max-insns", 100000, program, stdin="x", status=124)

    def test_unknown_device(self):
        self.assertIn("command 3 of HTIF device 2",
                      support.rvsimt(compiled("tohost = 0x203ull << 48", 64)).stderr)

    def test_halves_in_either_order(self):
        for store in HALVES:
            program = assembled(f"""
                li a1, 0x01010000; li a0, 'a'; jal send; li a0, 0; jal send; li a0, 'b'; jal send
                li a1, 0; li a0, 11; jal send; unimp
                send: {store}; ret""")
            self.assertEqual(support.rvsimt(program, status=5).stdout, "a\0b")

    def test_the_low_half_alone(self):
        for wait in ("1: j 1b", "1: wfi; j 1b", "1: lw a0, 8(s0); beqz a0, 1b"):
            support.rvsimt("--max-insns", 100000, assembled(f"li a0, 11; sw a0, 0(s0); {wait}"),
                           status=5)


if __name__ == "__main__":
    unittest.main()
