"""cuda-gdb's commands for the focus. rvsimt-gdb loads this file for a CUDA program."""

import itertools
import math
import os
import re
import sys
from typing import Any, Iterator, NamedTuple

import gdb

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
import simt_base as simt  # noqa: E402
from simt_commands import enter_kernel, threads_by_tid  # noqa: E402

COORDINATE_WINDOW = 0x7fffffffffff0000  # see emu/base/abi.h
WARP_ROW = re.compile(r"^[* ] +\d+ +(\d+) +(\d+) ", re.MULTILINE)
LANES_ROW = re.compile(r"^ +lanes? +([-,\d]+) +(0x\w+) (.*)", re.MULTILINE)
SELECTOR = re.compile(r"([a-z]+)\s*(\([^)]*\)|[\d,]+)?\s*")

Triple = tuple[int, ...]


class Focus(NamedTuple):
    thread: Triple
    block: Triple
    block_size: Triple
    grid_size: Triple


def text_of(triple: Triple) -> str:
    return f"({','.join(map(str, triple))})"


def join(triple: Triple, sizes: Triple) -> int:
    return (triple[2] * sizes[1] + triple[1]) * sizes[0] + triple[0]


def split(number: int, sizes: Triple) -> Triple:
    return number % sizes[0], number // sizes[0] % sizes[1], number // sizes[0] // sizes[1]


def read_focus() -> Focus:
    """Each thread sees its own window, and gdb 16's read_memory forgets which is selected."""
    word = gdb.selected_inferior().architecture().integer_type(32, False)
    window = gdb.Value(COORDINATE_WINDOW).cast(word.array(11).pointer()).dereference()
    window.fetch_lazy()
    words = tuple(int(window[index]) for index in range(12))
    return Focus(*(words[start:start + 3] for start in range(0, 12, 3)))


def need_focus() -> Focus:
    enter_kernel()
    return read_focus()


def describe(focus: Focus) -> str:
    return f"block {text_of(focus.block)}, thread {text_of(focus.thread)}"


def kernel_name() -> str:
    """The outermost frame is the runtime's, which every kernel returns to."""
    frames = [gdb.newest_frame()]
    while frames[-1].older():
        frames.append(frames[-1].older())
    return str(frames[max(len(frames) - 2, 0)].name())


# ---- Moving the focus ----

def parse_triple(text: str, sizes: Triple, what: str) -> Triple:
    given = [simt.evaluate(part) for part in text.strip("()").split(",")]
    triple = tuple(given + [0] * (3 - len(given)))
    if len(triple) > 3 or not all(0 <= value < size for value, size in zip(triple, sizes)):
        raise gdb.GdbError(f"There is no {what} {text_of(triple)}; the size is {text_of(sizes)}.")
    return triple


