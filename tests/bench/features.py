"""What the options cost or gain. Each function yields rows of (what, figure), for RV32."""

import math
import os
import re
import statistics
import time

import support
import workloads

ALL = {}
SPMD = workloads.GROUPS["float"] + workloads.GROUPS["integer"]


def feature(function):
    ALL[function.__name__] = function
    return function


def best_seconds(repeats, *commands):
    """Times whole processes, taking turns."""
    def seconds(command):
        start = time.perf_counter()
        support.run(*command)
        return time.perf_counter() - start

    return [min(times) for times in zip(*[list(map(seconds, commands)) for _ in range(repeats)])]


def rvsimt(*options):
    return [support.command_path("RVSIMT"), "--jobs", 1, *options]


def launches(*arguments):
    """A program that makes `count` launches of `blocks` blocks of `threads` short threads."""
    return [support.compile_hosted(workloads.FOLDER / "launches.c"), *arguments]


def gdb_command(*commands):
    options = [word for command in commands for word in ("-ex", command)]
    return [support.command_path("RVSIMT_GDB"), "-nx", "-batch", *options]


def timed(command):
    """A gdb command that prints how long another takes."""
    return ("python import time; start = time.perf_counter(); "
            f"gdb.execute({command!r}); print('took', time.perf_counter() - start)")


def gdb_seconds(repeats, commands, program):
    outputs = [support.run(*gdb_command(*commands), *program).stdout for _ in range(repeats)]
    return min(float(re.findall(r"took (\S+)", output)[-1]) for output in outputs)


@feature
def gdb(repeats):
    ratios = []
    for name in SPMD:
        program = workloads.build_for_rvsimt(name, 32)
        [plain] = best_seconds(repeats, rvsimt(program))
        ratios.append(plain / gdb_seconds(repeats, ["break abort", timed("continue")], [program]))
    yield ("speed of `continue`, history on, against a plain run",
           f"{statistics.geometric_mean(ratios):.2f}")
    yield "the same, on the worst workload", f"{min(ratios):.2f}"

    million = launches(1, 4000, 250)
    seconds = gdb_seconds(repeats, ["break kernel if $tid == 999999", timed("continue")], million)
    yield "`break kernel if $tid == 999999`", f"{seconds:.2f} s"
    seconds = gdb_seconds(repeats, ["break kernel", "continue", timed("next")], launches(1, 8, 256))
    yield "`next` with 2,048 threads listed", f"{seconds:.3f} s"

    interrupt = ("python import os, signal, threading, time; sent = []; threading.Timer(0.5, "
                 "lambda: (sent.append(time.perf_counter()), os.kill(os.getpid(), signal.SIGINT)))"
                 ".start()")
    answer = "python print('took', time.perf_counter() - sent[0])"
    seconds = gdb_seconds(repeats, ["tbreak kernel", "continue", interrupt, "continue", answer],
                          launches(1, 8000000, 256))
    yield "Ctrl-C to the prompt, with 2,048 threads listed", f"{seconds:.3f} s"


def seconds_with(repeats, name, *option_lists):
    program = workloads.build_for_rvsimt(name, 32)
    return best_seconds(repeats, *(rvsimt(*options, program) for options in option_lists))


def mean_gain(repeats, names, old, new):
    times = [seconds_with(repeats, name, old, new) for name in names]
    return f"{statistics.geometric_mean(before / after for before, after in times):.2f}"


@feature
def widths(repeats):
    back_ends = support.back_ends()
    for best, other in zip(back_ends, back_ends[1:]):
        yield (f"speed of --simd {other} against {best}",
               mean_gain(repeats, SPMD, ["--simd", best], ["--simd", other]))
    converged = ("saxpy", "sgemm", "nbody", "hash", "histogram")
    yield ("speed of --lanes 64 against 32, converged code",
           mean_gain(repeats, converged, [], ["--lanes", 64]))

    def cost(name, lanes):
        runs = [support.statistics("-j", 1, "--lanes", lanes, workloads.build_for_rvsimt(name, 32))
                for _ in range(repeats)]
        return min(run["seconds"] / run["warp_instructions"] for run in runs)

    ratios = [cost(name, 4) / cost(name, 32) for name in workloads.GROUPS["float"]]
    yield ("time per warp instruction, --lanes 4 against 32",
           f"{statistics.geometric_mean(ratios):.2f}")


