"""Grids of every shape, at every warp size; launches that fail; and what a launch costs."""

import collections
import functools
import itertools
import math
import re
import select
import subprocess
import unittest
from pathlib import Path

import support
from guest import LANE_COUNTS, assert_same_records, build, builds, read_records, run_quietly

BLOCK_SIZES = (1, 31, 33, 100, 1024)

# The structures of mixed_work.c and ids.c.
RESULT = "d3I4s3I4x"
IDS = "23I"


def collatz_steps(number):
    steps = 0
    while number != 1:
        number = 3 * number + 1 if number % 2 else number // 2
        steps += 1
    return steps


def survivor_result(thread, block_size):
    """What `outlive` of mixed_work.c leaves for a thread."""
    own = thread % block_size
    if own % 2:
        return 0
    source = own + 2 if own + 2 < block_size else 0
    posted = thread - own + source + (5000 if source % 4 else 0)
    return 2 * posted if own % 4 else posted


@functools.cache
def mixed_work_results(blocks, block_size):
    steps = [collatz_steps(thread + 1) for thread in range(blocks * block_size)]
    sums = [sum(steps[block * block_size:][:block_size]) for block in range(blocks)]
    buckets = collections.Counter(count % 7 for count in steps)
    return [
        (
            math.sqrt(thread) / 3,
            count,
            (0, 1, 1, 2, 3, 5, 8, 13, 21)[thread % 9],
            (thread**2, 2**32 - 1 - thread, thread // 3)[thread % 3],
            bytes(sorted((thread * 2654435761 % 2**32).to_bytes(4, "little"))),
            sums[thread // block_size],
            survivor_result(thread, block_size),
            buckets[count % 7],
        )
        for thread, count in enumerate(steps)
    ]


def points(size):
    """The (x, y, z) within a size, x fastest."""
    return [point[::-1] for point in itertools.product(*map(range, size[::-1]))]


def expected_ids(grid, block, lanes):
    block_size = math.prod(block)
    return [
        (
            *(block_id * block_size + thread_id, math.prod(grid) * block_size),
            *(block_id, block_size, thread_id, thread_id // lanes, lanes, thread_id % lanes),
            *(b * size + t for b, size, t in zip(block_at, block, thread_at)),
            *(*grid, *block_at, *block, *thread_at),
        )
        for block_id, block_at in enumerate(points(grid))
        for thread_id, thread_at in enumerate(points(block))
    ]


class GeometryTest(unittest.TestCase):
    def test_results_depend_on_neither_warp_size_nor_build(self):
        for description, program in builds("mixed_work.c"):
            for lanes, block_size in itertools.product(LANE_COUNTS, BLOCK_SIZES):
                blocks = 2 if block_size == 1024 else 5
                with self.subTest(description, lanes=lanes, block_size=block_size):
                    results = read_records(RESULT, "--lanes", lanes, program, blocks, block_size)
                    assert_same_records(results, mixed_work_results(blocks, block_size))

    def test_ids_in_three_dimensions(self):
        shapes = [((7, 1, 1), (33, 1, 1)), ((3, 2, 4), (5, 3, 2)), ((1, 1, 2), (1, 32, 32))]
        for description, program in builds("ids.c"):
            for (grid, block), lanes in itertools.product(shapes, (3, 32, 64)):
                with self.subTest(description, grid=grid, block=block, lanes=lanes):
                    ids = read_records(IDS, "--lanes", lanes, program, *grid, *block)
                    assert_same_records(ids, expected_ids(grid, block, lanes))

    def test_unset_axes_are_one(self):
        ids = read_records(IDS, build("ids.c", "-O2"), 2, 0, 3, 5, 4, 0)
        assert_same_records(ids, expected_ids((2, 1, 3), (5, 4, 1), 32))

    def test_main_thread_is_a_grid_of_one(self):
        ids = read_records(IDS, "--lanes", 5, build("ids.c", "-O2"))
        assert_same_records(ids, expected_ids((1, 1, 1), (1, 1, 1), 5))


class LaunchTest(unittest.TestCase):
    def check(self, case):
        """Runs a case of launches.c, which asserts what it expects."""
        for description, program in builds("launches.c"):
            with self.subTest(description):
                run_quietly(program, case)

    def test_bad_geometry_runs_nothing(self):
        self.check("bad_geometry")

    def test_kernel_must_be_code(self):
        self.check("bad_kernel")

    def test_impossible_sizes_run_nothing(self):
        self.check("too_much_memory")

    def test_kernel_cannot_launch(self):
        self.check("nested")

    def test_shared_memory_has_the_size_asked_for(self):
        self.check("shared_sizes")

    def test_stacks_have_the_size_asked_for(self):
        self.check("stack_sizes")

    def test_threads_inherit_the_rounding_mode_but_no_flags(self):
        self.check("rounding_mode")

    def test_many_launches_of_different_sizes(self):
        self.check("many_launches")

    def peak_kib(self, threads):
        """Asks the live process: the figure of wait4 would include Python's own memory.

        It uses one job, since a short run on a busy host may never start a second."""
        blocks = threads // 1000
        command = [support.command_path("RVSIMT"), "-j1", build("footprint.c"), str(blocks)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            if not select.select([process.stdout], [], [], support.TIMEOUT_SECONDS)[0]:
                process.kill()
            self.assertEqual(process.stdout.readline(), b"%d\n" % blocks)
            status = Path(f"/proc/{process.pid}/status").read_text()
        self.assertEqual(process.returncode, 0)
        return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1])

    def test_memory_does_not_depend_on_the_grid(self):
        small, large = self.peak_kib(10**6), self.peak_kib(10**8)
        self.assertLess(large, 1.1 * small)
        # Built with sanitizers, rvsimt takes about 100 MB just to be loaded.
        loaded = int(support.run(support.require_tool("time"), "-f", "%M",
                                 support.command_path("RVSIMT"), "--version").stderr)
        self.assertLess((large - loaded) * 1024, 50 * 10**6)
