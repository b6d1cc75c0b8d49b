"""Drives a real gdb: through rvsimt-gdb, or with plain `target remote` and no Python."""

import functools
import re
import shlex
import subprocess
from dataclasses import dataclass

import support

SUBJECT = support.TESTS / "gdb" / "subject.c"
SEPARATOR = "@@next"


def line(marker):
    return support.marker_line(SUBJECT, marker)


def at(marker):
    return f"subject.c:{line(marker)}"


def sum_of_paths():
    """What subject.c prints after its kernel `paths`."""
    return sum(tid * 3 + tid // 2 + (tid % 2 == 0) for tid in range(64))


def gdb_command():
    return [support.require_tool("gdb-multiarch"), "-q", "-nx"]


@dataclass(frozen=True)
class Setup:
    xlen: int = 32
    optimization: str = "-O0"
    plain: bool = False

    def program(self):
        return support.compile_hosted(SUBJECT, self.optimization, xlen=self.xlen)

    def debug(self, *commands, arguments=(), options=(), program=None, stdin=None):
        """Returns what gdb and the guest printed during each command. An error ends only that."""
        program = program or self.program()
        options = [*support.JIT_OPTIONS, *options]
        if self.plain:
            remote = [support.command_path("RVSIMT"), "-g", "stdio", *options, program, *arguments]
            start = [*gdb_command(), "-batch", program,
                     "-ex", f"target remote | {shlex.join(map(str, remote))}"]
            end = []
        else:
            support.require_tool("gdb-multiarch")
            start = [support.command_path("RVSIMT_GDB"), "-nx", "-batch", *options]
            end = [program, *arguments]
        words = []
        for command in commands:
            words += ["-ex", f"echo {SEPARATOR}\\n"]
            is_script = "\n" in command
            words += ["-x", support.scratch_file("gdb", command)] if is_script else ["-ex", command]
        merged = ["sh", "-c", 'exec "$@" 2>&1', "sh"]
        text = support.run(*merged, *start, *words, *end, status=None, stdin=stdin).stdout
        if re.search("internal-error|Python Exception|Sanitizer|runtime error", text):
            raise AssertionError(text)
        return Transcript(text.split(SEPARATOR + "\n")[1:])


class Transcript(list):
    def __str__(self):
        return "".join(self)

    def marks(self):
        """The values that `mark` has printed."""
        return [tuple(map(int, row.split())) if " " in row else int(row)
                for row in re.findall(r"^mark (.*)$", str(self), re.MULTILINE)]


def mark(*expressions):
    formats = " ".join("%lld" for _ in expressions)
    return f'printf "mark {formats}\\n", ' + ", ".join(f"(long long)({e})" for e in expressions)


def until_exit(*commands):
    """A script that continues to the end, and runs the commands at each stop."""
    return "\n".join(["continue", "while $_isvoid($_exitcode)", *commands, "continue", "end", ""])


def setups(plain=(False, True)):
    """Runs a test on RV32 and RV64, at -O0 and -O2, with and without the Python commands."""
    def decorate(test):
        @functools.wraps(test)
        def each(self):
            for xlen in support.XLENS:
                for optimization in ("-O0", "-O2"):
                    for is_plain in plain:
                        setup = Setup(xlen, optimization, is_plain)
                        with self.subTest(setup):
                            test(self, setup)
        return each
    return decorate


class Server:
    """rvsimt, waiting for a debugger."""

    def __init__(self, where, *arguments, **options):
        self.process = subprocess.Popen(
            [support.command_path("RVSIMT"), *support.JIT_OPTIONS, "-g", where, *arguments],
            text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            **options)
        self.address = self.process.stderr.readline().rstrip().split("target remote ")[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def finish(self):
        """Returns the exit status, stdout and stderr."""
        self.process.wait(support.TIMEOUT_SECONDS)
        return self.process.returncode, self.process.stdout.read(), self.process.stderr.read()