def select(focus: Focus, wanted: dict[str, str]) -> None:
    width, size = simt.evaluate("$simt_wsize"), focus.block_size
    block, thread = focus.block, join(focus.thread, size)
    if "block" in wanted:
        block = parse_triple(wanted["block"], focus.grid_size, "block")
    if "thread" in wanted:
        thread = join(parse_triple(wanted["thread"], size, "thread"), size)
    if "warp" in wanted:
        warps = -(-math.prod(size) // width)
        thread = parse_triple(wanted["warp"], (warps, 1, 1), "warp")[0] * width + thread % width
    if "lane" in wanted:
        thread += parse_triple(wanted["lane"], (width, 1, 1), "lane")[0] - thread % width
    for single in wanted.keys() & {"kernel", "device"}:
        parse_triple(wanted[single], (1, 1, 1), single)
    tid = join(block, focus.grid_size) * math.prod(size) + thread
    if thread >= math.prod(size) or simt.monitor(f"focus {tid}"):
        raise gdb.GdbError("That thread has exited, or its block has yet to start. A breakpoint "
                           "with a condition on blockIdx and threadIdx can wait for it.")
    threads_by_tid()[tid].switch()
    announcer.announce()
    gdb.execute("frame")


@simt.command("cuda")
def cuda(argument: str) -> None:
    """Show or move the focus.

    Usage: cuda [block [(X,Y,Z)]] [thread [(X,Y,Z)]] [warp [N]] [lane [N]] [kernel]
    With coordinates it moves the focus; Y and Z may be left out. Without any, it shows it.
    """
    focus = need_focus()
    shown = {"kernel": "0", "device": "0", "block": text_of(focus.block),
             "thread": text_of(focus.thread), "warp": str(simt.evaluate("$warp")),
             "lane": str(simt.evaluate("$lane"))}
    selectors = dict(SELECTOR.findall(argument or "block thread"))
    if SELECTOR.sub("", argument) or selectors.keys() - shown.keys():
        raise gdb.GdbError("Usage: cuda [block [(X,Y,Z)]] [thread [(X,Y,Z)]] [warp [N]] [lane [N]]")
    if any(selectors.values()):
        select(focus, {name: value for name, value in selectors.items() if value})
    else:
        gdb.write(", ".join(f"{name} {shown[name]}" for name in selectors) + "\n")


class Announcer:
    """Names the thread in focus whenever a stop has changed it."""

    def __init__(self) -> None:
        self.last: Focus | None = None

    def announce(self) -> None:
        self.last = read_focus()
        gdb.write(f"[Switching focus to {describe(self.last)}]\n")

    def on_stop(self, _event: Any) -> None:
        try:
            if simt.is_stopped() and simt.tid_of(gdb.selected_thread()) >= 0:
                if read_focus() != self.last:
                    self.announce()
        except gdb.MemoryError:  # the thread has just exited
            self.last = None


announcer = Announcer()
gdb.events.stop.connect(announcer.on_stop)


# ---- Listing ----

def resident_warps() -> list[tuple[int, int]]:
    return [(int(block), int(warp)) for block, warp in WARP_ROW.findall(simt.monitor("warps"))]


def live_threads(focus: Focus) -> Iterator[tuple[int, int, str]]:
    """Yields each one's block, its number within that, and where it stands."""
    width, size = simt.evaluate("$simt_wsize"), math.prod(focus.block_size)
    listed = threads_by_tid()
    for block, warp in resident_warps():
        first = block * size + warp * width
        simt.run(f"monitor focus {next(tid for tid in itertools.count(first) if tid in listed)}")
        places: dict[int, str] = {}
        for lanes, pc, place in LANES_ROW.findall(simt.run("monitor lanes")):
            for ends in (each.split("-") for each in lanes.split(",")):
                places |= dict.fromkeys(range(int(ends[0]), int(ends[-1]) + 1), f"{pc} {place}")
        yield from ((block, warp * width + lane, places[lane]) for lane in sorted(places))
    simt.run(f"monitor focus {simt.tid_of(gdb.selected_thread())}")


def write_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        gdb.write(" ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() + "\n")


def list_threads(focus: Focus) -> None:
    own = join(focus.block, focus.grid_size), join(focus.thread, focus.block_size)
    rows = [["", "BlockIdx", "ThreadIdx", "To BlockIdx", "ThreadIdx", "Count", "PC and line"]]
    for place, group in itertools.groupby(live_threads(focus), lambda thread: thread[2]):
        threads = [thread[:2] for thread in group]
        ends = [text_of(split(number, sizes)) for thread in (threads[0], threads[-1])
                for number, sizes in zip(thread, (focus.grid_size, focus.block_size))]
        rows.append(["*" if own in threads else "", *ends, str(len(threads)), place])
    write_table(rows)


def list_blocks(focus: Focus) -> None:
    rows = [["", "BlockIdx", "Live warps"]]
    for block, warps in itertools.groupby(resident_warps(), lambda warp: warp[0]):
        triple = split(block, focus.grid_size)
        rows.append(["*" if triple == focus.block else "", text_of(triple), str(len(list(warps)))])
    write_table(rows)


def list_kernels(focus: Focus) -> None:
    write_table([["", "Kernel", "GridDim", "BlockDim", "Name"],
                 ["*", "0", text_of(focus.grid_size), text_of(focus.block_size), kernel_name()]])


@simt.command("info cuda")
def info_cuda(argument: str) -> None:
    """List what is running: kernels, blocks, threads, warps, lanes or devices.

    Usage: info cuda WHAT
    Only resident blocks are listed. Neighbouring threads at one place share a row.
    """
    listers = {"kernels": list_kernels, "blocks": list_blocks, "threads": list_threads}
    if argument in listers:
        listers[argument](need_focus())
    elif argument in ("warps", "lanes"):
        need_focus()
        gdb.execute(f"info {argument}")
    elif argument == "devices":
        write_table([["", "Dev", "Name", "SM Type"], ["*", "0", "rvsimt", "sm_80"]])
    else:
        raise gdb.GdbError("Usage: info cuda kernels|blocks|threads|warps|lanes|devices")
