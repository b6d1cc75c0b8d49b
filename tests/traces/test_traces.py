"""Each NAME.s here gives the trace in NAME.trace, on every back end.

A header with `simty-cycles` marks a trace that Simty's published RTL gave.
"""

import re
import unittest
from pathlib import Path

import support

SOURCES = sorted(Path(__file__).resolve().parent.glob("*.s"))
FLAGS = ("-march=rv32i_zicsr", "-mabi=ilp32", "-mno-relax", "-Wl,-Ttext=0x200")


def traced_steps(source, back_end):
    """The WARP, PC and MASK columns of the trace that rvsimt prints for `source`."""
    warps, lanes = re.search(r"# geometry: (\d+)x(\d+)", source.read_text()).groups()
    trace = support.scratch_path("trace")
    support.rvsimt("--simd", back_end, "--warps", warps, "--lanes", lanes, "--quantum", 1,
                   "--trace", trace, support.compile_bare(source, *FLAGS))
    return [" ".join(line.split()[:3]) for line in trace.read_text().splitlines()]


class ExpectedTraces(unittest.TestCase):
    def test_every_program_gives_its_trace(self):
        self.assertTrue(SOURCES)
        for source in SOURCES:
            expected = source.with_suffix(".trace").read_text().splitlines()
            for back_end in support.back_ends():
                with self.subTest(program=source.stem, simd=back_end):
                    self.assertEqual(traced_steps(source, back_end), expected)


if __name__ == "__main__":
    unittest.main()
