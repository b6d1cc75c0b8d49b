"""Random loops whose lanes' addresses crowd the host's cache, so that they go through tiles.

Each thread writes only its own bytes, so QEMU, which runs the threads one by one, is the oracle.
"""

import unittest

import support
import workloads

KERNELS = 120

PROGRAM = """
#include "spmd.h"
enum { THREADS = 256, CHUNK = 2048, ROUNDS = 100 };
static _Alignas(256) u8 chunks[(2 * THREADS + 2) * CHUNK];
static const u32 table[18 * 512 / 4 + CHUNK / 4] = {1, 2, [100] = 3, [700] = 4, [1500] = 5};
static u32 results[THREADS];

static void init(unsigned tid)
{
    ((u32 *)chunks)[tid] = mix32(tid);
}

/* The first two of every 32 threads write alternate words of one strip. */
static void share_a_strip(unsigned tid)
{
    volatile u32 *own = (u32 *)(chunks + CHUNK * (tid - (tid % 32 == 1))) + (tid % 32 == 1);
    for (u32 i = 0; i < ROUNDS; i++)
        own[2 * i] += tid;
}

/* The first of 32 comes late, and reads what the last reads. */
static void join_late(unsigned tid)
{
    volatile u32 *own = (u32 *)(chunks + CHUNK * (tid % 32 ? tid : tid + 31));
    for (u32 i = 0; i < ROUNDS; i++) {
        if (tid % 32 || i > 10)
            results[tid] += own[i];
    }
}

/* The first of 32 reads a word that begins below the lowest strip and ends in it. */
static void straddle(unsigned tid)
{
    volatile u8 *own = chunks + CHUNK * (tid + 1);
    for (u32 i = 0, word; i < ROUNDS; i++) {
        own[i % 4] = i;
        if (tid % 32 == 0 && i % 16 == 0) {
            __asm__ volatile("lw %0, -3(%1)" : "=r"(word) : "r"(own) : "memory");
            results[tid] += word;
        }
    }
}

KERNELS

unsigned workload(void)
{
    static void (*const kernels[])(unsigned) = {share_a_strip, join_late, straddle, NAMES};
    u32 sum = 0;
    spmd(init, sizeof chunks / 4);
    for (u32 i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        spmd(kernels[i], THREADS);
        sum = 31 * sum + checksum(results, sizeof results);
    }
    return sum + checksum(chunks, sizeof chunks);
}
"""

KERNEL = """
static void kernel_{number}(unsigned tid)
{{
    u8 *own = chunks + CHUNK * ({chunk});
    unsigned long sum = tid, value;
#pragma GCC unroll 1
    for (u32 i = 0; i < ROUNDS; i++) {{
        {body}
    }}
    results[tid] = sum ^ (unsigned long long)sum >> 32;
}}
"""

CHUNKS = ["tid", "tid", "THREADS - tid", "tid ^ 5", "tid + tid / 20", "2 * tid + (tid & 1)"]
# Most lanes, a few, one, or changing ones.
CONDITIONS = ["1"] * 8 + ["tid % 32 != 7", "tid % 32 < 12", "tid % 32 < 13", "tid % 32 == 3",
                          "tid % 32 != i / 8", "i % 23 == 22", "i % 17 == 16 && tid % 32 == 31"]
# The last ones are not crowded, always or at times.
SKEWS = ["0"] * 8 + ["(tid % 32 == 9) * 8", "(tid % 32 == 9 && i % 16 == 15) * 8", "tid % 32 * 8"]
LOADS = {1: ["lb", "lbu"], 2: ["lh", "lhu"], 4: ["lw"], 8: ["ld"]}
STORES = {1: "sb", 2: "sh", 4: "sw", 8: "sd"}


def address(random, size, base="own"):
    step = random.choice([size] * 4 + [0, -size, min(2 * size, 8), 1])
    start = 832 + random.choice([0, 0, size, -size, 64, random.randrange(64)])
    return f"{base} + {start} + (int)i * {step} + {random.choice(SKEWS)}"


def statement(random, size, xlen):
    place = address(random, size)
    kind = random.choice(["load"] * 4 + ["store"] * 4 + ["float", "table", "atomic"])
    if size * 8 > xlen or (kind == "float" and size >= 4):
        letter = "w" if size == 4 else "d"
        return (f'__asm__ volatile("fl{letter} ft0, (%0); fs{letter} ft0, (%1)" :: "r"({place}), '
                f'"r"({address(random, size)}) : "ft0", "memory");')
    if kind == "store":
        return f'__asm__ volatile("{STORES[size]} %0, (%1)" :: "r"(sum), "r"({place}) : "memory");'
    if kind == "atomic":
        return ("if (i % 30 == 29) "
                "sum += __atomic_fetch_add((u32 *)(own + 832) + i, sum, __ATOMIC_RELAXED);")
    if kind == "table":  # read-only, and some lanes share their strips
        place = address(random, size, "(const u8 *)table + tid % 18 * 512")
    return (f'__asm__ volatile("{random.choice(LOADS[size])} %0, (%1)" : "=r"(value) '
            f': "r"({place}) : "memory"); sum = 33 * sum + value + i;')


def kernel(random, number, xlen):
    usual_size = random.choice(list(STORES))
    sizes = [usual_size if random.random() < 0.85 else random.choice(list(STORES))
             for _ in range(random.choice([1, 2, 2, 3, 3, 4, 6, 12]))]
    body = "\n".join(f"if ({random.choice(CONDITIONS)}) {{ {statement(random, size, xlen)} }}"
                     for size in sizes)
    return KERNEL.format(number=number, chunk=random.choice(CHUNKS), body=body)


def random_program(xlen):
    random = support.seeded_random("tiles", xlen)
    text = PROGRAM.replace("KERNELS", "".join(kernel(random, n, xlen) for n in range(KERNELS)))
    names = ", ".join(f"kernel_{number}" for number in range(KERNELS))
    return support.scratch_file("tiles.c", text.replace("NAMES", names))


class Tiles(unittest.TestCase):
    def test_random_loops(self):
        for xlen in support.XLENS:
            workloads.check_against_qemu(self, random_program(xlen), xlen, (24, 32, 64))


if __name__ == "__main__":
    unittest.main()
