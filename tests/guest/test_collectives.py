"""Votes and shuffles, against a model of their definition."""

import itertools
import unittest

from guest import LANE_COUNTS, assert_same_records, builds, read_records, run_quietly

BLOCKS = 2
LAYOUT = "QQdf7i"
UNTOUCHED = (0,) * 11


def expected_record(lane, members, first_thread, lanes):
    """What RUN_ALL of collectives.c gives a lane. `members` are the live ones."""
    threads = [first_thread + member for member in members]

    def thread_of(source):
        return first_thread + (source if source in members else lane)

    return (
        sum(1 << member for member in members if (first_thread + member) % 3),
        thread_of(lane - 2) * 0x100000003,
        thread_of(lane ^ 2) / 3,
        thread_of(lane + 3) + 0.5,
        any(thread % 7 == 0 for thread in threads),
        all(thread % 11 for thread in threads),
        False,
        True,
        -thread_of((lane * 5 + 2) % lanes),
        thread_of(lane + 64),
        min(threads),
    )


def expected_records(group_of, block_size, lanes):
    """`group_of` maps a lane to its group, or to None if it ends without taking part."""
    records = []
    for _, start in itertools.product(range(BLOCKS), range(0, block_size, lanes)):
        present, first_thread = range(min(lanes, block_size - start)), len(records)
        for lane in present:
            members = {other for other in present if group_of(other) == group_of(lane)}
            takes_part = group_of(lane) is not None
            records.append(
                expected_record(lane, members, first_thread, lanes) if takes_part else UNTOUCHED
            )
    return records


class CollectiveTest(unittest.TestCase):
    def check(self, scenario, group_of):
        block_size = 139  # a prime, so the last warp is partial
        for lanes in LANE_COUNTS:
            expected = expected_records(group_of, block_size, lanes)
            for description, program in builds("collectives.c"):
                with self.subTest(description, lanes=lanes):
                    records = read_records(LAYOUT, "--lanes", lanes, program, scenario, block_size)
                    assert_same_records(records, expected)

    def test_whole_and_partial_warps(self):
        self.check("together", lambda lane: 0)

    def test_exited_lanes_do_not_count(self):
        self.check("exited", lambda lane: None if lane % 4 in (1, 2) else 0)

    def test_lanes_meet_from_different_addresses(self):
        self.check("apart", lambda lane: 0)

    def test_disjoint_groups_at_one_address(self):
        self.check("interleaved", lambda lane: lane % 2)

    def test_disjoint_groups_that_arrive_apart(self):
        self.check("fives", lambda lane: lane // 5)

    def test_types_nesting_and_side_effects(self):
        """header.c exits with the number of a line whose check failed."""
        for description, program in builds("header.c"):
            with self.subTest(description):
                run_quietly(program)
