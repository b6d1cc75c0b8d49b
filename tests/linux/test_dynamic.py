"""Dynamic executables, and programs without glibc's note. QEMU says what they should print."""

import os
import shutil
import unittest

import support
from linking import CROSS_FOLDER, at, gcc, library, program

# Makes the call by which a Linux program is known, and exits with 0 if that has worked.
NO_LIBRARY = """
    .globl _start
    _start: li a0, 0; li a7, 96; ecall; slti a0, a0, 1; {}; li a7, 93; ecall
"""


def sysroot_with(*files):
    """A folder with the libraries that dynamic.c needs, but for its own."""
    root = support.scratch_path("root")
    (root / "lib").mkdir(parents=True)
    for name in ("ld-linux-riscv64-lp64d.so.1", "libc.so.6", "libgomp.so.1"):
        shutil.copy(f"{CROSS_FOLDER}/lib/{name}", root / "lib")
    for file in files:
        shutil.copy(file, root / "lib")
    return root


class LikeQemu(unittest.TestCase):
    def compare(self, *command):
        expected = support.run(support.require_tool("qemu-riscv64"), "-L", CROSS_FOLDER, *command)
        for options in ([], ["--lockstep=always"], ["--jit=always"]):
            found = support.rvsimt(*options, *command)
            self.assertEqual((found.stdout, found.stderr), (expected.stdout, ""), options)

    def test_each_way_of_linking(self):
        self.compare(program())
        self.compare(program("-no-pie"))
        self.compare(f"{CROSS_FOLDER}/lib/ld-linux-riscv64-lp64d.so.1", "--library-path",
                     f"{CROSS_FOLDER}/lib", program())

    def test_threads_open_and_close_a_library(self):
        self.compare(program(), "open", library("libother.so"))

    def test_a_fault_in_a_library_reaches_its_handler(self):
        support.rvsimt(program(), "caught", status=3)

    def test_a_nested_function_has_an_executable_stack(self):
        source = support.scratch_file("nested.c", """
            int apply(int (*function)(int)) { return function(41); }
            int main(int argc) { int add(int x) { return x + argc; } return apply(add) - 42; }""")
        self.compare(support.compile_linux(source, "-O0", "-w"))


class Finding(unittest.TestCase):
    def test_the_sysroot_has_the_libraries_and_other_files(self):
        root, lost = sysroot_with(library()), program(finds_library=False)
        (root / "lib" / "words").write_text("mine")
        self.assertEqual(support.rvsimt("-L", root, lost, "print", "/lib/words").stdout, "mine")
        by_variable = support.rvsimt(lost, env=os.environ | {"QEMU_LD_PREFIX": str(root)})
        self.assertRegex(by_variable.stdout, "^42 1 ")

    def test_what_is_missing_is_named_with_a_remedy(self):
        self.assertRegex(support.rvsimt(program(finds_library=False), status=127).stderr,
                         r"(?s)libplugin.so: cannot open.*-L DIR")
        self.assertRegex(support.rvsimt(program("-Wl,-dynamic-linker,/lib/ld-none.so"),
                                        status=125).stderr, "/lib/ld-none.so.*-L DIR")
        self.assertIn("no such folder", support.rvsimt("-L", "none", program(), status=125).stderr)
        for wrong, cause in ((shutil.which("sh"), "not for RISC-V"),
                             (program("-no-pie"), "not a dynamic loader")):
            self.assertIn(cause, support.rvsimt(program(f"-Wl,-dynamic-linker,{wrong}"),
                                                status=125).stderr)

    def test_a_sandboxed_program_can_only_read_its_libraries(self):
        root, box = sysroot_with(library()), support.scratch_path("unused").parent
        (root / "lib" / "data").write_text("kept")
        root.with_name("secret").write_text("secret")
        for sandbox, folder in ((box, "/lib"), (box, root / "lib"), (root.parent, root / "lib")):
            result = support.rvsimt("--sandbox", sandbox, "-L", root, program(finds_library=False),
                                    "change", folder, cwd=sandbox)
            allowed = [line for line in result.stdout.splitlines() if "EACCES" not in line]
            self.assertEqual(allowed, ["read: ok", *["leave: ok"] * (sandbox != box)])
        self.assertEqual((root / "lib" / "data").read_text(), "kept")

    def test_a_sandboxed_program_cannot_have_any_file_loaded(self):
        loader = sysroot_with() / "lib" / "ld-linux-riscv64-lp64d.so.1"
        result = support.rvsimt("--sandbox", support.scratch_path("unused").parent,
                                program(f"-Wl,-dynamic-linker,{loader}"), status=125)
        self.assertIn("out of its reach", result.stderr)


