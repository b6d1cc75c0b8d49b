"""An sc fails after a store to its word, even of the same value, and lr/sc loops come to an end.

The expected values follow from the Zalrsc chapter of the RISC-V specification, and from the rules
in docs/divergence.md where that leaves a choice.
"""

import struct
import unittest

import support
import test_lockstep
from differential import architecture

FAILS, SUCCEEDS = 1, 0

# Takes a number into a0. Lanes part between the lr and the sc, and the loop is constrained.
TAKE_A_NUMBER = """
    andi t2, s0, 1
    1: lr.w a0, (s1); addi t0, a0, 1
    beqz t2, 2f; nop; nop
    2: sc.w t0, t0, (s1); bnez t0, 1b
"""


def build(body, xlen=32):
    source = support.scratch_file("body.s", test_lockstep.PROGRAM.format(body=body))
    return support.compile_bare(source, f"-march={architecture(xlen)}", "-mno-relax", xlen=xlen)


def results(program, warps, lanes, *options, **run_options):
    """Each thread's a0."""
    output = support.rvsimt("--warps", warps, "--lanes", lanes, *options, program, binary=True,
                            **run_options).stdout
    return [value for value, in struct.iter_unpack("<i", output)]


class Stores(unittest.TestCase):
    """Memory is zero, and every store writes zero."""

    def check(self, store, expected, suffix="w", xlen=32, word="addi s2, s1, 8", **run_options):
        """Thread 0 reserves the word at s2, and the last thread runs `store`."""
        program = build(f"""
            {word}; fmv.w.x fa0, zero; fcvt.d.w fa1, zero
            csrr t2, 0xcf1; addi t2, t2, -1; barrier
            bnez s0, 1f; lr.{suffix} t1, (s2); 1: barrier
            bne s0, t2, 2f; {store}; 2: barrier
            bnez s0, 3f; sc.{suffix} a0, zero, (s2); 3:
        """, xlen)
        for warps, lanes, quantum in ((1, 1, 99), (1, 4, 99), (2, 1, 99), (2, 33, 1)):
            with self.subTest(store, warps=warps, lanes=lanes):
                found = results(program, warps, lanes, "--quantum", quantum, **run_options)
                self.assertEqual(found[0], expected)

    def test_stores_that_touch_the_word(self):
        for store in ("sw zero, 0(s2)", "sb zero, 3(s2)", "sh zero, -1(s2)", "sw zero, 3(s2)",
                      "fsw fa0, 0(s2)", "fsd fa1, -7(s2)", "amoor.w t1, zero, (s2)",
                      "lr.w t1, (s2); sc.w t1, zero, (s2)"):
            self.check(store, FAILS)
        self.check("sb zero, 7(s2)", FAILS, "d", 64)
        self.check("addi t0, s2, 4; lr.w t1, (t0); sc.w t1, zero, (t0)", FAILS, "d", 64)
        self.check("addi t0, s2, -4; amoadd.d t0, zero, (t0)", FAILS, "w", 64, "addi s2, s1, 12")

    def test_accesses_that_leave_it_alone(self):
        for access in ("nop", "lw t1, 0(s2)", "lr.w t1, (s2)", "sw zero, 4(s2)", "sb zero, -1(s2)",
                       "fsd fa1, -8(s2)", "addi t0, s2, 4; amoor.w t1, zero, (t0)"):
            self.check(access, SUCCEEDS)

    def test_a_word_on_a_stack(self):
        word = "bnez s0, 9f; addi t0, sp, -8; sw t0, 0(s1); 9: barrier; lw s2, 0(s1)"
        self.check("sw zero, 0(s2)", FAILS, word=word)
        self.check("sw zero, 4(s2)", SUCCEEDS, word=word)

    def test_a_system_call(self):
        self.check("li a0, 0; mv a1, s2; li a2, 4; li a7, 63; ecall", FAILS, stdin=bytes(4))

    def test_stores_by_a_whole_warp(self):
        """Each lane writes its neighbour's word, in a loop that has long run on a fast path."""
        for stride, offset in ((4, 0), (16, 0), (16, 4), (1024, 0), (1024, 4)):
            program = build(f"""
                .pushsection .bss; .balign 1024; wide: .space 65536; .popsection
                la s1, wide; li t0, {stride}; mul s2, s0, t0; add s2, s2, s1
                xori s3, s0, 1; mul s3, s3, t0; add s3, s3, s1
                li t2, 200; j 2f
                1: lr.w t1, (s2); li t2, 1
                2: sw zero, {offset}(s3); addi t2, t2, -1; bnez t2, 2b
                xori s4, s4, 1; bnez s4, 1b
                sc.w a0, zero, (s2)
            """)
            for lanes in (32, 64):
                self.assertEqual(results(program, 1, lanes),
                                 [SUCCEEDS if offset else FAILS] * lanes, (stride, offset))

    def test_a_second_sc_fails(self):
        program = build("lr.w t1, (s1); addi t0, s1, 4; sc.w t1, zero, (t0); sc.w a0, zero, (s1)")
        self.assertEqual(results(program, 1, 1), [FAILS])


