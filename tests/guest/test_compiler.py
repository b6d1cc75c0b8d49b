"""rvsimt-cc and <simt.h>, as build systems and users call them."""

import itertools
import os
import re
import shutil
import unittest

import support
from guest import PROGRAMS, WARNINGS, build, run_quietly
from support import CROSS_PREFIX, rvsimt_cc, scratch_file, scratch_path

SCAN = support.ROOT / "examples" / "scan.c"
SDK_HEADERS = support.ROOT / "tools" / "sdk" / "include"
FLOATING = """
#include <math.h>
#include <stdio.h>
int main(int argc, char **argv) { printf("%.4f", atan(argc) * 4 + 3000000000ll / (argc + 1)); }
"""
EXIT_WITH_7 = ".globl _start\n_start: li a0, 7\nli a7, 93\necall\n"


def binutil(name, *arguments):
    return support.run(CROSS_PREFIX + name, *arguments).stdout


def link(*arguments, **options):
    """Builds a program, which must give no message, and returns its path."""
    program = scratch_path("program")
    messages = rvsimt_cc(*arguments, "-o", program, **options).stderr
    if messages:
        raise AssertionError(messages)
    return program


def macros(*options):
    output = rvsimt_cc(*options, "-dM", "-E", "-x", "c", "-").stdout
    return dict(re.findall(r"#define (\w+) (.*)", output))


class TargetTest(unittest.TestCase):
    def test_each_isa_gets_libraries_that_fit(self):
        source = scratch_file("floating.c", FLOATING)
        for options, elf_class, flags in (
            ("", 32, "RVC, double-float"),
            ("--rv64", 64, "RVC, double-float"),
            ("-march=rv32i", 32, "0x0"),
            ("-march=rv32imac", 32, "RVC, soft-float"),
            ("-march=rv32imafc", 32, "RVC, single-float"),
            ("-march=rv32g", 32, "0x4, double-float"),
            ("-march=rv32imac_zicsr_zba", 32, "RVC, soft-float"),
            ("-march=rv32gc_zba_zbb_zbs_zicond", 32, "RVC, double-float"),
            ("-march=rv32imafdc -mabi=ilp32", 32, "RVC, soft-float"),
            ("-march=rv64gc", 64, "RVC, double-float"),
            ("-march=rv64imac_zbb", 64, "RVC, soft-float"),
            ("-mabi=lp64f", 64, "RVC, single-float"),
            ("--rv64 -march=rv64i -march=rv32im", 32, "0x0"),
        ):
            with self.subTest(options):
                program = link(*options.split(), source, "-lm")
                header = binutil("readelf", "-h", program)
                self.assertIn(f"ELF{elf_class}", header)
                self.assertRegex(header, f"Flags:.*{flags}")
                self.assertEqual(run_quietly(program), "1500000003.1416")

    def test_extensions_reach_the_compiler(self):
        self.assertIn("__riscv_zbb", macros("-march=rv32imac_zbb_zicond"))
        self.assertNotIn("__riscv_zbb", macros())

    def test_users_options_win(self):
        self.assertLessEqual({"__OPTIMIZE__", "__rvsimt__"}, macros().keys())
        self.assertNotIn("__OPTIMIZE__", macros("-O0"))
        defaults = rvsimt_cc("-Q", "--help=optimizers", "-fthread-jumps").stdout
        self.assertRegex(defaults, r"-freorder-blocks\s+\[disabled\]")
        self.assertRegex(defaults, r"-fthread-jumps\s+\[enabled\]")


