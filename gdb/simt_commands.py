"""gdb commands for rvsimt's warps and lanes. rvsimt-gdb loads this file; so can `source`."""

import os
import re
import sys
from typing import Any, Callable, Iterable

import gdb

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
import simt_conditions  # noqa: E402
import simt_signal_frames  # noqa: E402
from simt_base import command, evaluate, is_stopped, monitor, run, tell_stub, tid_of  # noqa: E402
from simt_mates import Mates, forget_cached_state  # noqa: E402
from simt_thread_locals import ThreadLocals  # noqa: E402

# A breakpoint at one of these tells the stub what to catch.
CATCH_LOCATIONS = {"divergence": "*0xfffffffe", "nan": "*0xfffffffc", "launch": "*0xfffffffa"}
RUNTIME_SOURCES = "rvsimt/tools/sdk/runtime"  # as programs name them
REFUSED = 125
QUIETLY = "with suppress-cli-notifications on --"
LIBRARY_SOURCES = ("rvsimt/tools/", "/usr/include/", "/usr/lib/")
MASK = re.compile(r"(?<= )[01]{2,}(?= +(0x|[a-z]))")


def show(text: str) -> None:
    """Writes text. On a terminal, the lanes that are on stand out in each mask."""
    def highlight(mask: re.Match[str]) -> str:
        return re.sub("1+", "\033[7;32m\\g<0>\033[m", mask.group())

    styled = gdb.parameter("style enabled") and sys.__stdout__ and sys.__stdout__.isatty()
    gdb.write(MASK.sub(highlight, text) if styled else text)


def fold(numbers: Iterable[int]) -> str:
    """0, 1, 2, 5 becomes "0-2,5"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] + 1 == number:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)


# ---- The focus ----

def threads_by_tid() -> dict[int, Any]:
    return {tid_of(thread): thread for thread in gdb.selected_inferior().threads()}


def focus_on(tid: int) -> None:
    complaint = monitor(f"focus {tid}")
    if complaint:
        raise gdb.GdbError(complaint.strip())
    gdb.execute(f"thread {threads_by_tid()[tid].num}")


def warp_tids(first: int) -> range:
    """The thread ids of the warp whose lane 0 has this one."""
    in_block = first % evaluate("$simt_bsize")
    return range(first, first + min(evaluate("$simt_wsize"), evaluate("$simt_bsize") - in_block))


def own_warp_tids() -> range:
    tid = evaluate("$tid")
    return range(tid, tid + 1) if tid < 0 else warp_tids(tid - evaluate("$lane"))


def enter_kernel() -> None:
    """The main thread knows nothing of the launch's shape, so move to a thread that does."""
    if not is_stopped():
        raise gdb.GdbError("The program is not being run.")
    if tid_of(gdb.selected_thread()) < 0:
        threads = threads_by_tid()
        if max(threads) < 0:
            raise gdb.GdbError("No kernel is running, so there are no warps.")
        threads[min(tid for tid in threads if tid >= 0)].switch()


# ---- Commands ----

@command("simt")
def overview(_argument: str) -> None:
    """Commands for rvsimt's warps and lanes. Every lane is a gdb thread.

    info kernels        the kernels launched so far, and the running launch
    info blocks         a line per resident block
    info warps          a line per resident warp
    info paths          the focused warp's paths, by priority
    info lanes          its lanes, equal rows folded
    warp N, lane N      move the focus to another warp, or within this one
    tid N               move it to the thread with this global id
    warp-step [N]       issue N instructions of the warp, whichever path is next
    print-lanes EXPR    evaluate EXPR on every lane of the warp
    display-lanes EXPR  do so at every stop, until undisplay-lanes
    catch divergence    stop when a path splits
    catch nan           stop where a lane makes a NaN
    catch launch        stop at the start of each launch

    These registers work in expressions: $tid, $block, $warp, $lane, $cpc, $exec, $active.
    Masks have lane 0 on the left. "monitor help" lists more.
    """
    gdb.execute("help simt")


