"""The driver for Vortex's host programs, and rvsimt's tools on a Vortex program."""

import functools
import json
import os
import re
import struct
import unittest

import support
from test_machine import build

KERNEL = support.TESTS / "vortex" / "kernel.c"
RIGHT, NO_BARRIER, NULL_POINTER, SLOW = range(4)
EXIT_FINDINGS = 66


@functools.cache
def kernel(mode=RIGHT, xlen=32):
    """An ELF file whose code begins with _start, as kernel.elf, with kernel.vxbin beside it."""
    start = {32: 0x80000000, 64: 0x180000000}[xlen]
    script = support.scratch_file("kernel.ld", f"SECTIONS {{ . = {start:#x};"
                                               " .text : { *(.text.start) *(.text*) } }")
    built = support.compile_bare(KERNEL, "-O1", "-ffreestanding", "-mcmodel=medany", "-mno-relax",
                                 f"-DMODE={mode}", f"-Wl,-T,{script},--no-warn-rwx-segments",
                                 xlen=xlen)
    program = built.rename(built.with_suffix(".elf"))
    image = program.with_suffix(".vxbin")
    support.run(support.CROSS_PREFIX + "objcopy", "-O", "binary", program, image)
    image.write_bytes(struct.pack("<2Q", start, start + 0x10000) + image.read_bytes())
    return program


def at(marker):
    return f"kernel.c:{support.marker_line(KERNEL, marker)}"


def results(per_core=16, cores=1):
    """After two launches."""
    opposite = (core * per_core + place for core in range(cores)
                for place in reversed(range(per_core)))
    return " ".join(str(2 * thread * (100 if thread % 2 else 1)) for thread in opposite)


def host(mode=RIGHT, options="", xlen=32, status=0):
    environment = os.environ | {"VORTEX_DRIVER": "rvsimt", "RVSIMT_OPTIONS": options,
                                "LD_LIBRARY_PATH": os.environ["VORTEX_DRIVER_FOLDER"]}
    return support.run(support.command_path("VORTEX_HOST"), "kernel.vxbin", mode, status=status,
                       cwd=kernel(xlen=xlen).parent, env=environment)


def debug(commands, *words, **options):
    support.require_tool("gdb-multiarch")
    script = support.scratch_file("commands", "\n".join(commands))
    return support.run(support.command_path("RVSIMT_GDB"), "-nx", "-batch", "-x", script,
                       "--machine", "vortex", *words, **options).stdout


class Driver(unittest.TestCase):
    def test_default_shape(self):
        result = host()
        self.assertEqual(result.stdout, f"10000 80000000: {results()}\n")
        for refusal in ("do not fit a buffer", "overlap the buffer", "no room", "has been freed"):
            self.assertIn(refusal, result.stderr)

    def test_other_shapes(self):
        self.assertIn(results(24, 3), host(options="--cores 3 --warps=3 --lanes 8").stdout)
        self.assertIn(results(), host(options="--xlen 64", xlen=64).stdout)
        self.assertIn("--xlen 64", host(xlen=64, status=1).stderr)
        self.assertIn("is for Vortex", host(options="--machine bare", status=1).stderr)

    def test_the_command_chooses_the_driver(self):
        result = support.rvsimt("--cores", 2, "--machine", "vortex",
                                support.command_path("VORTEX_HOST"),
                                kernel().with_suffix(".vxbin"), RIGHT)
        self.assertIn(results(16, 2), result.stdout)

    def test_a_fault_fails_the_wait_and_gives_its_line(self):
        result = host(NULL_POINTER, status=1)
        self.assertIn("failed: vx.wait", result.stdout)
        self.assertRegex(result.stderr, f"bad address in thread .* at .*{at('read')}")

    def test_time_out(self):
        self.assertIn("failed: vx.wait", host(SLOW, "--warps 1", status=1).stdout)

    def test_statistics_cover_all_launches(self):
        path = support.scratch_path("stats.json")
        host(options=f"--stats={path}")
        self.assertEqual(json.loads(path.read_text())["splits"], 2 * 4)

    def test_gdb(self):
        text = debug(["set breakpoint pending on", f"break {at('read')} if thread == 5", "continue",
                      "print $tid", "delete", "continue"],
                     support.command_path("VORTEX_HOST"), "kernel.vxbin", RIGHT,
                     cwd=kernel().parent)
        self.assertIn("$1 = 5", text)
        self.assertIn(results(), text)


