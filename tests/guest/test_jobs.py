"""Several host threads give the results, the output, the faults and the counters of one."""

import json
import unittest

import support
from guest import build, run_quietly

BLOCKS, THREADS = 512, 64


def churn(value):
    for _ in range(100):
        value = ((value ^ value >> 7) * 33 + 1) % 2**32
    return value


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
            self.assertEqual(support.rvsimt(*command, "atomics").stdout, expected)

    def test_results_and_counters(self):
        values = sum(churn(id) if id % 3 else 1 for id in range(BLOCKS * THREADS))
        for _, jobs, program in self.each():
            counters = []
            for count in (1, jobs):
                path = support.scratch_path("stats.json")
                output = run_quietly("--jobs", count, f"--stats={path}", program, "barriers")
                self.assertEqual(int(output), 3 * THREADS * values % 2**32)
                stats = json.loads(path.read_text())
                self.assertEqual(stats["jobs"], count)
                counters.append({key: value for key, value in stats["kernels"][0].items()
                                 if key != "seconds"})
            self.assertEqual(*counters)

    def test_lines_stay_whole(self):
        expected = [f"thread {id} speaks" for id in range(0, BLOCKS * THREADS, 1000)]
        for command in self.each():
            self.assertCountEqual(run_quietly(*command, "output").splitlines(), expected)

    def test_fault_and_deadlock(self):
        for command in self.each():
            self.assertIn("in thread 30000 (", support.rvsimt(*command, "fault", status=139).stderr)
            self.assertIn("thread 30000", support.rvsimt(*command, "deadlock", status=124).stderr)

    def test_observers_imply_one_job(self):
        path = support.scratch_path("stats.json")
        support.rvsimt("-j", 2, "--max-insns", 10, f"--stats={path}", build("parallel.c"),
                       status=124)
        self.assertEqual(json.loads(path.read_text())["jobs"], 1)


if __name__ == "__main__":
    unittest.main()