@command("info kernels")
def info_kernels(_argument: str) -> None:
    """Show each kernel's launches and threads so far, and the shape of the running launch."""
    gdb.write(monitor("kernels"))


@command("info blocks")
def info_blocks(_argument: str) -> None:
    """Show a line per resident block: its live warps and threads, and those at its barrier."""
    gdb.write(monitor("blocks"))


@command("info warps")
def info_warps(_argument: str) -> None:
    """Show a line per resident warp: its state, mask, common PC and source line.

    The number, which "warp N" takes and --trace prints, counts through the launch.
    """
    show(monitor("warps"))


@command("info paths")
def info_paths(_argument: str) -> None:
    """Show the focused warp's paths in priority order, and its mechanism's own state."""
    show(monitor("paths"))


@command("info lanes")
def info_lanes(_argument: str) -> None:
    """Show the PC, line and state of each lane of the focused warp, equal rows folded."""
    show(monitor("lanes"))


@command("tid", gdb.COMPLETE_EXPRESSION)
def tid(argument: str) -> None:
    """Move the focus to the thread with a global id. The main thread's is -1.

    Usage: tid N
    """
    focus_on(evaluate(argument or "$tid"))


@command("lane", gdb.COMPLETE_EXPRESSION)
def lane(argument: str) -> None:
    """Move the focus to a lane of this warp.

    Usage: lane N
    """
    number = evaluate(argument or "$lane")
    enter_kernel()
    tids = own_warp_tids()
    if not 0 <= number < len(tids):
        raise gdb.GdbError(f"This warp has lanes 0 to {len(tids) - 1}.")
    focus_on(tids[number])


