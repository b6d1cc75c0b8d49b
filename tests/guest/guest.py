"""What the drivers in this folder share."""

import struct
from pathlib import Path

import support

PROGRAMS = Path(__file__).resolve().parent / "programs"
LANE_COUNTS = (1, 3, 4, 16, 32, 33, 64)
WARNINGS = ("-Wall", "-Wextra", "-Werror")


def build(name, *flags, xlen=32):
    """Compiles programs/`name`, which must give no warning."""
    return support.compile_hosted(PROGRAMS / name, *WARNINGS, *flags, xlen=xlen)


def builds(name, *flags):
    """Yields (description, program) for RV32 and RV64, each at -O0 and -O2."""
    for xlen in support.XLENS:
        for level in ("-O0", "-O2"):
            yield f"RV{xlen} {level}", build(name, level, *flags, xlen=xlen)


def run_quietly(*arguments, **options):
    """Runs rvsimt, which must leave stderr empty, and returns the guest's output."""
    result = support.rvsimt(*arguments, **options)
    if support.complaints(result):
        raise AssertionError(f"rvsimt {' '.join(map(str, arguments))} printed:\n{result.stderr}")
    return result.stdout


def read_records(layout, *arguments):
    """Runs a guest that writes an array of structures, and returns them as tuples."""
    return list(struct.iter_unpack("<" + layout, run_quietly(*arguments, binary=True)))


def assert_same_records(actual, expected):
    """Like assertEqual, whose report on long lists takes minutes to work out."""
    for index, (got, wanted) in enumerate(zip(actual, expected)):
        if got != wanted:
            raise AssertionError(f"record {index} is\n  {got}\nbut should be\n  {wanted}")
    if len(actual) != len(expected):
        raise AssertionError(f"{len(actual)} records, but there should be {len(expected)}")
