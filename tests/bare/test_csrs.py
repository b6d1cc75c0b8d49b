"""Machine mode's CSRs and privilege checks. Expected values are from the privileged specification.

A failing program exits with the number of the expectation that it has failed, counted from 1.
"""

import unittest

import support

PROGRAM = r"""
.option norvc
.equ MPP, 0x1800; .equ FS, 0x6000; .equ INITIAL, 0x2000; .equ CLEAN, 0x4000
.equ MPRV, 1 << 17; .equ TW, 1 << 21; .equ SD, 1 << (XLEN - 1)
.equ count, 0

.macro expect register, value
        .equ count, count + 1
        li t5, \value; li t6, count; bne \register, t5, end
.endm
.macro field csr, mask, value
        csrr t3, \csr; li t4, \mask; and t3, t3, t4; expect t3, \value
.endm
.macro put csr, value
        li t3, \value; csrw \csr, t3
.endm
.macro traps cause, instruction:vararg
        li s1, 0; \instruction; expect s1, \cause
.endm
.macro legal instruction:vararg
        traps 0, \instruction
.endm
.macro illegal instruction:vararg
        traps 2, \instruction
.endm
.macro to_user_mode
        li t3, MPP; csrc mstatus, t3; la t3, 9f; csrw mepc, t3; mret; 9:
.endm

.globl _start
_start: la t0, handler; csrw mtvec, t0
        BODY
        li t6, 0
end:    mv a0, t6; li a7, 93; ecall

# It leaves mcause in s1 and mtval in s2, and goes on. After an ebreak, that is in machine mode.
handler: csrr s1, mcause; csrr s2, mtval
        csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0
        li t0, 3; bne s1, t0, 1f
        li t0, MPP; csrs mstatus, t0
1:      mret
"""

FLOAT_WRITES = ("fmv.w.x f1, zero", "fld f1, -8(sp)", "fadd.d f1, f2, f3", "csrwi frm, 1",
                "csrwi fflags, 1")
FLOAT_READS = ("fsw f1, -8(sp)", "fmv.x.w a0, f1", "fclass.d a0, f1", "csrr a0, fcsr")
# Lanes that run alone, in step with others, and on several host threads.
SETTINGS = ([], ["--warps", 1, "--lanes", 3], ["--warps", 2, "--jobs", 2])


def build(body, xlen, *flags):
    text = PROGRAM.replace("BODY", body).replace("XLEN", str(xlen))
    return support.compile_bare(support.scratch_file("csrs.s", text), "-mno-relax", *flags,
                                xlen=xlen)


class Checked(unittest.TestCase):
    def check(self, *steps, xlens=support.XLENS, settings=SETTINGS):
        for xlen in xlens:
            program = build("\n".join(steps), xlen)
            for options in settings:
                self.assertEqual(support.rvsimt(*options, program).stderr, "")


class Floats(Checked):
    def test_they_start_on(self):
        self.check(*(f"legal {each}" for each in FLOAT_WRITES + FLOAT_READS))

    def test_off_makes_them_illegal(self):
        self.check("csrw mstatus, zero",
                   *(f"illegal {each}" for each in FLOAT_WRITES + FLOAT_READS),
                   "illegal flt.s a0, f1, f2", "expect s2, 0xa0209553", "field mstatus, FS | SD, 0")

    def test_only_a_write_makes_them_dirty(self):
        for state in ("INITIAL", "CLEAN"):
            self.check(*(f"put mstatus, {state}; {each}; field mstatus, FS | SD, {state}"
                         for each in FLOAT_READS),
                       *(f"put mstatus, {state}; fmv.x.w a0, f1; {each}; "
                         "field mstatus, FS | SD, FS | SD" for each in FLOAT_WRITES))

    def test_code_that_has_run_before(self):
        self.check("j 2f; 1: fadd.s f1, f1, f1; ret; 2:", "legal jal 1b", "csrw mstatus, zero",
                   "illegal jal 1b", "put mstatus, CLEAN", "legal jal 1b", "field mstatus, FS, FS")

    def test_each_lane_has_its_own(self):
        self.check("csrr s3, mhartid; andi s3, s3, 1; slli t0, s3, 13; csrw mstatus, t0",
                   "li s1, 0; fmv.w.x f1, s3; slli t0, s3, 1; add s1, s1, t0; expect s1, 2",
                   "csrr t0, mstatus; sltz t0, t0; sub t0, t0, s3; expect t0, 0",
                   settings=[["--warps", 2, "--reconverge", name]
                             for name in support.ORDINARY_MECHANISMS])

    def test_zfinx_has_no_switch(self):
        support.rvsimt(build("put mstatus, FS; field mstatus, FS | SD, 0; csrw mstatus, zero;"
                             "legal fadd.s a0, a1, a2; legal csrwi frm, 1; field misa, 0x28, 0",
                             32, "-march=rv32i_zicsr_zfinx", "-mabi=ilp32"))

    def test_the_message_names_the_switch(self):
        program = build("csrw mtvec, zero; csrw mstatus, zero; fmv.w.x f1, zero", 32)
        self.assertIn("mstatus.FS", support.rvsimt(program, status=132).stderr)


