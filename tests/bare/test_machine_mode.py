"""Traps and Zfinx. Expected values are from the privileged specification."""

import unittest

import support

# The handler leaves mcause in s1, mtval in s2 and mstatus in s3, and skips the instruction.
PROGRAM = """
.option norvc
.macro barrier
.insn r 0x0b, 5, 0x41, x0, x0, x0
.endm
.globl _start
_start: la t0, handler
        csrw mtvec, t0
        la s0, tohost
        {body}
        slli a0, a0, 1
        ori a0, a0, 1
1:      sw a0, 0(s0)
        sw zero, 4(s0)
        j 1b
handler: csrr s1, mcause
        csrr s2, mtval
        csrr s3, mstatus
        csrr t0, mepc
        addi t0, t0, 4
        csrw mepc, t0
        mret
.data
.balign 8
tohost: .dword 0
fromhost: .dword 0
seen:   .word 0, 0
"""


class MachineMode(unittest.TestCase):
    def check(self, body, status, options=(), zfinx=False):
        """The program ends with the status that `body` leaves in a0."""
        for xlen in support.XLENS:
            source = support.scratch_file("trap.s", PROGRAM.format(body=body.replace(";", "\n")))
            flags = [f"-march=rv{xlen}im_zicsr_zfinx",
                     "-mabi=" + ("ilp32" if xlen == 32 else "lp64")]
            program = support.compile_bare(source, "-mno-relax", *(flags if zfinx else []),
                                           xlen=xlen)
            result = support.rvsimt(*options, program, status=status)
            self.assertEqual(result.stderr, "")
        return result.stdout

    def test_causes(self):
        for instruction, cause in (("ecall", 11), ("ebreak", 3), ("csrw satp, zero", 2),
                                   ("lw a0, 8(zero)", 5),
                                   ("sw a0, 8(zero)", 7),
                                   ("addi a1, sp, -2; amoadd.w a0, a0, (a1)", 6),
                                   ("addi a1, sp, -2; sc.w a0, a0, (a1)", 6),
                                   ("addi a1, sp, -2; lr.w a0, (a1)", 4)):
            self.check(f"{instruction}; mv a0, s1", cause)
        self.check("lw a0, 40(zero); mv a0, s2", 40)

    def test_user_mode_and_status_bits(self):
        self.check("la t0, 2f; csrw mepc, t0; csrwi mstatus, 0; mret; 2: ecall; mv a0, s1", 8)
        self.check("csrsi mstatus, 8; ecall; srli a0, s3, 7; andi a0, a0, 63; "
                   "csrr a1, mstatus; andi a1, a1, 8; or a0, a0, a1", 0b110001 | 8)

    def test_only_the_faulting_lanes_trap(self):
        body = ("csrr a1, mhartid; neg a1, a1; and a1, a1, s0; lw a0, 0(a1);"
                "barrier; sw s1, 16(s0); csrr a1, mhartid; bnez a1, 2f; sw s1, 20(s0); "
                "2: lw a0, 16(s0); lw a1, 20(s0);"
                "slli a1, a1, 4; add a0, a0, a1")
        self.check(body, 5 << 4, options=["--warps", 1, "--lanes", 2])

    def test_an_address_that_wraps_round_to_ram(self):
        """One load has bases of 4, 0 and -4, or 4 more in odd lanes."""
        source = support.scratch_file("wrap.s", """
            .word 1, 2, 4, 8
            .globl _start
            _start: csrr t1, mhartid; andi t1, t1, 1; slli t1, t1, 2; li t0, 4; li a0, 0
            1: add t2, t0, t1; lw t2, 4(t2); add a0, a0, t2; addi t0, t0, -4; addi t3, t0, 4
            bgez t3, 1b
            li t2, 7; srli t1, t1, 2; sll t2, t2, t1; sub a0, a0, t2; li a7, 93; ecall""")
        for xlen in support.XLENS:
            program = support.compile_bare(source, "-Wl,-Ttext=0", xlen=xlen)
            for options in ([], ["--warps", 1], ["--warps", 1, "--lanes", 3]):
                self.assertEqual(support.rvsimt(*options, program).stderr, "")

    def test_zfinx(self):
        self.check("li a1, 3; fcvt.s.w a1, a1; li a2, 0x40000000; "
                   "fmadd.s a2, a1, a2, a1; fsgnjn.s a2, a2, a2;"
                   "flt.s a3, a2, zero; fcvt.w.s a0, a2; neg a0, a0; add a0, a0, a3", 10,
                   zfinx=True)


if __name__ == "__main__":
    unittest.main()
