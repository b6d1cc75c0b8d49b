"""Semihosting, through picolibc. Expected values are from Arm's specification and from C's."""

import unittest

import support

GCC = support.CROSS_PREFIX + "gcc"
TARGETS = {32: ["-march=rv32imac", "-mabi=ilp32"],
           64: ["-march=rv64imafdc", "-mabi=lp64d", "-mcmodel=medany"]}

PROGRAM = r"""
#include <semihost.h>
#include <stdio.h>
#include <string.h>
#define EXPECT(condition) if (!(condition)) return __COUNTER__ + 1
intptr_t sys_semihost(uintptr_t operation, uintptr_t parameter);
static char text[200];
int main(int argc, char **argv) { BODY; return 0; }
"""


def build(body, *flags, xlen=32, crt0="semihost"):
    program = support.scratch_path("my program")
    support.run(GCC, "--specs=picolibc.specs", "--oslib=semihost", f"--crt0={crt0}", "-O2",
                *TARGETS[xlen], *flags, "-o", program,
                support.scratch_file("main.c", PROGRAM.replace("BODY", body)))
    return program


class Arguments(unittest.TestCase):
    ECHO = 'for (int i = 1; i < argc; i++) printf("<%s>", argv[i])'

    def test_main_gets_them_all(self):
        for program in (build(self.ECHO), build(self.ECHO, "-s", xlen=64)):
            for arguments in ([], ["one"], ["one", "two"], range(62)):
                result = support.rvsimt(program, *arguments)
                self.assertEqual((result.stdout, result.stderr),
                                 ("".join(f"<{each}>" for each in arguments), ""))

    def test_the_line_starts_with_the_name(self):
        program = build("sys_semihost_get_cmdline(text, sizeof text); puts(text)", crt0="hosted")
        self.assertEqual(support.rvsimt(program, "a", "b").stdout, "my_program a b\n")

    def test_those_that_cannot_be_passed(self):
        program = build(self.ECHO)
        for arguments, message in ((["a b"], "spaces"), ([""], "empty"), (["x" * 1024], "too long"),
                                   (range(63), "62nd")):
            self.assertIn(message, support.rvsimt(program, *arguments).stderr)


class EndOfInput(unittest.TestCase):
    COPY = """for (int c; (c = getchar()) != EOF;) putchar(c);
              EXPECT(feof(stdin) && !ferror(stdin) && getchar() == EOF)"""

    def test_stdio_sees_eof(self):
        for xlen in support.XLENS:
            result = support.rvsimt(build(self.COPY, xlen=xlen), stdin=b"a\xffb", binary=True)
            self.assertEqual(result.stdout, b"a\xffb")
        total = build('int n, sum = 0; while (scanf("%d", &n) == 1) sum += n; return sum')
        support.rvsimt(total, stdin="1 2 39", status=42)

    def test_no_byte_is_made_up(self):
        result = support.rvsimt(build(self.COPY, "-s"), stdin="abc", status=125)
        self.assertEqual(result.stdout, "abc")
        self.assertIn("end of its input", result.stderr)

    def test_a_direct_call(self):
        support.rvsimt(build("EXPECT(sys_semihost(7, 0) == 'x'); EXPECT(sys_semihost(7, 0) == -1)"),
                       stdin="x")


class Operations(unittest.TestCase):
    def check(self, body):
        for xlen in support.XLENS:
            program = build(body, xlen=xlen)
            result = support.rvsimt(program, cwd=program.parent)
        return result

    def test_files(self):
        self.check("""
            EXPECT(sys_semihost_tmpnam(text, 7, sizeof text) == 0);
            EXPECT(sys_semihost_tmpnam(text + 100, 8, 100) == 0 && strcmp(text, text + 100));
            EXPECT(sys_semihost_tmpnam(text, 7, 2) == -1);
            sys_semihost_close(0);
            int file = sys_semihost_open(text, 6);
            EXPECT(file > 0 && sys_semihost_write(file, "hello", 5) == 0);
            EXPECT(sys_semihost_flen(file) == 5 && sys_semihost_istty(file) == 0);
            EXPECT(sys_semihost_rename(text, "new") == 0 && sys_semihost_seek(file, 3) == 0);
            EXPECT(sys_semihost_read(file, text, 10) == 8 && !memcmp(text, "lo", 2));
            EXPECT(sys_semihost_read(file, text, 10) == 10);
            EXPECT(sys_semihost_close(file) == 0 && sys_semihost_close(file) == -1);
            EXPECT(sys_semihost_remove("new") == 0);
            EXPECT(sys_semihost_open("new", 0) == -1 && sys_semihost_errno() == 2)""")

    def test_features_can_only_be_read(self):
        self.check("""
            EXPECT(sys_semihost_flen(sys_semihost_open(":semihosting-features", 1)) == 5);
            EXPECT(sys_semihost_open(":semihosting-features", 4) == -1)""")

    def test_a_bad_block_does_nothing(self):
        self.assertEqual(self.check("EXPECT(sys_semihost(2, 0) == -1); sys_semihost(3, 0)").stdout,
                         "")

    def test_heap_information_leaves_address_zero_alone(self):
        program = build("""struct sys_semihost_block block; volatile int *volatile zero = 0;
            int before = *zero; sys_semihost_heapinfo(&block); EXPECT(*zero == before)""",
                        "-Wl,--defsym=__flash=0")
        support.rvsimt(program)

    def test_what_is_missing_is_named(self):
        result = self.check('EXPECT(sys_semihost_system("echo ran") == -1);'
                            "EXPECT(sys_semihost(0x40, 0) == -1)")
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, "(?s)SYSTEM is not supported.*0x40 is not supported")


if __name__ == "__main__":
    unittest.main()
