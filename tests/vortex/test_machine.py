"""--machine vortex: its instructions, CSRs and memory.

Expected values are worked out by hand from the behaviour of simx, Vortex's own simulator.
"""

import itertools
import re
import struct
import unittest

import support

EXIT_STUCK, EXIT_ILLEGAL, EXIT_BAD_ADDRESS = 124, 132, 139

# s0 starts as a thread's id in every lane of warp 0, which are all on.
PROGRAM = r"""
.macro tmc mask;             li t4, \mask; .insn r 0x0b, 0, 0, x0, t4, x0;               .endm
.macro wspawn count, label;  li t4, \count; la t5, \label; .insn r 0x0b, 1, 0, x0, t4, t5; .endm
.macro split rd, rs, not=x0; .insn r 0x0b, 2, 0, \rd, \rs, \not;                         .endm
.macro join rs;              .insn r 0x0b, 3, 0, x0, \rs, x0;                            .endm
.macro bar id, count;        li t4, \id; li t5, \count; .insn r 0x0b, 4, 0, x0, t4, t5;  .endm
.macro pred rs, mask, not=x0; li t4, \mask; .insn r 0x0b, 5, 0, \not, \rs, t4;           .endm
.macro show rs
        addi t6, \rs, '0'; csrr t5, mhartid; sb t6, 0x40(t5); li t6, 10; sb t6, 0x40(t5)
.endm
.macro say letter;           li t6, 0x\letter - 0xa + 'a' - '0'; show t6;                  .endm
.globl _start
_start: sw zero, 0x88(zero); tmc -1; csrr s0, mhartid
        BODY
        tmc 0
"""


def build(body, xlen=32):
    source = support.scratch_file("vortex.s", PROGRAM.replace("BODY", body))
    return support.compile_bare(source, f"-march=rv{xlen}imafd", "-mno-relax",
                                "-Wl,-N,-Ttext=0x80000000,--no-warn-rwx-segments", xlen=xlen)


def vortex(*arguments, **options):
    return support.rvsimt("--machine", "vortex", *arguments, **options)


def story(output):
    """Such as "a:0,1 b:2": each run of equal lines, with the threads that printed them."""
    lines = re.findall(r"^#(\d+): (.*)$", output, re.MULTILINE)
    return " ".join(f"{text}:{','.join(thread for thread, _ in group)}"
                    for text, group in itertools.groupby(lines, key=lambda line: line[1]))


class Checked(unittest.TestCase):
    def check(self, body, expected, *options, warnings=0):
        for xlen, jit in itertools.product(support.XLENS, ("never", "always")):
            result = vortex("--jit", jit, *options, build(body, xlen))
            self.assertEqual(story(result.stdout), expected, f"RV{xlen}, --jit {jit}")
            self.assertEqual(len(result.stderr.splitlines()), warnings, result.stderr)

    def failure(self, body, status, *options):
        return vortex(*options, build(body), status=status).stderr


