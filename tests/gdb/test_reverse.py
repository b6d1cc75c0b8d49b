"""Running backwards."""

import re
import unittest

import support
from debugging import Setup, at, line, mark, setups, sum_of_paths

STATE = mark("$tid", "$pc", "$sp", "$a0", "$a5")

# In the words of gdb 13, and of gdb 16.
START_OF_HISTORY = "No more reverse-execution history|Backward execution from here not possible"


class Reverse(unittest.TestCase):
    @setups()
    def test_watch_finds_the_bad_store(self, setup):
        transcript = setup.debug("continue", mark("$tid"), "watch table[37]", "reverse-continue",
                                 mark("$tid"), "reverse-continue", mark("$tid"),
                                 "reverse-continue", arguments=["assert"])
        self.assertIn("SIGABRT", transcript[0])
        self.assertEqual(transcript.marks(), [37, 50, 37])
        self.assertIn("Old value = -1\nNew value = 37", transcript[3])
        self.assertIn(f"{line('bad store')}\t", transcript[3])
        self.assertRegex(transcript[-1], START_OF_HISTORY)

    @setups()
    def test_instructions_are_retraced(self, setup):
        for mode, start in (("wander", "wander"), ("exchange", "*exchange")):
            def walk(command):
                return f"set $n = 12\nwhile $n--\n{STATE}\n{command}\nend\n{STATE}\n"

            marks = setup.debug(f"break {start} if $tid == 38", "continue", walk("stepi"),
                                walk("reverse-stepi"), walk("stepi"), arguments=[mode]).marks()
            self.assertEqual(len(set(marks[:13])), 13)
            self.assertEqual(marks[13:26], marks[:13][::-1])
            self.assertEqual(marks[26:], marks[:13])

    def test_lines_are_retraced(self):
        """The line with the call has several entries in the line table. Going back, gdb 13 stops
        at each and gdb 16 only at the first, so a command is repeated until it leaves the line."""
        call = line("end of wander") - 1

        def leave_call(command):
            on_call = f"gdb.selected_frame().find_sal().line == {call}"
            return f"{command}\npython\nwhile {on_call}: gdb.execute('{command}')\nend\n"

        for plain in (False, True):
            transcript = Setup(plain=plain).debug(
                f"tbreak {at('end of wander')} if tid == 39", "continue",
                leave_call("reverse-step"), "reverse-step", "reverse-finish",
                leave_call("reverse-next"), "reverse-next", mark("$tid"), arguments=["wander"])
            lines = [int(re.findall(r"(\d+)\t", text)[-1]) for text in transcript[2:7]]
            last = line("after recursion")
            self.assertEqual(lines, [last + 1, last - 3, call, call - 4, call - 2])
            self.assertEqual(transcript.marks(), [39])

    @setups()
    def test_breakpoints_are_met_backwards(self, setup):
        back = f"reverse-continue\nwhile $tid >= 0\n{mark('$tid')}\nreverse-continue\nend\n"
        for breakpoint, expected in (("f", [32, 33, 0, 1]), ("f if x == 18.5", [37]),
                                     ("*paths", [32, 0]), ("*paths if $tid == $wanted", [37])):
            transcript = setup.debug("set $wanted = 37", f"tbreak {at('end of main')}", "continue",
                                     f"break {breakpoint}", back)
            self.assertEqual(sorted(transcript.marks()), sorted(expected), breakpoint)

    def test_replay_repeats_no_output_and_rereads_no_input(self):
        transcript = Setup().debug(f"tbreak {at('end of main')}", "continue", "reverse-continue",
                                   "continue", arguments=["echo"], stdin="one\ntwo\n")
        self.assertEqual(re.findall("^(?:read|sum) .*", str(transcript), re.MULTILINE),
                         ["read one", "read two", "sum 0"])
        self.assertIn("exited normally", transcript[-1])

    def test_history_passes_over_calls_and_keeps_changes(self):
        transcript = Setup().debug(
            "tbreak f if tid == 37", "continue", "print square(3)", "set var tid = 1037",
            f"tbreak {at('end of main')}", "continue", "reverse-continue", mark("out[37]"),
            f"tbreak {at('end of main')}", "continue", mark("sum"))
        self.assertEqual(transcript.marks(), [0, sum_of_paths() + 3000])

    def test_thread_has_no_history_before_its_start(self):
        transcript = Setup().debug("tbreak *paths", "continue", "reverse-stepi", mark("$tid"))
        self.assertRegex(transcript[2], START_OF_HISTORY)
        self.assertEqual(transcript.marks(), [0])

    def test_history_can_be_switched_off(self):
        transcript = Setup().debug("tbreak f", "continue", "monitor history", "reverse-continue",
                                   "monitor history 16", "next", "reverse-next", "continue",
                                   options=["--history", "0"])
        self.assertIn("0.0 of 0 MiB", transcript[2])
        self.assertRegex(transcript[3], START_OF_HISTORY)
        self.assertIn("of 16 MiB", transcript[4])
        self.assertIn(f"{line('in f')}\t", transcript[6])
        self.assertIn(f"sum {sum_of_paths()}", transcript[-1])

    def test_trace_is_written_once(self):
        expected, actual = support.scratch_path("expected"), support.scratch_path("actual")
        support.rvsimt("--trace", expected, Setup().program())
        Setup().debug("tbreak f if tid == 37", "continue", "reverse-continue", "continue",
                      options=["--trace", actual])
        self.assertEqual(sorted(actual.read_text().splitlines()),
                         sorted(expected.read_text().splitlines()))


if __name__ == "__main__":
    unittest.main()
