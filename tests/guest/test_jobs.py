"""Several host threads give the results, the output, the faults and the counters of one."""

import json
import unittest

import support
from guest import build

BLOCKS, THREADS = 512, 64


def churn(value):
    for _ in range(100):
        value = ((value ^ value >> 7) * 33 + 1) % 2**32
    return value


def counters(stats):
    return {key: value for key, value in stats["kernels"][0].items() if key != "seconds"}


class Jobs(unittest.TestCase):
    def each(self):
        for xlen in support.XLENS:
            for jobs in (2, 5):
                yield ["--jobs", jobs, build("parallel.c", xlen=xlen)]

    def test_atomics_lose_nothing(self):
        blocks = BLOCKS - 4
        threads = blocks * THREADS
        expected = f"{4 * threads} {8 * threads} {blocks % 256} {3 * threads // 16} {blocks}\n"
        for command in self.each():
            for result, _ in support.runs_until_parallel(*command, "atomics"):
                self.assertEqual(result.stdout, expected)

    def test_results_and_counters(self):
        values = sum(churn(id) if id % 3 else 1 for id in range(BLOCKS * THREADS))
        for _, jobs, program in self.each():
            alone = support.statistics("--jobs", 1, program, "barriers")
            self.assertEqual((alone["jobs"], alone["parallel_instructions"]), (1, 0))
            for result, stats in support.runs_until_parallel("--jobs", jobs, program, "barriers"):
                self.assertEqual((int(result.stdout), result.stderr),
                                 (3 * THREADS * values % 2**32, ""))
                self.assertEqual((stats["jobs"], counters(stats)), (jobs, counters(alone)))

    def test_lines_stay_whole(self):
        expected = [f"thread {id} speaks" for id in range(0, BLOCKS * THREADS, 1000)]
        for command in self.each():
            for result, _ in support.runs_until_parallel(*command, "output"):
                self.assertCountEqual(result.stdout.splitlines(), expected)
                self.assertEqual(result.stderr, "")

    def test_fault_and_deadlock(self):
        for command in self.each():
            for result, _ in support.runs_until_parallel(*command, "fault", status=139):
                self.assertIn("in thread 30000 (", result.stderr)
            for result, _ in support.runs_until_parallel(*command, "deadlock", status=124):
                self.assertIn("thread 30000", result.stderr)

    def test_observers_imply_one_job(self):
        path = support.scratch_path("stats.json")
        support.rvsimt("-j", 2, "--max-insns", 10, f"--stats={path}", build("parallel.c"),
                       status=124)
        self.assertEqual(json.loads(path.read_text())["jobs"], 1)


if __name__ == "__main__":
    unittest.main()