class Instructions(Checked):
    def test_tmc_keeps_the_registers_of_lanes_that_are_off(self):
        self.check("tmc 5; addi s0, s0, 4; say a; tmc 8; say b; tmc 7; show s0",
                   "a:0,2 b:3 4:0 1:1 6:2")

    def test_a_warps_operand_comes_from_the_last_lane(self):
        self.check(".insn r 0x0b, 0, 0, x0, s0, x0; say a", "a:0,1")

    def test_split_runs_the_larger_side_first(self):
        self.check("seqz a0, s0; split a1, a0; say a; join a1; say b", "a:1,2,3,0 b:0,1,2,3")
        self.check("split a1, s0; say a; join a1", "a:1,3,0,2")
        self.check("split a1, s0, x1; say a; join a1", "a:0,2,1,3")

    def test_split_gives_the_depth_and_pushes_only_if_lanes_part(self):
        self.check("split a1, s0; split a2, s0; show a2; join a2; srli a0, s0, 1; split a3, a0;"
                   "say a; join a3; join a1; show a1",
                   "1:1,3 a:3,1 1:0,2 a:2,0 0:0,1,2,3")

    def test_pred(self):
        self.check("1: say a; snez a1, s0; addi s0, s0, -1; pred a1, 14; bnez a1, 1b; say b",
                   "a:0,1,2,3,1,2,3,2,3,3 b:1,2,3")
        self.check("pred s0, 0, x1; say a; pred s0, 6; say b; pred zero, 0; say c", "a:0,2 b:1,2")

    def test_wspawn_starts_lane_0_and_waits_until_it_is_alone(self):
        self.check("tmc 1; wspawn 3, 1f; wspawn 9, 2f; wspawn 1, 2f; say c; tmc 0;"
                   "1: li a0, 40000; 3: addi a0, a0, -1; bnez a0, 3b; say a; tmc 0;"
                   "2: csrr a0, 0xcc1; slli a0, a0, 14; 4: addi a0, a0, -1; bnez a0, 4b; say b",
                   "a:4,8 b:4,8,12 c:0")

    def test_barriers_go_by_id(self):
        self.check("tmc 1; wspawn 4, 1f; 1: csrr a0, 0xcc1; andi a1, a0, 1; bnez a1, 2f;"
                   "bar 0, 2; say a; bar 0, 1; bar 0, 2; bar 1, 3; tmc 0;"
                   "2: li a1, 1; beq a0, a1, 3f; tmc 0; 3: bar 1, 3; say b",
                   "a:0,8 b:4")

    def test_barrier_across_cores(self):
        self.check("tmc 1; wspawn 2, 1f; 1: csrr a0, mhartid; slli a0, a0, 11;"
                   "2: addi a0, a0, -1; bgez a0, 2b; li a1, 0x10000; li a2, 1;"
                   "amoadd.w zero, a2, (a1); bar 0x80000001, 2; lw a0, 0(a1);"
                   "csrr a1, mhartid; bnez a1, 3f; show a0; 3:",
                   "4:0", "--cores", 2)

    def test_ecall_halts_the_core(self):
        self.check("tmc 1; wspawn 2, 1f; say a; ecall; say b; 1: j 1b", "a:0")


class PlainBranches(Checked):
    def test_one_warning_gives_the_line(self):
        body = "andi a0, s0, 1\nbeqz a0, 1f\nsay a; 1: say b; beqz s0, 2f; say c; 2:"
        self.check(body, "a:1,3 b:0,1,2,3 c:1,2,3", warnings=1)
        line = PROGRAM[:PROGRAM.index("BODY")].count("\n") + 2
        self.assertIn(f"vortex.s:{line} parts", vortex(build(body)).stderr)

    def test_instructions_for_the_warp_wait_for_all_paths(self):
        """The lane that strays is laid out after the rest, and so runs last."""
        stray = "; tmc 0; 8: say a; j 9b"
        self.check("beqz s0, 8f; 9: tmc 2; say b" + stray, "a:0 b:1", warnings=1)
        self.check("beqz s0, 8f; 9: bar 0, 1; say b" + stray, "a:0 b:0,1,2,3", warnings=1)
        self.check("split a1, s0; beqz s0, 8f; 9: join a1; say b" + stray, "a:0 b:0,1,2,3",
                   warnings=1)

    def test_a_split_has_the_stack_to_itself(self):
        self.check("slti a0, s0, 2; bnez a0, 2f; split a1, s0; j 3f; 1: join a1; tmc 0;"
                   "2: split a1, s0; show a1; join a1; tmc 0; 3: say a; j 1b", "a:3,2 0:1,0",
                   warnings=1)


