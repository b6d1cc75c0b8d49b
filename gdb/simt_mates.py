"""Keeps gdb and the stub in step over the other lanes of a path that has stopped."""

import re
from typing import Any

import gdb

from simt_base import dprintf_entries, is_code_breakpoint, is_stopped, run, tell_stub
from simt_thread_locals import ThreadLocals

CONTINUES = re.compile(r"^\s*(c|cont|continue|fg)\b", re.MULTILINE)


def forget_cached_state() -> None:
    """gdb believes that threads which it did not resume have not moved."""
    run("maint flush register-cache")
    run("maint flush dcache")


def breakpoints_at(pc: int) -> list[Any]:
    return [point for point in gdb.breakpoints()
            if is_code_breakpoint(point)
            and any(place.enabled and place.address == pc for place in point.locations)]


def is_selective(point: Any) -> bool:
    return bool(point.condition) or point.thread is not None


class Mates:
    """The stub lets the rest of a path pass once the user has seen one lane of it stop. This has it
    report them after all, when some breakpoint there could want them."""

    def __init__(self, thread_locals: ThreadLocals) -> None:
        self.thread_locals = thread_locals
        self.pc = 0
        self.dprintfs: set[int] = set()
        self.hit_counts: dict[int, int] = {}
        self.hit: list[Any] = []  # the breakpoints that caused the last stop
        self.muted: list[Any] = []  # those that would stop on each mate, and so ignore them
        self.busy = False  # the program runs, or this is at work: the changes are not the user's
        self.busy_before_call = False

    def wanted_by(self, point: Any) -> bool:
        return bool(CONTINUES.search(point.commands or "") or point.ignore_count
                    or (is_selective(point) and point not in self.hit))

    def decide(self) -> None:
        for point in self.muted:
            if point.is_valid():
                point.ignore_count = 0
        here = breakpoints_at(self.pc)
        wanted = self.pc in self.dprintfs or any(map(self.wanted_by, here))
        count = tell_stub(f"mates {'all' if wanted else 'one'}").split()[0]
        self.muted = [point for point in here
                      if wanted and not self.wanted_by(point) and not is_selective(point)]
        for point in self.muted:
            point.ignore_count = int(count)
        watchers = any(point.enabled and point.expression and is_selective(point)
                       for point in gdb.breakpoints())
        tell_stub(f"watchers {'all' if watchers else 'one'}")

    def on_change(self, _event: Any = None) -> None:
        if self.busy or not is_stopped():
            return
        self.busy = True
        try:
            self.decide()
        finally:
            self.busy = False

    def on_stop(self, _event: Any = None) -> None:
        self.busy = False
        if not is_stopped():
            return
        self.pc = int(gdb.newest_frame().pc())
        self.hit = [point for point in gdb.breakpoints()
                    if point.hit_count != self.hit_counts.get(point.number, 0)]
        self.hit_counts = {point.number: point.hit_count for point in gdb.breakpoints()}
        if not any(point.commands for point in self.hit):
            self.dprintfs = {pc for _, addresses in dprintf_entries() for pc in addresses}
            self.thread_locals.follow(self.pc)
            forget_cached_state()
        self.on_change()

    def on_resume(self, _event: Any) -> None:
        self.busy = True

    def on_call(self, event: Any) -> None:
        """A call resumes the program, but ends without a stop."""
        if isinstance(event, gdb.InferiorCallPreEvent):
            self.busy_before_call = self.busy
        else:
            self.busy = self.busy_before_call
