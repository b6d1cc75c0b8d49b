"""--timing, against the cycles that Simty's RTL took."""

import re
import unittest

import support

FLAGS = ("-march=rv32i_zicsr", "-mabi=ilp32", "-mno-relax", "-Wl,-Ttext=0x200")


def measured_cycles():
    """Yields (source, warps, lanes, cycles)."""
    for source in sorted([*support.TESTS.glob("observe/timing/*.s"),
                          *support.TESTS.glob("traces/*.s")]):
        text = source.read_text()
        for figure in "".join(re.findall("# simty-cycles: (.*)", text)).split():
            geometry, _, cycles = figure.rpartition("=")
            yield (source, *(geometry or re.search(r"geometry: (\w+)", text)[1]).split("x"),
                   int(cycles))


def timing(source, warps, lanes):
    return support.statistics("--timing", "--warps", warps, "--lanes", lanes,
                              support.compile_bare(source, *FLAGS))


class Timing(unittest.TestCase):
    def test_within_five_percent_of_the_rtl(self):
        errors = {(source.stem, warps): timing(source, warps, lanes)["cycles"] / cycles - 1
                  for source, warps, lanes, cycles in measured_cycles()}
        print(f"{len(errors)} figures, the worst off by {max(map(abs, errors.values())):.1%}")
        self.assertEqual(len(errors), 28)
        self.assertLess(max(map(abs, errors.values())), 0.05, errors)

    def test_stalls_by_cause(self):
        run = timing(support.TESTS / "observe" / "timing" / "load_strided.s", 4, 4)
        per_warp = {"branches": 7, "loads": 8, "replays": 8 * 3 * 2}
        self.assertEqual({cause: count for cause, count in run["stalls"].items() if count},
                         {cause: 4 * count for cause, count in per_warp.items()})

    def test_cycles_are_issues_and_stalls_in_every_launch(self):
        program = support.compile_hosted(support.TESTS / "gdb" / "subject.c")
        run = support.statistics("--timing", "--lanes", 8, program, "assert", status=134)
        self.assertEqual(run["cycles"],
                         run["warp_instructions"] + sum(run["stalls"].values()) + 2 * 7)
        self.assertGreater(run["stalls"]["barriers"] + run["stalls"]["no_warp"], 0)
        self.assertRegex(support.rvsimt("--timing", program).stderr, r"timing: \d+ cycles")


if __name__ == "__main__":
    unittest.main()
