"""The mechanisms for ordinary binaries."""

import re
import statistics
import struct
import unittest

import support

SOURCE = support.TESTS / "mechanisms" / "divergent.c"
KERNELS = range(7)
TABLE, RECURSION, SPIN = 1, 4, 7
PLAIN_O2 = ("-freorder-blocks", "-fthread-jumps")

CALL_ABOVE = """
.globl _start
_start: csrr a0, mhartid
        beqz a0, tail
        jal f
tail:   li a0, 0
        li a7, 93
        ecall
f:      ret
"""

# The sides join below the branch, and one of them could end in a call that never returns.
JOIN_BELOW = """
.globl _start
_start: csrr a0, mhartid
        j branch
tail:   li a0, 0
        li a7, 93
        ecall
branch: beqz a0, tail
        bgez a0, tail
        jal forever
        ret
forever: j forever
"""

# One lane takes a detour in each of 10 rounds, and the others wait for it at `latch`.
DETOUR = """
.globl _start
_start: csrr a0, mhartid
        li a1, 10
round:  bnez a0, latch
detour: nop
latch:  addi a1, a1, -1
        bnez a1, round
        li a0, 0
        li a7, 93
        ecall
"""


def issues_of_tail(text, mechanism):
    program = support.compile_bare(support.scratch_file("tail.s", text))
    trace = support.rvsimt("--warps", 1, "--lanes", 4, "--reconverge", mechanism, "--trace", "-",
                           program)
    return trace.stderr.count("ecall")


def counters(mechanism, kernel, *flags, xlen=32, options=()):
    return support.statistics("--reconverge", mechanism, *options,
                              support.compile_hosted(SOURCE, *flags, xlen=xlen), kernel)


class Orders(unittest.TestCase):
    def test_callee_above_its_caller(self):
        self.assertEqual({name: issues_of_tail(CALL_ABOVE, name)
                          for name in support.ORDINARY_MECHANISMS},
                         {"depth-pc": 1, "simty": 2, "min-pc": 2, "min-sp-pc": 2, "takahashi": 2,
                          "lorie-strong": 1, "ipdom-stack": 1})

    def test_join_below_the_branch_needs_the_graph(self):
        self.assertEqual([issues_of_tail(JOIN_BELOW, name)
                          for name in ("depth-pc", "lorie-strong", "ipdom-stack")],
                         [2, 1, 1])

    def test_the_files_headers_are_not_taken_for_code(self):
        """They are loaded with the code. Here their padding reads as a jump into the loop."""
        program = support.compile_bare(support.scratch_file("detour.s", DETOUR), "-march=rv32imafd")
        image = bytearray(program.read_bytes())
        padding, detour = 12, image.index(struct.pack("<I", 0x13))
        image[padding:padding + 4] = struct.pack("<I", (detour - padding) << 20 | 0x6f)
        program.write_bytes(image)
        run = support.statistics("--warps", 1, "--lanes", 4, "--reconverge", "lorie-strong",
                                 program)
        self.assertEqual(run["warp_instructions"], 2 + 10 * 4 + 3)

    def test_each_thread_computes_what_the_main_thread_does(self):
        for flags, xlen in ((PLAIN_O2, 32), (("-Os", "-s", "-mcmodel=medany"), 64)):
            for kernel in KERNELS:
                work = {counters(name, kernel, *flags, xlen=xlen)["thread_instructions"]
                        for name in support.ORDINARY_MECHANISMS}
                self.assertEqual(len(work), 1, kernel)

    def test_ranks_undo_the_compilers_layout(self):
        ratios = [counters("lorie-strong", kernel, *PLAIN_O2)["warp_instructions"]
                  / counters("depth-pc", kernel, *PLAIN_O2)["warp_instructions"]
                  for kernel in KERNELS]
        print(f"lorie-strong needs {statistics.geometric_mean(ratios):.0%} "
              "of depth-pc's instructions")
        self.assertLess(statistics.geometric_mean(ratios), 0.7, ratios)

    def test_jump_tables_are_found(self):
        """Without the table, the cases would meet only on return."""
        for flags, xlen in (((), 32), (("-mcmodel=medany",), 64), (("-fPIC",), 32)):
            in_order = counters("depth-pc", TABLE, *flags, xlen=xlen)["warp_instructions"]
            for name in ("lorie-strong", "ipdom-stack"):
                self.assertLess(counters(name, TABLE, *flags, xlen=xlen)["warp_instructions"],
                                1.2 * in_order)

    def test_shared_sp_trades_memory_divergence_for_control_divergence(self):
        def measure(*options):
            report = support.scratch_path("report.html")
            run = counters("depth-pc", RECURSION, options=["--report", report, *options])
            return (run["simd_efficiency"],
                    float(re.search('stack_offsets">([0-9.]+)', report.read_text())[1]))

        own, shared = measure(), measure("--shared-sp")
        self.assertLess(shared[0], own[0])
        self.assertLess(shared[1], own[1])

    def test_stack_reports_its_depth(self):
        run = counters("ipdom-stack", RECURSION)
        self.assertGreater(run["max_depth"], 7)
        self.assertEqual(run["state_bits"], run["max_depth"] * (32 + 32 + 32))


class Messages(unittest.TestCase):
    def test_spin_lock_under_a_stack(self):
        program, place = (support.compile_hosted(SOURCE),
                          f"divergent.c:{support.marker_line(SOURCE, 'spin')}")
        for name in support.ORDINARY_MECHANISMS:
            result = support.rvsimt("--reconverge", name, program, SPIN,
                                    status=124 * (name == "ipdom-stack"))
            self.assertIn(place, result.stderr)

    def test_each_shows_its_own_state(self):
        program = support.compile_bare(support.scratch_file("call.s", CALL_ABOVE))
        for name, state in {"depth-pc": "relative call depths: 0 1 1", "simty": "stack used: 0 0 0",
                            "min-pc": r"PCs: \w+ (\w+) \1", "min-sp-pc": "PCs: .*\n +stack used:",
                            "takahashi": r"activity bits: 100\n +wake-up addresses: - (\w+) \1",
                            "lorie-strong": "block ranks: .*\n +call depths: 0 1 1",
                            "ipdom-stack": "stack entry 1: 011 at .*, rejoins at .*\n"
                                           " +stack entry 0: 111"}.items():
            result = support.rvsimt("--warps", 1, "--lanes", 3, "--reconverge", name, "--max-insns",
                                    3, program, status=124)
            self.assertRegex(result.stderr, state)


if __name__ == "__main__":
    unittest.main()
