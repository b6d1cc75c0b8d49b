"""Linux programs print what they print under QEMU, and their threads run in step."""

import itertools
import os
import re
import shlex
import unittest

import support

FOLDER = support.TESTS / "linux"
LOCKSTEP = ("--lockstep=always", "--lockstep=auto")


def process():
    return support.compile_linux(FOLDER / "process.c", "-D_GNU_SOURCE", "-fopenmp")


def numerics():
    return support.compile_linux(FOLDER / "numerics.c", "-fopenmp")


def qemu(*arguments, status=0, **variables):
    return support.run(support.require_tool("qemu-riscv64"), *arguments, status=status,
                       env=os.environ | {"OMP_WAIT_POLICY": "passive"} | variables).stdout


class Programs(unittest.TestCase):
    def test_threads(self):
        program = support.compile_linux(FOLDER / "threads.cpp", "-fopenmp")
        for count, option_lists in ((1, [[]]), (4, [[], ["--lanes", 1], ["--lockstep=always"]]),
                                    (100, [["-j", 1], ["-j", 3], ["--jit=always"], ["--jit=never"],
                                           ["-j", 2, "--lanes", 7]]),
                                    (32, [["--reconverge", name]
                                          for name in support.ORDINARY_MECHANISMS[:-1]])):
            expected = qemu(program, status=3, OMP_NUM_THREADS=str(count))
            for options in option_lists:
                with self.subTest(count=count, options=options):
                    result = support.rvsimt("--threads", count, *options, program, status=3)
                    self.assertEqual(result.stdout, expected)
                    self.assertNotIn("system call", result.stderr)

    def test_files_memory_and_environment(self):
        folder = support.scratch_path("file").parent.resolve()
        result = support.rvsimt(process(), "basics", folder, env=os.environ | {"GREETING": "hello"})
        self.assertEqual((result.stdout, result.stderr),
                         (qemu(process(), "basics", folder, GREETING="hello"), ""))

    def test_ends(self):
        self.assertEqual(support.rvsimt(process(), "outlive").stdout, "last\n")
        self.assertRegex(support.rvsimt(process(), "assert", status=134).stderr,
                         r"(?s)Assertion `argument' failed.*abort in thread 1 ")
        self.assertIn("deadlock", support.rvsimt(process(), "deadlock", status=124).stderr)

    def test_signals_that_are_ignored(self):
        self.assertEqual(support.rvsimt(process(), "signals").stdout, qemu(process(), "signals"))
        self.assertIn("signal 15", support.rvsimt(process(), "terminate", status=143).stderr)

    def test_backtraces_pass_through_glibc(self):
        for case, status, function in (("assert", 134, "fail"), ("bad_string", 139, "main")):
            self.assertRegex(support.rvsimt(process(), case, status=status).stderr,
                             rf"(?s)rvsimt: [^\n]*process.c:\d+.*#[2-9] \s*\S+ {function} at ")

    def test_a_sleeping_thread_is_said_to_sleep(self):
        result = support.rvsimt("--max-insns", 300000, process(), "sleeper", status=124)
        self.assertIn("sleeps", result.stderr)

    def test_accesses_in_several_regions(self):
        cases = (("within", 0), ("across", 139), ("protected", 139))
        for (how, status), lockstep in itertools.product(cases, LOCKSTEP):
            result = support.rvsimt(lockstep, process(), "far_apart", how, status=status)
            self.assertEqual(result.stdout, qemu(process(), "far_apart", how,
                                                 status=-11 if status else 0))
            self.assertRegex(result.stderr, "in thread 7 " if status else "^$")

    def test_tiles_respect_protection(self):
        for action, protection, status in (("read", 0, 139), ("read", 1, 0), ("write", 1, 139),
                                           ("write", 3, 0), ("read", -1, 139)):
            result = support.rvsimt("--lockstep=always", process(), "walk", action, protection,
                                    status=status)
            if status:
                self.assertRegex(result.stderr, rf"{result.stdout.strip()}\b")
                self.assertIn("in thread 0 ", result.stderr)

    def test_options_that_cannot_apply(self):
        self.assertIn("--threads", support.rvsimt("--warps", 1, process(), status=125).stderr)
        self.assertIn("ordinary",
                      support.rvsimt("--reconverge", "ptpc", process(), status=125).stderr)


