"""Every instruction gives QEMU's results bit for bit, at any warp width and on any back end."""

import itertools
import unittest

import support
from cases import GROUPS
from differential import Comparison
from extension_cases import EXTENSION_GROUPS, ExtensionCases

WIDTHS = (1, 4, 32, 33, 64)
MAX_REPORTS = 6


class AgreesWithQemu(unittest.TestCase):
    def test_every_group(self):
        self.compare(GROUPS, WIDTHS)

    def test_extensions(self):
        """Their own code works lane by lane, so fewer widths do."""
        self.compare(EXTENSION_GROUPS, (33,))

    def compare(self, groups, widths):
        for group, xlen in itertools.product(groups, support.XLENS):
            comparison = Comparison(list(group(ExtensionCases(xlen))), xlen)
            for back_end, lanes in itertools.product(support.back_ends(), widths):
                with self.subTest(group.__name__, xlen=xlen, simd=back_end, lanes=lanes):
                    self.assert_none(list(comparison.failures(back_end, lanes)))
            for lanes in (1, 32, 33):
                with self.subTest(group.__name__, xlen=xlen, lanes=lanes, jit="always"):
                    back_end = support.back_ends()[0]
                    self.assert_none(list(comparison.failures(back_end, lanes, "always")))

    def assert_none(self, failures):
        if failures:
            # The last one says how the program ended, if that was wrong too.
            shown = failures[:-1][:MAX_REPORTS - 1] + failures[-1:]
            self.fail("\n".join([f"{len(failures)} failures with seed {support.SEED}:", *shown]))


if __name__ == "__main__":
    unittest.main()
