"""Devices: modules, buffers and launches. device_host.c plays the host, and checks the results."""

import functools
import json
import os
import re
import shutil
import subprocess
import unittest

import support

KERNELS = support.TESTS / "library" / "device_kernels.c"


def module(factor, *flags, xlen=64):
    return support.compile_hosted(KERNELS, "--module", f"-DFACTOR={factor}", *flags, xlen=xlen)


def executable(factor, xlen=64):
    return support.compile_hosted(KERNELS, "-DWITH_MAIN", f"-DFACTOR={factor}", xlen=xlen)


def at(marker):
    return f"device_kernels.c:{support.marker_line(KERNELS, marker)}"


def command(scenario, *options, xlen=64, first=None, second=None):
    return [support.command_path("LIBRARY_HOSTS") / "device_host", scenario,
            first or module(2, xlen=xlen), second or module(3, xlen=xlen), *options]


def play(*arguments, status=0, **files):
    return support.run(*command(*arguments, **files), status=status)


def both_xlens(test):
    @functools.wraps(test)
    def each(self):
        for xlen in support.XLENS:
            with self.subTest(xlen=xlen):
                test(self, xlen)
    return each


class ModuleTest(unittest.TestCase):
    TALK = "thread 0 of 2 has 8\nthread 1 of 2 has 8\nthread 0 of 3 has 9\n"

    @both_xlens
    def test_two_modules_share_buffers_under_every_mechanism(self, xlen):
        for mechanism in support.ORDINARY_MECHANISMS:
            result = play("two_modules", "--reconverge", mechanism, xlen=xlen)
            self.assertCountEqual(result.stdout.splitlines(), self.TALK.splitlines())

    @both_xlens
    def test_other_ways_to_compile(self, xlen):
        for flags in (["-O0"], ["-mcmodel=medany"], ["-mno-relax", "-ffunction-sections"]):
            play("two_modules", xlen=xlen, first=module(2, *flags, xlen=xlen))

    def test_objects_compiled_apart(self):
        linked = support.scratch_path("linked.elf")
        support.rvsimt_cc("--rv64", "--module", module(2, "-c"), "-o", linked)
        support.run(support.CROSS_PREFIX + "strip", "-g", linked)
        play("two_modules", first=linked)

    @both_xlens
    def test_an_executable_is_a_module_at_its_own_addresses(self, xlen):
        for options in ([], ["--stats"]):
            play("two_modules", *options, xlen=xlen, first=executable(2, xlen))
        result = play("refusal", first=executable(2, xlen), second=executable(3, xlen))
        self.assertRegex(result.stdout,
                         f"must lie at 0x10000 .* clashes with {executable(2, xlen)}; .* --module")

    def test_a_position_independent_file(self):
        source = support.scratch_file("pic.c", """
            unsigned constant = 1234;
            static unsigned own = 1;
            unsigned *volatile pointers[] = {&constant, &own};
            void fetch(unsigned **buffer) { **buffer = *pointers[0] * *pointers[1]; }
            __asm__(".globl __simt_kernel_return; __simt_kernel_return: .word 0x8000500b");""")
        shared = source.with_suffix(".so")
        support.run(support.require_tool("riscv64-linux-gnu-gcc"), "-O2", "-fPIC", "-shared",
                    "-nostdlib", source, "-o", shared)
        play("position_independent", first=shared)

    def test_each_module_has_its_graph(self):
        # Both sides of the branch run the 50 nops and the return together, or else apart.
        counts = {}
        for mechanism in ("min-pc", "ipdom-stack", "lorie-strong"):
            path = support.scratch_path("stats.json")
            play("join", "--reconverge", mechanism, f"--stats={path}")
            counts[mechanism] = [kernel["warp_instructions"]
                                 for kernel in json.loads(path.read_text())["kernels"]
                                 if kernel["name"] == "join_early"]
        together = 4 + 2 + 51 + 1
        self.assertEqual(counts["ipdom-stack"], [together] * 2)
        self.assertEqual(counts["lorie-strong"], [together] * 2)
        self.assertGreater(counts["min-pc"][0], together + 50)

    def test_refusals(self):
        stripped = support.scratch_path("stripped")
        support.run(support.CROSS_PREFIX + "strip", module(3), "-o", stripped)
        for path, words in ((module(3, xlen=32), "RV32, and the machine is RV64"),
                            (KERNELS, "not an ELF file"),
                            (stripped, "stripped"),
                            (module(3, "-fPIC"), "without -fPIC"),
                            (module(3, "-DBAD_CONSTRUCTOR"), "constructor .* abort")):
            self.assertRegex(play("refusal", second=path).stdout, words)
        result = support.rvsimt(module(2), status=support.EXIT_REFUSED)
        self.assertIn("is a module, which has no main", result.stderr)

    @both_xlens
    def test_damaged_modules(self, xlen):
        small = support.compile_hosted(
            support.scratch_file("small.c", "int a, *p = &a; void k(void) { *p = a; }"),
            "--module", "-Wl,-S", xlen=xlen)
        play("damaged", "--max-insns=100000", xlen=xlen, second=small)


