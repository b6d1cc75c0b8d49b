"""The examples check their own results, at any warp size."""

import unittest

import support
from guest import LANE_COUNTS, WARNINGS, run_quietly

EXAMPLES = support.ROOT / "examples"


class ExampleTest(unittest.TestCase):
    def check(self, name, *, flags=(), options=(), arguments=(), lane_counts=(3, 32, 64)):
        for xlen in support.XLENS:
            program = support.compile_hosted(EXAMPLES / name, *WARNINGS, *flags, xlen=xlen)
            for lanes in lane_counts:
                with self.subTest(xlen=xlen, lanes=lanes):
                    output = run_quietly("--lanes", lanes, *options, program, *arguments)
                    self.assertRegex(output, r"\A.*: correct\n\Z")
        for other in ["--check",
                      *(f"--reconverge={name}" for name in support.ORDINARY_MECHANISMS[1:])]:
            with self.subTest(other):
                self.assertEqual(run_quietly("--lanes", lanes, other, *options,
                                             program, *arguments), output)

    def test_vector_add(self):
        self.check("vector_add.c")

    def test_collatz(self):
        self.check("collatz.c")

    def test_nested_if(self):
        program = support.compile_hosted(EXAMPLES / "nested_if.S", "-nostdlib")
        self.assertEqual(run_quietly("--warps", 2, "--lanes", 4, program), "")

    def test_reduce(self):
        self.check("reduce.c", lane_counts=LANE_COUNTS)

    def test_matmul(self):
        self.check("matmul.c")

    def test_scan(self):
        self.check("scan.c", lane_counts=LANE_COUNTS)

    def test_boot(self):
        self.check("boot.S", flags=["-nostdlib"], options=["--warps", 3], lane_counts=LANE_COUNTS)

    def test_mandelbrot(self):
        picture = support.scratch_path("set.ppm")
        self.check("mandelbrot.c", arguments=[picture], lane_counts=(7, 32))

        header, pixels = picture.read_bytes().split(b"\n", 1)
        self.assertEqual(header, b"P6 768 640 255")
        rows = [pixels[start:start + 3 * 768] for start in range(0, len(pixels), 3 * 768)]
        self.assertEqual(len(rows), 640)
        self.assertTrue(rows == rows[::-1], "the set is symmetric about the real axis")

    def test_every_example_is_tested_and_installed(self):
        installed = (EXAMPLES / "meson.build").read_text()
        for source in EXAMPLES.glob("*.[cS]"):
            self.assertTrue(hasattr(self, f"test_{source.stem}"), source)
            self.assertIn(f"'{source.name}'", installed)