class Loops(unittest.TestCase):
    def test_any_mechanism_and_quantum(self):
        program = build(TAKE_A_NUMBER)
        for mechanism in support.ORDINARY_MECHANISMS:
            for lanes, quantum in ((64, 1), (32, 2), (5, 3), (64, 16384)):
                found = results(program, 8, lanes, "--reconverge", mechanism, "--quantum", quantum)
                self.assertCountEqual(found, range(8 * lanes), (mechanism, quantum))
        self.assertCountEqual(results(program, 8, 32, "--timing"), range(8 * 32))

    def test_structured_mechanisms(self):
        source = support.scratch_file("loop.S", "#include <simt.inc>\n" + (
            test_lockstep.PROGRAM.format(body="""
                simt_loop
                lr.w a0, (s1); addi t0, a0, 1; sc.w t0, t0, (s1)
                simt_while t0
                simt_done
            """).replace("bnez    s0, finish", "seqz t0, s0; simt_if t0")
            .replace("finish:", "simt_fi;")))
        program = support.compile_hosted(source, "-nostdlib", f"-march={architecture(32)}",
                                         "-mno-relax")
        for mechanism in support.STRUCTURED_MECHANISMS:
            found = results(program, 3, 32, "--reconverge", mechanism, "--quantum", 1)
            self.assertCountEqual(found, range(3 * 32))

    def test_uncontended_loops_need_one_try_in_lockstep(self):
        program = build("""
            sh2add t0, s0, s1
            1: addi a0, a0, 1; lr.w t1, (t0); .rept 12; nop; .endr; sc.w t1, s0, (t0); bnez t1, 1b
        """)
        self.assertEqual(results(program, 16, 8, "--quantum", 1), [1] * 128)

    def test_more_words_than_the_monitor_holds(self):
        program = build("""
            .pushsection .bss; .balign 8; wide: .space 65536; .popsection
            la t0, wide; slli t1, s0, 6; add t0, t0, t1
            1: lr.w t1, (t0); addi t1, t1, 1; sc.w t1, t1, (t0); bnez t1, 1b
            lw a0, 0(t0)
        """)
        for quantum in (1, 2):
            self.assertEqual(results(program, 16, 64, "--quantum", quantum), [1] * 1024)

    def test_a_long_sequence(self):
        program = build("""
            1: lr.w a0, (s1); li t2, 500; 2: addi t2, t2, -1; bnez t2, 2b
            addi t0, a0, 1; sc.w t0, t0, (s1); bnez t0, 1b
        """)
        self.assertCountEqual(results(program, 2, 4, "--quantum", 7), range(8))

    def test_an_lr_and_an_sc_in_different_functions(self):
        """Counts the tries. Only an lr.aq that returns is at first taken for a mere load."""
        for load, tries in (("lr.w", 1), ("lr.w.aq", 2)):
            program = build(f"""
                1: addi a0, a0, 1; jal 2f; sc.w t1, zero, (s1); bnez t1, 1b; j 3f
                2: {load} t1, (s1); ret
                3:
            """)
            for jit in ("always", "never"):
                self.assertEqual(results(program, 1, 1, "--jit", jit), [tries])

    def test_a_thread_that_keeps_making_system_calls(self):
        program = build("""
            bnez s0, 2f
            1: lr.w a0, (s1); .rept 12; addi a0, a0, 1; .endr; sc.w t0, a0, (s1); bnez t0, 1b
            2: li a0, 1; li a2, 0; li a7, 64; ecall; lw a0, 0(s1); beqz a0, 2b
        """)
        self.assertEqual(results(program, 2, 1, "--quantum", 1), [12, 12])

    def test_single_steps_in_gdb(self):
        support.require_tool("gdb-multiarch")
        program = build("mv t1, s1; 1: lr.w a0, (s1); addi a0, a0, 5; sc.w t0, a0, (s1);"
                        "bnez t0, 1b; lw a3, 0(s1); done: j done")
        commands = ["stepi 30", "print $a3", "reverse-stepi 27", "stepi 27", "print $a3"]
        output = support.run(support.command_path("RVSIMT_GDB"), "-nx", "-batch", "--warps", 1,
                             "--lanes", 1, *(word for each in commands for word in ("-ex", each)),
                             program).stdout
        self.assertRegex(output, r"(?s)\$1 = 5\n.*\$2 = 5\n")


class Programs(unittest.TestCase):
    def output(self, options, *arguments, xlen=32):
        program = support.compile_hosted(support.TESTS / "isa" / "reservations.c", "-O2", xlen=xlen)
        return support.rvsimt(*options, program, *arguments).stdout

    def test_a_stack_loses_no_node(self):
        for xlen, quantum in ((32, 1), (32, 7), (64, 61), (32, 16384)):
            self.assertEqual(self.output(["-j", 1, "--quantum", quantum], "stack", 16, 100,
                                         xlen=xlen), "8 nodes, 0 shared\n")

    def test_writes_that_change_nothing(self):
        for quantum in (1, 5, 23):
            self.assertRegex(self.output(["-j", 1, "--quantum", quantum], "contend", 4, 300),
                             "^0 wrong")

    def test_several_host_threads(self):
        program = support.compile_hosted(support.TESTS / "isa" / "reservations.c", "-O2", xlen=32)
        for arguments, expected in ((["stack", 16, 300], "^8 nodes, 0 shared\n$"),
                                    (["contend", 4, 5000], "^0 wrong, some right\n$")):
            for result, _ in support.runs_until_parallel("-j", 2, program, *arguments):
                self.assertRegex(result.stdout, expected)

    def test_a_kernel_ends_the_main_threads_reservation(self):
        self.assertEqual(self.output([], "launches", 1, 30), "0 wrong\n")


if __name__ == "__main__":
    unittest.main()
