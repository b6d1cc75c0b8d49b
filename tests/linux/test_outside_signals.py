"""Signals from other processes, and from a pipe that has been closed."""

import contextlib
import signal
import subprocess
import unittest

import support
from linking import program


@contextlib.contextmanager
def started(*arguments, **options):
    with subprocess.Popen([support.command_path("RVSIMT"), program(), *arguments], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class FromOutside(unittest.TestCase):
    def test_handlers_run_and_ctrl_c_still_says_where(self):
        for how in ([], ["spinning"]):
            with self.subTest(how), started("await", *how) as process:
                for count, number in enumerate((signal.SIGUSR1, signal.SIGWINCH, signal.SIGINT)):
                    self.assertEqual(process.stdout.readline(), f"{count}\n")
                    process.send_signal(signal.SIGHUP)
                    process.send_signal(number)
                self.assertEqual(process.wait(support.TIMEOUT_SECONDS), 128 + signal.SIGINT)
                self.assertRegex(process.stderr.read(), r"(?s)interrupted.*dynamic.c:\d+")

    def test_a_closed_pipe_ends_the_program_quietly(self):
        with started("flood") as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual((process.wait(support.TIMEOUT_SECONDS), process.stderr.read()),
                             (128 + signal.SIGPIPE, ""))


if __name__ == "__main__":
    unittest.main()