class DriverTest(unittest.TestCase):
    def test_separate_steps_and_every_kind_of_input(self):
        folder = scratch_path("folder").parent
        sources = {
            "main.c": "int a(void), b(void), c(void); int main(void) { return a() + b() + c(); }",
            "a.S": "#define N 1\n.globl a\na: li a0, N\nret\n",
            "b.cpp": 'extern "C" int b() { return *new int(20); }',
            "c.c": "#include <simt.h>\nint c(void) { return simt_warp_size(); }",
        }
        for name, text in sources.items():
            (folder / name).write_text(text)
        rvsimt_cc("-c", "a.S", "b.cpp", cwd=folder)
        rvsimt_cc("-S", "-MD", "c.c", cwd=folder)
        rvsimt_cc("-r", "a.o", "-o", "partial.o", cwd=folder)
        binutil("ar", "rcs", folder / "libb.a", folder / "b.o")
        program = link("main.c", "partial.o", "c.s", "-L.", "-lb", "-lc", "-lm", cwd=folder)
        run_quietly(program, status=1 + 20 + 32)
        self.assertIn("simt.h", (folder / "c.d").read_text())

    def test_constructors_run_whatever_the_script_calls_them(self):
        """picolibc 1.8.10 would look only for symbols that simt.ld and its copies lack."""
        source = scratch_file("first.c", "volatile int status; int main(void) { return status; }"
                              "__attribute__((constructor)) void first(void) { status = 7; }")
        run_quietly(link(source, "-T", SDK_HEADERS.parent / "simt.ld"), status=7)

    def test_each_standard_header_stands_alone(self):
        names = ("time", "stdio", "stdlib", "signal", "unistd", "fcntl", "wchar", "stdatomic",
                 "sys/time", "sys/types", "sys/stat", "sys/mman")
        sources = [scratch_file("header.c", f"#include <{name}.h>\n") for name in names]
        for standard in ("-std=c11", "-std=gnu11", "-D_POSIX_C_SOURCE=200809L", "-D_GNU_SOURCE"):
            rvsimt_cc("-fsyntax-only", standard, *sources)

    def test_source_from_standard_input(self):
        run_quietly(link("-x", "c", "-", stdin="int main(void) { return 3; }"), status=3)

    def test_response_files(self):
        inner = scratch_file("inner", "--rv64 -DQUOTED='a b'\n-DESCAPED=c\\ d")
        defined = macros("@" + str(scratch_file("outer", f'"@{inner}" -DPLAIN=#')))
        values = [defined[name] for name in ("__riscv_xlen", "QUOTED", "ESCAPED", "PLAIN")]
        self.assertEqual(values, ["64", "a b", "c d", "#"])

    def test_options_for_the_linker_are_not_taken_as_its_own(self):
        self.assertIn("GNU ld", rvsimt_cc("-Xlinker", "--version").stdout)

    def test_help_and_version(self):
        self.assertIn("--rv64", rvsimt_cc("--help").stdout)
        self.assertRegex(rvsimt_cc("--version").stdout, r"\Arvsimt-cc \d+\.\d+\.\d+\n.*gcc")

    def test_outputs_never_overwrite_an_input(self):
        folder = scratch_path("folder").parent
        files = {"main.c": "int main(void) { return 0; }", "options": "-O1", "first.h": "",
                 "own.ld": (SDK_HEADERS.parent / "simt.ld").read_text()}
        for name, text in files.items():
            (folder / name).write_text(text)
        os.link(folder / "main.c", folder / "link")
        for options in ("-o main.c", "-S -o link", "-MD -MF main.c", "@options -ooptions",
                        "-Town.ld -o ./own.ld", "-include first.h -o first.h"):
            result = rvsimt_cc("main.c", *options.split(), cwd=folder, status=1)
            self.assertIn("would overwrite the input", result.stderr)
        self.assertEqual({name: (folder / name).read_text() for name in files}, files)
        for options in ("-c -MD -MT main.o -o main.o", "-E -o expanded.c") * 2:
            rvsimt_cc("main.c", *options.split(), cwd=folder)

    def test_errors_name_their_remedy(self):
        loop = scratch_path("loop")
        loop.write_text(f"@{loop}")
        for arguments, message in (
            ([], "--help"),
            (["-march=native", SCAN], "rv32 or rv64"),
            (["-march=rv32e", SCAN, "-o", scratch_path("scan")], "-nostdlib"),
            ([f"@{loop}"], "includes itself"),
            (["missing.c"], "missing.c"),
        ):
            with self.subTest(arguments):
                self.assertIn(message, rvsimt_cc(*arguments, status=1).stderr)

    def test_missing_compiler(self):
        result = rvsimt_cc(SCAN, env=dict(os.environ, PATH="/no/such/folder"), status=1)
        self.assertIn("install gcc-riscv64-unknown-elf", result.stderr)

    def test_moved_prefix_with_spaces_through_a_link(self):
        built = support.command_path("RVSIMT_CC")
        prefix = scratch_path("a prefix")
        (prefix / "bin").mkdir(parents=True)
        command = scratch_path("cc")
        command.symlink_to(shutil.copy(built, prefix / "bin"))
        self.assertIn("guest runtime is not in", support.run(command, SCAN, status=1).stderr)

        shutil.copytree(built.parent / "sdk", prefix / "lib" / "rvsimt")
        result = support.run(command, SCAN, "-H", "-o", prefix / "scan")
        self.assertIn(f"{prefix}/lib/rvsimt/include/simt.h", result.stderr)
        self.assertIn("correct", run_quietly(prefix / "scan"))


