"""What QEMU cannot judge: lanes that interact, counters, code that writes code, and traps.

Each expected value is derived from the RISC-V specification and docs/simt-extension.md.
"""

import itertools
import struct
import unittest

import support
from differential import architecture

WIDTHS = (1, 4, 33, 64)
EXIT_ILLEGAL, EXIT_BREAKPOINT, EXIT_MISALIGNED = 132, 133, 135

# Runs `body` with the thread's id in s0 and zeroed memory at s1, then prints each thread's a0.
PROGRAM = """
        .macro  barrier
        .insn   r 0x0b, 5, 0x41, x0, x0, x0
        .endm

        .option norvc
        .globl  _start
_start: csrr    s0, mhartid
        la      s1, scratch
        {body}
        la      a1, results
        sh2add  t0, s0, a1
        sw      a0, 0(t0)
        barrier
        bnez    s0, finish
        li      a0, 1
        csrr    a2, 0xcf1
        slli    a2, a2, 2
        li      a7, 64
        ecall
finish: li      a0, 0
        li      a7, 93
        ecall

        .bss
        .balign 8
scratch: .space 4096
results: .space 4096
"""


class LockstepTest(unittest.TestCase):
    def runs(self, body, warps=1, options=(), xlens=support.XLENS, status=0):
        """Yields (description, lanes, each thread's a0) for every XLEN, back end and width."""
        source = support.scratch_file("lockstep.s", PROGRAM.format(body=body))
        for xlen, back_end, lanes in itertools.product(xlens, support.back_ends(), WIDTHS):
            program = support.compile_bare(source, f"-march={architecture(xlen)}", "-mno-relax",
                                           xlen=xlen)
            output = support.rvsimt("--simd", back_end, "--warps", warps, "--lanes", lanes,
                                    *options, program, binary=True, status=status).stdout
            values = [value for value, in struct.iter_unpack("<i", output)]
            yield f"RV{xlen}, {back_end}, {lanes} lanes", lanes, values

    def check(self, body, expected, warps=1, **options):
        """`expected(thread, lanes)` gives that thread's a0."""
        for description, lanes, values in self.runs(body, warps, **options):
            self.assertEqual(values, [expected(thread, lanes) for thread in range(warps * lanes)],
                             description)

    def check_trap(self, body, status, **options):
        with self.subTest(body):
            for description, _, values in self.runs(body, status=status, **options):
                self.assertEqual(values, [], description)


class Reservations(LockstepTest):
    def test_the_first_lane_on_a_word_succeeds(self):
        for value in ("s0", "zero"):  # Even a store that changes nothing ends the others' claims.
            self.check(f"""
                srli t0, s0, 2; sh2add t0, t0, s1
                lr.w t1, (t0); sc.w a0, {value}, (t0); snez a0, a0
            """, lambda thread, lanes: int(thread % 4 != 0))

    def test_only_the_successful_lane_stores(self):
        self.check("addi t0, s0, 7; lr.w t1, (s1); sc.w t1, t0, (s1); lw a0, 0(s1)",
                   lambda thread, lanes: 7)

    def test_doublewords(self):
        self.check("""
            addi t0, s0, 7; slli t0, t0, 32; lr.d t1, (s1); sc.d t1, t0, (s1); snez t1, t1
            lw a0, 4(s1); add a0, a0, t1
        """, lambda thread, lanes: 7 + (thread != 0), xlens=[64])

    def test_a_retry_loop_hands_out_each_number_once(self):
        body = "1: lr.w a0, (s1); addi t0, a0, 1; sc.w t0, t0, (s1); bnez t0, 1b"
        for quantum in (1, 2, 1000):
            for description, lanes, values in self.runs(body, 3, ("--quantum", quantum)):
                self.assertCountEqual(values, range(3 * lanes), description)

    def test_another_threads_store_ends_a_reservation(self):
        self.check("""
            sh2add t0, s0, s1; lr.w t1, (t0); barrier
            xori t1, s0, 1; sh2add t1, t1, s1; sw s1, 0(t1); barrier
            sc.w a0, zero, (t0); snez a0, a0
        """, lambda thread, lanes: 1, warps=2)

    def test_a_reservation_covers_only_its_address(self):
        self.check("lr.w t1, (s1); addi t0, s1, 1024; sc.w a0, s0, (t0); snez a0, a0",
                   lambda thread, lanes: 1)


class Stacks(LockstepTest):
    def test_a_pointer_into_another_warps_stack(self):
        body = """
            addi sp, sp, -16; slli t0, s0, 8; sw t0, 0(sp); sw zero, 4(sp)
            sh3add t0, s0, s1; {store} sp, 0(t0)
            barrier
            csrr t0, 0xcf1; addi t0, t0, -1; sub t0, t0, s0  # the thread at the other end
            sh3add t0, t0, s1; {load} t1, 0(t0)
            lw t0, 1(t1); addi t2, t1, 4; amoadd.w zero, t0, (t2)
            barrier
            lw a0, 4(sp)
        """
        for xlen, store, load in ((32, "sw", "lw"), (64, "sd", "ld")):
            self.check(body.format(store=store, load=load), lambda thread, lanes: thread, warps=3,
                       xlens=[xlen])


