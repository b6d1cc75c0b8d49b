"""Random branching programs give the traces and the counters of a plain model."""

import dataclasses
import itertools
import json
import re
import unittest

import generator
import interpreter
import model
import support

PROGRAMS = 42
GEOMETRIES = ((3, 1), (3, 3), (4, 4), (2, 8), (2, 32), (2, 33), (1, 64))  # warps, lanes
QUANTA = (1, 3, 7)
LINK_FLAGS = ("-mno-relax", f"-Wl,-Ttext={interpreter.TEXT_ADDRESS:#x}")


def run_threads(path, xlen, count):
    program = interpreter.Program(path, xlen)
    return [interpreter.Thread(program, hart_id) for hart_id in range(count)]


def by_warp(trace):
    return sorted(trace, key=lambda line: int(line.split()[0]))


class Model(unittest.TestCase):
    def test_gives_the_expected_traces(self):
        sources = sorted((support.TESTS / "traces").glob("*.s"))
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(program=source.stem):
                geometry = re.search(r"# geometry: (\d+)x(\d+)", source.read_text())
                warps, lanes = map(int, geometry.groups())
                path = support.compile_bare(source, "-march=rv32i_zicsr", "-mabi=ilp32",
                                            *LINK_FLAGS)
                steps, _ = model.run("depth-pc", run_threads(path, 32, warps * lanes), lanes)
                self.assertEqual(model.trace(steps, 1, 32),
                                 source.with_suffix(".trace").read_text().splitlines())


class Scenario:
    """Random program `number`, with the geometry that it runs at."""

    def __init__(self, number):
        self.xlen = support.XLENS[number % len(support.XLENS)]
        self.warps, self.lanes = GEOMETRIES[number % len(GEOMETRIES)]
        self.rng = support.seeded_random("paths", number)
        self.source = generator.random_program(self.rng, self.xlen)
        self.path = support.compile_bare(support.scratch_file("random.s", self.source),
                                         *LINK_FLAGS, xlen=self.xlen)
        self.threads = run_threads(self.path, self.xlen, self.warps * self.lanes)
        self.exit_status = next((each.exit_status for each in self.threads if each.exit_status), 0)


class RandomPrograms(unittest.TestCase):
    def test_match_the_model(self):
        for number in range(PROGRAMS):
            scenario = Scenario(number)
            for mechanism in model.MECHANISMS:
                with self.subTest(program=number, reconverge=mechanism):
                    self.check_mechanism(scenario, mechanism)
            self.check_own_instructions(scenario)

    def check_own_instructions(self, scenario):
        """Whatever the order, each thread must run its own instructions."""
        trace = support.scratch_path("trace")
        for options in (["lorie-strong"], ["ipdom-stack"], ["depth-pc", "--shared-sp"],
                        ["min-pc", "--shared-sp"], ["ipdom-stack", "--shared-sp"]):
            self.run_scenario(scenario, "--reconverge", *options, "--trace", trace)
            pcs = [[] for _ in scenario.threads]
            for warp, pc, mask, *_ in map(str.split, trace.read_text().splitlines()):
                for lane in re.finditer("1", mask):
                    pcs[int(warp) * scenario.lanes + lane.start()].append(int(pc, 16))
            expected = [[each.pc for each in thread.positions] for thread in scenario.threads]
            self.assertTrue(pcs == expected, options)

    def check_mechanism(self, scenario, mechanism):
        steps, counters = model.run(mechanism, scenario.threads, scenario.lanes)
        trace = support.scratch_path("trace")
        for back_end in support.back_ends()[:None if mechanism in ("depth-pc", "simty") else 1]:
            for quantum in (scenario.rng.choice(QUANTA), None):
                options = ["--reconverge", mechanism, "--simd", back_end,
                           *(["--quantum", quantum] if quantum else [])]
                statistics = self.run_scenario(scenario, *options, "--trace", trace)
                self.check_trace(trace, steps, quantum, scenario.xlen)
                self.check_counters(statistics, counters, f"traced, with {options}")
                self.check_counters(self.run_scenario(scenario, *options), counters,
                                    f"not traced, with {options}")

    def run_scenario(self, scenario, *options):
        """Returns the statistics."""
        statistics = support.scratch_path("stats.json")
        result = support.rvsimt("--warps", scenario.warps, "--lanes", scenario.lanes, *options,
                                f"--stats={statistics}", scenario.path, status=scenario.exit_status)
        self.assertEqual(result.stderr, "")
        return json.loads(statistics.read_text())

    def check_trace(self, path, steps, quantum, xlen):
        actual = [" ".join(line.split()[:3]) for line in path.read_text().splitlines()]
        expected = model.trace(steps, quantum or 1, xlen)
        if quantum is None:
            # The default quantum is unspecified, so only each warp's own order is fixed.
            actual, expected = by_warp(actual), by_warp(expected)
        for index, (got, wanted) in enumerate(itertools.zip_longest(actual, expected)):
            if got != wanted:
                context = "\n".join(expected[max(index - 8, 0):index])
                self.fail(f"quantum {quantum}, step {index} is {got}, not {wanted}, after\n"
                          f"{context}")

    def check_counters(self, statistics, counters, description):
        expected = dataclasses.asdict(counters)
        self.assertEqual({name: statistics[name] for name in expected}, expected, description)
        slots = statistics["lanes"] * counters.warp_instructions
        self.assertAlmostEqual(statistics["simd_efficiency"], counters.thread_instructions / slots,
                               places=4, msg=description)


if __name__ == "__main__":
    unittest.main()
