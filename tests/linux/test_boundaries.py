"""What a guest cannot do."""

import unittest

import support

DENIED = "Permission denied"


def run(*arguments, options=(), **popen_options):
    program = support.compile_linux(support.TESTS / "linux" / "process.c", "-D_GNU_SOURCE",
                                    "-fopenmp")
    return support.rvsimt(*options, program, *arguments, **popen_options)


def verdicts(result):
    return dict(line.split(": ") for line in result.stdout.splitlines())


class Boundaries(unittest.TestCase):
    def test_no_process_socket_or_foreign_descriptor(self):
        result = run("reach_out", options=["--stats=/dev/null"])
        self.assertEqual(set(verdicts(result).values()), {"Function not implemented"})
        self.assertEqual([line.split()[5] for line in result.stderr.splitlines()],
                         ["(socket)", "(clone)", "(execve)"])

    def test_no_proc_file_system(self):
        link = support.scratch_path("link")
        link.symlink_to("/proc/self")
        paths = ["/proc/self/mem", "/proc/self/fd/1", f"{link}/mem", "/dev/fd/../mem"]
        self.assertEqual(verdicts(run("open", *paths)), dict.fromkeys(paths, DENIED))

    def test_sandbox(self):
        box = support.scratch_path("box")
        (box / "inner").mkdir(parents=True)
        box.with_name("box2").mkdir()
        box.with_name("secret").write_text("secret")
        for name, target in {"out": "../secret", "up": "..", "dangling": "../new",
                             "within": "inner/a"}.items():
            (box / name).symlink_to(target)
        inside = ["a", "inner/../b", "within", "up/box/c", f"{box}/inner/d", "/dev/null"]
        outside = ["../secret", "out", "up/secret", "dangling", "inner/../../new", "../box2/e",
                   "../missing/f"]
        result = run("open", *inside, *outside, options=["--sandbox", box], cwd=box)
        self.assertEqual(verdicts(result),
                         dict.fromkeys(inside, "ok") | dict.fromkeys(outside, DENIED))
        for names in (["a", "../stolen"], ["../secret", "stolen"], [box, "inner/box"]):
            self.assertIn(DENIED, run("rename", *names, options=["--sandbox", box], cwd=box).stdout)
        self.assertEqual({path.name for path in box.parent.iterdir()}, {"box", "box2", "secret"})
        self.assertIn("folder that exists",
                      run(options=["--sandbox", box / "a"], status=125).stderr)

    def test_memory_cap(self):
        megabytes, was_enomem = map(
            int, run("use_all_memory", options=["--memory", 40]).stdout.split())
        self.assertIn(megabytes, range(36, 40))
        self.assertTrue(was_enomem)

    def test_memory_cap_on_bare_metal(self):
        source = support.scratch_file("touch.s",
                                      ".globl _start\n_start: li a0, 0x100000\nli a1, 4096\n"
                                      "1: sw a1, 0(a0)\nadd a0, a0, a1\nj 1b\n")
        self.assertIn("--memory", support.rvsimt("--memory", 20, support.compile_bare(source),
                                                 status=125).stderr)


if __name__ == "__main__":
    unittest.main()
