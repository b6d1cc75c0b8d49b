"""What the test drivers share: running the commands and building guest programs.

Meson names the commands in the environment. To run one driver by hand:

    RVSIMT=build/tools/rvsimt RVSIMT_CC=build/tools/rvsimt-cc PYTHONPATH=tests \\
        python3 tests/traces/test_traces.py

If the build has only some back ends, name them in RVSIMT_BACK_ENDS.
"""

import atexit
import functools
import itertools
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent

CROSS_PREFIX = "riscv64-unknown-elf-"
_AVX2 = {"avx2", "fma", "bmi1", "bmi2"}
BACK_END_FEATURES = {
    "avx512": _AVX2 | {"avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd"},
    "avx2": _AVX2,
    "portable": set(),
}
BACK_ENDS = tuple(BACK_END_FEATURES)
XLENS = (32, 64)
EXIT_REFUSED = 125
PARALLEL_TRIES = 50
ORDINARY_MECHANISMS = ("depth-pc", "simty", "min-pc", "min-sp-pc", "takahashi", "lorie-strong",
                       "ipdom-stack")
STRUCTURED_MECHANISMS = ("mask-stack", "activity-counter", "ptpc")

# Random tests derive everything from this, so a run repeats; another value explores further.
SEED = os.environ.get("RVSIMT_TEST_SEED", "1")

# For a second run of a driver: what to compile, unless a test says otherwise.
JIT_OPTIONS = [f"--jit={mode}" for mode in os.environ.get("RVSIMT_TEST_JIT", "").split()]

# Only a hang should ever reach this, even under sanitizers on a busy machine.
TIMEOUT_SECONDS = int(os.environ.get("RVSIMT_TEST_TIMEOUT", 300))

# Linux guests inherit the environment, and the tests choose their OpenMP settings themselves.
for _name in [name for name in os.environ if name.startswith(("OMP_", "GOMP_"))]:
    del os.environ[_name]

_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")
_serial_numbers = itertools.count()


def command_path(variable):
    """The absolute path of the command that an environment variable names."""
    if variable not in os.environ:
        raise RuntimeError(f"set {variable} to the command's path, or use `meson test`")
    return Path(os.path.abspath(os.environ[variable]))


def require_tool(name):
    """Skips the calling test unless `name` is installed. In CI nothing may be skipped."""
    if shutil.which(name) is None:
        raise (RuntimeError if os.environ.get("CI") else unittest.SkipTest)(f"needs {name}")
    return name


