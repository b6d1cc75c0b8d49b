"""--memory, and the limits that the host puts on rvsimt."""

import resource
import unittest

import support
from parts import FOLDER, debug, empty_folder, program, run_part

MIB = 1 << 20


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


def toucher(mebibytes):
    return support.compile_bare(FOLDER / "touch.S", f"-DMIB={mebibytes}")


def deep_stacks():
    return support.compile_hosted(FOLDER / "deep_stacks.c")


def count_of(result):
    return int(result.stdout.split()[-1])


class Cap(unittest.TestCase):
    def check_stopped(self, *arguments):
        """A guest that needs more than 32 MiB is stopped, with or without a debugger."""
        arguments = ["--memory", 32, *arguments]
        complaint = "more than its 32 MiB of memory; raise that with --memory"
        result = support.rvsimt(*arguments, cwd=empty_folder(), status=support.EXIT_REFUSED)
        self.assertIn(complaint, result.stderr)
        self.assertIn(complaint, debug("continue", options=arguments))

    def test_flat_ram(self):
        support.rvsimt("--memory", 32, toucher(30))
        self.check_stopped(toucher(256))

    def test_what_the_parent_has_used_does_not_matter(self):
        ballast = b"1" * (300 * MIB)
        support.rvsimt("--memory", 32, toucher(30))
        support.rvsimt("--memory", 32, toucher(128), status=support.EXIT_REFUSED)
        del ballast

    def test_kernel_stacks(self):
        self.assertEqual(count_of(support.rvsimt("--memory", 32, deep_stacks(), 4)), 2 * 4 * 256)
        self.check_stopped(deep_stacks(), 256)

    def test_mappings_without_a_reservation(self):
        self.check_stopped(program(), "unreserved")

    def test_threads_stacks_count_as_they_are_touched(self):
        self.assertEqual(count_of(run_part("many_threads", "--memory", 32)), 100)

    def test_pages_out_of_reach_count_if_they_hold_something(self):
        self.assertEqual(count_of(run_part("hidden_full_blocks", "--memory", 36)), 36 // 8)
        self.assertEqual(count_of(run_part("hidden_empty_blocks", "--memory", 36)), 40)


class AddressLimit(unittest.TestCase):
    LIMIT = 4000000 << 10

    def setUp(self):
        if b"san_init" in support.command_path("RVSIMT").read_bytes():
            self.skipTest("a sanitizer needs terabytes of address space")
        self.limit = limited(resource.RLIMIT_AS, self.LIMIT)

    def test_the_guest_gets_what_fits(self):
        result = run_part("all_that_fits", "--memory", 8192, **self.limit)
        first, second = map(int, result.stdout.split())
        self.assertGreater(first * MIB, self.LIMIT * 0.85)
        self.assertEqual(second, first)

    def test_each_kind_of_program_runs(self):
        support.rvsimt(toucher(64), **self.limit)
        self.assertEqual(count_of(support.rvsimt(deep_stacks(), 4, **self.limit)), 2 * 4 * 256)
        self.assertEqual(run_part("remapping", **self.limit).stdout, run_part("remapping").stdout)

    def test_running_out_names_the_limit(self):
        result = support.rvsimt(toucher(512), status=support.EXIT_REFUSED,
                                **limited(resource.RLIMIT_AS, 200 * MIB))
        self.assertIn("ulimit -v", result.stderr)


class StackLimit(unittest.TestCase):
    def test_source_lines_are_read_on_a_small_stack(self):
        report = support.scratch_path("report.html")
        support.rvsimt("--report", report, deep_stacks(), 1,
                       **limited(resource.RLIMIT_STACK, 128 << 10))
        self.assertIn("deep_stacks.c", report.read_text())


if __name__ == "__main__":
    unittest.main()
