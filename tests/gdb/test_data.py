"""Watchpoints, faults, and changes to one lane."""

import re
import unittest

from debugging import Setup, at, mark, setups, sum_of_paths, until_exit


def changes(text):
    return [tuple(map(int, pair))
            for pair in re.findall(r"Old value = (\S+)\nNew value = (\S+)", text)]


class Watchpoints(unittest.TestCase):
    @setups()
    def test_write_stops_on_the_writer(self, setup):
        transcript = setup.debug("watch out[37]", "watch out[38]", until_exit(mark("$tid")))
        self.assertEqual(transcript.marks(), [37, 38])
        self.assertEqual(changes(str(transcript)), [(0, 37 * 3 + 18), (0, 38 * 3 + 19 + 1)])
        self.assertIn(f"sum {sum_of_paths()}", str(transcript))

    @setups()
    def test_of_many_writers_the_last_is_reported(self, setup):
        transcript = setup.debug("watch last_writer", until_exit(mark("$tid", "last_writer")))
        self.assertEqual(transcript.marks(), [(31, 31), (63, 63)])

    def test_conditional_watchpoint_sees_every_writer(self):
        transcript = Setup().debug("watch last_writer if $tid == 37",
                                   until_exit(mark("$tid", "last_writer", "square(3)")))
        self.assertEqual(transcript.marks(), [(37, 37, 9)])
        self.assertIn(f"sum {sum_of_paths()}", str(transcript))

    @setups()
    def test_shared_and_stack_memory(self, setup):
        transcript = setup.debug(
            f"tbreak {at('before barrier')} if $tid == 37", "continue",
            "awatch -l ((int *)$simt_shared)[37]", "watch -l local",
            "continue", mark("$tid"), "continue", mark("$tid"), "continue", mark("$tid"),
            arguments=["exchange"])
        self.assertEqual(sorted(transcript.marks()), [63 - 37, 37, 37])
        self.assertEqual(changes(str(transcript)), [(0, 137), (37, 1037)])

    def test_read_watchpoint(self):
        transcript = Setup(plain=True).debug("rwatch table[9]", "continue", mark("$tid"),
                                             arguments=["assert"])
        self.assertIn("Value = 9", transcript[1])
        self.assertIn("verify", transcript[1])
        self.assertEqual(transcript.marks(), [9])

    def test_many_watchpoints(self):
        transcript = Setup(plain=True).debug(*(f"watch out[{tid}]" for tid in range(64)),
                                             until_exit(mark("$tid")))
        self.assertEqual(sorted(transcript.marks()), list(range(64)))


class Faults(unittest.TestCase):
    @setups()
    def test_fault_stops_on_the_guilty_lane(self, setup):
        transcript = setup.debug("continue", mark("$tid", "out[36]", "square(4)"), "continue",
                                 arguments=["crash"])
        self.assertIn("SIGSEGV", transcript[0])
        self.assertIn(at("bad address"), transcript[0])
        self.assertEqual(transcript.marks(), [(37, 0, 16)])

    def test_continuing_from_a_fault_ends_the_program(self):
        transcript = Setup().debug("continue", "continue", arguments=["crash"])
        self.assertIn("terminated with signal SIGSEGV", transcript[1])

    def test_fault_can_be_mended(self):
        transcript = Setup().debug("continue", "set $a5 = &out[37]", "continue",
                                   arguments=["crash"])
        self.assertIn("sum 64", transcript[2])

    @setups()
    def test_deadlock(self, setup):
        transcript = setup.debug("continue", "backtrace", "continue", arguments=["stuck"])
        self.assertIn("deadlock", transcript[0])
        self.assertIn("stuck (", transcript[1])
        self.assertIn("exited with code 0174", transcript[2])


class Changes(unittest.TestCase):
    @setups()
    def test_call_and_assignment_concern_one_lane(self, setup):
        transcript = setup.debug(
            "break f if tid == 37", "continue", mark("f(10, 2.5)", "triangle(4)"),
            mark("$exec", "tid"), "set var tid = 1037", "delete", "continue")
        self.assertEqual(transcript.marks(), [(32, 10), (0xAAAAAAAA, 37)])
        self.assertIn(f"sum {sum_of_paths() + 3000}", transcript[-1])

    @setups()
    def test_return(self, setup):
        transcript = setup.debug("tbreak f if tid == 37", "continue", "return 1000",
                                 f"tbreak {at('store out')}", "continue", mark("$exec"), "continue")
        self.assertEqual(transcript.marks(), [0xFFFFFFFF])
        self.assertIn(f"sum {sum_of_paths() - (37 * 3 + 18) + 1000}", transcript[-1])

    def test_return_lowers_the_call_depth(self):
        transcript = Setup().debug("tbreak triangle if $tid == 5", "continue", "up", "return 0",
                                   mark("$active"), "info paths", arguments=["wander"])
        self.assertRegex(transcript[-1].splitlines()[-2], "^ +0{5}10{26} ")
        self.assertRegex(transcript[-1], r"call depths:( 2){5} 0( 2){26}")

    def test_jump(self):
        for plain in (False, True):
            transcript = Setup(plain=plain).debug(f"tbreak {at('store out')} if tid == 37",
                                                  "continue", f"jump {at('store last')}")
            self.assertIn(f"sum {sum_of_paths() - (37 * 3 + 18)}", transcript[-1])

    def test_call_that_meets_a_breakpoint(self):
        transcript = Setup().debug("break f", "continue", "print f(7, 0)", mark("tid", "square(3)"),
                                   "finish", "finish", "delete", "continue")
        self.assertEqual(transcript.marks(), [(7, 9)])
        self.assertIn(f"sum {sum_of_paths()}", str(transcript))

    def test_call_on_a_lane_at_a_barrier_and_on_the_main_thread(self):
        transcript = Setup().debug(
            "tbreak exchange", "continue", f"tbreak {at('before barrier')} if tid == 40",
            "continue",
            "tid 3", mark("square(3)"), "tid -1", mark("square(4)"), "continue",
            arguments=["exchange"])
        self.assertEqual(transcript.marks(), [9, 16])
        self.assertIn(f"sum {sum(range(100, 164))}", transcript[-1])

    def test_call_that_would_wait_is_stopped(self):
        transcript = Setup().debug("tbreak f", "continue", "call stuck(0)", "return", "continue")
        self.assertIn("runs alone", transcript[2])
        self.assertIn(f"sum {sum_of_paths()}", transcript[-1])

    def test_stale_registers_are_not_written_back(self):
        steps = ("break paths", "continue", "info threads 7", "stepi", "thread 7",
                 "set $moved = $pc == $cpc", mark("square(2)"), "delete", "continue")
        self.assertEqual(Setup().debug(*steps).marks(), [4])
        transcript = Setup(plain=True).debug(*steps)
        self.assertIn("maint flush register-cache", transcript[6])
        self.assertIn(f"sum {sum_of_paths()}", transcript[-1])

    def test_simt_registers_are_read_only(self):
        self.assertIn("read-only", Setup().debug("set $tid = 3")[0])


if __name__ == "__main__":
    unittest.main()
