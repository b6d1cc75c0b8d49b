"""The OpenCL platform: against PoCL where the specification leaves no choice, else the manual."""

import functools
import itertools
import json
import os
import re
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import support

sys.path.append(str(support.TESTS / "gdb"))
from debugging import Setup, mark  # noqa: E402

FOLDER = support.TESTS / "opencl"
EXAMPLES = support.ROOT / "examples" / "opencl"
PARAMETERS = "(global int *out, local int *scratch)"

os.environ["XDG_CACHE_HOME"] = str(support.scratch_path("my cache"))
os.environ["POCL_CACHE_DIR"] = str(support.scratch_path("pocl"))  # it cannot take a space


@functools.cache
def host(source):
    program = support.scratch_path("host")
    support.run("cc", "-Wall", "-Werror", FOLDER / source, "-o", program, "-lOpenCL", "-pthread")
    return program


def ours(*words, **options):
    return support.rvsimt("--opencl", *words, **options)


def pocl(*words):
    return support.run(*words, env=os.environ | {"OCL_ICD_VENDORS": "pocl.icd"})


def results(text):
    """Maps each kernel in run.c's output to its values."""
    return {name: list(map(int, values.split()))
            for name, values in re.findall(r"^(\w+) 0:(.*)", text, re.MULTILINE)}


def run_text(source, *kernels, options=(), flags="", **keywords):
    path = support.scratch_file("mine.cl", source)
    return ours(*options, host("run.c"), path.name, flags, *kernels, cwd=path.parent, **keywords)


class AgainstPocl(unittest.TestCase):
    maxDiff = None

    def test_api(self):
        self.assertEqual(ours(host("api.c")).stdout, pocl(host("api.c")).stdout)

    def test_kernels(self):
        source = FOLDER / "kernels.cl"
        names = re.findall(r"^KERNEL\((\w+)\)", source.read_text(), re.MULTILINE)
        expected = pocl(host("run.c"), source, "", *names).stdout
        self.assertEqual(list(results(expected)), names)
        for options, flags in ([], ""), (["--check"], "-cl-opt-disable"), (["--lanes", 5], "-g"):
            with self.subTest(flags):
                self.assertEqual(ours(*options, host("run.c"), source, flags, *names).stdout,
                                 expected)

    def test_examples(self):
        for command in [host(EXAMPLES / "reverse.c")], ["/usr/bin/python3", EXAMPLES / "saxpy.py"]:
            self.assertEqual(ours(*command).stdout, pocl(*command).stdout)


class Language(unittest.TestCase):
    def test_sub_groups_are_warps(self):
        for lanes in 32, 10:
            expected = {name: [] for name in ("shape", "sum", "before", "least", "third", "votes")}
            for first, start in itertools.product((0, 48), range(0, 48, lanes)):
                xs = [(first + i) * 37 % 101 for i in range(start, min(start + lanes, 48))]
                for lane in range(len(xs)):
                    shape = f"{-(-48 // lanes)}{start // lanes:02}{len(xs):02}{lane:02}"
                    row = (int(shape), sum(xs), sum(xs[:lane]), min(xs[:lane + 1]), xs[2],
                           2 * (min(xs) < 3) + (min(xs) > 5))
                    for values, value in zip(expected.values(), row):
                        values.append(value)
            text = ours("--lanes", lanes, host("run.c"), FOLDER / "sub_groups.cl", "-Werror",
                        *expected).stdout
            self.assertEqual(results(text), expected)

    def test_opencl_c_3(self):
        source = f"""kernel void k{PARAMETERS} {{
            work_group_barrier(CLK_LOCAL_MEM_FENCE);
            atomic_fetch_add_explicit((global atomic_int *)out, ctz(get_global_linear_id() + 1),
                                      memory_order_relaxed, memory_scope_work_group); }}"""
        self.assertEqual(results(run_text(source, "k", flags="-cl-std=CL3.0").stdout)["k"][0],
                         sum(96 >> n for n in range(1, 7)))

    def test_subnormals_are_flushed_on_request(self):
        source = f"kernel void k{PARAMETERS} {{ out[1] = as_int(as_float(*out) + as_float(9)); }}"
        for flags, bits in ("", 9), ("-cl-denorms-are-zero", 0):
            self.assertEqual(results(run_text(source, "k", flags=flags).stdout)["k"][1], bits)

    def test_source_as_people_save_it(self):
        source = f"\ufeff#define N \\\r\n 5\r\nkernel void k{PARAMETERS} {{ *out = N + M; }}\r\n"
        self.assertEqual(results(run_text(source, "k", flags="-DM=2\r\n").stdout)["k"][0], 7)

    def test_undefined_function_is_named(self):
        text = run_text(f"int f(int);\nkernel void k{PARAMETERS} {{ *out = f(1); }}", status=1)
        self.assertRegex(text.stderr, r"mine.cl:2: error: 'f' is used, but")


