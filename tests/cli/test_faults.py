"""A guest's faults: the exit status, and a message that a kernel writer can act on."""

import itertools
import unittest
from pathlib import Path

import support

SOURCE = Path(__file__).with_name("faults.c")
GUILTY = "thread 101 (block 1, warp 1, lane 5)"

# Name, exit status, cause, a part of the detail.
FAULTS = [
    ("load", 139, "bad address", "4-byte load from 0x00000008"),
    ("store_to_code", 139, "write to code", "(load)"),
    ("store_to_constant", 139, "bad address", "(constants), which is read-only"),
    ("past_shared", 139, "bad address", "outside the block's shared memory"),
    ("wild_call", 139, "bad address", "jump to 0x00000008"),
    ("library", 139, "bad address", "(in strlen)"),
    ("misaligned", 135, "misaligned atomic", "not a multiple of 4"),
    ("illegal", 132, "illegal instruction", "no vector extension"),
    ("bad_csr", 132, "illegal instruction", "read-only CSR"),
    ("bad_rounding", 132, "illegal instruction", "frm"),
    ("trap", 133, "ebreak", "__builtin_trap"),
    ("failed_assert", 134, "assertion failed", "assert(sink == 42)"),
    ("aborts", 134, "abort", "signal 6"),
]


def builds():
    for xlen, level in itertools.product(support.XLENS, ("-O0", "-O2")):
        yield support.compile_hosted(SOURCE, level, xlen=xlen)


def place(marker):
    return f"faults.c:{support.marker_line(SOURCE, marker)}"


class Faults(unittest.TestCase):
    def test_message_names_cause_thread_line_and_callers(self):
        for program, (name, status, cause, detail) in itertools.product(builds(), FAULTS):
            with self.subTest(name, program=program):
                result = support.rvsimt(program, name, status=status)
                headline, rest = result.stderr.split("\n", 1)
                self.assertTrue(headline.startswith(f"rvsimt: {cause} in {GUILTY} at "), headline)
                self.assertIn(place(name), headline)
                self.assertIn(detail, result.stderr)
                self.assertRegex(rest, rf"#\d+ +0x\w+ kernel at .*{place('call in kernel')}\n")
                self.assertRegex(rest, r"\n +0{5}10{26} 0x\w+ .*: active\n")
                self.assertEqual(result.stdout, "before")

    def test_lanes_with_one_fault_share_a_message(self):
        program = support.compile_hosted(SOURCE, "-O2")
        for name, status in (("load", 139), ("failed_assert", 134), ("frame_100k", 139)):
            with self.subTest(name):
                stderr = support.rvsimt(program, name, "several", status=status).stderr
                self.assertEqual(stderr.count("rvsimt:"), 1)
                self.assertIn("likewise in threads 102-103", stderr)

    def test_fault_on_the_main_thread(self):
        for program in builds():
            stderr = support.rvsimt(program, "load", "main", status=139).stderr
            self.assertRegex(stderr, rf"bad address in the main thread at .*{place('load')}")
            self.assertRegex(stderr, r"#1 +0x\w+ main at ")

    def test_stack_overflow_by_a_frame_of_any_size(self):
        names = ["recursion"] + [f"frame_{size}" for size in "17k 25k 100k 9m 1g variable".split()]
        for program, name, lanes in itertools.product(builds(), names, (1, 32)):
            with self.subTest(name, program=program, lanes=lanes):
                stderr = support.rvsimt("--lanes", lanes, program, name, status=139).stderr
                self.assertRegex(stderr, r"stack overflow in thread 101 .*faults.c:\d+")
                self.assertIn("has 16384 bytes of stack", stderr)
                self.assertRegex(stderr, rf"kernel at .*{place('call in kernel')}")
                self.assertLess(len(stderr.splitlines()), 20)

    def test_stack_overflow_on_the_main_thread(self):
        names = ("recursion", "frame_9m", "frame_1g", "frame_variable")
        for program, name in itertools.product(builds(), names):
            with self.subTest(name, program=program):
                stderr = support.rvsimt(program, name, "main", status=139).stderr
                self.assertIn("rvsimt: stack overflow in the main thread", stderr)

    def test_frames_that_fit_are_no_fault(self):
        for program in builds():
            self.assertEqual(support.rvsimt(program, "frame_fits").stderr, "")
            self.assertEqual(support.rvsimt(program, "frame_100k", "main").stderr, "")

    def test_stripped_program_gets_addresses(self):
        program = support.compile_hosted(SOURCE, "-s")
        stderr = support.rvsimt(program, "load", status=139).stderr
        self.assertIn(f"bad address in {GUILTY} at 0x", stderr)