@feature
def jobs(repeats):
    """Two runs side by side show what the host's second core is worth."""
    for name in ("spmv", "hash", "sort", "tiled", "automaton", "histogram"):
        one = rvsimt(workloads.build_for_rvsimt(name, 32))
        side_by_side = ["sh", "-c", '"$@" & "$@"; wait', "sh", *one]
        alone, shared, apart = best_seconds(2 * repeats, one, [*one[:-1], "--jobs", 2, one[-1]],
                                            side_by_side)
        yield (f"speed of --jobs 2 against 1, {name}",
               f"{alone / shared:.2f} (two processes: {2 * alone / apart:.2f})")


def peak_megabytes(command):
    """A child of Python's would start with Python's own peak."""
    return int(support.run("time", "-f", "%M", *command).stderr) / 1024


@feature
def scale(repeats):
    yield ("a small program, start to end",
           f"{best_seconds(10 * repeats, rvsimt(*launches(1, 1, 32)))[0] * 1e3:.1f} ms")
    for count in (1, 2):
        [seconds] = best_seconds(repeats, rvsimt("--jobs", count, *launches(500000, 2, 32)))
        yield f"a launch of two empty warps, --jobs {count}", f"{seconds * 2:.2f} us"
    ten, hundred = best_seconds(repeats, *(rvsimt(*launches(1, n, 250)) for n in (40000, 400000)))
    yield "time of 100 million threads against 10 million", f"{hundred / ten:.1f}"
    small, large = (peak_megabytes(rvsimt(*launches(1, n, 250))) for n in (4000, 400000))
    yield "peak memory for 1 and 100 million threads", f"{small:.1f} and {large:.1f} MB"
    shuffles = support.compile_hosted(workloads.FOLDER / "shuffles.c")
    [seconds] = best_seconds(repeats, rvsimt(shuffles, 1000000))
    yield "a shuffle or vote, with its loop", f"{seconds / 6 * 1e3:.0f} ns"


def mean_cost(repeats, names, *options):
    ratios = [after / before
              for before, after in (seconds_with(repeats, name, [], options) for name in names)]
    return f"{statistics.geometric_mean(ratios):.1f} (worst {max(ratios):.1f})"


@feature
def observers(repeats):
    yield "time with --stats against a plain run", mean_cost(repeats, SPMD, "--stats")
    yield ("time with --report",
           mean_cost(repeats, SPMD, "--report", support.scratch_path("report.html")))
    yield "time with --check, float group", mean_cost(repeats, workloads.GROUPS["float"], "--check")


@feature
def steps(repeats):
    def nanoseconds(mode, name):
        command = support.command_path("RVSIMT_STEPS"), mode, workloads.build_for_rvsimt(name, 32)
        return min(float(support.run(*command).stdout) for _ in range(repeats))

    for mode, which in (("chosen", "a chosen warp"), ("next", "the next warp")):
        times = [nanoseconds(mode, name) for name in SPMD]
        yield (f"rvsimt_step of {which}, 32 lanes",
               f"{statistics.geometric_mean(times):.0f} ns (worst {max(times):.0f})")


@feature
def openmp(repeats):
    program = support.compile_linux(support.TESTS / "linux" / "numerics.c", "-fopenmp")
    one_core = ["env", "OMP_NUM_THREADS=32", "OMP_WAIT_POLICY=passive", "taskset", "-c",
                min(os.sched_getaffinity(0))]
    # At 500 the rows do not divide evenly among the threads. At the powers of two, all lanes'
    # rows compete for one set of the host's cache.
    for case, side in (("multiply", 500), ("multiply", 512), ("stencil", 500), ("stencil", 512),
                       ("stencil", 1024)):
        arguments = [program, case, side]
        qemu, own = best_seconds(repeats, [*one_core, "qemu-riscv64", *arguments],
                                 [*one_core, *rvsimt("--lockstep", "always", *arguments)])
        efficiency = support.statistics(*arguments)["simd_efficiency"]
        yield (f"OpenMP {case}, side {side}, against qemu-riscv64, one core",
               f"{qemu / own:.1f} (SIMD efficiency {efficiency:.2f})")


