"""What the guest's headers build from the instructions, against models of their definitions."""

import functools
import operator
import unittest

import support
from guest import LANE_COUNTS, assert_same_records, build, builds, read_records, run_quietly

BLOCK_SIZE = 139  # a prime, so the last warp is partial


def expected_record(thread, lanes, groups):
    """See warp_library.c."""
    lane = thread % lanes
    first = thread - lane
    members = [other for other in range(first, min(first + lanes, BLOCK_SIZE))
               if (groups == 1 or other % 7)
               and (other - first) ** 2 // 3 % groups == lane ** 2 // 3 % groups]
    if thread not in members:
        return (0,) * 14
    values = [other * 37 % 101 - 50 for other in members]

    def alike(modulus):
        return sum(1 << other - first for other in members if (other - thread) % modulus == 0)

    def within(width, source):
        is_there = source // width == lane // width and first + source in members
        return first + source if is_there else thread

    return (alike(5), alike(3), sum(members) * 0xf0000001, max(values) / 4,
            len({other // 48 for other in members}) == 1, sum(values), min(values),
            functools.reduce(operator.and_, members), functools.reduce(operator.or_, members),
            functools.reduce(operator.xor, values), within(8, lane // 8 * 8 + 11 % 8),
            within(8, lane - 3), within(4, lane + 2), within(16, lane ^ thread % 20))


class LibraryTest(unittest.TestCase):
    def test_matches_reductions_and_widths(self):
        for description, program in builds("warp_library.c"):
            for lanes in LANE_COUNTS:
                for groups in (1, 2, 5):
                    with self.subTest(description, lanes=lanes, groups=groups):
                        assert_same_records(
                            read_records("QQQd10i", "--lanes", lanes, program, groups, BLOCK_SIZE),
                            [expected_record(thread, lanes, groups)
                             for thread in range(BLOCK_SIZE)])

    def test_sum_of_a_whole_warp_does_not_diverge(self):
        source = support.scratch_file("sum.c", """#include <simt.h>
            float sums[64];
            void kernel(void *_) { sums[simt_lane_id()] = simt_reduce_add(SIMT_ALL_LANES, 1.f); }
            int main(void) { return simt_launch(kernel, 0, 1, 64) ?: sums[5]; }""")
        counters = support.statistics("--lanes", 64, support.compile_hosted(source), status=64)
        self.assertEqual(counters["splits"], 0)

    def test_shared_variables_must_fit(self):
        source = support.scratch_file("large.c", """#include <simt.h>
            void kernel(void *_) { SIMT_SHARED(s, char bytes[65537];); s->bytes[0] = 1; }
            int main(void) { return simt_launch(kernel, 0, 1, 1); }""")
        result = support.rvsimt(support.compile_hosted(source), status=134)
        self.assertIn("sizeof *s <= simt_shared_size()", result.stderr)

    def test_atomics_in_cxx(self):
        for description, program in builds("atomics.cpp", "-std=c++11"):
            with self.subTest(description):
                run_quietly(program)
        run_quietly(build("atomics.cpp", "-std=c++20"))