@functools.cache
def _scratch_folder():
    folder = tempfile.mkdtemp(prefix="rvsimt-test-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def scratch_path(name):
    """A path ending in `name` that no other call returns. It is removed when the process ends."""
    folder = _scratch_folder() / str(next(_serial_numbers))
    folder.mkdir()
    return folder / name


def scratch_file(name, text):
    """Writes `text` to a new scratch path, and returns that."""
    path = scratch_path(name)
    path.write_text(text)
    return path


def run(*command, status=0, stdin=None, binary=False, timeout=TIMEOUT_SECONDS, **popen_options):
    """Runs a command and returns its CompletedProcess.

    Fails on a time-out, a sanitizer report, or an exit status other than `status` (None takes
    any). `stdin` and the result's stdout are text, or bytes with `binary`; stderr is always text.
    """
    words = [str(word) for word in command]
    data = stdin.encode() if isinstance(stdin, str) else stdin or b""
    try:
        result = subprocess.run(
            words, input=data, capture_output=True, timeout=timeout, **popen_options
        )
    except subprocess.TimeoutExpired:
        raise AssertionError(f"{shlex.join(words)}: still running after {timeout} s") from None

    result.stderr = result.stderr.decode(errors="replace")
    if not binary:
        result.stdout = result.stdout.decode(errors="replace")
    if _SANITIZER_REPORT.search(result.stderr):
        raise AssertionError(f"{shlex.join(words)}: sanitizer report\n{result.stderr}")
    if status is not None and result.returncode != status:
        output = "" if binary else result.stdout[-2000:]
        raise AssertionError(
            f"{shlex.join(words)}: exit status {result.returncode}, expected {status}\n"
            f"{output}{result.stderr[-4000:]}"
        )
    return result


def rvsimt(*arguments, **options):
    """Runs rvsimt. Takes the options of `run`."""
    return run(command_path("RVSIMT"), *JIT_OPTIONS, *arguments, **options)


def rvsimt_cc(*arguments, **options):
    """Runs rvsimt-cc. Takes the options of `run`."""
    return run(command_path("RVSIMT_CC"), *arguments, **options)


@functools.cache
def compile_hosted(source, *flags, xlen=32):
    """Builds `source` with rvsimt-cc, once per process, and returns the program's path."""
    program = scratch_path(Path(source).stem)
    rvsimt_cc(*(["--rv64"] if xlen == 64 else []), source, *flags, "-o", program)
    return program


@functools.cache
def compile_bare(source, *flags, xlen=32):
    """Builds `source` with plain gcc and no library, as boot mode wants it, once per process.

    `flags` come last, so they can override the architecture.
    """
    program = scratch_path(Path(source).stem)
    target = [f"-march=rv{xlen}imafdc", "-mabi=" + {32: "ilp32d", 64: "lp64d"}[xlen]]
    run(CROSS_PREFIX + "gcc", *target, "-g", "-nostdlib", "-static", source, *flags, "-o", program)
    return program


@functools.cache
def compile_linux(source, *flags, linking="-static"):
    """Builds an RV64 Linux program, once per process."""
    program = scratch_path(Path(source).stem)
    compiler = "riscv64-linux-gnu-" + ("g++" if str(source).endswith(".cpp") else "gcc")
    run(require_tool(compiler), "-O2", "-g", linking, source, *flags, "-o", program)
    return program


def statistics(*arguments, **options):
    """Runs rvsimt, and returns what --stats=FILE has written.

    The guest's glibc is left untuned. `meson test` sets MALLOC_PERTURB_, with which one lane
    would fill every allocation, and that would show in the counts.
    """
    path = scratch_path("stats.json")
    untuned = {name: value for name, value in os.environ.items()
               if not name.startswith(("MALLOC_", "GLIBC_"))}
    rvsimt(f"--stats={path}", *arguments, env=untuned, **options)
    return json.loads(path.read_text())


def complaints(result):
    """A run's stderr, without the summary of a --check that has found nothing."""
    return re.sub(r"rvsimt: --check found 0 errors and 0 warnings\n  it looked at .*\n", "",
                  result.stderr)


def runs_until_parallel(*arguments, **options):
    """Yields each run's result and statistics, until one has used a second host thread.

    A busy host may not start that thread in time, so one run is not always enough.
    """
    for _ in range(PARALLEL_TRIES):
        path = scratch_path("stats.json")
        result = rvsimt(f"--stats={path}", *arguments, **options)
        stats = json.loads(path.read_text())
        yield result, stats
        if stats["parallel_instructions"]:
            return
    raise AssertionError(f"{arguments}: none of {PARALLEL_TRIES} runs had a parallel phase")


@functools.cache
def _host_features():
    found = re.search(r"^flags\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return set(found[1].split()) if found else set()


def why_back_end_is_missing(name):
    """None unless the host lacks it or the build has left it out. rvsimt is not asked."""
    lacking = BACK_END_FEATURES[name] - _host_features()
    if lacking:
        return f"this processor lacks {', '.join(sorted(lacking))}"
    if name not in os.environ.get("RVSIMT_BACK_ENDS", name).split():
        return "it was not built"
    return None


def host_compiles():
    """Whether rvsimt can run compiled code here."""
    return {"avx2", "fma", "bmi1", "bmi2"} <= _host_features()


def back_ends():
    """The names that `--simd` must take here. isa/back_end.py reports on the others."""
    available = tuple(name for name in BACK_ENDS if not why_back_end_is_missing(name))
    if not available:
        raise AssertionError("this host can run none of the back ends that were built")
    return available


def seeded_random(*purpose):
    """A generator whose numbers depend only on SEED and on `purpose`."""
    return random.Random(" ".join(map(str, (SEED, *purpose))))


def objdump(path, *options):
    """Yields (address, text) for each instruction, without aliases, comments or symbols."""
    listing = run(CROSS_PREFIX + "objdump", "-d", "-z", "-M", "no-aliases", *options, path).stdout
    for address, text in re.findall(r"^ *(\w+):\t[\w ]+\t([^#<\n]+)", listing, re.MULTILINE):
        yield int(address, 16), " ".join(text.split())


def marker_line(source, marker):
    """The number of the one line in `source` that holds the comment `/* marker */`."""
    lines = Path(source).read_text().splitlines()
    found = [number for number, line in enumerate(lines, 1) if f"/* {marker} */" in line]
    if len(found) != 1:
        raise AssertionError(f"{source} has {len(found)} lines marked /* {marker} */")
    return found[0]
