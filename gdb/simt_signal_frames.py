"""Lets a backtrace pass from a signal's handler to the code that the signal has interrupted.

gdb does that by itself only under an OS ABI with which it would not let the stub step."""

from typing import Any, NamedTuple

import gdb
import gdb.unwinder

# The handler returns to `li a7, 139; ecall`, which is the second word of a page.
CALL_SIGRETURN = bytes.fromhex("9308b008 73000000")
PAGE_SIZE, OFFSET_IN_PAGE = 4096, 4
REGISTERS_IN_FRAME = 304  # with the PC in the place of x0


class FrameId(NamedTuple):
    sp: Any
    pc: Any


def unwind(frame: Any) -> Any:
    pc = frame.read_register("pc")
    if pc.type.sizeof != 8 or pc.is_optimized_out or int(pc) % PAGE_SIZE != OFFSET_IN_PAGE:
        return None
    sp = frame.read_register("sp")
    try:
        if bytes(gdb.selected_inferior().read_memory(pc, len(CALL_SIGRETURN))) != CALL_SIGRETURN:
            return None
        saved = gdb.selected_inferior().read_memory(int(sp) + REGISTERS_IN_FRAME, 32 * 8)
    except gdb.MemoryError:
        return None
    caller = frame.create_unwind_info(FrameId(sp, pc))
    for number in range(32):
        name = f"x{number}" if number else "pc"
        word = bytes(saved[8 * number:8 * number + 8])
        caller.add_saved_register(name, gdb.Value(word, sp.type if number else pc.type))
    return caller


class SignalFrames(gdb.unwinder.Unwinder):  # type: ignore[misc]
    def __call__(self, frame: Any) -> Any:
        return unwind(frame)


def install() -> None:
    gdb.unwinder.register_unwinder(None, SignalFrames("signal frames"), replace=True)