class Fields(Checked):
    def test_status(self):
        self.check("put mstatus, -1",
                   "field mstatus, 0x7fffffff, 0x88 | MPP | FS | MPRV | TW",
                   "put mstatus, 0x800; field mstatus, MPP, MPP",
                   "put mstatus, 0; put mstatus, 0x1000; field mstatus, MPP, 0")
        self.check("put mstatus, 0; field mstatus, -1, 2 << 32", xlens=[64])

    def test_mret_clears_mprv_only_for_user_mode(self):
        self.check("put mstatus, MPRV; ebreak; field mstatus, MPRV, MPRV",
                   "to_user_mode; ebreak; field mstatus, MPRV, 0")

    def test_illegal_values_are_not_kept(self):
        self.check("put mepc, 7; field mepc, -1, 6", "put mie, -1; field mie, -1, 0x888",
                   "put mip, -1; field mip, -1, 0",
                   "put mcountinhibit, 7; field mcountinhibit, 7, 5",
                   "csrsi mtvec, 3; field mtvec, 3, 1; traps 3, ebreak")

    def test_misa(self):
        letters = sum(1 << ord(letter) - ord("A") for letter in "ABCDFIMUX")
        self.check(f"put misa, 0; field misa, -1, (XLEN / 32) << (XLEN - 2) | {letters}")
        program = support.compile_bare(
            support.scratch_file("e.s", ".globl _start; _start: csrr a0, misa; srli a0, a0, 4;"
                                 "andi a0, a0, 0x11; li t0, 93; ecall\n"),
            "-march=rv32e_zicsr", "-mabi=ilp32e")
        support.rvsimt(program, status=1)

    def test_those_that_must_exist(self):
        everywhere = [0x30a, 0x320, *range(0x323, 0x340), *range(0x3a0, 0x3b0, 2),
                      *range(0x3b0, 0x3f0), *range(0xb03, 0xb20), 0xf11, 0xf12, 0xf13, 0xf15]
        on_rv32 = [0x310, 0x31a, *range(0x3a1, 0x3b0, 2), *range(0xb83, 0xba0)]
        for xlen in support.XLENS:
            self.check(*(f"legal csrr a0, {csr}" for csr in everywhere),
                       *(f"traps {0 if xlen == 32 else 2}, csrr a0, {csr}" for csr in on_rv32),
                       *(f"illegal csrr a0, {csr}" for csr in (0x100, 0x321, 0x3f0, 0xb01)),
                       "illegal csrw 0xf15, zero", xlens=[xlen], settings=[[]])

    def test_mtval_is_the_part_that_lies_outside_memory(self):
        self.check("li a1, 0xffe; traps 5, lw a0, 0(a1)", "expect s2, 0xffe",
                   "li a1, 0x1002; traps 4, lr.w a0, (a1)", "expect s2, 0x1002")
        self.check("li a1, 0xb0000000; traps 7, sw a0, -1(a1)", "expect s2, 0xb0000000",
                   xlens=[32], settings=[[]])


class UserMode(Checked):
    def test_machine_mode_is_out_of_reach(self):
        self.check("j 2f; 1: csrr a0, mhartid; ret; 2:", "legal jal 1b", "to_user_mode",
                   "illegal jal 1b", "illegal csrr a0, mstatus", "illegal csrw mscratch, zero",
                   "illegal csrr a0, mcycle", "illegal mret", "legal csrr a0, fcsr", "legal wfi",
                   "traps 3, ebreak", "legal jal 1b")

    def test_tw(self):
        self.check("put mstatus, TW; legal wfi; to_user_mode; illegal wfi")

    def test_menvcfg(self):
        users = {0x10: ["inval"], 0x40: ["clean", "flush"], 0x80: ["zero"]}
        self.check(".option arch, +zicbom, +zicboz; addi a1, sp, -128",
                   *(f"put menvcfg, {bit}; to_user_mode;"
                     + "".join(f"traps {0 if each in allowed else 2}, cbo.{each} 0(a1);"
                               for each in sum(users.values(), [])) + "ebreak"
                     for bit, allowed in users.items()),
                   "li a1, 0x44; traps 7, cbo.zero 0(a1); expect s2, 0x44",
                   "traps 7, cbo.clean 0(a1)")

    def test_mcounteren(self):
        counters = ("cycle", "time", "instret", "hpmcounter3")
        self.check(*(f"put mcounteren, {1 << bit}; to_user_mode;"
                     + "".join(f"traps {0 if each == allowed else 2}, csrr a0, {each};"
                               for each in counters) + "ebreak"
                     for bit, allowed in enumerate(counters)))


class Counters(Checked):
    def test_a_write_takes_the_place_of_the_increment(self):
        self.check(*(f"put m{name}, 100; csrr a0, m{name}; nop; csrr a1, {name};"
                     "expect a0, 100; expect a1, 102" for name in ("cycle", "instret")))

    def test_halves(self):
        self.check("put minstreth, 7; put minstret, -1; csrr a0, minstreth; csrr a1, instreth;"
                   "csrr a2, minstret; expect a0, 7; expect a1, 8; expect a2, 1", xlens=[32])

    def test_inhibiting(self):
        self.check("csrwi mcountinhibit, 4; put minstret, 50; put mcycle, 0; nop;"
                   "csrr a0, minstret; csrr a1, mcycle; expect a0, 50; expect a1, 2",
                   "csrwi mcountinhibit, 0; nop; nop; csrr a0, minstret; expect a0, 52")

    def test_an_instruction_that_traps_does_not_retire(self):
        self.check(*(f"la t0, 1f; csrw mtvec, t0; csrwi minstret, 0; {each};"
                     "1: csrr a0, minstret; expect a0, 0"
                     for each in ("ebreak", "unimp", "lw a0, 0(zero)", "ecall")))


if __name__ == "__main__":
    unittest.main()
