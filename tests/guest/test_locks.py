"""Lanes that spin on a lock held in their own warp."""

import re
import unittest

import support
from guest import PROGRAMS, build, builds, run_quietly

LOCKS = ("plain", "test_and_set", "test_first", "ticket", "compare_and_swap", "back_off")
ROUNDS = 3
EXIT_STUCK = 124


def acquiring_lines(lock):
    """The line numbers of the function in locks.c that spins on this lock."""
    lines = (PROGRAMS / "locks.c").read_text().splitlines()
    first = lines.index(f"static void acquire_{lock}(void)")
    return range(first + 1, lines.index("}", first) + 2)


class LockTest(unittest.TestCase):
    def assert_names_the_spin(self, message, lock):
        place = re.search(r"locks\.c:(\d+)", message)
        self.assertIsNotNone(place, message)
        self.assertIn(int(place[1]), acquiring_lines(lock), message)

    def check_finishes(self, program, lock, lanes, *options):
        result = support.rvsimt("--lanes", lanes, *options, program, lock)
        self.assertEqual(int(result.stdout), ROUNDS * lanes)
        self.assertEqual(result.stderr.count("lockstep"), 1, result.stderr)
        self.assertTrue(result.stderr.startswith("rvsimt:"), result.stderr)
        self.assert_names_the_spin(result.stderr, lock)

    def test_locks_finish_with_one_warning(self):
        for description, program in builds("locks.c"):
            for lock in LOCKS:
                for lanes in (3, 32):
                    with self.subTest(description, lock=lock, lanes=lanes):
                        self.check_finishes(program, lock, lanes)

    def test_locks_finish_under_simtys_own_rules(self):
        for lock in LOCKS:
            with self.subTest(lock=lock):
                self.check_finishes(build("locks.c", "-O2"), lock, 64, "--reconverge", "simty")

    def test_without_yielding_the_livelock_is_reported(self):
        for description, program in builds("locks.c"):
            for lock in LOCKS:
                with self.subTest(description, lock=lock):
                    result = support.rvsimt("--no-yield", program, lock, status=EXIT_STUCK)
                    self.assertIn("livelock", result.stderr)
                    self.assert_names_the_spin(result.stderr, lock)

    def test_lone_lane_waits_for_nobody(self):
        for lock in LOCKS:
            with self.subTest(lock=lock):
                output = run_quietly("--lanes", 1, "--no-yield", build("locks.c", "-O2"), lock)
                self.assertEqual(int(output), ROUNDS)

    def check_silent(self, case, count):
        for description, program in builds("locks.c"):
            for options in ((), ("--no-yield",), ("--quantum", 1)):
                with self.subTest(description, options=options):
                    self.assertEqual(int(run_quietly(*options, program, case)), count)

    def test_lock_between_warps_is_not_reported(self):
        self.check_silent("across_warps", 4 * ROUNDS)

    def test_spin_that_another_warp_ends_is_not_reported(self):
        self.check_silent("another_warp_signals", 20000 + 32)

    def test_retry_loop_is_not_reported(self):
        self.check_silent("lock_free", 1000)
