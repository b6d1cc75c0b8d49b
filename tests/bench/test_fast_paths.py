"""Lands on each side of the engine's fast paths. QEMU runs the same threads one by one."""

import itertools
import unittest

import support
import workloads

# Each runs on registers that the one before may just have written. Branches skip one instruction.
COMPUTING = ["lui {d}, 0x8a5c3", "addi {d}, {s}, -77", "add {d}, {s}, {t}", "sub {d}, {s}, {t}",
             "slli {d}, {s}, 5", "srli {d}, {s}, 3", "andi {d}, {s}, 0x5a5", "and {d}, {s}, {t}",
             "or {d}, {s}, {t}", "xor {d}, {s}, {t}", "mul {d}, {s}, {t}", "lw {d}, 4(%[own])",
             "lh {d}, 2(%[own])", "lbu {d}, 1(%[own])", "sw {s}, 4(%[own])", "sb {s}, 2(%[own])"]
COMPUTING_64 = ["addiw {d}, {s}, 9", "addw {d}, {s}, {t}", "slliw {d}, {s}, 7", "srliw {d}, {s}, 2",
                "mulw {d}, {s}, {t}", "ld {d}, 0(%[own])", "sd {s}, 0(%[own])"]
JUMPING = [f"{name} {{s}}, {{t}}, 1f" for name in ("beq", "bne", "blt", "bge", "bltu", "bgeu")]

PAIRS = """
#include "spmd.h"
static unsigned long long memory[256];
static u32 results[256];

static void body(unsigned tid)
{
    unsigned long a = mix32(tid), b = tid % 4 ? mix32(~tid) : a, sum = 0;
    unsigned long long on_stack = tid;
    if (tid % 32 != 5 || tid < 128)
        __asm__ volatile(CODE : [a] "+r"(a), [b] "+r"(b), [sum] "+r"(sum)
                         : [own] "r"(tid < 192 ? &memory[tid] : &on_stack) : "memory");
    results[tid] = sum ^ (unsigned long long)sum >> 32;
}

unsigned workload(void)
{
    spmd(body, 256);
    return checksum(results, sizeof results);
}
"""


def pairs_program(xlen):
    random = support.seeded_random("pairs", xlen)
    instructions = COMPUTING + (COMPUTING_64 if xlen == 64 else []) + JUMPING
    lines = []
    for pair in itertools.product(instructions, instructions + ["j 1f"]):
        lines += [text.format(**{name: random.choice(["%[a]", "%[b]"]) for name in "dst"})
                  for text in pair]
        lines += ["xori %[a], %[a], 1", "1: add %[sum], %[sum], %[a]", "xor %[a], %[a], %[sum]",
                  "sub %[sum], %[sum], %[b]", "add %[b], %[b], %[sum]"]
    code = "\n".join(f'"{line}\\n"' for line in lines)
    return support.scratch_file("pairs.c", PAIRS.replace("CODE", code))


class FastPaths(unittest.TestCase):
    def test_every_pair_of_instructions(self):
        for xlen in support.XLENS:
            workloads.check_against_qemu(self, pairs_program(xlen), xlen, (1, 32))

    def test_address_patterns_and_division(self):
        for xlen in support.XLENS:
            workloads.check_against_qemu(self, "near_misses", xlen, (1, 24, 32, 64))


if __name__ == "__main__":
    unittest.main()
