"""Sectors and bank conflicts, against a model on sets of bytes and against figures worked out."""

import collections
import json
import os
import random
import unittest

import support
from test_report import report

KINDS = ("global_loads", "global_stores", "shared_loads", "shared_stores")
TYPES = {1: "uint8_t", 2: "uint16_t", 4: "uint32_t", 8: "uint64_t"}
ROUNDS = 300

TRANSPOSES = """
__global__ void naive(const float *in, float *out)
{
    out[threadIdx.x * 32 + threadIdx.y] = in[threadIdx.y * 32 + threadIdx.x];
}
template <int PITCH> __global__ void tiled(const float *in, float *out)
{
    __shared__ float tile[32][PITCH];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
int main()
{
    float *a, *b;
    cudaMalloc(&a, 4096), cudaMalloc(&b, 4096);
    naive<<<1, dim3(32, 32)>>>(a, b);
    tiled<32><<<1, dim3(32, 32)>>>(a, b);
    tiled<33><<<1, dim3(32, 32)>>>(a, b);
    return cudaDeviceSynchronize();
}
"""


def random_offsets(rng, size):
    """For 64 threads; -1 leaves one out. Some are misaligned, and some overlap."""
    start, stride = rng.randrange(200), rng.choice((0, 1, size, size, 2 * size, 32, 128, 132))
    start -= start % size if rng.random() < 0.7 else 0
    offsets = [start + stride * thread for thread in range(64)]
    if rng.random() < 0.4:
        offsets = rng.choices(offsets, k=64)
    absent = rng.choice((0, 0, 0.5, 0.95))
    return [-1 if rng.random() < absent else offset for offset in offsets]


def model(rounds, size, lanes):
    """The figures of global memory, and those of shared memory."""
    accesses = sectors = ideal = conflicts = 0
    for offsets in rounds:
        for first in range(0, 64, lanes):
            touched = {offset + byte for offset in offsets[first:first + lanes] if offset >= 0
                       for byte in range(size)}
            words = {byte // 4 for byte in touched}
            accesses += bool(touched)
            sectors += len({byte // 32 for byte in touched})
            ideal += (len(touched) + 31) // 32
            conflicts += max(collections.Counter(word % 32 for word in words).values(), default=0)
            conflicts -= (len(words) + 31) // 32
    return ({"accesses": accesses, "sectors": sectors, "ideal_sectors": ideal},
            {"accesses": accesses, "bank_conflicts": conflicts})


def replaying_source(rounds, size):
    return support.scratch_file("replay.c", f"""#include <simt.h>
        static const short offsets[][64] = {str(rounds).replace("[", "{").replace("]", "}")};
        static _Alignas(128) char memory[16384];
        static void kernel(void *unused)
        {{
            for (int i = 0; i < {len(rounds)}; i++) {{
                int at = offsets[i][simt_thread_id()];
                volatile {TYPES[size]} *global = (void *)(memory + at),
                                       *shared = (void *)((char *)simt_shared() + at);
                if (at >= 0) {{
                    *shared = *global; /* in */
                    *global = *shared; /* out */
                }}
                simt_barrier();
            }}
        }}
        int main(void) {{ return simt_launch(kernel, 0, 1, 64); }}""")


class Traffic(unittest.TestCase):
    def test_random_accesses(self):
        for size in TYPES:
            rng = random.Random(size)
            rounds = [random_offsets(rng, size) for _ in range(ROUNDS)]
            source = replaying_source(rounds, size)
            program = support.compile_hosted(source, xlen=64)
            for lanes in (5, 32, 64):
                with self.subTest(size=size, lanes=lanes):
                    counters = report(program, options=["--lanes", lanes])[1]
                    lines = {line["line"]: line for line in counters["kernels"][0]["lines"]}
                    inward, outward = (lines[support.marker_line(source, name)]
                                       for name in ("in", "out"))
                    in_global, in_shared = model(rounds, size, lanes)
                    self.assertEqual([inward["global_loads"], outward["global_stores"],
                                      outward["shared_loads"], inward["shared_stores"]],
                                     [in_global, in_global, in_shared, in_shared])
                    for kind in KINDS:
                        for key, total in counters[kind].items():
                            self.assertEqual(total, sum(line[kind][key] for line in lines.values()))

    @unittest.skipUnless("RVSIMT_NVCC" in os.environ, "this build has no CUDA")
    def test_transposes(self):
        """A warp is a row of 32 floats, or 4 sectors. A column has a sector for each lane, and lies
        in one bank unless the pitch is odd."""
        program = support.scratch_path("transposes")
        support.run(support.command_path("RVSIMT_NVCC"),
                    support.scratch_file("transposes.cu", TRANSPOSES), "-o", program)
        page, counters, _ = report(program)
        self.assertEqual([[row[0], *row[4:]] for row in page.table("kernel")],
                         [["naive", "4.0", "4.0", "32.0", "4.0", "", ""],
                          ["tiled<32>", "4.0", "4.0", "4.0", "4.0", "31.0", "0.0"],
                          ["tiled<33>", "4.0", "4.0", "4.0", "4.0", "0.0", "0.0"]])
        self.assertEqual(page.table("global")[0][:7],
                         ["32.0", "4.0", str(32 * 28), "32", "stores", "naive", "transposes.cu:4"])
        self.assertEqual(page.table("shared")[0][:6],
                         ["31.0", str(32 * 31), "32", "loads", "tiled<32>", "transposes.cu:11"])
        self.assertEqual([kernel["shared_loads"]["bank_conflicts"]
                          for kernel in counters["kernels"]], [0, 32 * 31, 0])
        summary = support.rvsimt("--stats", "--report", "/dev/null", program).stderr
        self.assertRegex(summary, r"bank conflicts\n.*\n  tiled<32> +\d+ +\d+ +992\n")

    def test_a_first_instruction_counts_for_its_own_kernel(self):
        source = support.scratch_file("first.c", """#include <simt.h>
            static void load(void *from) { *(volatile int *)from; }
            static void store(void *to) { *(volatile int *)to = 0; }
            int word;
            int main() { simt_launch(load, &word, 3, 32); simt_launch(store, &word, 2, 32); }""")
        kernels = report(support.compile_hosted(source))[1]["kernels"]
        self.assertEqual([[kernel[kind]["accesses"] for kind in KINDS] for kernel in kernels],
                         [[3, 0, 0, 0], [0, 2, 0, 0]])

    def test_stacks_are_listed_only_where_offsets_differ(self):
        source = support.scratch_file("stack.c", """#include <simt.h>
            static void kernel(void *unused)
            {
                volatile int local[4];
                local[0] = 1;
                local[simt_lane_id() % 4] = 2; /* scattered */
            }
            int main(void) { return simt_launch(kernel, 0, 1, 32); }""")
        page, counters, _ = report(support.compile_hosted(source, "-O0"))
        self.assertEqual((page.table("global"), counters["kernels"][0]["lines"]), ([], []))
        self.assertEqual([(row[1], row[5]) for row in page.table("stack")],
                         [("3", f"stack.c:{support.marker_line(source, 'scattered')}")])

    def test_plain_statistics_do_not_collect_them(self):
        program = support.compile_hosted(support.ROOT / "examples" / "reduce.c")
        self.assertNotIn("sectors", json.dumps(support.statistics(program)))


if __name__ == "__main__":
    unittest.main()
