"""rvsimt's options, exit statuses and output files."""

import json
import subprocess
import unittest

import support

HOSTED = r"""
#include <simt.h>
#include <stdio.h>
static volatile int sink;
static void first(void *arg) { if (simt_lane_id() & 1) sink++; }
static void second(void *arg) { sink++; }
int main(int argc, char **argv)
{
    simt_launch(first, 0, 3, 40);
    simt_launch(second, 0, 1, 8);
    simt_launch(first, 0, 1, 32);
    for (int i = 1; i < argc; i++)
        puts(argv[i]);
    return 7;
}
"""

# Threads 0 and 1 exit with 0, and each later one with 10 + its id; the highest exit first.
BOOT = """
        .globl _start
_start: csrr t0, mhartid
        li t1, 100
1:      addi t1, t1, -1
        bgt t1, t0, 1b
        addi a0, t0, 10
        li t2, 2
        bge t0, t2, 2f
        li a0, 0
2:      li a7, 93
        ecall
"""


class CommandLine(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.hosted = support.compile_hosted(support.scratch_file("hosted.c", HOSTED))
        cls.boot = support.compile_bare(support.scratch_file("boot.s", BOOT))

    def assert_refused(self, expected, *arguments):
        result = support.rvsimt(*arguments, status=support.EXIT_REFUSED)
        self.assertRegex(result.stderr, r"\Arvsimt: [^\n]*\n\Z")
        self.assertIn(expected, result.stderr)
        self.assertEqual(result.stdout, "")

    def test_help_and_version(self):
        self.assertIn("--max-insns N", support.rvsimt("--help").stdout)
        self.assertRegex(support.rvsimt("--version").stdout, r"^rvsimt \d+\.\d+")

    def test_options_end_at_the_program(self):
        result = support.rvsimt("--lanes=4", self.hosted, "--lanes", "two words", status=7)
        self.assertEqual((result.stdout, result.stderr), ("--lanes\ntwo words\n", ""))

    def test_bad_options_name_the_remedy(self):
        self.assert_refused("no program")
        self.assert_refused("needs a value", "--lanes")
        for expected, *options in [
            ("1 to 64", "--lanes", "0"),
            ("1 to 64", "--lanes", "65"),
            ("whole number", "--quantum", "0"),
            ("whole number", "--max-insns", "-1"),
            ("whole number", "--warps", "4x"),
            ("at most", "--warps", "100000"),
            ("depth-pc, simty", "--reconverge", "stack"),
            ("no back end 'neon'; use ", "--simd", "neon"),
            ("unknown option '--frobnicate'", "--frobnicate"),
            ("unknown option '--lane'", "--lane", "4"),
            ("file name", "--stats="),
            ("cannot write", "--trace", "/nonexistent/trace"),
        ]:
            with self.subTest(options):
                self.assert_refused(expected, *options, self.hosted)

    def test_boot_status_is_the_lowest_failing_threads(self):
        support.rvsimt("--warps", 3, "--lanes", 2, "--quantum", 1, self.boot, status=12)
        support.rvsimt("--warps", 1, "--lanes", 2, self.boot, status=0)

    def test_stats_summary_takes_no_file(self):
        result = support.rvsimt("--stats", self.hosted, status=7)
        self.assertRegex(result.stderr, r"(?s)^rvsimt: statistics.*SIMD efficiency.*first +2 +152 ")

    def test_stats_per_kernel_add_up_and_match_the_trace(self):
        path = support.scratch_path("stats.json")
        trace = support.rvsimt(f"--stats={path}", "--trace", "-", self.hosted, status=7).stderr
        stats = json.loads(path.read_text())
        rows = [line.split() for line in trace.splitlines() if not line.startswith("main ")]
        self.assertEqual([(k["name"], k["launches"], k["threads"]) for k in stats["kernels"]],
                         [("first", 2, 152), ("second", 1, 8)])
        self.assertEqual({row[0] for row in rows}, set("012345"))
        self.assertEqual(stats["warp_instructions"], len(rows))
        self.assertEqual(stats["thread_instructions"], sum(row[2].count("1") for row in rows))
        self.assertEqual((stats["splits"], stats["merges"], stats["max_paths"]), (7, 7, 2))
        for key in ("warp_instructions", "thread_instructions", "splits", "merges"):
            self.assertEqual(stats[key], sum(kernel[key] for kernel in stats["kernels"]))

    def test_an_elf_file_is_never_overwritten(self):
        before = self.boot.read_bytes()
        self.assert_refused("ELF file", "--trace", self.boot, self.hosted)
        self.assert_refused("ELF file", f"--stats={self.boot}", self.hosted)
        self.assertEqual(self.boot.read_bytes(), before)

    def test_a_refused_run_leaves_files_as_they_were(self):
        old, new = support.scratch_file("old", "precious"), support.scratch_path("new")
        self.assert_refused("missing", "--trace", old, f"--stats={new}", "missing")
        self.assert_refused("both name", "--trace", old, f"--stats={old}", self.hosted)
        self.assertEqual(old.read_text(), "precious")
        self.assertFalse(new.exists())

    def test_a_full_disk_is_an_error(self):
        self.assert_refused("No space left", "--trace", "/dev/full", self.hosted)
        self.assert_refused("No space left", "--stats=/dev/full", self.hosted)
        with open("/dev/full", "w") as full:
            result = subprocess.run([support.command_path("RVSIMT"), self.hosted, "text"],
                                    stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(result.returncode, support.EXIT_REFUSED)
        self.assertIn("standard output: No space left", result.stderr)