class Kinds(unittest.TestCase):
    def build(self, then="nop"):
        source = support.scratch_file("start.S", NO_LIBRARY.format(then))
        return support.compile_bare(source, xlen=64)

    def test_a_program_is_known_by_its_calls(self):
        self.assertEqual(support.rvsimt(self.build()).stderr, "")
        stripped = support.scratch_path("stripped")
        gcc("-static", "-s", "-fopenmp", support.TESTS / "linux" / "dynamic.c",
            support.TESTS / "linux" / "plugin.c", "-o", stripped)
        support.run("riscv64-linux-gnu-objcopy", "-R", ".note.ABI-tag", stripped)
        self.assertEqual(support.rvsimt(stripped, "race").stdout, "0 0\n")

    def test_a_wrong_guess_names_the_option(self):
        needs_board = self.build("csrr a0, mscratch")
        self.assertIn("--machine bare", support.rvsimt(needs_board, status=132).stderr)
        self.assertIn("--machine linux", support.rvsimt("--machine=bare", needs_board).stderr)
        self.assertIn("dynamically linked",
                      support.rvsimt("--machine=bare", program(), status=125).stderr)


class Observing(unittest.TestCase):
    def test_backtraces_pass_through_libraries_and_handlers(self):
        load = at("plugin.c", "load")
        self.assertRegex(support.rvsimt(program(), "crash", status=139).stderr,
                         f"#0 .*plugin_load at .*{load}\n"
                         f".*#1 .*main at .*{at('dynamic.c', 'crash')}")
        self.assertRegex(support.rvsimt(program(), "crash_in_handler", status=139).stderr,
                         rf"(?s){load}.*{at('dynamic.c', 'crash in handler')}.* libc.so.6\+0x"
                         rf".*main at [^\n]*{at('dynamic.c', 'raise')}")

    def test_lanes_reconverge_in_a_library(self):
        static = support.compile_linux(support.TESTS / "linux" / "dynamic.c", "-w", "-fopenmp",
                                       "-D_GNU_SOURCE", support.TESTS / "linux" / "plugin.c")
        counts = [support.statistics(each, "diverge")["warp_instructions"]
                  for each in (static, program("-Wl,-z,now", optimization="-O2"))]
        self.assertLess(counts[1], 2 * counts[0])

    def test_a_race_in_a_library(self):
        result = support.rvsimt("--check", program(), "race", status=66)
        self.assertRegex(result.stderr, f"(?s)unguarded_total.*{at('plugin.c', 'race')}.* 1 error ")
        support.rvsimt("--check", "--threads=4", program(), "diverge")


class MadeUpFiles(unittest.TestCase):
    def read(self, path, *options):
        return support.rvsimt(*options, program(), "print", path, binary=True).stdout

    def test_they_tell_of_the_guest(self):
        maps = self.read("/proc/self/maps").decode()
        self.assertRegex(maps, r"(?m)^[0-9a-f]+-[0-9a-f]+ r-xp 0+ 00:00 0 /.*/libplugin.so$")
        self.assertRegex(maps, r"(?m) rw-p .* \[stack\]$")
        self.assertNotIn("glib", maps)
        self.assertEqual(self.read("/proc/self/cmdline").decode(),
                         f"{program()} print /proc/self/cmdline ")
        self.assertEqual(self.read("/proc/self/exe"), program().read_bytes().replace(b"\0", b" "))
        self.assertEqual(self.read("/proc/cpuinfo", "--threads=3").count(b"rv64imafdc"), 3)
        self.assertRegex(self.read("/proc/meminfo", "--memory=100"), b"^MemTotal: +102400 kB")
        self.assertEqual(len(self.read("/proc/self/stat").split()), 52)
        self.assertEqual(self.read("/proc/self/environ"), b"/proc/self/environ: EACCES\n")

    def test_only_a_descriptor_that_is_named_is_passed_on(self):
        with open(support.scratch_file("input", "passed")) as file:
            name = f"/dev/fd/{file.fileno()}"
            found = support.rvsimt(program(), "print", name, pass_fds=[file.fileno()])
            self.assertEqual(found.stdout, "passed")
        for number in range(3, 12):  # among which are the emulator's own
            found = support.rvsimt("--stats=/dev/null", program(), "print", f"/dev/fd/{number}")
            self.assertEqual(found.stdout, f"/dev/fd/{number}: ENOENT\n")


if __name__ == "__main__":
    unittest.main()
