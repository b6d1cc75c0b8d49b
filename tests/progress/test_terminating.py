"""Programs that end get no verdict and no warning."""

import os
import unittest

import generator
import support

CASES_PER_PROGRAM = 25
BUILDS = (("-O2", 32), ("-O0", 32), ("-O1", 64), ("-Os", 64))
OPTIONS = ((), ("--no-yield",), ("--reconverge", "ipdom-stack"), ("--lanes", 8, "--quantum", 100),
           ("--reconverge", "lorie-strong"))
RUNS = int(os.environ.get("RVSIMT_TEST_TERMINATING_RUNS", 100))


class Terminating(unittest.TestCase):
    def test_random_programs_run_to_their_end_in_silence(self):
        for number in range(RUNS // CASES_PER_PROGRAM):
            text = generator.program(support.seeded_random("ending", number), CASES_PER_PROGRAM)
            source, native = support.scratch_file("ending.c", text), support.scratch_path("native")
            level, xlen = BUILDS[number % len(BUILDS)]
            program = support.compile_hosted(source, level, xlen=xlen)
            support.run("cc", "-O1", source, "-o", native)
            for case in range(CASES_PER_PROGRAM):
                with self.subTest(program=number, case=case):
                    result = support.rvsimt(*OPTIONS[case % len(OPTIONS)], program, case)
                    self.assertEqual(result.stderr, "")
                    self.assertEqual(result.stdout, support.run(native, case).stdout)