class LaunchTest(unittest.TestCase):
    @both_xlens
    def test_a_good_launch_follows_each_kind_of_failure(self, xlen):
        result = play("failures", xlen=xlen)
        self.assertEqual(result.stdout, "unfinishedthread 0 of 3 has 1\n")
        self.assertRegex(result.stderr, f"(?s)thread 37 .*store .*{at('store')}\n"
                                        f".*crash .*{at('call of store')}\n")
        self.assertRegex(result.stderr, f"(?s)assertion failed.*{at('assert')}")

    @both_xlens
    def test_a_launch_dropped_within_malloc(self, xlen):
        play("dropped_anywhere", xlen=xlen)

    def test_max_insns_limits_each_launch(self):
        play("limited", "--max-insns", "50000")

    def test_jobs(self):
        play("large_launch", "--jobs", "2", "--reconverge", "ipdom-stack")

    @both_xlens
    def test_bad_calls(self, xlen):
        play("bad_calls", xlen=xlen)


class MemoryTest(unittest.TestCase):
    @both_xlens
    def test_shared_pages(self, xlen):
        play(f"shared_{xlen}", *(["--xlen", "32"] if xlen == 32 else []), xlen=xlen)

    def test_writes_to_code_and_variables(self):
        play("written_code")

    def test_symbols_and_memory_of_a_program(self):
        play("program", first=executable(2))

    @both_xlens
    def test_nothing_leaks(self, xlen):
        # The allocators' caches would count as memory in use.
        plain = {"G_SLICE": "always-malloc", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
        support.run(*command("no_leaks", "--memory", "16", xlen=xlen), env={**os.environ, **plain})


class InstrumentTest(unittest.TestCase):
    def test_results_name_modules_that_have_gone(self):
        stats, report, trace = map(support.scratch_path, ("stats.json", "report.html", "trace"))
        play("two_modules", f"--stats={stats}", "--report", report, "--trace", trace)
        launches = [(kernel["name"], kernel["launches"])
                    for kernel in json.loads(stats.read_text())["kernels"]
                    if kernel["name"] in ("fill", "scale")]
        self.assertEqual(launches, [("fill", 1), ("scale", 1), ("scale", 2), ("scale", 1)])
        self.assertIn("arguments-&gt;value + simt_global_id()", report.read_text())
        self.assertIn(at("fill"), trace.read_text())

    def test_instruments_outlast_failed_launches(self):
        for options in (["--timing"], ["--check"], ["--report", support.scratch_path("report")],
                        ["--log-commits", "/dev/null"]):
            with self.subTest(options[0]):
                play("limited", "--max-insns", "50000", *options)
        self.assertIn("is for programs", play("join", "--signature", "-", status=1).stderr)

    @both_xlens
    def test_check(self, xlen):
        self.assertEqual(support.complaints(play("two_modules", "--check", xlen=xlen)), "")
        text = play("findings", "--check", xlen=xlen, status=66).stderr
        self.assertRegex(text, "heap overflow at byte 508 of the 508 that the host allocated\n"
                               f"  write by thread 127 .*{at('fill')}, in fill")
        self.assertRegex(text, f"data race on byte 0 of the 512 .*\n.*{at('race')}")
        self.assertNotIn("in scale", text)


class GdbTest(unittest.TestCase):
    def debug(self, *commands, xlen=64):
        """Returns gdb's output, and the host's."""
        gdb = support.require_tool("gdb-multiarch")
        socket = support.scratch_path("socket")
        files = {"first": module(2, "-O0", xlen=xlen), "second": module(3, "-O0", xlen=xlen)}
        with subprocess.Popen(command("debugged", "--gdb", f"unix:{socket}", **files),
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as host:
            try:
                self.assertIn("waiting for gdb", host.stderr.readline())
                commands = ("set breakpoint pending on", f"target remote {socket}", *commands)
                words = [word for each in commands for word in ("-ex", each)]
                text = support.run("sh", "-c", 'exec "$@" 2>&1', "sh", gdb, "-q", "-nx", "-batch",
                                   *words, status=None).stdout
                output, errors = host.communicate(timeout=support.TIMEOUT_SECONDS)
            finally:
                host.kill()
        self.assertNotRegex(text + errors, "internal-error|Sanitizer|runtime error")
        return text, output

    def values(self, text):
        return re.findall(r"^\$\d+ = (.*)", text, re.MULTILINE)

    @both_xlens
    def test_a_pending_breakpoint_follows_modules_and_survives_a_fault(self, xlen):
        text, output = self.debug(
            "break scale if $tid == 70", "continue", "print factor", "info threads 1",
            "continue", "backtrace", "continue", "print factor", "print $tid", "continue",
            xlen=xlen)
        self.assertEqual(self.values(text), ["2", "3", "70"], text)
        self.assertRegex(text, f"(?s)the host.*SIGSEGV.*#1 .* in crash .*{at('call of store')}")
        self.assertIn("exited normally", text)
        self.assertEqual(output, f"unfinished{7 * 6} {1005 * 6}\n")

    def test_running_backwards_into_an_earlier_launch(self):
        text, output = self.debug(
            "break scale if $tid == 5", "continue", "set $words = (unsigned *)arguments->buffer",
            "delete", "watch -l $words[5]", "reverse-continue", "print $tid", "print $words[5]",
            "backtrace", "set var $words[9] = 1", "delete", "continue", "print $words[0]",
            "reverse-continue", "continue", "continue")
        self.assertEqual(self.values(text), ["5", "0", "14"], text)
        self.assertRegex(text, f"(?s)#0 .*fill .*{at('fill')}.*Cannot access memory"
                               ".*(No more reverse-execution history|Backward execution from here)")
        self.assertEqual(output, f"unfinished{7 * 6} {1005 * 6}\n")

    def test_stepping_off_the_end_and_detaching(self):
        text, output = self.debug("break fill if $tid == 127", "continue", "delete", "next", "next",
                                  "next", "next", "detach")
        self.assertIn("detached", text)
        self.assertEqual(output, f"unfinished{7 * 6} {1005 * 6}\n")


class ExampleTest(unittest.TestCase):
    def test_the_commands_in_its_comment(self):
        support.require_tool("pkg-config")
        folder = shutil.copytree(support.ROOT / "examples" / "host", support.scratch_path("host"))
        commands = re.findall(r"^ \*     (.*)", (folder / "host.c").read_text(), re.MULTILINE)
        sanitizers = os.environ["LIBRARY_SANITIZERS"]
        flags = "" if sanitizers == "none" else f"-fsanitize={sanitizers}"
        # Links keep spaces out of the paths.
        (folder / "lib").symlink_to(support.command_path("LIBRVSIMT").parent)
        (folder / "include").symlink_to(support.ROOT / "tools" / "lib")
        (folder / "rvsimt.pc").write_text(
            "Name: rvsimt\nDescription: as built\nVersion: 0\nCflags: -Iinclude\n"
            f"Libs: -Llib -Wl,-rpath,{folder}/lib -lrvsimt {flags}\n")
        path = f"{support.command_path('RVSIMT_CC').parent}:{os.environ['PATH']}"
        result = support.run("sh", "-c", " && ".join(commands), cwd=folder,
                             env={**os.environ, "PATH": path, "PKG_CONFIG_PATH": str(folder)})
        self.assertEqual(result.stdout, "100000 of 100000 results are correct\n")
        self.assertRegex(result.stderr, r"saxpy +1 +100096")


if __name__ == "__main__":
    unittest.main()
