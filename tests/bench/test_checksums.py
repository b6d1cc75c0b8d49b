"""The benchmark's workloads compute the right results, and its command reports on them."""

import json
import os
import unittest

import support
import workloads


class Checksums(unittest.TestCase):
    def test_every_workload_is_in_a_group(self):
        self.assertCountEqual(workloads.NAMES, workloads.CHECKSUMS)

    def test_every_workload_prints_its_checksum(self):
        for xlen in support.XLENS:
            for name, checksum in workloads.CHECKSUMS.items():
                with self.subTest(workload=name, xlen=xlen):
                    result = support.rvsimt(workloads.build_for_rvsimt(name, xlen))
                    self.assertEqual((result.stdout, result.stderr), (checksum + "\n", ""))

    def test_kernels_that_leave_lockstep_print_theirs(self):
        for xlen in support.XLENS:
            for name in ("automaton", "raytrace", "reduce"):
                with self.subTest(workload=name, xlen=xlen):
                    program = workloads.build_for_rvsimt(name, xlen)
                    result = support.rvsimt("--lockstep", "auto", program)
                    self.assertEqual((result.stdout, result.stderr),
                                     (workloads.CHECKSUMS[name] + "\n", ""))

    @unittest.skipUnless(support.host_compiles(), "needs compiled code")
    def test_only_divergent_kernels_leave_lockstep(self):
        def lanes_per_instruction(name, *options):
            stats = support.statistics("-j1", *options, workloads.build_for_rvsimt(name, 32))
            return stats["thread_instructions"] / stats["warp_instructions"]

        self.assertGreater(lanes_per_instruction("automaton"), 3)
        self.assertLess(lanes_per_instruction("automaton", "--lockstep=auto"), 1.2)
        self.assertGreater(lanes_per_instruction("mandelbrot", "--lockstep=auto"), 24)

    def test_the_linux_workloads_print_what_qemu_prints(self):
        for case in workloads.CAUSES:
            arguments = [workloads.build_causes(), case, 2]
            expected = support.run(support.require_tool("qemu-riscv64"), *arguments).stdout
            for options in ([], ["--lockstep=always"], ["--lockstep=always", "--jit=always"]):
                self.assertEqual(support.rvsimt(*options, *arguments).stdout, expected,
                                 (case, options))

    def test_compiling_changes_no_count(self):
        def counts(*arguments):
            stats = support.statistics("-j1", *arguments)
            return [stats[name] for name in ("warp_instructions", "thread_instructions", "splits",
                                             "merges", "max_paths")]

        programs = [[workloads.build_for_rvsimt(name, 64)] for name in ("raytrace", "divide")]
        for program in programs + [[workloads.build_causes(), "afterwards", 2]]:
            self.assertEqual(counts(*program), counts("--jit=never", *program), program)

    @unittest.skipUnless(os.environ.get("RVSIMT_TEST_LONG"), "takes a minute")
    def test_check_finds_nothing(self):
        for name, checksum in workloads.CHECKSUMS.items():
            result = support.rvsimt("--check", workloads.build_for_rvsimt(name, 32))
            self.assertEqual((result.stdout, support.complaints(result)),
                             (checksum + "\n", ""), name)

    @unittest.skipUnless(os.environ.get("RVSIMT_TEST_LONG"), "takes a minute")
    def test_every_mechanism_gives_the_checksums(self):
        for name, checksum in workloads.CHECKSUMS.items():
            for mechanism in support.ORDINARY_MECHANISMS[1:] if name != "scalar" else ():
                result = support.rvsimt("--reconverge", mechanism,
                                        workloads.build_for_rvsimt(name, 32))
                self.assertEqual(result.stdout, checksum + "\n", (name, mechanism))


class Command(unittest.TestCase):
    def test_reports_the_ratio_of_the_times(self):
        support.require_tool("qemu-riscv32")
        report = support.scratch_path("report.json")
        result = support.run(workloads.FOLDER / "run", "histogram", "--xlen", 32, "--repeats", 1,
                             "--json", report)
        group = json.loads(report.read_text())["rv32"]["integer"]
        [seconds] = group["seconds"]
        self.assertAlmostEqual(group["speed_up"]["rvsimt"], seconds["qemu"] / seconds["rvsimt"])
        self.assertRegex(result.stdout, rf"\nhistogram .* {group['speed_up']['rvsimt']:.2f}x")


if __name__ == "__main__":
    unittest.main()
