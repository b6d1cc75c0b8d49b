"""Shared libraries and signals under gdb."""

import sys
import unittest

import support
from linking import at, library, program

sys.path.append(str(support.TESTS / "gdb"))
from debugging import Setup, mark  # noqa: E402


def debug(*commands, arguments=(), plain=False):
    return Setup(plain=plain).debug("set breakpoint pending on", *commands, program=program(),
                                    arguments=arguments)


class Libraries(unittest.TestCase):
    def test_a_breakpoint_and_a_backtrace(self):
        for plain in (False, True):
            transcript = debug(f"break {at('plugin.c', 'triple')}", "continue", mark("x"), "bt",
                               "finish", "continue", plain=plain)
            self.assertEqual(transcript.marks(), [14])
            self.assertRegex(str(transcript), r"(?s)#1 .* in main .*is \$1 = 42.*exited normally")

    def test_stepping_into_one(self):
        transcript = debug("break main", "continue", f"advance {at('dynamic.c', 'plain')}", "step",
                           "bt")
        self.assertRegex(transcript[-1], r"#0  plugin_triple \(x=14\)")
        self.assertNotIn("Reading", str(transcript))

    def test_thread_locals(self):
        transcript = debug(f"break {at('plugin.c', 'triple')}", "continue", "call (int)close(-1)",
                           mark("errno", "calls_by_thread"))
        self.assertEqual(transcript.marks(), [(9, 6)])

    def test_one_that_comes_and_goes_also_backwards(self):
        transcript = debug(f"break {at('plugin.c', 'triple')} if $_thread == 1", "continue",
                           "continue", "continue", mark("x"), "reverse-continue", mark("x"),
                           "continue", mark("x"), "delete", "continue",
                           arguments=["open", library("libother.so")])
        self.assertEqual(transcript.marks(), [2, 1, 2], transcript)
        self.assertIn("30 30", transcript[-1])


class Signals(unittest.TestCase):
    def test_they_replay(self):
        counted = at("dynamic.c", "counted")
        in_handler = ["frame function count_between_ticks", mark("ticks", "count")]
        transcript = debug(f"break {counted}", "continue", mark("count"), "delete",
                           f"break {at('dynamic.c', 'tick')} if ticks == 2", "reverse-continue",
                           *in_handler, "delete", "reverse-continue", f"break {counted}",
                           "continue", mark("count"), arguments=["ticks"])
        first, (ticks, in_between), again = transcript.marks()
        self.assertEqual((ticks, again), (2, first))
        self.assertIn(first - in_between, (0, 1))

    def test_a_fault_stops_before_its_handler(self):
        transcript = debug("continue", "bt", "continue", arguments=["caught"])
        self.assertRegex(str(transcript), r"(?s)SIGSEGV.*#0 .*plugin_load.*exited with code 03")


if __name__ == "__main__":
    unittest.main()