@feature
def causes(repeats):
    """QEMU gets one thread, and rvsimt 32."""
    for case, size in workloads.CAUSES.items():
        arguments = [workloads.build_causes(), case, size]
        qemu, apart, together = best_seconds(
            repeats, ["env", "OMP_NUM_THREADS=1", "qemu-riscv64", *arguments], rvsimt(*arguments),
            rvsimt("--lockstep", "always", *arguments))
        yield (f"`{case}` against qemu-riscv64, by default and in lockstep",
               f"{qemu / apart:.2f} and {qemu / together:.2f}")


@feature
def cuda(repeats):
    source = workloads.FOLDER / "twins.cu"
    program, twin = support.scratch_path("cuda"), support.scratch_path("twin")
    [seconds] = best_seconds(
        repeats, [support.command_path("RVSIMT_NVCC"), "-O2", source, "-o", program])
    yield "building a CUDA program of one file", f"{seconds:.1f} s"
    support.run(support.command_path("RVSIMT_CC"), "--rv64", "-x", "c", source, "-o", twin)
    for case, count in (("multiply", 8), ("reduce", 100)):
        commands = [rvsimt(each, case, count) for each in (twin, program)]
        assert len({support.run(*command).stdout for command in commands}) == 1
        plain, own = best_seconds(repeats, *commands)
        yield f"speed of CUDA's `{case}` against <simt.h> on RV64", f"{plain / own:.2f}"
    [seconds] = best_seconds(repeats, rvsimt(program, "launches", 500000))
    yield "a CUDA launch of 256 empty threads", f"{seconds * 2:.2f} us"
    small, large = (peak_megabytes(rvsimt(program, "blocks", n)) for n in (4000, 400000))
    yield "peak memory for 1 and 100 million CUDA threads", f"{small:.1f} and {large:.1f} MB"


@feature
def opencl(repeats):
    """The checkers get smaller ranges, so that Oclgrind ends."""
    program = support.scratch_path("ranges")
    support.run("cc", "-O2", f"-I{support.ROOT}", workloads.FOLDER / "ranges.c", "-o", program,
                "-lOpenCL")
    env = os.environ | {"XDG_CACHE_HOME": str(support.scratch_path("cache"))}

    def measure(platform, *arguments, times=repeats):
        """Returns the seconds of the build, those of the kernel, and a checksum."""
        return [min(column) for column in zip(*(
            map(float, support.run(*platform, program, workloads.FOLDER / "ranges.cl", *arguments,
                                   env=env).stdout.split()) for _ in range(times)))]

    own = rvsimt("--opencl")
    for what in ("building a small OpenCL program", "the same, from the cache"):
        yield what, f"{measure(own, 'waves', 16, times=1)[0] * 1e3:.0f} ms"
    oclgrind = [support.require_tool("oclgrind"), "--num-threads", 1]
    pocl = ["env", "OCL_ICD_VENDORS=pocl.icd", "POCL_DEVICES=basic"]
    for peer, theirs, ours, sides in (
            ("PoCL", pocl, own, (384, 512, 1024)),
            ("Oclgrind", oclgrind, own, (96, 96, 256)),
            ("Oclgrind, both checking", [*oclgrind, "--data-races"], [*own, "--check"],
             (96, 96, 256))):
        ratios = {}
        for case in zip(("multiply", "mandelbrot", "waves"), sides):
            (_, before, expected), (_, after, actual) = (
                measure(theirs, *case, times=repeats if theirs is pocl else 1),
                measure(ours, *case))
            assert math.isclose(actual, expected, rel_tol=1e-3)
            ratios[case[0]] = before / after
        yield (f"speed of OpenCL kernels against {peer}",
               f"{statistics.geometric_mean(ratios.values()):.2f} "
               f"({', '.join(f'{name} {ratio:.2f}' for name, ratio in ratios.items())})")
