"""rvsimt's options, messages and results, for a CUDA program."""

import itertools
import json
import unittest

import cuda
import support

CLEAN = "cudaSuccess, cudaSuccess, cudaSuccess\n"
CHOSEN = "threadIdx (3,1,0) of blockIdx (0,2,0)"


def program():
    return cuda.build("faults.cu")


def at(marker):
    return f"faults.cu:{support.marker_line(cuda.PROGRAMS / 'faults.cu', marker)}"


class Failures(unittest.TestCase):
    def test_failed_assertion_is_a_sticky_error(self):
        result = cuda.run(program(), "assert")
        self.assertEqual(result.stdout, "cudaSuccess, cudaErrorAssert, cudaErrorAssert\n")
        self.assertIn(f"assertion failed in {CHOSEN} at {at('assert')}", result.stderr)
        self.assertIn("Assertion `letter != 'a' || !is_chosen` failed.", result.stderr)
        self.assertIn(f"faulty<32> was launched at {at('launch')}", result.stderr)

    def test_host_pointer(self):
        result = cuda.run(program(), "host")
        self.assertIn("cudaErrorIllegalAddress", result.stdout)
        self.assertRegex(result.stderr,
                         f"at {at('host')}\n.*is a host pointer; .*cudaMallocManaged")

    def test_output_waits_for_the_host_and_keeps_its_order(self):
        self.assertEqual(cuda.run(program(), "print", options="-j 1").stdout,
                         "cudaSuccess, 0.0 0.1 1.0 1.1 2.0 2.1 cudaSuccess, cudaSuccess\n")

    def test_shuffles_need_32_lanes(self):
        result = support.rvsimt("--lanes", 8, program(), "none")
        self.assertIn("cudaErrorNotSupported", result.stdout)
        self.assertIn("needs warps of 32", result.stderr)


class Bugs(unittest.TestCase):
    KINDS = {"early_read": "race", "volatile_flag": "race", "far_index": "heap-overflow",
             "static_array": "global-overflow", "local_array": "stack-overflow",
             "shared_array": "shared-overflow", "unset_input": "uninitialized-heap",
             "odd_address": "misaligned", "two_barriers": "split-barrier",
             "absent_lane": "absent-source", "two_streams": "stream-race", "forgotten": "leak",
             "huge_block": "refused-launch", "long_copy": "bad-copy", "inner_free": "bad-free",
             "next_buffer": "heap-overflow", "next_variable": "global-overflow",
             "next_local": "stack-overflow", "next_shared": "shared-overflow",
             "early_reset": "race",
             "kernels_heap": "heap-overflow",
             "unset_member": "uninitialized-shared", "copy_then_kernel": "stream-race",
             "kernel_then_copy": "stream-race", "two_copies": "stream-race"}

    def test_shared_variables_have_names(self):
        for name, expected in (("early_read", "data race on count, in shared memory"),
                               ("next_shared", "overflow at rows[5][0], byte 1280 of 1024")):
            text = support.rvsimt("--check", cuda.build("bugs.cu", "-O2"), name, status=66).stderr
            self.assertIn(expected, text)

    def test_a_lock_without_its_first_fence_gets_a_warning(self):
        text = support.rvsimt("--check", cuda.build("bugs.cu", "-O2"), "unfenced_lock").stderr
        self.assertIn("warning: no fence follows", text)

    def test_each_is_named_at_its_line_and_its_mended_form_is_clean(self):
        for (name, kind), flag in itertools.product(self.KINDS.items(), ("-O2", "-G")):
            with self.subTest(name, flag=flag):
                binary, path = cuda.build("bugs.cu", flag), support.scratch_path("stats.json")
                text = support.rvsimt("--check", f"--stats={path}", binary, name, status=66).stderr
                line = support.marker_line(cuda.PROGRAMS / "bugs.cu", name)
                self.assertRegex(text, rf"bugs.cu:{line}\b")
                findings = json.loads(path.read_text())["findings"]
                self.assertIn(kind, [each["kind"] for each in findings])
                self.assertIn("0 errors and 0 warnings",
                              support.rvsimt("--check", binary, name, "mended").stderr)


class Options(unittest.TestCase):
    def test_check_passes_a_correct_run(self):
        result = support.rvsimt("--check", program(), "none")
        self.assertEqual(result.stdout, CLEAN)
        self.assertIn("found 0 errors", result.stderr)

    def test_check_speaks_cuda(self):
        text = support.rvsimt("--check", program(), "race", status=66).stderr
        self.assertRegex(text, rf"read by threadIdx \(.*\) of blockIdx \(.*\) at {at('race')}")
        self.assertIn("__syncthreads", text)
        self.assertNotIn("simt_", text)

    def test_check_names_the_allocation(self):
        text = support.rvsimt("--check", program(), "overflow", status=66).stderr
        self.assertIn(f"byte 384 of the 384 allocated at {at('allocation')}", text)
        self.assertIn(at("overflow"), text)

    def test_check_fails_a_run_that_faults(self):
        support.rvsimt("--check", program(), "host", status=66)

    def test_statistics_through_the_environment(self):
        path = support.scratch_path("my stats.json")
        cuda.run(program(), "none", options=f"--stats='{path}' --reconverge simty")
        statistics = json.loads(path.read_text())
        [kernel] = statistics["kernels"]
        self.assertEqual((statistics["reconverge"], kernel["name"], kernel["threads"]),
                         ("simty", "faulty<32>", 96))

    def test_report(self):
        path = support.scratch_path("report.html")
        support.rvsimt("--report", path, program(), "print", cwd=cuda.PROGRAMS)
        self.assertIn("faulty&lt;32&gt;", path.read_text())

    def test_compare(self):
        compare = support.command_path("RVSIMT").with_name("rvsimt-compare")
        rows = json.loads(support.run(compare, "--json", program(), "none").stdout)
        self.assertEqual([row["output"] for row in rows],
                         ["same"] * len(support.ORDINARY_MECHANISMS))

    def test_bad_options_end_the_program_at_once(self):
        for options, cause in ("--lanez 3", "unknown option"), ("'open", "RVSIMT_OPTIONS"):
            result = cuda.run(program(), "none", options=options, status=support.EXIT_REFUSED)
            self.assertEqual(result.stdout, "")
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
