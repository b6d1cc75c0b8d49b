"""Waits between threads: they end cheaply, and only those that cannot end are reported."""

import subprocess
import unittest
from pathlib import Path

import support

KERNELS = Path(__file__).with_name("waits.c")
THREADS = Path(__file__).with_name("turns.c")
LEVELS = ("-O0", "-O2")


def place(source, marker):
    return rf".*{source.name}:{support.marker_line(source, marker)}\b"


def kernel(name, *options, level="-O2", status=0):
    return support.rvsimt(*options, support.compile_hosted(KERNELS, level), name, status=status)


def threads(*arguments, options=(), status=0):
    program = support.compile_linux(THREADS, "-pthread")
    return support.rvsimt(*options, program, *arguments, status=status)


class Kernels(unittest.TestCase):
    def assert_silent(self, count, name, *options):
        for level in LEVELS:
            with self.subTest(name, level=level, options=options):
                result = kernel(name, *options, level=level)
                self.assertEqual((result.stdout, result.stderr), (f"{count}\n", ""))

    def test_random_back_off_does_not_hide_a_spin(self):
        for level in LEVELS:
            result = kernel("random_back_off", "--max-insns", 3_000_000, level=level)
            self.assertEqual(result.stdout, "64\n")
            self.assertRegex(result.stderr, rf"spins at {place(KERNELS, 'back-off')} .* would hang")
            stuck = kernel("random_back_off", "--no-yield", level=level, status=124)
            self.assertRegex(stuck.stderr, rf"livelock: .* spins at {place(KERNELS, 'back-off')}")

    def test_lanes_that_yield_or_vote_need_no_help_under_any_mechanism(self):
        for mechanism in support.ORDINARY_MECHANISMS:
            options = ("--no-yield", "--max-insns", 1_000_000, "--reconverge", mechanism)
            self.assert_silent(64, "yielding_lock", *options)
            self.assert_silent(64, "voting_lock", *options)

    def test_only_the_first_of_many_unproven_waits_is_long(self):
        # If each of the 64 cost the starvation bound, they would take 2**30 instructions or more.
        self.assert_silent(64, "counted_turns", "--max-insns", 2**26 + 2**24)

    def test_wait_with_a_time_limit_is_short(self):
        self.assert_silent(64, "timed_lock", "--max-insns", 1_000_000)

    def test_sleeping_lane_lets_its_own_warp_run(self):
        self.assert_silent(2, "sleeping_poll", "--no-yield", "--max-insns", 100_000)

    def test_lanes_that_sleep_together_wake_together(self):
        self.assert_silent(64, "sleep_in_step")

    def test_wait_for_a_block_that_has_yet_to_start_is_no_hang(self):
        self.assert_silent(192, "blocks_meet", "-j1")
        self.assert_silent(192, "blocks_meet", "-j1", "--no-yield")

    def test_spin_that_changes_what_another_polls_is_no_livelock(self):
        self.assert_silent(64, "counter_ends_spin", "--no-yield")

    def test_waits_that_nobody_ends_are_reported_with_their_lines(self):
        for name, marker in (("vain_vote", "vote"), ("vain_yield", "yield")):
            for level in LEVELS:
                stderr = kernel(name, level=level, status=124).stderr
                self.assertRegex(stderr, rf"^rvsimt: livelock: .* at {place(KERNELS, marker)}")

    def test_work_before_a_livelock_is_done(self):
        result = kernel("vain_after_work", status=124)
        self.assertEqual(result.stdout, "worked\n")
        self.assertRegex(result.stderr, rf"^rvsimt: livelock: .* at {place(KERNELS, 'after')}")


class LinuxThreads(unittest.TestCase):
    def test_waits_cost_little(self):
        for name in ("yielding", "spinning"):
            for lockstep in ("always", "auto"):
                result = threads(name, 100, options=("--max-insns=2000000", "--lockstep", lockstep))
                self.assertEqual((result.stdout, result.stderr), ("100\n", ""))

    def test_new_threads_run_before_they_fill_the_table(self):
        self.assertEqual(threads("detached", 3000).stdout, "3000\n")

    def test_wait_for_another_process_is_no_deadlock(self):
        source, native = THREADS.with_name("shared_file.c"), support.scratch_path("native")
        support.run("cc", source, "-o", native)
        turn = support.scratch_file("turn", "\0" * 4)
        with subprocess.Popen([native, turn, "second"]) as other:
            try:
                support.rvsimt(support.compile_linux(source), turn)
                self.assertEqual(other.wait(support.TIMEOUT_SECONDS), 0)
            finally:
                other.kill()
        self.assertEqual(turn.read_bytes(), b"\6\0\0\0")

    def test_livelock_speaks_of_threads_and_futexes(self):
        stderr = threads("vain", 40, options=["--lockstep=always"], status=124).stderr
        self.assertRegex(stderr, rf"^rvsimt: livelock: thread 1 \(warp 0, lane 1\) spins at "
                                 rf"{place(THREADS, 'spin')}")
        self.assertIn("threads: 41", stderr)
        self.assertIn("waits on the futex at", stderr)
        self.assertIn("  warp 1:\n", stderr)
        self.assertNotRegex(stderr, r"blocks|block \d")

    def test_livelock_is_found_by_default_too(self):
        self.assertRegex(threads("vain", 40, status=124).stderr,
                         rf"^rvsimt: livelock: thread \d+ .*spins at {place(THREADS, 'spin')}")

    def test_fault_does_not_say_that_new_threads_spin(self):
        stderr = threads("null_call", 3, options=["--lockstep=always"], status=139).stderr
        self.assertRegex(stderr, r" 01110+ 0x\w+ .*: is new, and has yet to start\n")
        self.assertNotRegex(stderr, r"spin|4294967295|_start")