class Tools(unittest.TestCase):
    def test_fault_fails_only_its_event(self):
        result = run_text(f"kernel void bad{PARAMETERS}\n{{ out[1L << 40] = 1; }}\n"
                          f"kernel void good{PARAMETERS} {{ *out = 7; }}", "bad", "good")
        self.assertRegex(result.stderr, r"work-item \(.*\) of work-group \(.*\) at \S*mine.cl:2")
        self.assertIn("bad -5:", result.stdout)
        self.assertEqual(results(result.stdout)["good"][0], 7)

    def test_findings_name_the_argument(self):
        source = (f"kernel void k{PARAMETERS} {{\n"
                  "if (get_global_id(0) == 103 && get_global_id(1) == 205) out[96] = 1; }")
        text = run_text(source, "k", options=["--check"], status=66).stderr
        self.assertIn("byte 384 of the 384 in the buffer of argument 'out'", text)
        self.assertRegex(text, r"work-item \(3,1,0\) of work-group \(0,1,0\) at \S*mine.cl:2, in k")

    def test_check_knows_opencls_rules(self):
        own = "int i = get_local_id(1) * 12 + get_local_id(0); if (get_group_id(1)) return;"
        swap = "out[i] = i; barrier(CLK_%s_MEM_FENCE); scratch[i] = out[47 - i];"
        index = "struct { int a[2], b[9]; } s = {0}; out[i] = s.a[out[i] + %d];"
        for body, complaint in ((swap % "LOCAL", "does not cover"), (swap % "GLOBAL", "0 errors"),
                                ("*out = i;", "data race"), ("*out = 5;", "0 errors"),
                                (index % 2, "outside its array"), (index % 1, "0 errors")):
            result = run_text(f"kernel void k{PARAMETERS} {{ {own} {body} }}", "k",
                              options=["--check"], status=0 if complaint == "0 errors" else 66)
            self.assertIn(complaint, result.stderr)

    def test_local_argument_is_an_array_of_its_own(self):
        source = (f"kernel void k{PARAMETERS} {{ volatile local int own[400]; "
                  "own[get_local_id(0)] = 1; scratch[(int)get_local_id(0) - 200] = 1; }")
        self.assertIn("an array, byte -800 of",
                      run_text(source, "k", options=["--check"], status=66).stderr)

    def test_unset_variable_in_unoptimised_code(self):
        result = run_text(f"kernel void k{PARAMETERS} {{ int unset; *out = 3 * unset; }}", "k",
                          flags="-cl-opt-disable", options=["--check"], status=66)
        self.assertIn("read of uninitialized", result.stderr)

    def test_statistics(self):
        path = support.scratch_path("stats.json")
        ours(f"--stats={path}", host(EXAMPLES / "reverse.c"))
        [kernel] = json.loads(path.read_text())["kernels"]
        self.assertEqual((kernel["name"], kernel["threads"]), ("reverse", 1 << 20))

    def test_rounds_leak_nothing(self):
        self.assertLess(int(ours(host("rounds.c"), 1500).stdout), 128)

    def test_gdb(self):
        page = (support.ROOT / "docs" / "opencl.md").read_text()
        session = "".join(re.findall(r"^```\n(\(gdb\).*?)^```", page, re.MULTILINE | re.DOTALL))
        steps = [step.split("\n", 1) for step in session.split("(gdb) ")[1:]]
        transcript = Setup().debug(*(command for command, _ in steps), options=["--opencl"],
                                   program=host(EXAMPLES / "reverse.c"))
        self.assertGreater(len(steps), 4)
        for (command, expected), actual in zip(steps, transcript, strict=True):
            pattern = re.escape(expected).replace(re.escape("...\n"), r"(.*\n)*")
            self.assertRegex(actual, rf"\A{pattern}\Z", command)

    def test_gdb_knows_the_offset(self):
        transcript = Setup().debug(
            "break locals if get_global_id(0) == 107 && get_global_id(1) == 206", "run",
            mark("get_local_id(0)", "get_group_id(1)", "get_global_size(1)"), options=["--opencl"],
            program=host("run.c"), arguments=[FOLDER / "kernels.cl", "", "ids", "locals"])
        self.assertEqual(transcript.marks(), [(7, 1, 8)])


class Cache(unittest.TestCase):
    SOURCE = f"kernel void k{PARAMETERS} {{ *out = N; }}"

    def setUp(self):
        self.cache = support.scratch_path("cache")
        self.env = os.environ | {"XDG_CACHE_HOME": str(self.cache)}

    def value(self, flags, prefix=""):
        result = run_text(prefix + self.SOURCE, "k", flags=flags, env=self.env)
        return results(result.stdout)["k"][0]

    def test_options_and_headers_count(self):
        self.assertEqual([self.value(f"-DN={n}") for n in (1, 2, 1)], [1, 2, 1])
        header = support.scratch_file("n.h", "")
        for n in 3, 4:
            header.write_text(f"#define N {n}")
            self.assertEqual(self.value(f"-I '{header.parent}'", '#include "n.h"\n'), n)

    def test_damage_and_concurrent_runs(self):
        command = [host("run.c"), support.scratch_file("k.cl", self.SOURCE), "-DN=5", "k"]
        with ThreadPoolExecutor(4) as pool:
            texts = set(pool.map(lambda _: ours(*command, env=self.env).stdout, range(4)))
        for entry in self.cache.glob("rvsimt/opencl/*/*"):
            entry.write_bytes(entry.read_bytes()[:-9])
        self.assertEqual(texts, {ours(*command, env=self.env).stdout})

    def test_bound(self):
        for digit in "0123456789abcdef":
            old = self.cache / "rvsimt" / "opencl" / digit / "old"
            old.parent.mkdir(parents=True)
            old.write_bytes(b"x" * (16 << 20))
            os.utime(old, (0, 0))
        self.value("-DN=1")
        for folder in self.cache.glob("rvsimt/opencl/*"):
            self.assertLessEqual(sum(entry.stat().st_size for entry in folder.iterdir()), 16 << 20)

    def test_unwritable_folder(self):
        self.cache.write_text("a file in its place")
        self.assertEqual(self.value("-DN=6"), 6)


if __name__ == "__main__":
    unittest.main()
