"""rvsimt-gdb, its Python commands, and the monitor commands beneath them."""

import json
import os
import subprocess
import unittest

import support
from debugging import SUBJECT, Setup, at, line, mark, setups, sum_of_paths

EIGHT_LANES = ["--lanes", "8"]


def in_f(*commands, **options):
    """Returns what the commands print while the odd lanes of warp 4 are in f."""
    setup = options.pop("setup", Setup())
    return setup.debug("break f if tid == 37", "continue", *commands, options=EIGHT_LANES)[2:]


class Commands(unittest.TestCase):
    def test_views(self):
        warps, paths, lanes = in_f("info warps", "info paths", "info lanes")
        self.assertRegex(warps, rf"\* 4 +1 +0 +diverged +01010101 0x\w+ .*{at('in f')}\n")
        self.assertRegex(warps, r"\n  7 +1 +3 +converged +11111111 ")
        self.assertRegex(paths, rf"01010101 0x\w+ .*{at('in f')}: active\n +10101010 .*: ready")
        self.assertRegex(lanes, rf"lanes 1,3,5,7 +0x\w+ .*{at('in f')}: active\n +lanes 0,2,4,6 ")

    def test_views_without_python(self):
        warps, paths, help_text = in_f("monitor warps", "monitor paths", "monitor help",
                                       setup=Setup(plain=True))
        self.assertEqual([warps, paths], in_f("info warps", "info paths"))
        self.assertIn("monitor paths", help_text)

    def test_moving_the_focus(self):
        where = mark("$tid")
        text = in_f("lane 2", where, "warp 6", where, "warp 1 3", where, "tid 41", where,
                    "tid -1", where, "warp 5", where, "lane 8", "warp 0", "tid 64")
        self.assertEqual([int(row.split()[1]) for row in text[1:12:2]], [34, 50, 58, 41, -1, 40])
        self.assertIn("lanes 0 to 7", text[12])
        self.assertIn("no such warp", text[13])
        self.assertIn("no such thread", text[14])

    def test_print_lanes(self):
        folded, missing, formatted, after = in_f("print-lanes tid / 4", "print-lanes x > 18",
                                                 "print-lanes/x 255", mark("$tid"))
        self.assertEqual(folded, "lanes 0-3: 8\nlanes 4-7: 9\n")
        self.assertRegex(missing, r"lanes 0,2,4,6: <No symbol .*>\nlanes 1,3: +0\nlanes 5,7: +1\n")
        self.assertEqual(formatted, "lanes 0-7: 0xff\n")
        self.assertEqual(after, "mark 37\n")

    def test_catch_divergence(self):
        transcript = Setup().debug("catch divergence", "continue", mark("$tid"), "continue",
                                   mark("$tid"), "delete", "continue", options=EIGHT_LANES)
        self.assertRegex(transcript[1],
                         rf"Divergence in block 0, warp 0, at .*{at('first branch')}"
                         r":\n +01010101 .*\n +10101010 ")
        self.assertEqual(transcript.marks(), [0, 8])
        self.assertIn(f"sum {sum_of_paths()}", transcript[-1])

    def test_kernels_and_blocks(self):
        before, _, _, kernels, blocks = Setup().debug(
            "info kernels", "break verify", "continue", "info kernels", "info blocks",
            arguments=["assert"])
        self.assertIn("No kernel has been launched", before)
        self.assertRegex(kernels, r"\n  1 +64 +fill\n\* 1 +64 +verify\nLaunch 2: verify, on "
                                  r"\(1,1,1\) blocks of \(64,1,1\) threads")
        self.assertRegex(blocks, r"\n\* 0 +\(0,0,0\) +2 +64 +0\n1 resident, 0 ended, 0 yet")

    @setups(plain=[False])
    def test_catch_launch(self, setup):
        where = mark("$tid", "unused")
        transcript = setup.debug("catch launch", "continue", where, "break verify", "continue",
                                 where, "delete", "continue", arguments=["assert"])
        self.assertIn("Launch 1: fill", transcript[1])
        self.assertRegex(transcript[4], r"Launch 2: verify(.|\n)*verify \(")
        self.assertEqual(transcript.marks(), [(0, 0), (0, 0)])
        self.assertIn("SIGABRT", transcript[-1])

    def test_step_enters_a_launch_and_next_does_not(self):
        launch = f"subject.c:{support.marker_line(SUBJECT, 'launch paths')}"
        transcript = Setup().debug(f"break {launch}", "continue", "step", mark("$tid"), "run",
                                   "next", mark("$tid", "out[1]"))
        self.assertIn("paths (unused=0x0)", transcript[2])
        self.assertEqual(transcript.marks(), [0, (-1, 3)])

    def test_displays(self):
        transcript = in_f("display-lanes/x tid & 4", "display $pc", "warp-step", "print $pc",
                          "undisplay", "delete", "tbreak f", "continue", "undisplay-lanes 1",
                          "stepi", "undisplay-lanes 1")
        self.assertEqual(transcript[0], "1: /x tid & 4 =\nlanes 0-3: 0x0\nlanes 4-7: 0x4\n")
        self.assertIn("1: $pc = " + transcript[3].split(" = ")[1] + transcript[0], transcript[2])
        self.assertIn("1: /x tid & 4 =\nlanes ", transcript[7])
        self.assertNotIn("lanes", transcript[9])
        self.assertIn("no display-lanes number 1", transcript[10])

    def test_windows_hear_of_warp_step(self):
        """The TUI redraws on the same notice that the machine interface passes on."""
        support.require_tool("gdb-multiarch")
        commands = "break paths\ncontinue\nwarp-step 12\n"
        script = support.scratch_file("gdb", commands)
        text = support.run(support.command_path("RVSIMT_GDB"), "-nx", "-i=mi", "-x", script,
                           Setup().program(), stdin="").stdout
        self.assertRegex(text, rf'=thread-selected,.*line="(?!{line("first branch") - 2}")\d+"')

    def test_every_command_has_help_and_survives_without_a_program(self):
        names = ["info warps", "info paths", "info lanes", "warp", "lane", "tid", "warp-step",
                 "print-lanes", "catch divergence", "info kernels", "info blocks", "catch nan",
                 "catch launch", "display-lanes", "undisplay-lanes"]
        transcript = Setup().debug("help simt", *(f"help {name}" for name in names), *names,
                                   "kill", *names, "print-lanes 1")
        for name, text in zip(names, transcript[1:]):
            self.assertIn(name, transcript[0])
            self.assertGreater(len(text), 40)