class LinkTest(unittest.TestCase):
    def test_without_the_library_it_links_as_gcc_does(self):
        source = scratch_file("boot.s", EXIT_WITH_7)
        program = link("-march=rv32i_zicsr", "-nostdlib", "-Wl,-Ttext=0x200", source)
        self.assertRegex(binutil("readelf", "-h", program), r"Entry point address:\s+0x200\n")
        self.assertNotIn("rvsimt", binutil("readelf", "-n", program))
        run_quietly("--warps", 2, program, status=7)

    def test_own_entry_point_with_the_library(self):
        source = "#include <stdio.h>\n#include <unistd.h>\n"
        source += 'void _start(void) { printf("%d\\n", 5); _exit(7); }'
        program = link("-nostartfiles", scratch_file("start.c", source))
        self.assertEqual(run_quietly("--warps", 1, "--lanes", 2, program, status=7), "5\n5\n")

    def test_own_entry_point_comes_first(self):
        program = link("-nostartfiles", "-Wl,-Ttext=0x200", scratch_file("boot.s", EXIT_WITH_7))
        self.assertIn("00000200 T _start", binutil("nm", program))

    def test_own_linker_script(self):
        script = scratch_file("own.ld", "ENTRY(_start) SECTIONS { .text 0x4000 : { *(.text) } }")
        source = scratch_file("boot.s", EXIT_WITH_7)
        for option in (f"-T{script}", f"-Wl,--script={script}"):
            with self.subTest(option):
                program = link("-nostartfiles", "-nodefaultlibs", option, source)
                self.assertIn("00004000 T _start", binutil("nm", program))
                run_quietly("--warps", 1, program, status=7)

    def test_whole_program_options(self):
        high = "--rv64 -mcmodel=medany -Wl,-Ttext-segment=0x80000000"
        for options in ("-s", "-flto", "-Os -static", high):
            with self.subTest(options):
                program = link(*options.split(), SCAN)
                self.assertIn("rvsimt", binutil("readelf", "-n", program))
                self.assertIn("correct", run_quietly(program))

    def test_program_may_define_the_librarys_names(self):
        source = "#include <stdio.h>\nint write = 4; int sleep(int n) { return n + write; }\n"
        source += 'int main(void) { fprintf(fdopen(1, "w"), "%d", sleep(1)); }'
        self.assertEqual(run_quietly(link(scratch_file("own.c", source))), "5")

    def test_runtime_names_no_path_of_its_build(self):
        program = link(scratch_file("empty.c", "int main(void) { return 0; }"), "-g0")
        contents = program.read_bytes()
        self.assertIn(b"rvsimt/tools/sdk/runtime/start.c", contents)
        for folder in (support.ROOT, support.command_path("RVSIMT_CC").parents[1]):
            self.assertFalse(os.fsencode(folder) + b"/" in contents, folder)
            self.assertFalse(os.fsencode(folder) + b"\0" in contents, folder)


class HeaderTest(unittest.TestCase):
    LANGUAGES = (("-xc", "-std=c99"), ("-xc", "-std=c11"), ("-xc++", "-std=c++11"))

    def check(self, compile_for):
        for language, xlen, level in itertools.product(self.LANGUAGES, support.XLENS, "02"):
            with self.subTest(language=language, xlen=xlen, level=level):
                target, output = f"-march=rv{xlen}gc", scratch_path("header.o")
                options = (target, f"-O{level}", *language, "-c", "-o", output)
                compile_for(xlen, *options, PROGRAMS / "header.c")
                run_quietly(link(target, output))

    def test_with_gcc(self):
        """On a copy, since gcc keeps quiet about the folder that rvsimt-cc names itself."""
        copy = shutil.copytree(SDK_HEADERS, scratch_path("include"), ignore=lambda *_: ["sys"])
        self.check(lambda _, *options: rvsimt_cc(*WARNINGS, "-pedantic", f"-I{copy}", *options))

    def test_with_clang(self):
        clang = support.require_tool("clang")
        flags = (*WARNINGS, "-pedantic", f"-I{SDK_HEADERS}", "-nostdlibinc")
        self.check(lambda xlen, *rest: support.run(clang, f"--target=riscv{xlen}", *flags, *rest))

    def test_barrier_and_its_nop_belong_to_the_callers_line(self):
        line = support.marker_line(PROGRAMS / "header.c", "the barrier")
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                listing = binutil("objdump", "-dl", build("header.c", level))
                self.assertRegex(listing, rf"header\.c:{line}\b.*\n.*8200500b.*\n.*\bnop\n")

    def test_shuffle_refuses_wider_values(self):
        source = "#include <simt.h>\nlong double f(long double x) { return simt_shuffle(1, x, 0); }"
        result = rvsimt_cc("-fsyntax-only", scratch_file("wide.c", source), status=1)
        self.assertIn("a shuffle moves 32 or 64 bits", result.stderr)
