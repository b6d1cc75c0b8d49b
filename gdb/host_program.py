"""Starts and restarts a program that runs on the host and brings its own rvsimt with it.

The stub lives in that process and ends with it, so `run` must make a new process and connect anew.
rvsimt-gdb loads this file, and says what to start in the environment."""

import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from typing import Any

import gdb

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
from simt_base import command, is_stopped, run  # noqa: E402
from simt_commands import REFUSED  # noqa: E402

RVSIMT, *OPTIONS_AND_PROGRAM = shlex.split(os.environ.pop("RVSIMT_GDB_COMMAND"))
TERMINAL = os.environ.pop("RVSIMT_GDB_TERMINAL", "")
USES_MI = os.environ.pop("RVSIMT_GDB_MI", "")


def redirections() -> str:
    """Under the machine interface, standard input and output are the front end's line to gdb."""
    if TERMINAL:
        return f"<>{shlex.quote(TERMINAL)} >&0 2>&0"
    return "</dev/null >&2" if USES_MI else ""


class Program:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.has_run = False

    def spawn(self, listener: socket.socket) -> bool:
        """The shell reads the arguments, as it does for gdb's own `run`."""
        script = f'exec "$@" {redirections()} {gdb.parameter("args")}'
        words = [RVSIMT, f"--gdb=fd:{listener.fileno()}", *OPTIONS_AND_PROGRAM]
        # In a session of its own, Ctrl-C reaches it only by way of gdb.
        self.process = subprocess.Popen(["sh", "-c", script, "sh", *words], start_new_session=True,
                                        pass_fds=[listener.fileno()])
        while self.process.poll() is None:
            if listener.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                return True
            time.sleep(0.001)
        return False

    def start(self) -> bool:
        """Leaves it stopped before main. If it fails, the program has said why."""
        with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
            # The folder's own name may be too long for an address.
            handle = os.open(folder, os.O_PATH)
            try:
                listener.bind(f"/proc/self/fd/{handle}/socket")
                if not self.spawn(listener):
                    return False
                listener.close()
                run("with suppress-cli-notifications on -- "
                    f"target remote /proc/self/fd/{handle}/socket")
                run("sharedlibrary")
            finally:
                os.close(handle)
        self.has_run = False
        return True

    def on_resume(self, _event: Any) -> None:
        self.has_run = True

    def await_end(self, _event: Any = None) -> None:
        """It writes its results after it has left gdb."""
        if self.process and not is_stopped():
            self.process.wait()


program = Program()


@command("rvsimt-start")
def first_start(_argument: str) -> None:
    """Start the program for the first time. rvsimt-gdb does this."""
    run(f"set args {os.environ.pop('RVSIMT_GDB_ARGUMENTS', '')}")
    if not program.start():
        gdb.execute(f"quit {REFUSED}")
    gdb.write("gdb sees the kernels. The host's code runs between them, without breakpoints.\n")


@command("run", gdb.COMPLETE_FILENAME)
def restart(argument: str) -> None:
    """Start the program from its beginning, with these arguments or the last ones.

    Usage: run [ARGS...]
    """
    if argument:
        run(f"set args {argument}")
    if argument or program.has_run or not is_stopped():
        if is_stopped():
            run("with confirm off -- kill")
        program.await_end()
        if not program.start():
            raise gdb.GdbError("The program did not start.")
    gdb.execute("continue")


gdb.events.cont.connect(program.on_resume)
gdb.events.gdb_exiting.connect(program.await_end)