@command("warp", gdb.COMPLETE_EXPRESSION)
def warp(argument: str) -> None:
    """Move the focus to a warp, keeping the lane if that lives there.

    Usage: warp N
           warp BLOCK N
    N alone counts through the launch, as in "info warps". After BLOCK it counts within the block.
    """
    words = argument.split()
    numbers = list(map(evaluate, words if all(map(str.isdigit, words)) else [argument]))
    enter_kernel()
    width, block_size = evaluate("$simt_wsize"), evaluate("$simt_bsize")
    per_block = -(-block_size // width)
    if not numbers:
        numbers = [evaluate("$block"), evaluate("$warp")]
    block, within = numbers[:2] if len(numbers) > 1 else divmod(numbers[0], per_block)
    tids = list(warp_tids(block * block_size + within * width)) if within < per_block else []
    own = evaluate("$lane")
    for candidate in tids[own:own + 1] + tids:
        if block >= 0 and not monitor(f"focus {candidate}"):
            focus_on(candidate)
            return
    raise gdb.GdbError('There is no such warp now; see "info warps".')


@command("warp-step", gdb.COMPLETE_EXPRESSION)
def warp_step(argument: str) -> None:
    """Issue instructions of the focused warp, whichever path is next, and show its paths.

    Usage: warp-step [N]
    Each instruction is shown as --trace would. Breakpoints and watchpoints do not stop it.
    """
    try:
        for _ in range(evaluate(argument or "1")):
            line = monitor("step")
            show(line)
            if not re.match(r"(\d+|main) [0-9a-f]+ [01]+ ", line):
                return
        show(monitor("paths"))
    finally:
        forget_cached_state()
        mates.on_stop()
        if is_stopped():
            follow_warp_step()


def follow_warp_step() -> None:
    """gdb has seen no stop. Its windows are drawn anew only if a command changes the selection."""
    own = gdb.selected_thread()
    other = next((each for each in gdb.selected_inferior().threads() if each != own), None)
    if other:
        other.switch()
        run(f"{QUIETLY} thread {own.num}")
    elif older := gdb.newest_frame().older():
        older.select()
        run(f"{QUIETLY} select-frame level 0")
    gdb.execute("display")
    displays.show_all()


def value_on(thread: Any, level: int, function: str, describe: Callable[[], str]) -> str:
    """Looks for the user's frame in another thread, which may be at another depth."""
    thread.switch()
    frames = [gdb.newest_frame()]
    while (len(frames) <= level or frames[-1].name() != function) and frames[-1].older():
        frames.append(frames[-1].older())
    matching = [frame for frame in frames[level:] + frames if frame.name() == function]
    (matching or frames)[0].select()
    try:
        return describe()
    except gdb.error as error:
        return f"<{str(error).rstrip('.')}>"


def write_lanes(describe: Callable[[], str]) -> None:
    """Runs no gdb command itself, since that would set off pending breakpoint commands."""
    tids, threads = own_warp_tids(), threads_by_tid()
    own_thread, own_frame = gdb.selected_thread(), gdb.selected_frame()
    level, function = own_frame.level(), own_frame.name()
    lanes_by_value: dict[str, list[int]] = {}
    try:
        for number, thread_id in enumerate(tids):
            if thread_id in threads:
                value = value_on(threads[thread_id], level, function, describe)
                lanes_by_value.setdefault(value, []).append(number)
    finally:
        own_thread.switch()
        frame = gdb.newest_frame()
        for _ in range(level):
            frame = frame.older()
        frame.select()
        tell_stub(f"focus {tid_of(own_thread)}")
    labels = [f"lane{'s' if len(lanes) > 1 else ''} {fold(lanes)}:"
              for lanes in lanes_by_value.values()]
    for label, value in zip(labels, lanes_by_value):
        gdb.write(f"{label:{max(map(len, labels))}} {value}\n")


@command("print-lanes", gdb.COMPLETE_EXPRESSION)
def print_lanes(argument: str) -> None:
    """Print an expression on every lane of the focused warp, equal values folded.

    Usage: print-lanes[/FORMAT] EXPRESSION
    Each lane evaluates it in its own frame of the selected function, or else its innermost one.
    """
    if not argument:
        raise gdb.GdbError("Say what to print: print-lanes EXPRESSION")
    write_lanes(lambda: run(f"output {argument}").strip())


class Displays:
    def __init__(self) -> None:
        self.entries: dict[int, tuple[str, str]] = {}  # a format letter or none, and an expression
        self.last_number = 0

    def show(self, number: int) -> None:
        letter, expression = self.entries[number]
        options = {"format": letter} if letter else {}
        gdb.write(f"{number}: {f'/{letter} ' if letter else ''}{expression} =\n")
        write_lanes(lambda: str(gdb.parse_and_eval(expression).format_string(**options)))

    def show_all(self, _event: Any = None) -> None:
        if self.entries and is_stopped() and tid_of(gdb.selected_thread()) >= 0:
            for number in self.entries:
                self.show(number)


@command("display-lanes", gdb.COMPLETE_EXPRESSION)
def display_lanes(argument: str) -> None:
    """Print an expression on every lane, at each stop in a kernel and after warp-step.

    Usage: display-lanes[/FORMAT] [EXPRESSION]
    Without an expression it prints them all now. "undisplay-lanes" removes them.
    """
    if not argument:
        displays.show_all()
        return
    parts = re.fullmatch(r"(?:/([xduotacfz]) )?\s*([^/\s].*)", argument)
    if not parts:
        raise gdb.GdbError("Usage: display-lanes[/FORMAT] EXPRESSION, with one of xduotacfz")
    displays.last_number += 1
    displays.entries[displays.last_number] = (parts[1] or "", parts[2])
    if is_stopped() and tid_of(gdb.selected_thread()) >= 0:
        displays.show(displays.last_number)


@command("undisplay-lanes")
def undisplay_lanes(argument: str) -> None:
    """Stop printing these expressions of display-lanes, or all.

    Usage: undisplay-lanes [NUMBER...]
    """
    for number in list(map(evaluate, argument.split())) or list(displays.entries):
        if not displays.entries.pop(number, None):
            raise gdb.GdbError(f"There is no display-lanes number {number}.")


def catch(what: str, argument: str) -> None:
    if argument not in ("", "on", "off"):
        raise gdb.GdbError(f"Usage: catch {what} [off]")
    for point in gdb.breakpoints():
        if point.location == CATCH_LOCATIONS[what]:
            point.delete()
    if argument != "off":
        run(f"break {CATCH_LOCATIONS[what]}")
        gdb.write(f"Catchpoint {gdb.breakpoints()[-1].number} ({what})\n")


@command("catch divergence")
def catch_divergence(argument: str) -> None:
    """Stop when a path splits, in any warp, and show the paths.

    Usage: catch divergence [off]
    It is listed as a breakpoint at an address without code. "delete" and "disable" work on it.
    """
    catch("divergence", argument)


@command("catch nan")
def catch_nan(argument: str) -> None:
    """Stop on a lane that is about to make a NaN from operands that are none.

    Usage: catch nan [off]
    It is listed as a breakpoint at an address without code. "delete" and "disable" work on it.
    """
    catch("nan", argument)


@command("catch launch")
def catch_launch(argument: str) -> None:
    """Stop in the first thread of each launch.

    Usage: catch launch [off]
    It is listed as a breakpoint at an address without code. "delete" and "disable" work on it.
    """
    catch("launch", argument)


def is_users(frame: Any) -> bool:
    source = frame.find_sal().symtab
    return bool(source and not source.filename.startswith(LIBRARY_SOURCES)
                and os.path.exists(source.fullname()))


def leave_library(_event: Any) -> None:
    """Most NaNs are made in the maths library, but the user wants to see who called it."""
    if not is_stopped() or tell_stub("caught") != "nan\n":
        return
    frame = gdb.newest_frame()
    while frame and not is_users(frame):
        frame = frame.older()
    if frame and frame.level():
        gdb.execute(f"frame {frame.level()}")


# ---- Setting gdb up ----

def read_libraries_from_disk(event: Any) -> None:
    """A Linux program's libraries are on this host, and gdb is quicker and quieter with those."""
    is_program = event.new_objfile.filename == gdb.current_progspace().filename
    if is_program and gdb.parameter("sysroot") == "target:":
        if re.search(r"(?s)littleriscv.* is \.interp\n", run("info files")):
            run("set sysroot /")


def install() -> None:
    if "riscv:rv32" not in gdb.architecture_names():
        gdb.write("This gdb does not know RISC-V. Install gdb-multiarch, or name another gdb in "
                  "RVSIMT_DEBUGGER.\n", gdb.STDERR)
        gdb.execute(f"quit {REFUSED}")
    for setting in ("osabi none", "print thread-events off", "remotetimeout 60"):
        run(f"set {setting}")
    run(f"skip -gfile {RUNTIME_SOURCES}/*")
    installed = os.path.join(os.path.dirname(os.path.abspath(__file__)), "runtime")
    quoted = re.sub(r"\W", r"\\\g<0>", installed)
    if installed.isprintable() and os.path.isdir(installed):
        run(f"set substitute-path {RUNTIME_SOURCES} {quoted}")
    run("define hook-step\nif $_thread\nmonitor enter on\nend\nend")
    simt_conditions.install()
    simt_signal_frames.install()
    gdb.events.new_objfile.connect(thread_locals.on_new_file)
    gdb.events.new_objfile.connect(read_libraries_from_disk)
    gdb.events.cont.connect(mates.on_resume)
    gdb.events.inferior_call.connect(mates.on_call)
    gdb.events.stop.connect(mates.on_stop)
    gdb.events.stop.connect(leave_library)
    gdb.events.stop.connect(displays.show_all)
    for event in (gdb.events.breakpoint_created, gdb.events.breakpoint_modified,
                  gdb.events.breakpoint_deleted):
        event.connect(mates.on_change)


thread_locals = ThreadLocals()
mates = Mates(thread_locals)
displays = Displays()
install()
