"""Runs that go on and on: deadlock, livelock, --max-insns, Ctrl-C, the progress line."""

import json
import os
import pty
import select
import signal
import subprocess
import unittest
from pathlib import Path

import support

SOURCE = Path(__file__).with_name("stuck.c")


def place(marker):
    return rf".*stuck.c:{support.marker_line(SOURCE, marker)}\b"


def program(level="-O2"):
    return support.compile_hosted(SOURCE, level)


class Stuck(unittest.TestCase):
    def start(self, *arguments, stderr=subprocess.PIPE):
        """Returns the process once the guest's main has begun."""
        process = self.enterContext(subprocess.Popen(
            [support.command_path("RVSIMT"), *arguments],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, text=True,
        ))
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), "started\n")
        return process

    def test_deadlock_says_who_waits_for_whom_and_where(self):
        for level in ("-O0", "-O2"):
            stderr = support.rvsimt(program(level), "barrier_against_vote", status=124).stderr
            self.assertRegex(stderr, r"^rvsimt: deadlock")
            self.assertRegex(stderr, rf"{place('barrier')}: waits at a barrier for thread 35\n")
            self.assertRegex(stderr, rf" 00010{{28}} 0x\w+ {place('vote')}: waits in simt_any .* "
                                     r"for threads 32-34, 36-63\n")

    def test_deadlock_of_members_that_disagree(self):
        stderr = support.rvsimt("--lanes", 4, program(), "members_disagree", status=124).stderr
        self.assertRegex(stderr, rf" 1000 .* {place('sync')}: .*members 0x3\) for thread 1\n")
        self.assertRegex(stderr, rf" 0110 .* {place('sync')}: .*members 0x7\) for thread 0\n")

    def test_spin_that_nobody_can_end_is_a_livelock(self):
        stderr = support.rvsimt(program(), "spin_against_barrier", status=124).stderr
        self.assertRegex(stderr, rf"^rvsimt: livelock: thread 0 .* spins at {place('spin')}")
        self.assertIn("waits at a barrier for threads 0-31", stderr)

    def test_long_divergent_work_is_not_taken_for_a_spin(self):
        for options in ((), ("--no-yield",)):
            self.assertEqual(support.rvsimt(*options, program(), "long_wait").stderr, "")

    def test_recursion_is_not_taken_for_a_spin(self):
        source = support.scratch_file("fib.c", """
            #include <simt.h>
            static int out[32];
            static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
            static void kernel(void *u) { out[simt_global_id()] = fib(simt_global_id() % 16); }
            int main(void) { return simt_launch(kernel, 0, 1, 32) || out[10] != 55; }
        """)
        for level in ("-O0", "-O1", "-O2"):
            recursive = support.compile_hosted(source, level)
            self.assertEqual(support.rvsimt("--no-yield", recursive).stderr, "")

    def test_starvation_bound_ends_any_spin(self):
        self.assertEqual(support.rvsimt(program(), "disguised_spin").stderr, "")

    def test_max_insns_stops_at_exactly_that_many(self):
        stats, trace = support.scratch_path("stats.json"), support.scratch_path("trace")
        result = support.rvsimt("--max-insns", 100003, f"--stats={stats}", "--trace", trace,
                                program(), "endless", status=124)
        counters = json.loads(stats.read_text())
        lines = trace.read_text().splitlines()
        self.assertEqual(len(lines), 100003)
        self.assertEqual(counters["main_instructions"] + counters["warp_instructions"], 100003)
        self.assertEqual(counters["main_instructions"], sum(x.startswith("main ") for x in lines))
        self.assertRegex(result.stderr, r"block 0, warp 0.*:\n +1{32} 0x\w+ .*stuck.c:\d+: active")

    def test_max_insns_stops_the_main_thread_too(self):
        stderr = support.rvsimt("--max-insns", 100000, program(), status=124).stderr
        self.assertRegex(stderr, r"the main thread:\n.*stuck.c:\d+")

    def test_ctrl_c_says_where_a_reading_main_thread_is(self):
        process = self.start(program(), "reading")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(support.TIMEOUT_SECONDS), 130)
        self.assertRegex(process.stderr.read(), r"(?s)^rvsimt: interrupted\n.* main at .*stuck.c")

    def test_terminal_shows_progress_and_ctrl_c_says_where_the_warps_are(self):
        terminal, stderr = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, stderr)
        stats = support.scratch_path("stats.json")
        process = self.start(f"--stats={stats}", program(), "endless", stderr=stderr)

        def read_until(expected):
            shown = ""
            while expected not in shown:
                ready = select.select([terminal], [], [], support.TIMEOUT_SECONDS)[0]
                self.assertTrue(ready, f"no {expected!r} in {shown!r}")
                shown += os.read(terminal, 4096).decode()
            return shown

        read_until("\rrvsimt: endless: 0 of 1 blocks")
        process.send_signal(signal.SIGINT)
        shown = read_until(": active")
        self.assertEqual(process.wait(support.TIMEOUT_SECONDS), 130)
        self.assertIn("\r\x1b[Krvsimt: interrupted", shown)
        self.assertRegex(shown, r"block 0, warp 0.*\s+1{32} 0x\w+ .*stuck.c:\d+")
        self.assertGreater(json.loads(stats.read_text())["warp_instructions"], 0)
