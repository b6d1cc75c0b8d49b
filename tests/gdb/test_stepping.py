"""Stepping one lane moves its warp, and looks as if the thread ran alone."""

import re
import unittest

import support
from debugging import Setup, at, line, mark, setups

SOURCE_LINE = re.compile(r"^(?:0x\w+\t)?(\d+)\t", re.MULTILINE)


def last_line(text):
    return int(SOURCE_LINE.findall(text)[-1])


def visits(transcript):
    """Lines and the values of arguments and locals, up to the return to the kernel."""
    text = str(transcript).split("wandering (")[0]
    return re.findall(r"^\d+\t.*|^\w+ = -?\d+$", text, re.MULTILINE)


class Stepping(unittest.TestCase):
    @setups()
    def test_lane_steps_as_if_alone(self, setup):
        for command, tid in (("step", 38), ("step", 39), ("next", 35)):
            # At -O0, a local is junk until it is set, and junk differs from run to run.
            show = "info args\n" + ("" if setup.optimization == "-O0" else "info locals\n")
            walk = f"set $n = 36\nwhile $n--\n{show}{command}\nend\n"
            runs = [setup.debug(f"tbreak wander if tid == {tid}", "continue", mark("$tid"), walk,
                                arguments=arguments)
                    for arguments in (["wander"], ["wander", str(tid)])]
            with self.subTest(command=command, tid=tid):
                self.assertGreater(len(visits(runs[1][3])), 10)
                self.assertEqual(visits(runs[0][3]), visits(runs[1][3]))
                self.assertEqual(runs[0].marks(), [tid])

    @setups()
    def test_other_warps_stand_still(self, setup):
        others = "thread apply 2 65 -q info registers"
        transcript = setup.debug(
            "tbreak wandering", "continue", others, "thread 21", "advance wander", "step", "next",
            "stepi", "advance triangle", "finish", "finish", mark("$tid"), others,
            arguments=["wander"], options=["--lanes", "8"])
        self.assertEqual(transcript.marks(), [19])
        self.assertIn("Value returned", transcript[-3])
        self.assertEqual(transcript[2], transcript[-1].split("[Inferior")[0])

    @setups()
    def test_next_over_a_barrier_runs_the_block(self, setup):
        transcript = setup.debug(
            f"tbreak {at('before barrier')}", "continue", f"until {line('after barrier')}",
            mark("$tid", "((int *)$simt_shared)[63]"), arguments=["exchange"])
        self.assertEqual(last_line(transcript[2]), line("after barrier"))
        self.assertEqual(transcript.marks(), [(0, 163)])

    def test_step_into_a_function_with_a_false_condition(self):
        for plain in (False, True):
            transcript = Setup(plain=plain).debug(
                f"break {at('call wander')} if tid == 5", "break wander if tid == 999", "continue",
                "step", mark("$tid"), arguments=["wander"])
            self.assertEqual(last_line(transcript[3]), line("start of wander"))
            self.assertEqual(transcript.marks(), [5])

    def test_mate_of_the_reported_lane_steps_once(self):
        for plain in (False, True):
            transcript = Setup(plain=plain).debug(
                "break paths", "continue", "thread 7", "x/2i $pc", "set $next = $_", "stepi",
                mark("$tid", "$pc == $next"), "thread 2", mark("$pc == $next"))
            self.assertEqual(transcript.marks(), [(5, 1), 1])

    def test_step_is_not_lost_among_other_lanes_reports(self):
        for plain in (False, True):
            transcript = Setup(plain=plain).debug(
                f"tbreak {at('first branch')}", 'dprintf f,"mark %d\\n", tid', "continue", "next",
                "next", mark("$tid - 1"))
            self.assertEqual(last_line(transcript[4]), line("even side"))
            self.assertEqual(sorted(transcript.marks()), list(range(-1, 32)))

    def test_stepping_past_the_end_of_a_thread(self):
        for plain in (False, True):
            transcript = Setup(plain=plain).debug(
                f"tbreak {at('store last')}", "continue", "next", "next", "next", "next",
                "continue")
            self.assertIn("This thread has exited", transcript[4])
            self.assertIn("This thread has exited", transcript[5])
            self.assertIn("exited normally", transcript[6])

    def test_next_over_a_launch(self):
        transcript = Setup().debug("break simt_launch", "continue", "finish", mark("out[63]"))
        self.assertEqual(transcript.marks(), [63 * 3 + 31])

    def test_locked_scheduler(self):
        transcript = Setup(plain=True).debug(
            f"tbreak {at('first branch')}", "continue", "break f", "set scheduler-locking on",
            "continue", mark("$tid"), "continue", "set scheduler-locking off", "continue",
            mark("$tid"))
        self.assertIn("This thread has exited", transcript[6])
        self.assertEqual(transcript.marks()[0], 0)

    @setups(plain=[False])
    def test_warp_step_shows_the_trace(self, setup):
        trace = support.scratch_path("trace")
        support.rvsimt("--lanes", 8, "--trace", trace, setup.program(), "wander")
        expected = [row for row in trace.read_text().splitlines() if row.startswith("3 ")]
        transcript = setup.debug("break *wandering", "continue", "warp 3", "warp-step",
                                 "warp-step 100000", "delete", "continue",
                                 arguments=["wander"], options=["--lanes", "8"])
        shown = (transcript[3] + transcript[4]).splitlines()
        self.assertEqual([row for row in shown if row.startswith("3 ")], expected)
        self.assertIn("This warp has ended", shown[-1])
        self.assertIn("exited normally", transcript[-1])

    def test_warp_step_crosses_a_barrier(self):
        transcript = Setup().debug(f"tbreak {at('before barrier')}", "continue", "warp-step 12",
                                   mark("((int *)$simt_shared)[63]"), arguments=["exchange"])
        self.assertIn(at("after barrier"), transcript[2])
        self.assertEqual(transcript.marks(), [163])


if __name__ == "__main__":
    unittest.main()
