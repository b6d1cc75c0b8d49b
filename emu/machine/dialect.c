#include "emu/machine/dialect.h"

static void split(uint64_t id, const uint32_t sizes[3], uint32_t axes[3])
{
    for (unsigned axis = 0; axis < 3; id /= sizes[axis++])
        axes[axis] = (uint32_t)(id % sizes[axis]);
}

Coordinates coordinates_of(const uint32_t grid[3], const uint32_t block[3], uint64_t thread)
{
    Coordinates where;
    memcpy(where.grid_size, grid, sizeof where.grid_size);
    memcpy(where.block_size, block, sizeof where.block_size);
    split(thread, block, where.thread);
    split(thread / block[0] / block[1] / block[2], grid, where.block);
    return where;
}

const char *dialect_name(const Dialect *dialect, const char *name)
{
    for (const char *const *pair = dialect->names; *pair; pair += 2) {
        if (g_str_equal(pair[0], name))
            return pair[1];
    }
    return name;
}

const Dialect simt_dialect = {
    .names = (const char *const[]){NULL},
    .assertion_before = "assert(",
    .assertion_after = ")",
    .before_owner = "allocated at",
    .for_more_shared = "give simt_launch_grid a larger shared_size",
    .for_more_stack = "give simt_launch_grid a larger stack_size",
};

static void name_cuda_thread(GString *text, const Coordinates *where)
{
    g_string_append_printf(text, "threadIdx (%u,%u,%u) of blockIdx (%u,%u,%u)", where->thread[0],
                           where->thread[1], where->thread[2], where->block[0], where->block[1],
                           where->block[2]);
}

// clang-format off
static const char *const cuda_names[] = {
    "simt_barrier", "__syncthreads",         "simt_sync_warp", "__syncwarp",
    "simt_ballot", "__ballot_sync",          "simt_any", "__any_sync",
    "simt_all", "__all_sync",                "simt_shuffle", "__shfl_sync",
    "simt_shuffle_up", "__shfl_up_sync",     "simt_shuffle_down", "__shfl_down_sync",
    "simt_shuffle_xor", "__shfl_xor_sync",   NULL};
// clang-format on

/* LLVM does not keep basic blocks in the source's order, which depth-pc relies on. */
const Dialect cuda_dialect = {
    .default_mechanism = "lorie-strong",
    .lanes_are_independent = true,
    .marks_atomics = true,
    .tolerates_unfenced_reads = true,
    .forbidden = FORBIDS_SPLIT_BARRIERS | FORBIDS_ABSENT_SOURCES | FORBIDS_MISALIGNMENT |
                 FORBIDS_UNSET_BUFFERS,
    .name_thread = name_cuda_thread,
    .names = cuda_names,
    .assertion_before = "Assertion `",
    .assertion_after = "` failed.",
    .before_owner = "allocated at",
    .for_more_shared = "ask for more in the third place of <<<...>>>",
    .for_more_stack = "raise cudaLimitStackSize with cudaDeviceSetLimit",
    .for_host_pointer = "copy the data to memory from cudaMalloc, or use cudaMallocManaged",
};

static void name_work_item(GString *text, const Coordinates *where)
{
    g_string_append_printf(text, "work-item (%u,%u,%u) of work-group (%u,%u,%u)", where->thread[0],
                           where->thread[1], where->thread[2], where->block[0], where->block[1],
                           where->block[2]);
}

const Dialect opencl_dialect = {
    .default_mechanism = "lorie-strong",
    .lanes_are_independent = true,
    .marks_atomics = true,
    .tolerates_unfenced_reads = true,
    .forbidden = FORBIDS_SPLIT_BARRIERS | FORBIDS_ABSENT_SOURCES | FORBIDS_MISALIGNMENT |
                 FORBIDS_UNSET_BUFFERS | FORBIDS_SKIPPED_BARRIERS,
    .allows_equal_stores = true,
    .name_thread = name_work_item,
    .names = (const char *const[]){"simt_barrier", "barrier", "simt_sync_warp", "sub_group_barrier",
                                   "simt_any", "sub_group_any", "simt_shuffle",
                                   "sub_group_broadcast", NULL},
    .assertion_before = "assert(",
    .assertion_after = ")",
    .before_owner = "in",
    .for_more_shared = "give clSetKernelArg a larger size for the __local argument",
    .for_more_stack = "do not recurse, which OpenCL forbids",
    .for_host_pointer = "copy the data to a buffer, and pass that as an argument",
};
