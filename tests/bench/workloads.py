"""The benchmark's workloads, and how to build one for rvsimt, for QEMU and for the host."""

import functools
import itertools
from pathlib import Path

import support

FOLDER = Path(__file__).resolve().parent

# QEMU is slow at floats, so a mean over all workloads would mislead.
GROUPS = {
    "float": ("saxpy", "sgemm", "nbody", "mandelbrot", "spmv", "raytrace"),
    "integer": ("hash", "histogram", "sort"),
    "mixed": ("tiled", "reduce", "blur", "particles", "divide", "automaton"),
    "scalar": ("scalar",),
}
NAMES = tuple(name for group in GROUPS.values() for name in group)
CHECKSUMS = dict(line.split() for line in (FOLDER / "checksums.txt").read_text().splitlines())

# The cases of causes.c, and sizes at which each takes QEMU some tenths of a second.
CAUSES = {"owners": 100, "alone": 100, "afterwards": 100, "stacks": 100, "barriers": 100,
          "scattered": 100}

OPTIMISATION = ("-O2", "-fno-reorder-blocks", "-fno-thread-jumps")


@functools.cache
def _guest_object(name, xlen):
    """Both emulators run this very object. `name` may also be a source's path."""
    source = name if isinstance(name, Path) else FOLDER / f"{name}.c"
    return support.compile_hosted(source, "-c", "-I", FOLDER, *OPTIMISATION, xlen=xlen)


def build_for_rvsimt(name, xlen):
    return support.compile_hosted(FOLDER / "harness_simt.c", _guest_object(name, xlen), xlen=xlen)


def build_for_qemu(name, xlen):
    return support.compile_bare(
        FOLDER / "harness_serial.c", FOLDER / "memops.c", _guest_object(name, xlen),
        "-O2", "-ffreestanding", "-T", FOLDER / "link.ld", "-lgcc", xlen=xlen,
    )


def build_causes():
    return support.compile_linux(FOLDER / "causes.c", "-fopenmp")


def check_against_qemu(test, name, xlen, lane_counts):
    """Asserts that every back end prints what QEMU prints."""
    qemu = support.require_tool(f"qemu-riscv{xlen}")
    expected = support.run(qemu, build_for_qemu(name, xlen)).stdout
    for back_end, lanes in itertools.product(support.back_ends(), lane_counts):
        with test.subTest(xlen=xlen, back_end=back_end, lanes=lanes):
            program = build_for_rvsimt(name, xlen)
            result = support.rvsimt("--simd", back_end, "--lanes", lanes, program)
            test.assertEqual(result.stdout, expected)


@functools.cache
def build_for_host(name):
    program = support.scratch_path(name)
    support.run("cc", "-O3", "-march=native", "-fno-math-errno", f'-DWORKLOAD="{name}.c"',
                FOLDER / "harness_native.c", "-lm", "-o", program)
    return program
