"""The guest's C library, on the main thread and in kernels."""

import math
import os
import re
import struct
import time
import unittest

import support
from guest import PROGRAMS, assert_same_records, build, builds, run_quietly

EXIT_ABORT = 134
EXIT_BAD_ADDRESS = 139


class RuntimeTestCase(unittest.TestCase):
    """Runs cases of the class's `source` in every build, each time in a new, empty folder."""

    source = None
    folder = None

    def check(self, case, verify=None, *, options=(), status=0, stdin=None, quiet=True):
        """`verify` gets each result, if the guest's own assertions are not the whole test."""
        for description, program in builds(self.source):
            self.folder = support.scratch_path("folder").parent
            with self.subTest(description, options=options):
                result = support.rvsimt(
                    *options, program, case, cwd=self.folder, status=status, stdin=stdin
                )
                if quiet:
                    self.assertEqual(result.stderr, "")
                if verify:
                    verify(result)

    def check_output(self, case, expected, **options):
        self.check(case, lambda result: self.assertEqual(result.stdout, expected), **options)

    def check_failure(self, case, status, message):
        self.check(case, lambda run: self.assertIn(message, run.stderr), status=status, quiet=False)

    def read(self, name):
        return (self.folder / name).read_text()


class ThreadTest(RuntimeTestCase):
    source = "threads.c"
    LINES = sorted(
        f"thread {n}: has{'!' * (n % 5)} {n / 4:.2f} {-5000000000 * n}" for n in range(1024)
    )
    PIECES = sorted(f"<{n}>" for n in range(30))

    def check(self, case, verify=None, *, options=(), **others):
        """The runtime never spins, so it needs no help to make progress."""
        super().check(case, verify, options=("--no-yield", *options), **others)

    def assert_framed_lines(self, text):
        first, *lines, last = text.splitlines()
        self.assertEqual((first, last), ("before", "after"))
        assert_same_records(sorted(lines), self.LINES)

    def assert_pieces(self, text, ending):
        self.assertEqual(sorted(re.findall(r"<\d+>", text)), self.PIECES)
        self.assertEqual(re.sub(r"<\d+>\n?", "", text), ending)
        self.assertTrue(text.endswith(ending))

    def test_lines_on_stdout_do_not_mix(self):
        self.check("print_to_stdout", lambda result: self.assert_framed_lines(result.stdout))

    def test_lines_on_stderr_do_not_mix(self):
        def verify(result):
            assert_same_records(sorted(result.stderr.splitlines()), self.LINES)

        self.check("print_to_stderr", verify, options=("--lanes", 33), quiet=False)

    def test_lines_in_a_file_do_not_mix(self):
        self.check("print_to_file", lambda _: self.assert_framed_lines(self.read("lines.txt")))

    def test_unfinished_lines_come_out_when_the_launch_ends(self):
        def verify(result):
            self.assert_pieces(result.stdout, "end")
            self.assert_pieces(self.read("lines.txt"), "end")

        self.check("unfinished_lines", verify)

    def test_closing_a_file_keeps_other_threads_text(self):
        self.check("close_in_kernel", lambda _: self.assert_pieces(self.read("lines.txt"), ""))

    def test_binary_records_stay_whole(self):
        def verify(_):
            records = struct.iter_unpack("<IIi", (self.folder / "records.bin").read_bytes())
            assert_same_records(sorted(records), [(n, 0x0A0A0A0A, ~n) for n in range(1024)])

        self.check("binary_records", verify)

    def test_threads_read_whole_lines(self):
        lines = sorted(f"line {n}\n" for n in range(1000))

        def verify(result):
            assert_same_records(sorted(result.stdout.splitlines(keepends=True)), lines)

        self.check("share_stdin", verify, stdin="".join(lines))

    def test_1024_threads_allocate_and_print(self):
        def verify(result):
            assert_same_records(sorted(map(int, result.stdout.split())), range(1024))

        for options in ((), ("--lanes", 64, "--quantum", 1), ("--reconverge", "simty")):
            self.check("allocate_and_print", verify, options=options)

    def test_thread_locals_and_errno_are_private_and_fresh(self):
        self.check("thread_locals")

    def test_picolibcs_own_lock(self):
        self.check("environment")

    def test_mathematics_agrees_with_the_host(self):
        def verify(result):
            rows = sorted(tuple(map(float, line.split())) for line in result.stdout.splitlines())
            self.assertEqual([row[0] for row in rows], [n + 0.5 for n in range(100)])
            for x, sine, logarithm, power, exponential in rows:
                self.assertAlmostEqual(sine, math.sin(x), 14)
                self.assertAlmostEqual(logarithm, math.log(x), 14)
                self.assertAlmostEqual(power / x**1.5, 1, 14)
                self.assertAlmostEqual(exponential / math.exp(x / 8), 1, 6)

        self.check("mathematics", verify)