class CodeThatWritesCode(LockstepTest):
    def test_an_instruction_that_has_already_run(self):
        self.check("""
            li t2, 3; la t0, 1f
            1: addi a0, a0, 1
            lw t1, 0(t0); lui t3, 0x1000; add t1, t1, t3; sw t1, 0(t0); fence.i  # immediate += 16
            addi t2, t2, -1; bnez t2, 1b
        """, lambda thread, lanes: 1 + 17 + 33)

    def test_the_next_instruction(self):
        self.check("""
            j 2f; 1: addi a0, s0, 5
            2: lw t1, 1b; sw t1, 3f, t0; fence.i
            3: li a0, -1
        """, lambda thread, lanes: thread + 5)

    def test_a_function_of_its_own_for_each_thread(self):
        self.check("""
            sh3add t0, s0, s1
            slli t1, s0, 20; addi t1, t1, 0x513; sw t1, 0(t0)  # li a0, <thread>
            li t1, 0x8067; sw t1, 4(t0)                        # ret
            fence.i; jalr ra, 0(t0)
        """, lambda thread, lanes: thread, warps=2)

    def test_code_that_another_warp_has_run(self):
        self.check("""
            j 3f; 1: addi a0, a0, 1; ret; 2: addi a0, a0, 100
            3: jal 1b; barrier
            bnez s0, 4f; lw t1, 2b; sw t1, 1b, t0
            4: barrier; fence.i; jal 1b
        """, lambda thread, lanes: 101, warps=3)


class Counters(LockstepTest):
    DIVERGE = "andi t0, s0, 1; beqz t0, 1f; nop; nop; nop; 1:"

    def test_both_start_at_zero(self):
        # Three instructions come before the body.
        self.check("rdinstret a0", lambda thread, lanes: 3, warps=2)
        self.check("rdcycle a0", lambda thread, lanes: 3, warps=2)

    def test_instret_counts_the_threads_own_instructions(self):
        self.check(f"rdinstret s2; {self.DIVERGE} rdinstret a0; sub a0, a0, s2",
                   lambda thread, lanes: 6 if thread % 2 else 3, warps=2)
        for name in ("instret", "minstret"):
            self.check(f"{self.DIVERGE} j 9f; 9: csrr a0, {name}",
                       lambda thread, lanes: 9 if thread % 2 else 6, warps=2)

    def test_cycle_counts_the_warps_instructions(self):
        self.check(f"rdcycle s2; {self.DIVERGE} rdcycle a0; sub a0, a0, s2",
                   lambda thread, lanes: 6 if lanes > 1 or thread % 2 else 3, warps=2)

    def test_counts_carry_across_turns(self):
        loop = "addi t0, s0, 2000; {0} s2; 1: addi t0, t0, -1; bnez t0, 1b; {0} a0; sub a0, a0, s2"
        for options in ((), ("--quantum", 7)):
            self.check(loop.format("rdinstret"), lambda thread, lanes: 1 + 2 * (2000 + thread),
                       warps=2, options=options)
            self.check(loop.format("rdcycle"),
                       lambda thread, lanes: 1 + 2 * (2000 + (thread // lanes + 1) * lanes - 1),
                       warps=2, options=options)

    def test_high_halves(self):
        self.check("rdinstreth a0; rdcycleh t0; or a0, a0, t0; rdtimeh t0",
                   lambda thread, lanes: 0, xlens=[32])

    def test_time_advances(self):
        self.check("rdtime t0; 1: rdtime a0; beq a0, t0, 1b; sub a0, a0, t0; sgtz a0, a0",
                   lambda thread, lanes: 1, xlens=[64])


class Traps(LockstepTest):
    IN_LAST_LANE = "csrr t0, 0xcf6; addi t0, t0, -1; bne s0, t0, 1f; {}; 1:"

    def test_misaligned_atomics(self):
        for code in ("amoadd.w a0, s0, (s1)", "lr.w a0, (s1)", "sc.w a0, s0, (s1)"):
            self.check_trap(self.IN_LAST_LANE.format("addi s1, s1, 2") + code, EXIT_MISALIGNED)
        self.check_trap("addi s1, s1, 4; amoswap.d a0, s0, (s1)", EXIT_MISALIGNED, xlens=[64])

    def test_an_inactive_lanes_address_is_ignored(self):
        self.check("""
            andi t0, s0, 1; beqz t0, 1f; li s1, 1
            1: bnez t0, 2f; amoadd.w a0, zero, (s1); lw a0, 0(s1); sw a0, 0(s1)
            2: add a0, a0, s0
        """, lambda thread, lanes: thread)

    def test_an_invalid_frm_traps_only_where_it_is_used(self):
        for mode in (5, 6, 7):
            prepare = self.IN_LAST_LANE.format(f"fsrmi {mode}")
            self.check_trap(prepare + "fadd.s fa0, fa0, fa0", EXIT_ILLEGAL)
        self.check("fsrmi 5; fcvt.s.w fa0, s0, rne; fneg.s fa0, fa0; fcvt.w.s a0, fa0, rtz",
                   lambda thread, lanes: -thread)

    def test_illegal_instructions(self):
        for code in (".2byte 0, 0", ".4byte 0xffffffff", "sret",
                     ".insn r 0x53, 5, 0, fa0, fa0, fa0",  # fadd.s with a reserved rounding mode
                     "csrw cycle, s0", "csrsi 0xcf0, 1", "csrr a0, 0x123"):
            self.check_trap(code, EXIT_ILLEGAL)

    def test_instructions_of_the_other_xlen(self):
        self.check_trap(".insn r 0x3b, 0, 0, a0, a0, a0", EXIT_ILLEGAL, xlens=[32])  # addw
        self.check_trap(".insn i 0x13, 1, a0, a0, 32", EXIT_ILLEGAL, xlens=[32])  # slli by 32
        self.check_trap("csrr a0, 0xc80", EXIT_ILLEGAL, xlens=[64])  # cycleh

    def test_breakpoints(self):
        self.check_trap("ebreak", EXIT_BREAKPOINT)
        self.check_trap(".option rvc; c.ebreak; c.nop", EXIT_BREAKPOINT)


if __name__ == "__main__":
    unittest.main()
