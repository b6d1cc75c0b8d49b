"""Checks that rvsimt runs the back end that is named, or skips with the reason why it cannot."""

import sys

import support

EXIT_SKIPPED = 77  # as Meson understands it


def main(name):
    program = support.compile_bare(
        support.scratch_file("exit.s", ".globl _start\n_start: li a7, 93\necall\n"))
    reason = support.why_back_end_is_missing(name)
    if reason:
        support.rvsimt("--simd", name, "--warps", 1, program, status=support.EXIT_REFUSED)
        print(f"no test covers the {name} back end: {reason}")
        return EXIT_SKIPPED
    return support.statistics("--simd", name, "--warps", 1, program)["simd"] != name


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
