#!/usr/bin/env python3
"""Run a program under several reconvergence mechanisms and warp widths, and print one table."""

import argparse
import collections
import contextlib
import csv
import functools
import hashlib
import io
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, NoReturn

RVSIMT = Path(__file__).resolve().with_name("rvsimt")
FAILED, CUT_SHORT, REFUSED, INTERRUPTED, PIPE_CLOSED = 1, 124, 125, 130, 141

# Keys of the statistics, and their headings.
COLUMNS = {"reconverge": "mechanism", "lanes": "lanes", "warp_instructions": "warp instructions",
           "simd_efficiency": "efficiency", "splits": "splits", "max_paths": "peak paths",
           "max_depth": "stack depth", "state_bits": "state bits", "cycles": "cycles",
           "status": "status", "output": "output"}

# What a run leaves in its folder. Each file has PARTIAL after its name until all are complete.
STATISTICS, STATUS, OUTPUT, PARTIAL = ".json", ".status", ".out", ".part"

Row = dict[str, Any]


def refuse(message: str) -> NoReturn:
    print(f"rvsimt-compare: {message}", file=sys.stderr)
    sys.exit(REFUSED)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        refuse(f"{message}; see 'rvsimt-compare --help'")


@functools.cache
def known_mechanisms() -> dict[str, bool]:
    """rvsimt's mechanisms in its own order, and whether each runs ordinary binaries."""
    try:
        listing = subprocess.check_output([RVSIMT, "--values", "reconverge"], text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        refuse(f"cannot run {RVSIMT}: {error}; keep rvsimt-compare in one folder with it")
    return {name: "structured" not in marks
            for name, *marks in map(str.split, listing.splitlines())}


def mechanisms(text: str) -> list[str]:
    known = known_mechanisms()
    names = list(known) if text == "all" else text.split(",")
    for name in set(names) - set(known):
        refuse(f"there is no mechanism '{name}'; choose from {', '.join(known)}")
    return names


def widths(text: str) -> list[int]:
    if not all(word.isdecimal() and 1 <= int(word) <= 64 for word in text.split(",")):
        refuse(f"--lanes takes numbers from 1 to 64, with commas between, not '{text}'")
    return [int(word) for word in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = Parser(prog="rvsimt-compare", description=__doc__, allow_abbrev=False,
                    usage="%(prog)s [OPTIONS] PROGRAM [ARGS...]\n"
                          "       %(prog)s [--csv | --json] --merge FILE_OR_FOLDER...",
                    epilog="The exit status is 1 if some run's output or status differs "
                           "from the commonest, or if every run faults or hangs.")
    parser.add_argument("--reconverge", type=mechanisms, metavar="NAMES",
                        help="mechanisms, with commas between, or all "
                             "(default: those for ordinary binaries)")
    parser.add_argument("--lanes", type=widths, default=[32], metavar="NUMBERS",
                        help="warp widths (32)")
    for name in ("csv", "json"):
        parser.add_argument(f"--{name}", dest="format", action="store_const", const=name,
                            help=f"print {name.upper()}")
    parser.add_argument("--commands", type=Path, metavar="FOLDER",
                        help="run nothing, but print a shell command per run "
                             "that leaves its results in FOLDER")
    parser.add_argument("--merge", action="store_true", help="make the table from such results")
    passed = parser.add_argument_group("passed on to rvsimt")
    for name in ("machine", "isa", "warps", "quantum", "jobs", "simd", "max-insns", "threads",
                 "sysroot", "sandbox", "memory"):
        passed.add_argument(*{"jobs": ["-j"], "sysroot": ["-L"]}.get(name, []), f"--{name}",
                            dest="options", action="append", default=[], metavar="VALUE",
                            type=f"--{name}={{}}".format)
    for name in ("shared-sp", "no-yield", "timing", "opencl"):
        passed.add_argument(f"--{name}", dest="options", action="append_const", const=f"--{name}")
    parser.add_argument("--version", action="version", version="rvsimt-compare @VERSION@")
    parser.add_argument("words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.words:
        parser.error("no files given" if arguments.merge else "no program given")
    if not arguments.reconverge:
        arguments.reconverge = [name for name, ordinary in known_mechanisms().items() if ordinary]
    return arguments


def command_for(path: Path, options: list[str]) -> str:
    """A shell command that runs rvsimt and puts the results in place, unless rvsimt refuses it.

    The partial output appears first and is renamed last, so it marks a run without results."""
    results = [str(path.with_suffix(end)) for end in (STATISTICS, STATUS, OUTPUT)]
    statistics, status, output = (shlex.quote(name + PARTIAL) for name in results)
    run = shlex.join([str(RVSIMT), f"--stats={path}{PARTIAL}", *options])
    # A shell that takes its commands from standard input must not let the guest read the rest.
    run = f"(case $- in *s*) exec </dev/null;; esac; exec {run})"
    renames = [shlex.join(["mv", "-f", name + PARTIAL, name]) for name in results]
    return " && ".join([f"rm -f {statistics}; {run} >{output}; echo $? >{status}",
                        f"test -s {statistics}", *renames])


def plan(arguments: argparse.Namespace, folder: Path) -> dict[Path, str]:
    """Maps each run's statistics file to its command."""
    commands = {}
    for lanes, name in itertools.product(arguments.lanes, arguments.reconverge):
        path = folder.absolute() / f"{name}-{lanes}{STATISTICS}"
        commands[path] = command_for(path, ["--reconverge", name, "--lanes", str(lanes),
                                            *arguments.options, *arguments.words])
    return commands


def protect_inputs(paths: list[Path], words: list[str]) -> None:
    """The program, and any file that its arguments name, must not be among the results."""
    inputs = [name for word in words for name in (word, word.partition("=")[2])
              if os.path.isfile(name)]
    for path, end, partial in itertools.product(paths, (STATISTICS, STATUS, OUTPUT), ("", PARTIAL)):
        result = path.with_suffix(end + partial)
        for name in inputs:
            if result.exists() and result.samefile(name):
                refuse(f"a run's results would overwrite {name}, which is an input; "
                       "give --commands another folder")


def print_commands(arguments: argparse.Namespace) -> None:
    commands = plan(arguments, arguments.commands)
    if any("\n" in command for command in commands.values()):
        refuse("a command must fit on one line, so no argument may hold a newline")
    protect_inputs(list(commands), arguments.words)
    arguments.commands.mkdir(parents=True, exist_ok=True)
    print(*commands.values(), sep="\n")


class SharedInput:
    """Gives every run the same standard input, and reads ours only as fast as a run takes it."""

    def __init__(self) -> None:
        self.chunks = [b""] if sys.stdin is None or sys.stdin.isatty() else []
        self.lock = threading.Lock()

    def chunk(self, index: int) -> bytes:
        """Empty at the end."""
        if index == len(self.chunks):
            with self.lock:  # a run that has ended may still be waiting for this one
                if index == len(self.chunks):
                    self.chunks.append(os.read(0, 1 << 16))
        return self.chunks[index]

    def feed(self, descriptor: int) -> None:
        with contextlib.suppress(OSError), open(descriptor, "wb") as pipe:
            for data in itertools.takewhile(len, map(self.chunk, itertools.count())):
                pipe.write(data)
                pipe.flush()

    def run(self, command: str) -> str:
        """Returns the command's standard error."""
        reading, writing = os.pipe()
        threading.Thread(target=self.feed, args=[writing], daemon=True).start()
        with open(reading, "rb") as pipe:
            result = subprocess.run(command, shell=True, stdin=pipe, stderr=subprocess.PIPE)
        return result.stderr.decode(errors="replace")


def run_all(arguments: argparse.Namespace) -> list[Row]:
    shared_input = SharedInput()
    with tempfile.TemporaryDirectory(prefix="rvsimt-compare-") as folder:
        commands = plan(arguments, Path(folder))
        for path, command in commands.items():
            message = shared_input.run(command).partition("\n")[0]
            if not path.exists():
                refuse(message.removeprefix("rvsimt: "))
            if message.startswith("rvsimt: "):
                print(f"{path.stem}: {message}", file=sys.stderr)
        return [read_row(path) for path in commands]


def is_valid(key: str, value: object) -> bool:
    if key in ("reconverge", "ending"):
        return isinstance(value, str) and value.isascii()
    if key == "simd_efficiency":
        return isinstance(value, (int, float)) and 0 <= value <= 1
    return isinstance(value, int)


def read_statistics(path: Path) -> Row:
    with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
        statistics = json.loads(path.read_bytes())
        row = {key: statistics[key] for key in (*COLUMNS, "ending") if key in statistics}
        if (statistics["format"] == 1 and {"reconverge", "lanes"} <= row.keys()
                and all(itertools.starmap(is_valid, row.items()))):
            return row
    refuse(f"{path} is not a statistics file from rvsimt, or its run has not finished")


def read_status(path: Path) -> int:
    try:
        return int(path.read_text(encoding="utf-8-sig"))
    except ValueError:
        refuse(f"{path} does not hold an exit status; run its command again")


def read_row(path: Path) -> Row:
    try:
        row = read_statistics(path)
        if path.with_suffix(STATUS).exists():
            row["status"] = read_status(path.with_suffix(STATUS))
            row["output"] = hashlib.sha256(path.with_suffix(OUTPUT).read_bytes()).hexdigest()
    except OSError as error:
        refuse(f"cannot read {error.filename or path}: {error.strerror}")
    return row


def require_finished(partial_output: Path) -> None:
    """Any statistics beside a partial output are those of an earlier sweep."""
    if partial_output.exists():
        name = partial_output.name.removesuffix(OUTPUT + PARTIAL)
        refuse(f"the run {name} in {partial_output.parent} was refused by rvsimt or has not "
               f"finished; run its command again, or delete the files {name}.* to go without it")


def find_results(place: Path) -> list[Path]:
    if not place.is_dir():
        require_finished(place.with_suffix(OUTPUT + PARTIAL))
        return [place]
    for partial_output in sorted(place.glob("*" + OUTPUT + PARTIAL)):
        require_finished(partial_output)
    return sorted(path for path in place.iterdir() if path.suffix.lower() == STATISTICS)


def merge(words: list[str]) -> list[Row]:
    paths = [path for word in words for path in find_results(Path(word))]
    if not paths:
        refuse("there are no statistics files there; run the commands first")
    order = {name: index for index, name in enumerate(known_mechanisms())}
    return sorted(map(read_row, paths),
                  key=lambda row: (row["lanes"], order.get(row["reconverge"], len(order))))


def judge_outputs(rows: list[Row]) -> None:
    known = [row for row in rows if "output" in row]
    outcomes = collections.Counter((row["status"], row["output"]) for row in known)
    for row in known:
        same = (row["status"], row["output"]) == outcomes.most_common(1)[0][0]
        row["output"] = "same" if same else "DIFFERS"


def take_failure(row: Row) -> str | None:
    """Takes out how the run ended, which is no column. None if it exited or met --max-insns."""
    ending = str(row.pop("ending", "exit"))
    if ending == "unfinished":
        return None if row.get("status", CUT_SHORT) == CUT_SHORT else "stop by rvsimt"
    return None if ending == "exit" else ending


def print_table(rows: list[Row], keys: list[str]) -> None:
    def cell(row: Row, key: str) -> str:
        if key not in row or (key == "max_depth" and not row[key]):
            return "-"
        return f"{row[key]:.1%}" if key == "simd_efficiency" else str(row[key])

    table = [[COLUMNS[key] for key in keys]] + [[cell(row, key) for key in keys] for row in rows]
    sizes = [max(map(len, column)) for column in zip(*table)]
    for first, *rest in table:
        print(first.ljust(sizes[0]), *map(str.rjust, rest, sizes[1:]), sep="  ")


def print_rows(rows: list[Row], form: str | None) -> None:
    keys = [key for key in COLUMNS if any(key in row for row in rows)]
    if form == "json":
        print(json.dumps(rows, indent=2))
    elif form == "csv":
        writer = csv.DictWriter(sys.stdout, keys, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    else:
        print_table(rows, keys)


def main() -> int:
    arguments = parse_arguments()
    if arguments.commands:
        print_commands(arguments)
        return 0
    rows = merge(arguments.words) if arguments.merge else run_all(arguments)
    failures = [failure for failure in map(take_failure, rows) if failure]
    judge_outputs(rows)
    print_rows(rows, arguments.format)
    if len(failures) == len(rows):
        sys.stdout.flush()
        print(f"rvsimt-compare: every run ended in a {' or a '.join(sorted(set(failures)))}, "
              "so the figures cover only part of the program", file=sys.stderr)
        return FAILED
    return FAILED if any(row.get("output") == "DIFFERS" for row in rows) else 0


if __name__ == "__main__":
    if not isinstance(sys.stdout, io.TextIOWrapper):
        refuse("standard output is closed")
    # A file's name must come out as the bytes that it came in as.
    sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="surrogateescape")
    try:
        try:
            sys.exit(main())
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as failure:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try to flush again
        if isinstance(failure, BrokenPipeError):  # the reader has had enough, as head does
            sys.exit(PIPE_CLOSED)
        refuse(f"{failure.filename or 'standard output'}: {failure.strerror}")
