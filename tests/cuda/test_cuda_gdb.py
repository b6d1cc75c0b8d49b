"""CUDA programs under a real gdb."""

import re
import sys
import unittest

import cuda
import support

sys.path.append(str(support.TESTS / "gdb"))
from debugging import Setup, mark  # noqa: E402

SOURCE = support.ROOT / "docs" / "tutorial" / "smooth.cu"


def debug(*commands, flag="-G"):
    return Setup().debug(*commands, options=["--jobs", 1], program=cuda.build(SOURCE, flag))


class Sessions(unittest.TestCase):
    def test_tutorial(self):
        page = (support.ROOT / "docs" / "cuda.md").read_text()
        session = "".join(re.findall(r"^```\n(\(gdb\).*?)^```", page, re.MULTILINE | re.DOTALL))
        steps = [step.split("\n", 1) for step in session.split("(gdb) ")[1:]]
        transcript = debug(*(command for command, _ in steps))
        self.assertGreater(len(steps), 10)
        for (command, expected), actual in zip(steps, transcript, strict=True):
            pattern = re.escape(expected).replace(re.escape("...\n"), r"(.*\n)*")
            self.assertRegex(actual, rf"\A{pattern}\Z", command)

    def test_conditions_in_optimised_code(self):
        transcript = debug("break smooth if blockIdx.x == 77 && threadIdx.x == 99", "continue",
                           mark("blockIdx.x", "threadIdx.x", "blockDim.x", "gridDim.x"), flag="-O2")
        self.assertEqual(transcript.marks(), [(77, 99, 256, 4096)])

    def test_nans(self):
        for flag in ("-G", "-O2"):
            with self.subTest(flag):
                program = cuda.build(support.TESTS / "gdb" / "nans.cu", "-g", flag)
                store = support.marker_line(support.TESTS / "gdb" / "nans.cu", "store")
                transcript = Setup().debug(
                    "catch launch", "catch nan", "run", "continue", mark("$tid"), "continue",
                    "delete", f"break nans.cu:{store} if v != v && threadIdx.x > 1",
                    "set debug remote on", "continue", mark("$tid"), program=program)
                self.assertRegex(transcript[2], r"Launch 1: logarithms(.|\n)* \(x=0x")
                self.assertIn("from a maths function", transcript[3])
                self.assertLess(transcript[9].count("Packet received: T05"), 10)
                self.assertEqual(transcript.marks(), [60000, 60000])

    def test_run_after_the_end(self):
        transcript = debug("run", "continue", "break check", "run", mark("blockIdx.x"))
        self.assertIn("exited with code 01", transcript[1])
        self.assertIn("Breakpoint 1, check", transcript[3])
        self.assertEqual(transcript.marks(), [0])

    def test_focus_outside_the_block(self):
        transcript = debug("break smooth", "run", "cuda thread 256", "cuda block 4000", "cuda")
        self.assertIn("There is no thread (256,0,0)", transcript[2])
        self.assertIn("has yet to start", transcript[3])
        self.assertEqual(transcript[4], "block (0,0,0), thread (0,0,0)\n")


if __name__ == "__main__":
    unittest.main()