class Launcher(unittest.TestCase):
    def test_run_restarts_with_new_arguments(self):
        stats = support.scratch_path("stats")
        transcript = Setup().debug("break f", "continue", "run", mark("$tid"), "delete",
                                   "run exchange 99", mark("$_exitcode"),
                                   options=[f"--stats={stats}"])
        self.assertEqual(transcript.marks(), [1, 9])
        self.assertEqual([k["name"] for k in json.loads(stats.read_text())["kernels"]],
                         ["exchange"])

    def test_detach_lets_the_program_finish(self):
        transcript = Setup().debug("break f", "continue", "print f(1, 1)", "detach")
        self.assertIn(f"sum {sum_of_paths()}", transcript[-1])

    def test_max_insns_stops_in_gdb(self):
        transcript = Setup().debug("continue", "backtrace", arguments=["endless"],
                                   options=["--max-insns", "100000"])
        self.assertIn("--max-insns", transcript[0])
        self.assertIn("endless", transcript[1])

    def test_bad_input(self):
        program = Setup().program()
        for arguments, message in ((["--lanes", "0", program], "--lanes"), (["missing"], "missing"),
                                   (["--reconverge", "x", program], "--reconverge"),
                                   (["-ex"], "needs a value"), (["-g", "1", program], "--gdb")):
            result = support.run(support.command_path("RVSIMT_GDB"), "-batch", *arguments,
                                 status=125)
            self.assertIn(message, result.stderr)


class MachineInterface(unittest.TestCase):
    def converse(self, command, setup, start):
        support.require_tool("gdb-multiarch")
        path = f"{support.command_path('RVSIMT').parent}:{os.environ['PATH']}"
        with subprocess.Popen(command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, env=os.environ | {"PATH": path}) as gdb:
            def ask(request, answer):
                gdb.stdin.write(request + "\n")
                gdb.stdin.flush()
                row = next(row for row in gdb.stdout if answer in row or row.startswith("^error"))
                self.assertIn(answer, row)
                return row

            for request in setup:
                ask(request, "^")
            ask('-break-insert -c "tid == 37" f', "^done,bkpt")
            self.assertIn('name="tid",value="37"', ask(start, "breakpoint-hit"))
            self.assertIn("tid 37, block 1", ask("-thread-info", "^done,threads"))
            self.assertIn(f'line="{line("in f") + 1}"', ask("-exec-next", "*stopped"))
            self.assertIn(f'line="{line("in f")}"', ask("-exec-next --reverse", "*stopped"))
            ask("-gdb-exit", "^exit")

    def test_launcher(self):
        self.converse([support.command_path("RVSIMT_GDB"), "-nx", "-i=mi", Setup().program()], [],
                      "-exec-run")

    def test_launch_configuration_of_the_manual(self):
        text = (support.ROOT / "docs" / "gdb.md").read_text().split("```json")[1].split("```")[0]
        text = text.replace("${workspaceFolder}/kernel", str(Setup().program()))
        [launch] = json.loads(text)["configurations"]
        self.converse(["gdb-multiarch", "-nx", "--interpreter=mi"],
                      [command["text"] for command in launch["customLaunchSetupCommands"]],
                      "-" + launch["launchCompleteCommand"])


if __name__ == "__main__":
    unittest.main()
