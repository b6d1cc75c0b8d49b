"""Breakpoints miss no lane, and change nothing."""

import collections
import re
import unittest

import support
from debugging import Setup, at, line, mark, setups, sum_of_paths, until_exit


def traces_by_warp(path):
    traces = collections.defaultdict(list)
    for row in path.read_text().splitlines():
        traces[row.split()[0]].append(row)
    return traces


class Breakpoints(unittest.TestCase):
    def stops(self, setup, *commands):
        transcript = setup.debug(*commands, until_exit(mark("$tid")))
        self.assertIn(f"sum {sum_of_paths()}\n", str(transcript))
        return transcript.marks()

    @setups()
    def test_one_stop_per_path(self, setup):
        self.assertEqual(sorted(self.stops(setup, "break f")), [0, 1, 32, 33])

    @setups()
    def test_conditions_find_one_lane(self, setup):
        for commands in (["break f if tid == 37"],
                         ["break f if $tid == 37"],
                         ["break f if x == 18.5"],
                         ["set $wanted = 37", "break f if tid == $wanted"],
                         ["set breakpoint condition-evaluation host", "break f if tid == 37"]):
            with self.subTest(commands):
                self.assertEqual(self.stops(setup, *commands), [37])

    @setups()
    def test_thread_breakpoint(self, setup):
        # The first stop is on thread 0, so gdb numbers them in order, after the main thread.
        stops = self.stops(setup, "tbreak paths", "continue", "break f thread 39")
        self.assertEqual(stops, [37])

    @setups()
    def test_dprintf_fires_for_every_lane(self, setup):
        self.assertEqual(sorted(self.stops(setup, 'dprintf f,"mark %d\\n", tid')), list(range(64)))

    @setups(plain=[False])
    def test_commands_run_for_every_lane(self, setup):
        script = f"break f\ncommands\nsilent\n{mark('tid')}\ncontinue\nend\n"
        self.assertEqual(sorted(setup.debug(script, "continue").marks()), list(range(64)))

    def test_condition_that_calls_a_function(self):
        for plain in (False, True):
            self.assertEqual(self.stops(Setup(plain=plain), "break f if square(tid) == 1369"), [37])

    def test_ignore_count(self):
        transcript = Setup(plain=True).debug("break paths", "ignore 1 37", "continue", mark("$tid"))
        self.assertEqual(transcript.marks(), [37])

    def test_two_breakpoints_at_one_address(self):
        stops = self.stops(Setup(), "break f", "break f if x == 18.5")
        self.assertEqual(sorted(stops), [0, 1, 32, 33, 37])

    def test_new_condition_reaches_the_stopped_path(self):
        for condition in ("tid == 5", "x == 2.5"):
            stops = self.stops(Setup(), "tbreak f", "continue", f"break f if {condition}")
            self.assertEqual(stops, [5])

    def test_neighbouring_instructions(self):
        transcript = Setup(plain=True).debug(
            'dprintf *f,"mark 0 %d\\n", $tid', "x/2i f", 'dprintf *$_,"mark 1 %d\\n", $tid',
            "continue")
        self.assertEqual(sorted(transcript.marks()), [(i, t) for i in (0, 1) for t in range(64)])

    @setups()
    def test_dprintf_on_a_barrier(self, setup):
        transcript = setup.debug(
            f'dprintf subject.c:{line("before barrier") + 1},"mark %d\\n", $tid',
            "continue", arguments=["exchange"])
        self.assertEqual(sorted(transcript.marks()), list(range(64)))
        self.assertIn(f"sum {sum(range(100, 164))}", transcript[-1])

    @setups()
    def test_debugging_leaves_each_trace_alone(self, setup):
        expected, actual = support.scratch_path("expected"), support.scratch_path("actual")
        output = support.rvsimt("--lanes", 8, "--trace", expected, setup.program(), "wander").stdout
        transcript = setup.debug(
            "break wander if $tid % 5 == 0", 'dprintf triangle,"n %d\\n", n', "watch out[37]",
            "set breakpoint condition-evaluation host",
            until_exit(mark("square($lane) - $lane * $lane")),
            arguments=["wander"], options=["--lanes", "8", "--trace", actual])
        self.assertEqual(transcript.marks(), [0] * 9)
        self.assertIn(output, str(transcript))
        self.assertEqual(traces_by_warp(actual), traces_by_warp(expected))

    @setups()
    def test_threads_show_their_own_places(self, setup):
        *_, threads, backtrace, _ = transcript = setup.debug(
            "break f if tid == 37", "continue", "info threads", "backtrace",
            mark("$block", "$warp", "$lane", "$exec", "$active", "$cpc == $pc"))
        self.assertEqual(transcript.marks(), [(1, 0, 5, 0xAAAAAAAA, 1, 1)])
        self.assertRegex(threads, r"\(main, waiting for its launch\)")
        self.assertRegex(threads, r"\(tid 39, block 1, warp 0, lane 7, active\) +f \(.*tid.*=39")
        self.assertRegex(threads, r"\(tid 38, block 1, warp 0, lane 6, waiting on another path\) "
                                  r".*paths \(")
        self.assertEqual(re.findall(r"^#\d+ +(?:\w+ in )?(\w+)", backtrace, re.MULTILINE),
                         ["f", "paths", "__simt_thread"])

    def test_threads_at_a_barrier(self):
        transcript = Setup().debug(f"break {at('before barrier')} if tid == 40", "continue",
                                   "info threads", arguments=["exchange"])
        self.assertEqual(transcript[-1].count("at a barrier"), 32)

    def test_boot_mode_lists_only_some_of_many_threads(self):
        source = support.scratch_file("boot.s",
                                      ".globl _start\n_start: nop\nhere: li a7, 93\necall\n")
        transcript = Setup().debug(
            "break *here if $tid == 3000", "continue",
            mark("$tid", "$mhartid", "$_inferior_thread_count"),
            "tid 2500", mark("$tid"), "continue",
            program=support.compile_bare(source), options=["--warps", "100"])
        self.assertEqual(transcript.marks()[0][:2], (3000, 3000))
        self.assertLess(transcript.marks()[0][2], 2100)
        self.assertIn("exited normally", transcript[-1])


if __name__ == "__main__":
    unittest.main()