class AtomicTest(RuntimeTestCase):
    source = "atomics.c"

    def test_integers_of_every_size(self):
        for options in (("--no-yield",), ("--lanes", 3, "--quantum", 1)):
            self.check("integers", options=options)

    def test_signed_and_floating_types(self):
        self.check("signed_and_floating", options=("--no-yield",))

    def test_structures(self):
        self.check("structures", options=("--no-yield",))

    def test_without_the_a_extension(self):
        for isa in ("rv32im", "rv64im"):
            with self.subTest(isa):
                run_quietly("--no-yield", build(self.source, f"-march={isa}"), "integers")


class ProcessTest(RuntimeTestCase):
    source = "process.c"

    def test_arguments_and_environment(self):
        environment = dict(os.environ, GREETING="hello")
        for description, program in builds("arguments.c"):
            with self.subTest(description):
                output = run_quietly(program, "a b", "", "--lanes", env=environment)
                self.assertEqual(output, "<a b><><--lanes>hello")

    def test_constructors_and_destructors_run_in_order(self):
        def verify(_):
            self.assertEqual(self.read("log.txt"), "ab atexit destructor")

        self.check("life_cycle", verify, status=42)

    def test_standard_input(self):
        self.check_output("sum_input", "1250 the end", stdin="0.5; -0.25;\n" * 5000 + "0;the end")

    def test_printf_has_floats_and_long_long(self):
        numbers = f"{-2**63} {2**64 - 1:x} {3.14159:5.2f} {1e-300:e} {1e6:g}"
        self.check_output("formats", numbers + " 7|ab  |z\n")

    def test_output_keeps_its_order(self):
        self.check_output("output_order", "a" + "b" * 10000 + "cdef")

    def test_standard_streams_can_be_reopened(self):
        def verify(result):
            self.assertEqual((result.stdout, self.read("out.txt")), ("console", "file Q"))

        self.check("redirect", verify)

    def test_clocks(self):
        start = int(time.time())

        def verify(result):
            for seconds in map(int, result.stdout.split()):
                self.assertTrue(start <= seconds <= time.time(), result.stdout)

        self.check("clocks", verify)

    def test_entropy(self):
        self.check("entropy")

    def test_abort_calls_the_handler_and_still_ends(self):
        self.check_output("aborts", "handled 6", status=EXIT_ABORT, quiet=False)

    def test_signals_have_the_hosts_numbers(self):
        self.check("raises", status=128 + 10, quiet=False)

    def test_failed_assertion_names_itself(self):
        line = support.marker_line(PROGRAMS / self.source, "fails")
        self.check_failure("fails_assertion", EXIT_ABORT, f"process.c:{line}")
        self.check_failure("fails_assertion", EXIT_ABORT, "1 + 1 == 3")

    def test_exit_in_a_kernel_ends_the_program(self):
        self.check_output("exits_in_kernel", "leaving\n", status=9)

    def test_files_behave_as_on_the_host(self):
        def folder():
            return support.scratch_path("folder").parent

        native = support.scratch_path("files")
        support.run("cc", PROGRAMS / "files.c", "-o", native)
        expected = support.run(native, cwd=folder()).stdout
        for description, program in builds("files.c"):
            with self.subTest(description):
                self.assertEqual(run_quietly(program, cwd=folder()), expected)

    def test_in_boot_mode_every_thread_runs_main(self):
        for description, program in builds("boot_main.c"):
            with self.subTest(description):
                output = run_quietly("--warps", 3, "--lanes", 4, program, status=5)
                *lines, last = output.splitlines()
                self.assertEqual(sorted(lines), [f"{100 + n} 1 0" for n in range(12)])
                self.assertEqual(last, "destructor")

    def test_cxx(self):
        for description, program in builds("objects.cpp"):
            with self.subTest(description):
                output = run_quietly("--no-yield", program)
                self.assertEqual(output, f"+global +local {50 * 6 + 50 * 7} -local -global ")


class MemoryTest(RuntimeTestCase):
    source = "memory.c"

    def test_random_allocations_neither_overlap_nor_leak(self):
        self.check("random_use")

    def test_many_blocks_stay_cheap_and_join_again(self):
        self.check("many_blocks")

    def test_impossible_requests_are_refused(self):
        self.check("refusals")

    def test_large_blocks_are_given_back(self):
        self.check("large_blocks")

    def test_double_free_aborts(self):
        self.check_failure("double_free", EXIT_ABORT, "already freed")

    def test_copying_and_filling_at_every_alignment(self):
        self.check("copies")

    def test_code_can_be_generated(self):
        self.check("generated_code")

    def test_constants_are_not_writable(self):
        self.check_failure("write_to_constant", EXIT_BAD_ADDRESS, "memory.c:")

    def test_data_is_not_executable(self):
        self.check("run_data", status=EXIT_BAD_ADDRESS, quiet=False)
