"""The memory calls, against the host's own kernel and the manual pages."""

import os
import re
import signal
import subprocess
import unittest

import support
from parts import FOLDER, SOURCE, debug, empty_folder, native_program, program, run_part

BUS_ERROR = 135
PAST_THE_END = "past the end of the file"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def on_the_host(part):
    folder = empty_folder()
    return support.run(native_program(), part, cwd=folder).stdout, files_in(folder)


class LikeTheHost(unittest.TestCase):
    maxDiff = None
    PARTS = ("small_shared_file", "large_shared_file", "private_file", "remapping", "growing_file",
             "errors", "hints", "keeping_locks", "advice")

    def test_plain_runs(self):
        for part in (*self.PARTS, "two_addresses"):
            with self.subTest(part):
                folder = empty_folder()
                result = run_part(part, cwd=folder)
                output, files = on_the_host(part)
                self.assertEqual((result.stdout, result.stderr), (output, ""))
                self.assertTrue(files_in(folder) == files)

    def test_runs_with_a_history(self):
        for part in self.PARTS:
            with self.subTest(part):
                folder = empty_folder()
                said = debug("continue", options=[program(), part], folder=folder)
                output, files = on_the_host(part)
                self.assertIn(output, said)
                self.assertTrue(files_in(folder) == files)

    def test_access_past_the_end_of_a_file(self):
        for part, marker in (("past_the_end", "past the end"), ("after_truncation", "truncated")):
            with self.subTest(part):
                support.run(native_program(), part, cwd=empty_folder(), status=-signal.SIGBUS)
                message = run_part(part, status=BUS_ERROR).stderr
                self.assertIn(PAST_THE_END, message)
                self.assertIn(f"mappings.c:{support.marker_line(SOURCE, marker)}", message)
                self.assertIn("SIGBUS", debug("continue", options=[program(), part]))


class ByTheManual(unittest.TestCase):
    def test_rewritten_code_runs_after_a_flush(self):
        result = run_part("rewriting_code")
        self.assertEqual((re.findall(r"= (\d+)", result.stdout), result.stderr),
                         (["1", "2", "3"], ""))

    def test_each_refusal_fails_and_is_named_once(self):
        result = run_part("refusals")
        self.assertEqual(re.findall(r": (\w+)$", result.stdout, re.MULTILINE), ["EINVAL"] * 6)
        self.assertEqual(re.findall(r"warning: \w+ with (\w+)", result.stderr),
                         ["MAP_GROWSDOWN", "MREMAP_DONTUNMAP", "MADV_POPULATE_WRITE"])

    def test_a_history_refuses_two_shared_addresses(self):
        self.assertIn("--history 0", debug("continue", options=[program(), "two_addresses"]))
        self.assertIn(on_the_host("two_addresses")[0],
                      debug("continue", options=["--history", 0, program(), "two_addresses"]))

    def test_another_process_shortens_the_file(self):
        folder = empty_folder()
        with subprocess.Popen([support.command_path("RVSIMT"), program(), "busy_readers"],
                              cwd=folder, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            try:
                self.assertEqual(process.stdout.readline(), "mapped\n")
                os.truncate(folder / "data", 0)
                message = process.communicate(timeout=support.TIMEOUT_SECONDS)[1]
            finally:
                process.kill()
        self.assertEqual(process.returncode, BUS_ERROR, message)
        self.assertIn(PAST_THE_END, message)

    def test_a_mapped_file_is_retraced_but_not_rolled_back(self):
        folder = empty_folder()
        show = 'printf "mark %d %d %d\\n", counters[0], counters[1], counters[2]'
        forth, back = ["continue", show], ["reverse-continue", show]
        said = debug("break checkpoint", *forth * 3, "continue", *back * 3, *forth, "kill",
                     options=[program(), "counting"], folder=folder)
        self.assertEqual(re.findall(r"^mark (.*)$", said, re.MULTILINE),
                         [f"{n} {10 * n} {11 * n}" for n in (1, 2, 3, 3, 2, 1, 2)])
        self.assertEqual((folder / "data").read_bytes()[:3], bytes([3, 30, 33]))

    def test_a_position_independent_program_is_not_at_zero(self):
        source, path = FOLDER / "null_pie.c", support.scratch_path("null_pie")
        support.run(support.require_tool("riscv64-linux-gnu-gcc"), "-O1", "-g", "-fPIE", "-pie",
                    "-nostdlib", "-Wl,--no-dynamic-linker,--no-relax", source, "-o", path)
        message = support.rvsimt(path, status=139).stderr
        self.assertRegex(message, r"null pointer(.*\n)*.* follow at .*null_pie.c:\d+\n.* _start at "
                                  rf".*null_pie.c:{support.marker_line(source, 'call')}")
        said = debug("continue", "print answer", options=[path])
        self.assertRegex(said, r"in follow \(\) at .*null_pie.c")
        self.assertIn("= 42", said)


if __name__ == "__main__":
    unittest.main()
