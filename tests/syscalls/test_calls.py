"""The calls on files, clocks and limits, against the host's own kernel and the manual pages."""

import contextlib
import fcntl
import os
import resource
import struct
import subprocess
import termios
import unittest

import support

FOLDER = support.TESTS / "syscalls"
FLAGS = ("-D_GNU_SOURCE", "-O0", "-w", "-pthread")
WAYS_TO_RUN_THREADS = ((), ("--lockstep=always",), ("--lanes=2", "--reconverge=depth-pc"))


def empty_folder():
    return support.scratch_path("unused").parent


def guest(case, *options):
    return [support.command_path("RVSIMT"), *map(str, options),
            support.compile_linux(FOLDER / "guest.c", *FLAGS), case]


@contextlib.contextmanager
def started(command, **options):
    """A process with pipes for the streams that `options` leave open. It is ended afterwards."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **(streams | options)) as process:
        try:
            yield process
        finally:
            process.kill()


def outputs(process):
    return process.communicate(timeout=support.TIMEOUT_SECONDS)


class LikeTheHost(unittest.TestCase):
    maxDiff = None

    def observe(self, *command, **options):
        reading, writing = os.pipe()
        with open(reading) as silent_input, open(writing, "w"), \
                started(command, stdin=silent_input, cwd=empty_folder(), umask=0o022,
                        **options) as process:
            return (*outputs(process), process.returncode)

    def compare(self, name, modes=((),), **options):
        source, native = FOLDER / f"{name}.c", support.scratch_path(name)
        support.run(support.require_tool("cc"), *FLAGS, source, "-lm", "-o", native)
        expected, *ending = self.observe(native)
        self.assertEqual(ending, ["", 0])
        for mode in modes:
            found, *ending = self.observe(support.command_path("RVSIMT"), *mode,
                                          support.compile_linux(source, *FLAGS, "-lm"), **options)
            self.assertEqual(found, expected, mode)
            self.assertEqual(ending, ["", 0], mode)

    def test_transfers_on_a_small_stack(self):
        self.compare("transfers", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_STACK, (128 << 10, 128 << 10)))

    def test_descriptors(self):
        self.compare("descriptors")

    def test_paths(self):
        self.compare("paths")

    def test_identity(self):
        self.compare("identity")

    def test_threads(self):
        self.compare("threads")

    def test_signals(self):
        self.compare("signals", WAYS_TO_RUN_THREADS)

    def test_calls_that_block(self):
        self.compare("waits", WAYS_TO_RUN_THREADS)


class ByTheManual(unittest.TestCase):
    def test_each_refusal_fails_and_is_named_once(self):
        result = support.run(*guest("refusals"), cwd=empty_folder())
        names = ["O_ASYNC", "F_SETLEASE", "ioctl request 0x540c", "flock", "fcntl", "mknodat",
                 "RLIMIT_FSIZE", "hard limit", "inotify_init1"]
        errors = [line.split(": ")[1] for line in result.stdout.splitlines()]
        warnings = result.stderr.splitlines()
        self.assertEqual((len(errors), len(warnings)), (2 * len(names), len(names)))
        for name, error, warning in zip(names, errors, warnings):
            self.assertRegex(warning, f"warning: .*{name}.* returns {error}$")

    def test_the_pid_is_real_and_the_guests_settings_stay_its_own(self):
        statistics = support.scratch_path("stats.json")
        reading, writing = os.pipe()
        with open(reading) as source, open(writing, "w") as sink, \
                started(guest("own_state", f"--stats={statistics}"), stdout=sink,
                        umask=0o022) as process:
            self.assertEqual((outputs(process)[1], process.returncode), ("", 0))
            self.assertEqual(int(source.readline()), process.pid)
            self.assertTrue(os.get_blocking(writing))
        self.assertEqual(statistics.stat().st_mode & 0o777, 0o644)

    def test_nonblocking_output_takes_what_fits(self):
        reading, writing = os.pipe()
        with open(reading, "rb") as source:
            with open(writing, "w") as sink, started(guest("fill_output"), stdout=sink) as process:
                report = outputs(process)[1]
                room = fcntl.fcntl(sink, fcntl.F_GETPIPE_SZ)
            self.assertEqual((report, len(source.read())), (f"{room} EAGAIN\n", room))

    def test_locks_are_shared_with_other_processes(self):
        path = support.scratch_file("file", "")
        with open(path, "w") as file, started(guest("hold_locks"), cwd=path.parent) as process:
            for lock in (fcntl.flock, fcntl.lockf):
                lock(file, fcntl.LOCK_EX)
            self.assertEqual(process.stdout.readline(), "ready\n")
            print(file=process.stdin, flush=True)
            for lock in (fcntl.flock, fcntl.lockf):
                lock(file, fcntl.LOCK_UN)
            self.assertEqual([process.stdout.readline().split()[-1] for _ in range(3)],
                             ["0", "0", "ready"])
            for lock in (fcntl.flock, fcntl.lockf):
                self.assertRaises(BlockingIOError, lock, file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def test_terminal(self):
        screen, line = os.openpty()
        with open(screen), open(line) as terminal:
            fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 132, 0, 0))
            with started(guest("terminal"), stdin=terminal) as process:
                self.assertEqual(outputs(process), (f"24 132 {os.ttyname(line)}\n", ""))
            self.assertFalse(termios.tcgetattr(terminal)[3] & termios.ECHO)

    def test_nothing_outside_the_sandbox_changes(self):
        outside = support.scratch_file("outside", "kept")
        box = outside.with_name("box")
        box.mkdir()
        (box / "out").symlink_to("../outside")
        before = outside.stat()
        with open(outside) as file, started(guest("change_outside", "--sandbox", box), stdin=file,
                                            cwd=box) as process:
            lines = outputs(process)[0].splitlines()
        self.assertEqual([line.split(": ")[1] for line in lines], ["EACCES"] * 38)
        self.assertEqual(outside.stat(), before)

        result = support.run(*guest("make_links", "--sandbox", box), cwd=box)
        self.assertIn("symlinkat", result.stderr)
        self.assertEqual({path.name for path in box.iterdir()}, {"out", "down"})
        self.assertEqual({path.name for path in box.parent.iterdir()}, {"outside", "box"})

    def test_hardware_probe(self):
        # The bits of Linux's asm/hwprobe.h for the extensions that the manual lists.
        extensions = sum(1 << bit for bit in (0, 1, 3, 4, 5, 6, 7, 16, 27, 28, 29, 32, 35, 36, 42,
                                              43, 44, 45, 47, 48, 50, 51, 55, 56, 57))
        result = support.run(*guest("probe_hardware", "--threads", 4))
        self.assertEqual((result.stdout, result.stderr),
                         (f"0 3=1 4={extensions:x} 8={10**9:x} -1=0\n-1 f 0\n", ""))


if __name__ == "__main__":
    unittest.main()