class Failures(Checked):
    def test_unmatched_join(self):
        self.assertIn("vx.join a1 finds the split stack empty",
                      self.failure("li a1, 1; join a1", EXIT_ILLEGAL))

    def test_full_stack(self):
        self.assertIn("vx.split", self.failure("1: tmc -1; split a1, s0; j 1b", EXIT_ILLEGAL))

    def test_barrier_that_cannot_complete(self):
        message = self.failure("tmc 2; wspawn 2, 1f; 1: bar 1, 3", EXIT_STUCK)
        self.assertIn("deadlock: no thread can run, and thread 1 ", message)
        self.assertIn("waits at barrier 1, to which 2 of 3 warps have come", message)
        self.assertIn("is off, and the warp has stopped", message)
        self.assertIn("across 2 cores", self.failure("bar 0x80000000, 2", EXIT_STUCK))

    def test_two_spawners(self):
        self.assertIn("waits in wspawn", self.failure("wspawn 2, 1f; 1: wspawn 2, 1b", EXIT_STUCK))

    def test_bad_addresses(self):
        for code in ("lw a0, 0(zero)", "sw a0, 0x40(zero)", "li a0, -8192; sb a0, 0(a0)"):
            self.assertIn("bad address", self.failure(code, EXIT_BAD_ADDRESS))

    def test_the_option_is_named(self):
        for body in ("", "csrr a0, 0xfc1"):
            source = support.scratch_file("a.s", f".globl _start\n_start: {body}; .insn 0x0b\n")
            self.assertIn("--machine vortex",
                          support.rvsimt(support.compile_bare(source), status=EXIT_ILLEGAL).stderr)

    def test_options_that_do_not_fit(self):
        for options, message in ((["--lanes", 33], "room for 32 lanes"),
                                 (["--reconverge", "simty"], "its own mechanism")):
            self.assertIn(message, self.failure("", support.EXIT_REFUSED, *options))
        self.assertIn("--cores needs --machine vortex",
                      support.rvsimt("--cores", 2, build(""), status=support.EXIT_REFUSED).stderr)


class Machine(Checked):
    def test_shape(self):
        sizes = "tmc 1; csrr a0, 0xfc0; show a0; csrr a0, 0xfc1; show a0; csrr a0, 0xfc2; show a0"
        self.check(sizes, "4:0,0 1:0")
        self.check(sizes, "1:0,5 5:0,5 2:0,5", "--lanes", 1, "--warps", 5, "--cores", 2)

    def test_ids_and_masks(self):
        self.check("tmc 1; csrr a0, 0xcc2; beqz a0, 2f; wspawn 2, 1f; wspawn 1, 1f; 2: tmc 0;"
                   "1: tmc 4; .irp csr, 0xcc0, 0xcc1, 0xcc2, 0xcc3, 0xcc4\n"
                   "csrr a0, \\csr; show a0\n.endr", "2:22 1:22,22 3:22 4:22", "--cores", 2)

    def test_a_core_has_one_mscratch_and_its_own_local_memory(self):
        self.check("csrr a0, 0xcc2; add a0, a0, s0; csrw mscratch, a0; csrr a1, 0xfc3;"
                   "sw a0, 8(a1); tmc 1; bar 0x80000000, 2; bnez s0, 2f; wspawn 2, 1f; 2: tmc 0;"
                   "1: csrr a0, mscratch; csrr a1, 0xfc3; lw a1, 8(a1); add a0, a0, a1; show a0",
                   "4:3", "--cores", 2, "--lanes", 3, "--warps", 2)

    def test_local_memory_lies_above_the_stacks(self):
        for xlen, base in ((32, 0xffff0000), (64, 0x1ffff0000)):
            vortex(build(f"csrr a0, 0xfc3; li a1, {base}; sw a0, -4(a0); sub a0, a0, a1;"
                         "snez a0, a0; addi a0, a0, 7; sw a0, 0x88(zero)", xlen), status=7)

    def test_an_unfinished_line_is_printed(self):
        self.assertEqual(vortex(build("tmc 1; li a0, 'x'; sb a0, 0x7f(zero)")).stdout, "#63: x\n")

    def test_images(self):
        program = build("tmc 1; say a")
        raw, packed = program.with_suffix(".bin"), program.with_suffix(".vxbin")
        support.run(support.CROSS_PREFIX + "objcopy", "-O", "binary", program, raw)
        self.assertEqual(vortex(raw).stdout, "#0: a\n")
        for start in (0x20000, 0x180000000):
            packed.write_bytes(struct.pack("<2Q", start, start + 4096) + raw.read_bytes())
            self.assertEqual(vortex(packed).stdout, "#0: a\n")
        self.assertIn("--machine vortex", support.rvsimt(packed, status=125).stderr)
        packed.write_bytes(struct.pack("<2Q", 8, 4) + raw.read_bytes())
        self.assertIn("corrupt", vortex(packed, status=125).stderr)


if __name__ == "__main__":
    unittest.main()
