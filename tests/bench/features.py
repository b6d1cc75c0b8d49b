"""What the options cost or gain. Each function yields rows of (what, figure), for RV32."""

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
    yield "speed of `continue`, history on, against a plain run", f"{statistics.geometric_mean(ratios):.2f}"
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