class Tools(unittest.TestCase):
    def test_check(self):
        for cores in (1, 3):
            options = ("--machine", "vortex", "--check", "--cores", cores)
            self.assertEqual(support.complaints(support.rvsimt(*options, kernel())), "")
            report = support.rvsimt(*options, kernel(NO_BARRIER), status=None).stderr
            for expected in ("race", at("read"), at("write"), "vx_barrier"):
                self.assertIn(expected, report)

    def test_check_lets_every_core_set_the_same_variable(self):
        for value, status in (("li a0, 7", 0), ("addi a0, s0, 7", EXIT_FINDINGS)):
            program = build(f"tmc 1; {value}; li a1, 0x10000; sw a0, 0(a1); lw a0, 0(a1)")
            support.rvsimt("--machine", "vortex", "--check", "--cores", 2, program, status=status)

    def test_check_keeps_each_cores_local_memory(self):
        """With turns of one instruction, other cores run between a store and the next warp's."""
        for spacing, status in ((4, 0), (0, EXIT_FINDINGS)):
            program = build("tmc 1; wspawn 2, 1f; 1: csrr a0, 0xcc1; csrr a2, 0xcc2;"
                            "csrr a1, 0xfc3;"
                            f"li a3, {spacing}; mul a3, a3, a0; add a1, a1, a3; add a2, a2, a0;"
                            "beqz a0, 2f; nop; nop; nop; nop; 2: addi a2, a2, 1; sw a2, 0(a1)")
            support.rvsimt("--machine", "vortex", "--check", "--cores", 3, "--quantum", 1, program,
                           status=status)

    def test_check_knows_which_warps_have_met(self):
        for reader, status in ((1, 0), (2, EXIT_FINDINGS)):
            program = build("tmc 1; li a1, 0x10000; wspawn 3, 1f; sw a1, 0(a1); 1: csrr a0, 0xcc1;"
                            "li a2, 2; beq a0, a2, 2f; bar 0, 2; 2: li a1, 0x10000;"
                            f"li a2, {reader}; bne a0, a2, 3f; lw a0, 0(a1); 3:")
            support.rvsimt("--machine", "vortex", "--check", program, status=status)

    def test_gdb_steps_a_lane_that_goes_on_after_another_join(self):
        program = build("split a1, s0; andi a0, s0, 1; bnez a0, first; join a1; after: nop; tmc 0;"
                        "first: join a1")
        self.assertRegex(debug(["break *first", "continue", "stepi", "info symbol $pc"], program),
                         "after in section")

    def test_statistics_and_report(self):
        page = support.scratch_path("report.html")
        stats = support.statistics("--machine", "vortex", "--report", page, kernel())
        self.assertEqual((stats["splits"], stats["merges"], stats["reconverge"]), (4, 4, "vortex"))
        self.assertIn("value_of", page.read_text())

    def test_commit_log_has_the_lanes_that_are_on(self):
        log = support.rvsimt("--machine", "vortex", "--log-commits", "-", kernel()).stderr
        # csrr t0, 0xfc1; and then csrr sp, 0xfc3
        first = re.findall(r"core +(\d+): 3 0x80000000 \(0xfc1022f3\) x5 +0x00000004", log)
        self.assertEqual(first, ["0"])
        self.assertEqual(len(re.findall(r"\(0xfc302173\) x2 +0xffff0000", log)), 16)

    def test_gdb_shows_the_stack_and_every_lane(self):
        text = debug([f"break {at('in split')} if $tid == 5", "continue", "info paths",
                      "info threads", "thread apply all -q -s print $mhartid", "delete",
                      f"tbreak {at('read')}", "continue", f"tbreak {at('in split')}",
                      "reverse-continue", "info paths", "continue"], kernel())
        self.assertRegex(text, r"split stack entry 0: 1111 split at 0x800\w+; its second side, "
                               r"1010, is yet to run")
        self.assertIn("1010, has begun", text)
        self.assertRegex(text, "1010 0x.*: waits for a join")
        self.assertIn("lane 1, off", text)
        self.assertEqual(sorted(map(int, re.findall(r"^\$\d+ = (\d+)$", text, re.MULTILINE))),
                         list(range(16)))
        self.assertIn("exited normally", text)


if __name__ == "__main__":
    unittest.main()
