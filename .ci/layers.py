#!/usr/bin/env python3
"""Checks that includes run one way between the folders. docs/architecture.md draws them."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = "target-riscv-simt"

# The folders that each may include. It may also include whatever those may.
LAYERS: dict[str, list[str]] = {
    "emu/base": [],
    "emu/memory": ["emu/base"],
    "emu/loader": ["emu/memory"],
    "emu/cpu": ["emu/loader"],
    "emu/debuginfo": ["emu/cpu"],
    "emu/host": ["emu/cpu"],
    "emu/machine": ["emu/debuginfo", "emu/host"],
    "emu/env": ["emu/machine"],
    "emu/diagnostics": ["emu/machine"],
    "emu/history": ["emu/machine"],
    "emu/observe": ["emu/diagnostics"],
    f"{TARGET}/float": ["emu/cpu"],
    f"{TARGET}/isa": [f"{TARGET}/float"],
    f"{TARGET}/graph": [f"{TARGET}/isa"],
    f"{TARGET}/warp": [f"{TARGET}/graph"],
    f"{TARGET}/reconverge": [f"{TARGET}/warp"],
    f"{TARGET}/engine": [f"{TARGET}/reconverge"],
    TARGET: [f"{TARGET}/engine"],
    "gdb": ["emu/env", "emu/history", "emu/observe"],
    "tools/lib": ["gdb", TARGET],
    "tools/run": [],
    "tools/sdk": [],
    "tools/offload": [],
    "tools/cuda/include": [],
    "tools/devlib": ["tools/cuda/include"],
    "tools/opencl": ["tools/offload"],
    "tools/vortex": ["tools/offload"],
    "tools/lower": ["tools/offload"],
    "tools/cuda": ["tools/offload", "tools/devlib"],
    "tools": ["tools/lib", "tools/run"],
}

# The two contracts with the world outside, which anyone may include.
PUBLIC_HEADERS = {"emu/base/abi.h", "tools/lib/rvsimt.h"}

# The members of Machine that a folder must leave alone. gdb and history have machine/control.h.
MACHINE_ONLY = "scheduler|progress|observers|main_kernel|failed_thread|failed_status|pausing"
HIDDEN_MEMBERS = {
    "emu/env": MACHINE_ONLY,
    "emu/observe": MACHINE_ONLY,
    "emu/diagnostics": MACHINE_ONLY,
    "emu/history": MACHINE_ONLY + "|launch|residency|futexes",
    "gdb": MACHINE_ONLY + "|launch|residency|futexes",
}


def layer_of(path: str) -> str | None:
    folders = [str(folder) for folder in Path(path).parents]
    return next((folder for folder in folders if folder in LAYERS), None)


def reachable(layer: str) -> set[str]:
    return {layer}.union(*map(reachable, LAYERS[layer]))


def problems(path: str) -> Iterator[str]:
    layer = layer_of(path)
    if layer is None:
        yield f"{path}: is in no layer; move it, or add its folder to {Path(__file__).name}"
        return
    for number, line in enumerate((ROOT / path).read_text("utf-8").splitlines(), 1):
        include = re.match(r'#\s*include "(.+)"', line)
        header = include[1] if include and (ROOT / include[1]).exists() else None
        if header and header not in PUBLIC_HEADERS and layer_of(header) not in reachable(layer):
            yield f"{path}:{number}: {layer} may not include {header}"
        if include and ".." in include[1] and "/include/" not in path:
            yield f"{path}:{number}: name the header from the top of the tree"
        if layer in HIDDEN_MEMBERS and re.search(rf"machine->({HIDDEN_MEMBERS[layer]})\b", line):
            yield f"{path}:{number}: {layer} may not use this member of Machine"


def main() -> int:
    patterns = [f"{top}/*.{suffix}" for top in ("emu", "gdb", "tools", TARGET)
                for suffix in ("c", "h", "def")]
    paths = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True)
    found = [problem for path in paths.splitlines() for problem in problems(path)]
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