@unittest.skipIf(not support.host_compiles(), "this host cannot run compiled code")
class Apart(unittest.TestCase):
    def failure(self, *options):
        return support.rvsimt(*options, process(), "assert", status=134).stderr

    def test_threads_leave_lockstep_unless_an_option_is_about_warps(self):
        for options in ([], ["-j", 2], ["--threads", 8], ["--lockstep=auto", "--stats"]):
            self.assertIn("abort in thread 1 at ", self.failure(*options))
        for option in ("--lockstep=always", "--lanes=32", "--stats", "--max-insns=1000000000",
                       "--reconverge=simty", "--quantum=100", "--jit=never"):
            self.assertIn("abort in thread 1 (warp 0, lane 1) at ", self.failure(option))

    def test_loops_give_qemus_results(self):
        for case, options in itertools.product(("multiply", "stencil"), (["-j", 1], ["-j", 2])):
            self.assertEqual(support.rvsimt(*options, numerics(), case, 250).stdout,
                             qemu(numerics(), case, 250))

    def test_few_threads_use_several_jobs(self):
        expected = qemu(numerics(), "multiply", 300)
        for result, _ in support.runs_until_parallel("--lockstep=auto", "-j", 2, "--threads", 2,
                                                     numerics(), "multiply", 300):
            self.assertEqual(result.stdout, expected)

    def test_compiled_code_counts_as_the_interpreter_does(self):
        counts = [support.statistics("--lanes=1", "-j1", f"--jit={mode}", numerics(), "stencil", 99)
                  for mode in ("never", "hot", "always")]
        for key in ("main_instructions", "warp_instructions", "thread_instructions"):
            self.assertEqual(len({each[key] for each in counts}), 1, key)


class Lockstep(unittest.TestCase):
    def test_openmp_loops_converge(self):
        # The rows divide evenly among the threads at the first two sides, and not at the others.
        for case, side in (("multiply", 384), ("stencil", 386), ("multiply", 250),
                           ("stencil", 384)):
            expected = qemu(numerics(), case, 98)
            for threads in (32, 96):
                self.assertEqual(support.rvsimt("--threads", threads, numerics(), case, 98).stdout,
                                 expected)
            counters = support.statistics(numerics(), case, side)
            self.assertGreater(counters["simd_efficiency"], 0.9, (case, side))
            self.assertEqual(counters["kernels"][0]["threads"], 32)

    def test_a_named_mechanism_is_kept(self):
        for options, name in (([], "lorie-strong"), (["--reconverge", "depth-pc"], "depth-pc")):
            counters = support.statistics(*options, numerics(), "multiply", 32)
            self.assertEqual(counters["reconverge"], name)

    def test_timing_counts_only_the_warps_in_use(self):
        counters = support.statistics("--timing", numerics(), "multiply", 32)
        self.assertEqual(counters["stalls"]["no_warp"], 0)

    def test_report(self):
        path = support.scratch_path("report.html")
        support.rvsimt("--report", path, numerics(), "multiply", 96)
        self.assertRegex(path.read_text(), r"100\.0%</td>.*sum \+= a\[i \* side \+ k\]")

    def test_gdb(self):
        source = (FOLDER / "numerics.c").read_text().splitlines()
        line = 1 + next(i for i, text in enumerate(source) if "c[i * side + j] = sum" in text)
        commands = [f"break numerics.c:{line} if $tid == 5", "continue",
                    'printf "at %d %x\\n", $tid, $exec',
                    "delete", "next", "reverse-next", "break printf", "continue", "print $tid",
                    "delete", "continue"]
        words = [word for command in commands for word in ("-ex", command)]
        stub = [support.command_path("RVSIMT"), "-g", "stdio", numerics(), "multiply", 96]
        remote = f"target remote | {shlex.join(map(str, stub))}"
        for start in ([support.command_path("RVSIMT_GDB"), "-nx", "-batch", *words, numerics(),
                       "multiply", 96],
                      [support.require_tool("gdb-multiarch"), "-nx", "-batch", numerics(),
                       "-ex", remote, *words]):
            output = support.run(*start).stdout
            self.assertIn("at 5 ffffffff", output)
            self.assertEqual(len(re.findall(rf"^{line}\t", output, re.MULTILINE)), 2, output)
            self.assertRegex(output, r"(?s)\$1 = 0\n.*exited normally")


if __name__ == "__main__":
    unittest.main()
