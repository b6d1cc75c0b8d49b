"""Times the workloads under rvsimt, under qemu-user and on the host, and prints the ratios."""

import argparse
import json
import platform
import re
import shlex
import shutil
import statistics
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import features
import folder
import support
import workloads


@dataclass
class Timing:
    """Best times of one workload, in seconds."""

    workload: str
    qemu: float
    rvsimt: float
    native: float


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="tests/bench/run", description=__doc__,
        epilog="RVSIMT and RVSIMT_CC name the commands; the default is those in build/.")
    parser.add_argument("names", nargs="*", metavar="WORKLOAD",
                        help=f"a workload ({', '.join(workloads.NAMES)}), a group "
                        f"({', '.join(workloads.GROUPS)}) or a feature "
                        f"({', '.join(features.ALL)}); all by default")
    parser.add_argument("--xlen", type=int, choices=support.XLENS, action="append",
                        help="only RV32 or only RV64")
    parser.add_argument("--repeats", type=int, default=3, metavar="N",
                        help="take the best of N runs (default 3)")
    parser.add_argument("--options", type=shlex.split, default=[], metavar="'OPTIONS'",
                        help="for rvsimt, as in --options='--simd avx2 --lanes 64'")
    parser.add_argument("--folder", type=Path, metavar="DIR",
                        help="time the Linux programs in DIR, and no workload that is not named")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results to FILE")
    arguments = parser.parse_args()

    chosen = [name for word in arguments.names for name in workloads.GROUPS.get(word, [word])]
    for name in set(chosen) - set(workloads.NAMES) - set(features.ALL):
        parser.error(f"no workload is called {name}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    everything = not chosen and not arguments.folder
    arguments.names = [name for name in workloads.NAMES if name in chosen or everything]
    arguments.features = [name for name in features.ALL if name in chosen or everything]
    arguments.xlen = arguments.xlen or support.XLENS
    return arguments


def describe_setup(arguments):
    def version(command):
        return support.run(command, "--version").stdout.splitlines()[0]

    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "cpu": model[1] if model else platform.machine(),
        "qemu": version(f"qemu-riscv{arguments.xlen[0]}"),
        "rvsimt": version(support.command_path("RVSIMT")),
        "options": shlex.join(arguments.options),
        "back_ends": " ".join(support.back_ends()),
        "repeats": arguments.repeats,
    }


def time_process(command, checksum):
    """Seconds from start to exit. The process must print `checksum`, unless that is None."""
    start = time.perf_counter()
    printed = support.run(*command).stdout.strip()
    seconds = time.perf_counter() - start
    if checksum not in (None, printed):
        raise AssertionError(f"{shlex.join(map(str, command))} printed {printed}, not {checksum}")
    return seconds


def time_workload(name, xlen, arguments):
    rvsimt = [support.command_path("RVSIMT"), "--jobs", 1, *arguments.options]
    checksum = workloads.CHECKSUMS[name]
    contenders = [
        ([f"qemu-riscv{xlen}", workloads.build_for_qemu(name, xlen)], checksum),
        ([*rvsimt, workloads.build_for_rvsimt(name, xlen)], checksum),
        # The host's compiler fuses other float operations, so its checksum may differ.
        ([workloads.build_for_host(name)], None),
    ]
    # Taking turns spreads any drift in the machine's speed over all three.
    rounds = [[time_process(*each) for each in contenders] for _ in range(arguments.repeats)]
    return Timing(name, *map(min, zip(*rounds)))


def mean_speed_ups(timings):
    """Geometric means of the speed-ups over QEMU."""
    return {
        "rvsimt": statistics.geometric_mean(each.qemu / each.rvsimt for each in timings),
        "native": statistics.geometric_mean(each.qemu / each.native for each in timings),
    }


def print_row(title, *cells):
    print(f"{title:<24}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def print_speed_ups(title, seconds, timings):
    print_row(title, *seconds, *(f"{ratio:.2f}x" for ratio in mean_speed_ups(timings).values()))


def run_group(group, names, xlen, arguments):
    timings = []
    for name in names:
        timing = time_workload(name, xlen, arguments)
        seconds = [f"{each:.3f}" for each in (timing.qemu, timing.rvsimt, timing.native)]
        print_speed_ups(name, seconds, [timing])
        timings.append(timing)
    if len(timings) > 1:
        print_speed_ups(f"{group}, geometric mean", [""] * 3, timings)
    return {"seconds": [asdict(each) for each in timings], "speed_up": mean_speed_ups(timings)}


def run_xlen(xlen, arguments):
    print()
    print_row(f"RV{xlen}", "QEMU s", "rvsimt s", "native s", "rvsimt", "native")
    results = {}
    for group, members in workloads.GROUPS.items():
        if names := [name for name in members if name in arguments.names]:
            results[group] = run_group(group, names, xlen, arguments)
    return results


def main():
    arguments = parse_arguments()
    if not all(shutil.which(f"qemu-riscv{xlen}") for xlen in arguments.xlen):
        sys.exit("the benchmark needs qemu-user")
    report = describe_setup(arguments)
    for key, value in report.items():
        print(f"{key + ':':<11}{value or 'none'}")
    for xlen in arguments.xlen if arguments.names else ():
        report[f"rv{xlen}"] = run_xlen(xlen, arguments)
    for name in arguments.features:
        print(f"\n{name}")
        for what, figure in features.ALL[name](arguments.repeats):
            print(f"  {what:<66}{figure}", flush=True)
            report.setdefault("features", {})[what] = figure
    if arguments.folder:
        print()
        report["folder"] = folder.report(arguments.folder.resolve(), arguments.options,
                                         arguments.repeats, print_row)
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    try:
        main()
    except (AssertionError, OSError) as failure:
        sys.exit(str(failure))
