"""--log-commits and --signature. The expected lines are worked out by hand."""

import re
import unittest

import support

PRELUDE = """
.option norelax
.option norvc
.macro ballot rd, rs; .insn r 0x0b, 5, 0x49, \\rd, \\rs, x0; .endm
.macro end; .insn r 0x0b, 5, 0x40, x0, x0, x0; .endm
.globl _start
_start:
"""
LINE = re.compile(r"core +(\d+): [03] 0x(\w+) \(0x\w+\) ?(.*)")


def build(text, xlen=32, *flags):
    """The code starts at 0x1000, and the data at 0x2000."""
    source = support.scratch_file("program.s", PRELUDE + text + "\n")
    return support.compile_bare(source, "-Wl,-Ttext=0x1000,-Tdata=0x2000", *flags, xlen=xlen)


def log_of(program, *options, status=0):
    path = support.scratch_path("log")
    support.rvsimt("--log-commits", path, *options, program, status=status)
    return path.read_text().splitlines()


def effects(text, lanes=1, xlen=32, status=0):
    """Gives (core, index of the instruction, what it did) for each line."""
    lines = log_of(build(text, xlen), "--warps", 1, "--lanes", lanes, status=status)
    return [(int(core), (int(pc, 16) - 0x1000) // 4, done)
            for core, pc, done in (LINE.fullmatch(line).groups() for line in lines)]


def only(index, lines):
    return [done for _, at, done in lines if at == index]


class CommitLogTest(unittest.TestCase):
    def test_whole_lines_on_rv32(self):
        program = build("""li t0, -2; lui a1, 2; sh t0, 2(a1); lb t1, 3(a1); lw zero, 0(a1)
                           .option rvc; c.li a0, 0; .option norvc; li a7, 93; ecall
                           .data; .word 0""")
        self.assertEqual(log_of(program), [
            "core   0: 3 0x00001000 (0xffe00293) x5  0xfffffffe",
            "core   0: 3 0x00001004 (0x000025b7) x11 0x00002000",
            "core   0: 3 0x00001008 (0x00559123) mem 0x00002002 0xfffe",
            "core   0: 3 0x0000100c (0x00358303) x6  0xffffffff mem 0x00002003",
            "core   0: 3 0x00001010 (0x0005a003) mem 0x00002000",
            "core   0: 3 0x00001014 (0x4501) x10 0x00000000",
            "core   0: 3 0x00001016 (0x05d00893) x17 0x0000005d",
            "core   0: 3 0x0000101a (0x00000073)"])

    def test_whole_lines_on_rv64(self):
        program = build("lui a1, 2; ld a1, 0(a1); end; .data; .dword -3", 64)
        self.assertEqual(log_of(program)[1], "core   0: 3 0x0000000000001004 (0x0005b583) "
                         "x11 0xfffffffffffffffd mem 0x0000000000002000")

    def test_a_line_for_each_active_lane_under_its_global_id(self):
        program = build("csrr t0, mhartid; andi t1, t0, 1; beqz t1, 1f; slli t2, t0, 4; 1: end")
        lines = [line for line in log_of(program, "--warps", 2, "--lanes", 2) if "100c" in line]
        self.assertEqual(lines, ["core   1: 3 0x0000100c (0x00429393) x7  0x00000010",
                                 "core   3: 3 0x0000100c (0x00429393) x7  0x00000030"])

    def test_flags_show_whenever_they_are_raised_and_in_spikes_order(self):
        lines = effects("""li t0, 1; fcvt.s.w f2, t0; li t0, 3; fcvt.s.w f3, t0
                           fdiv.s f1, f2, f3; fdiv.s f4, f2, f3; fadd.s f5, f2, f3
                           frflags t1; li t0, 0x48; fscsr t0; end""")
        self.assertEqual([done for _, _, done in lines[4:10]], [
            "f1  0xffffffff3eaaaaab c1_fflags 0x00000001",
            "c1_fflags 0x00000001 f4  0xffffffff3eaaaaab",
            "f5  0xffffffff40800000",
            "x6  0x00000001",
            "x5  0x00000048",
            "c1_fflags 0x00000008 c2_frm 0x00000002"])

    def test_each_lane_has_its_own_flags(self):
        lines = effects("""csrr t0, mhartid; fcvt.d.w f0, t0; li t0, 1; fcvt.d.w f1, t0
                           fdiv.d f0, f1, f0; end""", lanes=4)
        self.assertEqual(only(4, lines), [
            "f0  0x7ff0000000000000 c1_fflags 0x00000008", "f0  0x3ff0000000000000",
            "f0  0x3fe0000000000000", "f0  0x3fd5555555555555 c1_fflags 0x00000001"])

    def test_floats_in_integer_registers(self):
        program = build("li t0, 2; fcvt.s.w t1, t0; end", 32, "-march=rv32i_zfinx", "-mabi=ilp32")
        self.assertEqual(LINE.fullmatch(log_of(program)[1])[3], "x6  0x40000000")

    def test_atomics_show_each_lanes_own_store(self):
        lines = effects("""csrr t0, mhartid; addi t0, t0, -1; lui a1, 2
                           amoadd.w zero, t0, (a1); amomin.w t1, t0, (a1); end
                           .data; .word 10""", lanes=3)
        access = "mem 0x00002000 mem 0x00002000"
        self.assertEqual(only(3, lines), [f"{access} 0x{sum:08x}" for sum in (9, 9, 10)])
        self.assertEqual(only(4, lines), [f"x6  0x{old} {access} 0xffffffff"
                                          for old in ("0000000a", "ffffffff", "ffffffff")])

    def test_only_a_successful_sc_stores(self):
        lines = effects("""lui a1, 2; li t0, 7; lr.w t1, (a1); sc.w t0, t0, (a1)
                           lr.w t1, (a1); sc.w zero, a1, (a1); end; .data; .word 0""", lanes=2)
        self.assertEqual(only(3, lines),
                         ["x5  0x00000000 mem 0x00002000 0x00000007", "x5  0x00000001"])
        self.assertEqual(only(5, lines), ["mem 0x00002000 0x00002000", ""])

    def test_a_lane_that_waits_at_a_collective_gets_its_line_with_its_result(self):
        lines = effects("""csrr t0, mhartid; li t1, 1; bnez t0, 1f; ballot a2, t1; end
                           1: ballot a4, t1; end""", lanes=2)
        self.assertEqual(lines[6:8], [(0, 3, "x12 0x00000003 x13 0x00000000"),
                                      (1, 5, "x14 0x00000003 x15 0x00000000")])

    def test_a_collective_completes_when_its_last_member_ends(self):
        lines = effects("csrr t0, mhartid; li t1, 1; bnez t0, 1f; ballot a2, t1; 1: end", lanes=2)
        self.assertEqual(lines[6:], [(0, 3, "x12 0x00000001 x13 0x00000000"), (1, 4, ""),
                                     (0, 4, "")])

    def test_a_system_call_shows_its_result(self):
        self.assertEqual(only(2, effects("li a0, 99; li a7, 57; ecall; end")), ["x10 0xfffffff7"])

    def test_a_trapped_instruction_has_no_line(self):
        program = build("""li t0, 0x400; slli t0, t0, 2; addi t0, t0, 0x18; csrw mtvec, t0
                           .word 0; end
                           csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0
                           csrw mstatus, zero; mret""")
        self.assertEqual(log_of(program)[3:5], [
            "core   0: 3 0x0000100c (0x30529073) c773_mtvec 0x00001018",
            "core   0: 3 0x00001018 (0x341022f3) x5  0x00001010"])
        self.assertEqual(log_of(program)[-2:], [
            "core   0: 3 0x00001028 (0x30200073) c768_mstatus 0x00000080 c784_mstatush 0x00000000",
            "core   0: 0 0x00001014 (0x8000500b)"])

    def test_the_first_float_write_shows_mstatus_becoming_dirty(self):
        lines = effects("lui t0, 2; csrw mstatus, t0; fmv.w.x f1, zero; fmv.w.x f1, zero; end")
        self.assertEqual(only(2, lines) + only(3, lines),
                         ["f1  0xffffffff00000000 c768_mstatus 0x80006000",
                          "f1  0xffffffff00000000"])

    def test_a_faulting_instruction_has_no_line(self):
        self.assertEqual(effects("li t0, 1; amoadd.w t1, t0, (t0)", status=135),
                         [(0, 0, "x5  0x00000001")])

    def test_the_store_to_htif_has_its_line(self):
        lines = effects("""lui a1, 2; li t0, 1; sd t0, 0(a1); 1: j 1b
                           .data; .globl tohost; tohost: .dword 0""", xlen=64)
        self.assertEqual(lines[-1], (0, 2, "mem 0x0000000000002000 0x0000000000000001"))

    def test_a_wait_that_times_out_shows_the_final_result(self):
        source = support.scratch_file("wait.c", """
            #include <linux/futex.h>
            #include <pthread.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            static void *wait(void *word)
            {
                syscall(SYS_futex, word, FUTEX_WAIT, 0, &(struct timespec){0, 1000});
                return 0;
            }
            int main(void)
            {
                pthread_t thread;
                return pthread_create(&thread, 0, wait, &(int){0}) || pthread_join(thread, 0);
            }""")
        calls = [line for line in log_of(support.compile_linux(source)) if "(0x00000073)" in line]
        timed_out = [line[:13] for line in calls if line.endswith(f" x10 0x{2**64 - 110:x}")]
        self.assertEqual(timed_out, ["core   1: 0 0"])

    def test_a_hosted_program_has_a_line_for_every_thread_instruction(self):
        source = support.scratch_file("hosted.c", """
            #include <simt.h>
            static int total;
            static void kernel(void *unused)
            {
                for (unsigned i = 0; i < simt_global_id() % 3; i++)
                    __atomic_fetch_add(&total, 1, __ATOMIC_RELAXED);
                simt_barrier();
            }
            int main(void) { return simt_launch(kernel, 0, 3, 40) || total != 120; }""")
        path = support.scratch_path("log")
        stats = support.statistics("--log-commits", path, support.compile_hosted(source))
        lines = path.read_text().splitlines()
        self.assertEqual(len(lines), stats["main_instructions"] + stats["thread_instructions"])
        self.assertEqual({line[:12] for line in lines}, {f"core{i:4}: 0 " for i in range(120)})

    def test_a_dash_is_stderr(self):
        self.assertEqual(support.rvsimt("--log-commits", "-", build("end")).stderr,
                         "core   0: 3 0x00001000 (0x8000500b)\n")


class SignatureTest(unittest.TestCase):
    PROGRAM = """lui a1, 2; li t0, 0x1234abcd; sw t0, 4(a1); end
                 .data; begin_signature: .word 1, 2; .byte 3, 4; end_signature: .byte 5"""

    def test_a_word_per_line(self):
        for xlen in support.XLENS:
            path = support.scratch_path("signature")
            support.rvsimt("--signature", path, build(self.PROGRAM, xlen))
            self.assertEqual(path.read_text(), "00000001\n1234abcd\n00000403\n")

    def test_bad_labels_are_refused_and_the_file_stays(self):
        for data, message in (("", "no symbol begin_signature"),
                              ("begin_signature:", "no symbol end_signature"),
                              ("end_signature: .word 0; begin_signature:", "not a range")):
            path = support.scratch_file("signature", "earlier")
            result = support.rvsimt("--signature", path, build(f"end; .data; {data} .word 0"),
                                    status=support.EXIT_REFUSED)
            self.assertIn(message, result.stderr)
            self.assertEqual(path.read_text(), "earlier")

    def test_neither_output_overwrites_the_program_or_the_other(self):
        program, path = build(self.PROGRAM), support.scratch_path("output")
        before = program.read_bytes()
        for options in (["--signature", program], ["--log-commits", program],
                        ["--signature", path, "--log-commits", path]):
            support.rvsimt(*options, program, status=support.EXIT_REFUSED)
        self.assertEqual(program.read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
