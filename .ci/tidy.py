#!/usr/bin/env python3
"""Runs clang-tidy once on each C file, host and guest. Usage: .ci/tidy.py BUILD_FOLDER"""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GUEST_FOLDERS = ("docs", "examples", "tests", "tools/sdk")
GUEST_FLAGS = [
    "--target=riscv32-unknown-elf", "-march=rv32imafdc", "-mabi=ilp32d", "-std=gnu11",
    f"-I{ROOT}", f"-I{ROOT}/tools/sdk/include", "-D_GNU_SOURCE",
    "-isystem", "/usr/lib/picolibc/riscv64-unknown-elf/include",
    '-DWORKLOAD="saxpy.c"',  # for tests/bench/harness_native.c
    "-DFACTOR=2",  # for tests/library/device_kernels.c
]

LINUX_PROGRAMS = ("tests/linux/*.c", "tests/syscalls/*.c", "tests/memory/mappings.c",
                  "tests/memory/null_pie.c", "tests/check/threads.c",
                  "tests/progress/turns.c",
                  "tests/progress/shared_file.c", "tests/library/mapper.c", "tests/bench/causes.c")
LINUX_FLAGS = ["--target=riscv64-linux-gnu", "-std=gnu11", f"-I{ROOT}", "-D_GNU_SOURCE",
               "-nostdlibinc", "-isystem", "/usr/riscv64-linux-gnu/include"]

OPENCL_PROGRAMS = ("tests/opencl/*.c", "examples/opencl/*.c", "tests/bench/ranges.c")

DEVICE_LIBRARY_FLAGS = ["--target=riscv64-unknown-elf", "-march=rv64imafdc", "-std=gnu11",
                        "-ffreestanding", f"-I{ROOT}"]

# The rest of gcc's flags do not change what a file means, and clang lacks some.
MEANINGFUL_FLAGS = ("-I", "-isystem", "-D", "-std=", "-march=", "-mavx", "-mfma", "-mbmi",
                    "-mf16c", "-mlzcnt", "-mpopcnt", "-fopenmp-simd")


def host_files(build: Path) -> dict[Path, list[str]]:
    """Maps each file that Meson compiles to its flags."""
    variants = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = [flag for flag in shlex.split(entry["command"].replace("-isystem ", "-isystem"))
                 if flag.startswith(MEANINGFUL_FLAGS)]
        variants[(build / entry["file"]).resolve()].append(flags)
    # The engine is compiled once per XLEN and back end. Its files take turns among those
    # variants, so that each back end's header gets read.
    return {file: choices[index % len(choices)]
            for index, (file, choices) in enumerate(sorted(variants.items()))}


def guest_files() -> dict[Path, list[str]]:
    hosted = {file: GUEST_FLAGS for top in GUEST_FOLDERS for file in (ROOT / top).rglob("*.c")}
    hosted[ROOT / "examples/host/host.c"] = [f"-I{ROOT}/tools/lib"]
    hosted |= {file: [f"-I{ROOT}"] for pattern in OPENCL_PROGRAMS for file in ROOT.glob(pattern)}
    hosted |= dict.fromkeys((ROOT / "tools/devlib").rglob("*.c"), DEVICE_LIBRARY_FLAGS)
    return hosted | {file: LINUX_FLAGS for pattern in LINUX_PROGRAMS for file in ROOT.glob(pattern)}


def is_tidy(file: Path, flags: list[str], build: Path) -> bool:
    result = subprocess.run(["clang-tidy", "--quiet", str(file), "--", *flags], cwd=build,
                            capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    files = guest_files() | host_files(build)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda file: is_tidy(file, files[file], build), files))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
