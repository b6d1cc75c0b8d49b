"""rvsimt-compare."""

import csv
import json
import os
import subprocess
import unittest

import support

WIDTH = ("#include <simt.h>\n#include <stdio.h>\n"
         "int main(void) { putchar(getchar()); return simt_warp_size() == 8; }")


def command():
    return support.command_path("RVSIMT").with_name("rvsimt-compare")


def compare(*arguments, **options):
    return support.run(command(), *arguments, **options)


def hosted(body):
    return support.compile_hosted(support.scratch_file("main.c", f"int main(void) {{ {body} }}"))


class Compare(unittest.TestCase):
    program = property(lambda self: support.compile_hosted(support.ROOT / "examples" / "collatz.c"))

    def test_rows_are_the_statistics(self):
        rows = json.loads(compare("--json", "--lanes", "8,32", self.program).stdout)
        self.assertEqual([(row["lanes"], row["reconverge"]) for row in rows],
                         [(lanes, name) for lanes in (8, 32)
                          for name in support.ORDINARY_MECHANISMS])
        own = support.statistics("--reconverge", "ipdom-stack", self.program)
        self.assertEqual(rows[-1],
                         {key: own.get(key) for key in rows[-1]} | {"status": 0, "output": "same"})

    def test_table_and_csv(self):
        table = compare("--reconverge", "min-pc,simty", self.program).stdout.splitlines()
        rows = list(csv.DictReader(compare("--csv", "--reconverge", "min-pc,simty",
                                           self.program).stdout.splitlines()))
        self.assertIn("warp instructions", table[0])
        self.assertEqual([line.split()[:3] for line in table[1:]],
                         [[row["reconverge"], row["lanes"], row["warp_instructions"]]
                          for row in rows])

    def test_run_that_differs_is_flagged(self):
        program = support.compile_hosted(support.scratch_file("width.c", WIDTH))
        result = compare("--json", "--reconverge", "depth-pc", "--lanes", "4,8,16", program,
                         stdin="x", status=1)
        self.assertEqual([row["output"] for row in json.loads(result.stdout)],
                         ["same", "DIFFERS", "same"])

    def test_input_that_comes_late_or_never(self):
        reader = hosted("int getchar(void); return getchar();")
        late = support.run("sh", "-c", '(sleep 0.5; echo x) | "$@"', "sh", command(), "--json",
                           "-j", 1, reader)
        self.assertEqual({row["status"] for row in json.loads(late.stdout)}, {ord("x")})
        reading, writing = os.pipe()
        with open(reading) as silent, open(writing, "w"):
            subprocess.run([command(), self.program], stdin=silent, stdout=subprocess.DEVNULL,
                           check=True, timeout=support.TIMEOUT_SECONDS)

    def test_runs_that_all_fault_fail(self):
        program, folder = hosted("return *(volatile int *)8;"), support.scratch_path("runs")
        support.run("sh", stdin=compare("--commands", folder, program).stdout)
        for arguments in ([program], ["--merge", folder]):
            result = compare("--json", *arguments, status=1)
            self.assertIn("every run ended in a fault", result.stderr)
            self.assertEqual({(row["status"], row["output"]) for row in json.loads(result.stdout)},
                             {(139, "same")})

    def test_own_status_and_instruction_limit_are_no_faults(self):
        for arguments, status in (([hosted("return 3;")], 3), ([hosted("return 139;")], 139),
                                  (["--max-insns", 100, self.program], 124)):
            result = compare("--json", "--reconverge", "min-pc,simty", *arguments)
            self.assertEqual([row["status"] for row in json.loads(result.stdout)], [status] * 2)
            self.assertNotIn("every run", result.stderr)

    def test_closed_pipe_is_quiet_and_full_disk_is_not(self):
        def outcome(output, *arguments):
            result = subprocess.run([command(), *arguments], stdin=subprocess.DEVNULL,
                                    stdout=output, stderr=subprocess.PIPE, text=True,
                                    timeout=support.TIMEOUT_SECONDS)
            return result.returncode, result.stderr

        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "w") as pipe, open("/dev/full", "w") as full:
            self.assertEqual(outcome(pipe, self.program), (141, ""))
            self.assertEqual(outcome(pipe, "--help")[1], "")
            self.assertEqual(outcome(full, self.program),
                             (125, "rvsimt-compare: standard output: No space left on device\n"))

    def test_sweep_with_gnu_parallel(self):
        folder = support.scratch_path("a $folder's name")
        commands = compare("--lanes", "4,32", "--commands", folder, self.program,
                           "two words; false").stdout
        self.assertEqual(len(commands.splitlines()), 14)
        support.run(support.require_tool("parallel"), "--will-cite", "-j", 2, stdin=commands)
        self.assertEqual(compare("--merge", folder).stdout,
                         compare("--lanes", "4,32", self.program).stdout)

    def sweep(self, folder, program):
        """Returns the commands of a sweep over two mechanisms."""
        return compare("--reconverge", "min-pc,simty", "--commands", folder, program).stdout

    def test_refused_run_keeps_earlier_results_but_is_not_merged(self):
        def contents():
            return {path: path.read_bytes() for path in folder.iterdir() if path.suffix != ".part"}

        folder = support.scratch_path("runs")
        good, refused = self.sweep(folder, self.program), self.sweep(folder, "missing")
        support.run("sh", stdin=good)
        earlier, table = contents(), compare("--merge", folder).stdout
        support.run("sh", stdin=refused.splitlines()[1], status=1)
        self.assertEqual(contents(), earlier)
        for place in (folder, folder / "simty-32.json"):
            result = compare("--merge", place, status=125)
            self.assertRegex(result.stderr, "simty-32 .* refused")
            self.assertEqual(result.stdout, "")
        support.run("sh", stdin=good)
        self.assertEqual(compare("--merge", folder).stdout, table)

    def test_refused_run_is_not_left_out_in_silence(self):
        folder = support.scratch_path("runs")
        support.run("sh", stdin=self.sweep(folder, self.program).splitlines()[0])
        support.run("sh", stdin=self.sweep(folder, "missing").splitlines()[1], status=1)
        self.assertIn("simty-32", compare("--merge", folder, status=125).stderr)

    def test_guest_cannot_swallow_the_commands(self):
        counter = hosted("int getchar(void), n = 0; while (getchar() >= 0) n++; return n;")
        for shell in ("sh", "bash"):
            folder = support.scratch_path("runs")
            first, second = self.sweep(folder, counter).splitlines()
            support.run(shell, stdin=first + "\n" * 100000 + second)
            rows = json.loads(compare("--json", "--merge", folder).stdout)
            self.assertEqual([row["status"] for row in rows], [0, 0])
            support.run(shell, "-c", first, stdin="abc")
            self.assertEqual((folder / "min-pc-32.status").read_text(), "3\n")

    def test_program_may_exit_with_the_status_of_a_refusal(self):
        rows = json.loads(compare("--json", "--reconverge", "simty", hosted("return 125;")).stdout)
        self.assertEqual([row["status"] for row in rows], [125])

    def test_results_never_overwrite_an_input(self):
        data = support.scratch_file("simty-32.out", "data")
        for words in ([data], [self.program, data], [self.program, f"--in={data}"]):
            result = compare("--commands", data.parent, *words, status=125)
            self.assertIn("is an input", result.stderr)
            self.assertEqual(result.stdout, "")

    def test_files_are_utf_8_in_any_locale(self):
        ascii_locale = dict(os.environ, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
        text = '{"format": 1,\r\n"lanes": 8, "reconverge": "simty", "name": "größe"}\r\n'
        path = support.scratch_path("RUN.JSON")
        for encoding in ("utf-8", "utf-8-sig"):
            path.write_bytes(text.encode(encoding))
            self.assertEqual(compare("--csv", "--merge", path.parent, env=ascii_locale).stdout,
                             "reconverge,lanes\nsimty,8\n")

    def test_names_keep_their_bytes(self):
        for encoding in ("utf-8:strict", "ascii"):
            result = compare("--commands", support.scratch_path("runs"), os.fsdecode(b"caf\xe9"),
                             os.fsdecode("größe".encode()), binary=True,
                             env=dict(os.environ, PYTHONIOENCODING=encoding))
            self.assertIn(b"'caf\xe9' '" + "größe".encode(), result.stdout)

    def test_statistics_with_wrong_values(self):
        good = {"format": 1, "lanes": 8, "reconverge": "simty"}
        changes = ({"lanes": "8"}, {"reconverge": []}, {"reconverge": "\ud800"}, {"status": {}},
                   {"simd_efficiency": None}, {"simd_efficiency": 10**400}, {"format": 2})
        for text in ("", "[" * 100000, *(json.dumps(good | change) for change in changes)):
            result = compare("--merge", support.scratch_file("run.json", text), status=125)
            self.assertIn("not a statistics file", result.stderr)

    def test_bad_input(self):
        junk = support.scratch_file("junk.json", "[]")
        for arguments, message in ((["--lanes", "0", self.program], "--lanes"), ([], "no program"),
                                   (["--reconverge", "x", self.program], "no mechanism"),
                                   (["missing"], "no such file"),
                                   (["--merge", junk], "not a statistics file")):
            self.assertIn(message, compare(*arguments, status=125).stderr)


if __name__ == "__main__":
    unittest.main()
