"""What the Python commands share: ways to reach gdb and the stub."""

import re
from typing import Any, Callable

import gdb

THREAD_ID_OFFSET = 2  # the stub's id of a thread is its $tid plus this


def run(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


def is_stopped() -> bool:
    thread = gdb.selected_thread()
    return thread is not None and bool(thread.is_stopped())


def monitor(command: str) -> str:
    """Runs a monitor command that concerns the selected thread."""
    if not is_stopped():
        raise gdb.GdbError("The program is not being run.")
    run(f"monitor focus {tid_of(gdb.selected_thread())}")
    return run(f"monitor {command}")


def tid_of(thread: Any) -> int:
    return int(thread.ptid[1] or thread.ptid[2]) - THREAD_ID_OFFSET


def evaluate(expression: str) -> int:
    try:
        return int(gdb.parse_and_eval(expression))
    except gdb.error as error:
        raise gdb.GdbError(str(error)) from None


def tell_stub(command: str) -> str:
    """Like `monitor`, for short answers. gdb.execute would set off pending breakpoint commands."""
    reply = gdb.selected_inferior().connection.send_packet("qRcmd," + command.encode().hex())
    return "" if reply == b"OK" else bytes.fromhex(reply.decode()).decode()


def attempt(command: str) -> str:
    """Like `run`, but gives "" for an error, after which gdb.execute would return to the prompt
    though the program runs."""
    thread = gdb.selected_thread()
    text = run(f"thread apply {thread.num} -q -s -- {command}")
    tell_stub(f"focus {tid_of(thread)}")  # it has guessed, from gdb's asking about the thread
    return text


def is_code_breakpoint(point: Any) -> bool:
    return bool(point.enabled) and point.type in (gdb.BP_BREAKPOINT, gdb.BP_HARDWARE_BREAKPOINT)


def dprintf_entries() -> list[tuple[str, list[int]]]:
    """Each one's condition and addresses. Python is not shown these."""
    entries = re.split(r"\n(?=\d+ )", run("info breakpoints"))
    return [("".join(re.findall(r"\tstop only if (.*?)(?: \([\w ]+ evals\))?\n", entry + "\n")),
             [int(address, 16) for address in re.findall(r" y +(0x[0-9a-f]+) ", entry)])
            for entry in entries if re.match(r"\d+ +dprintf +\w+ +y", entry)]


Action = Callable[[str], None]


def command(name: str, completer: int = gdb.COMPLETE_NONE) -> Callable[[Action], Action]:
    """Makes a function a gdb command, with its docstring as the help."""
    def register(action: Action) -> Action:
        def invoke(_self: Any, argument: str, _from_tty: bool) -> None:
            action(argument.strip())

        text = re.sub(r"\n {4}", "\n", action.__doc__ or "").strip()
        subclass = type(name, (gdb.Command,), {"__doc__": text, "invoke": invoke})
        subclass(name, gdb.COMMAND_RUNNING, completer)
        return action
    return register
