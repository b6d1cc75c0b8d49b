"""--stats=FILE, --report and --trace replace a file only when they are complete, and no input."""

import array
import fcntl
import json
import os
import resource
import signal
import stat
import subprocess
import termios
import time
import unittest

import support

OPTIONS = ("--stats", "--report", "--trace")
ENDS = {"--stats": "}\n", "--report": "</html>\n", "--trace": "\n"}
BOOT = ("--warps", 1)
EARLIER = "precious\n" * 3


def build(text):
    return support.compile_bare(support.scratch_file("boot.s", ".globl _start\n_start:\n" + text))


def limit(which, most):
    return lambda: resource.setrlimit(which, (most, most))


def wait_until(condition):
    deadline = time.monotonic() + support.TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("waited in vain")
        time.sleep(0.01)


class OutputTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.short = build("li t0, 50; 1: addi t0, t0, -1; bnez t0, 1b; li a7, 93; ecall")
        # It writes an empty line to show that it is under way.
        cls.endless = build("li a0, 1; la a1, 2f; li a2, 1; li a7, 64; ecall\n"
                            "li t1, -1; 1: addi t0, t0, 1; bne t0, t1, 1b; 2: .word 10")

    def setUp(self):
        self.path = support.scratch_file("output", EARLIER)
        self.folder = self.path.parent

    def write(self, option, path, **options):
        return support.rvsimt(f"{option}={path}", *BOOT, self.short, **options)

    def start(self, *arguments, **options):
        command = [support.command_path("RVSIMT"), *arguments, *BOOT, "--lanes", 1, self.endless]
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE,
                                   **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def assert_complete(self, option, path):
        text = path.read_text()
        self.assertTrue(text.endswith(ENDS[option]) and "precious" not in text, option)

    def assert_untouched(self):
        self.assertEqual(self.path.read_text(), EARLIER)
        self.assertEqual(os.listdir(self.folder), ["output"])


class EarlierFiles(OutputTest):
    def test_a_full_disk(self):
        for option in OPTIONS:
            for path in (self.path, self.folder / "new"):
                result = self.write(option, path, status=support.EXIT_REFUSED,
                                    preexec_fn=limit(resource.RLIMIT_FSIZE, 100))
                self.assertIn("File too large", result.stderr)
                self.assert_untouched()

    def test_another_outputs_failure(self):
        support.rvsimt(f"--stats={self.path}", "--report=/dev/full", *BOOT, self.short,
                       status=support.EXIT_REFUSED)
        self.assert_untouched()

    def test_a_kill(self):
        for option in OPTIONS:
            process = self.start(f"{option}={self.path}")
            process.stdout.read(1)
            process.kill()
            process.wait()
            self.assert_untouched()

    def test_an_interrupted_run_still_gives_its_statistics(self):
        process = self.start(f"--stats={self.path}", stderr=subprocess.DEVNULL)
        process.stdout.read(1)
        process.terminate()
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertEqual(json.loads(self.path.read_text())["ending"], "unfinished")

    def test_a_new_trace_can_be_watched(self):
        path = self.folder / "new"
        self.start(f"--trace={path}").stdout.read(1)
        wait_until(lambda: path.stat().st_size)
        with path.open() as trace:
            self.assertRegex(trace.readline(), r"^0 \w+ 1  ")

    def test_links_and_permissions_stay(self):
        link, twin = self.folder / "link", self.folder / "twin"
        link.symlink_to("output")
        self.path.chmod(0o640)
        for option in OPTIONS:
            self.write(option, link)
            self.assertTrue(link.is_symlink())
            self.assert_complete(option, self.path)
            self.assertEqual(stat.S_IMODE(self.path.stat().st_mode), 0o640)
        twin.hardlink_to(self.path)
        for option in OPTIONS:
            self.write(option, twin)
            self.assertTrue(twin.samefile(self.path))
            self.assert_complete(option, self.path)
        self.assertCountEqual(os.listdir(self.folder), ["output", "link", "twin"])

    def test_a_new_file_behind_a_link_obeys_the_umask(self):
        for option in OPTIONS:
            link = support.scratch_path("link")
            link.symlink_to("new")
            self.write(option, link, umask=0o027)
            self.assert_complete(option, link.with_name("new"))
            self.assertEqual(stat.S_IMODE(link.stat().st_mode), 0o640)

    def test_a_folder_that_cannot_be_written(self):
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o755)
        self.write("--stats", self.path)
        self.assert_complete("--stats", self.path)

    def test_an_open_descriptor(self):
        with self.path.open("r+") as file:
            self.write("--stats", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
            self.assertEqual(json.load(file)["ending"], "exit")
        self.assertEqual(json.loads(self.write("--stats", "/dev/stdout").stdout)["ending"], "exit")


class Inputs(OutputTest):
    def test_no_name_of_an_input_is_written(self):
        text = "@1000\n05d00893\n00000073\n"
        image, rules = support.scratch_file("p.mem", text), support.scratch_file("rules", "race:*")
        for path, role in ((image, "the program"), (rules, "--suppress")):
            link, twin = support.scratch_path("link"), support.scratch_path("twin")
            link.symlink_to(path)
            twin.hardlink_to(path)
            for option, alias in zip(OPTIONS, (path, link, twin)):
                result = support.rvsimt(f"{option}={alias}", "--check", "--suppress", rules, image,
                                        status=support.EXIT_REFUSED)
                self.assertIn(role, result.stderr)
        self.assertEqual((image.read_text(), rules.read_text()), (text, "race:*"))

    def test_two_names_of_one_new_file(self):
        result = support.rvsimt(f"--stats={self.folder}/new", f"--trace={self.folder}/./new", *BOOT,
                                self.short, status=support.EXIT_REFUSED)
        self.assertIn("both name", result.stderr)
        self.assert_untouched()


class Limits(OutputTest):
    def test_a_stalled_reader_does_not_hold_off_a_signal(self):
        for number, to_stderr in ((signal.SIGTERM, False), (signal.SIGINT, True)):
            reader, writer = os.pipe()
            process = self.start("--trace", "-" if to_stderr else f"/dev/fd/{writer}", "--stats",
                                 pass_fds=[writer],
                                 stderr=writer if to_stderr else subprocess.DEVNULL)
            waiting = array.array("i", [0])
            wait_until(lambda: fcntl.ioctl(reader, termios.FIONREAD, waiting) == 0 and waiting[0])
            process.send_signal(number)
            self.assertEqual(process.wait(support.TIMEOUT_SECONDS), 128 + number)
            os.close(reader)
            os.close(writer)


class Symbols(unittest.TestCase):
    def test_the_trace_names_the_innermost_symbol(self):
        source = support.scratch_file("symbols.s", """
            .option norvc
            .globl _start, alias
            _start: nop
            outer: nop
            label_inside: nop
            __inner: inner: nop
            .size __inner, 4; .size inner, 4
            nop
            .size outer, . - outer
            nop
            local: alias: nop; li a7, 93; ecall
        """)
        program = support.compile_bare(source, "-g0", "-Wl,-Ttext=0x1000")
        trace = support.rvsimt("--trace", "-", *BOOT, program).stderr
        self.assertEqual([line.split("# ")[1] for line in trace.splitlines()],
                         ["_start+0x0", "outer+0x0", "outer+0x4", "inner+0x0", "outer+0xc",
                          "0x1014", "alias+0x0", "alias+0x4", "alias+0x8"])


if __name__ == "__main__":
    unittest.main()
