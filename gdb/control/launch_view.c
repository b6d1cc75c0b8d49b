/* The tables of `info kernels` and `info blocks`. */
#include <inttypes.h>

#include "gdb/control/inferior.h"

static char *triple_text(uint32_t x, uint32_t y, uint32_t z)
{
    return g_strdup_printf("(%u,%u,%u)", x, y, z);
}

void launch_view_headline(const Machine *machine, GString *text)
{
    const Launch *launch = machine_view_launch(machine);
    const uint32_t *grid = launch->kernel.grid, *block = launch->kernel.block;
    g_autofree char *blocks = triple_text(grid[0], grid[1], grid[2]);
    g_autofree char *threads = triple_text(block[0], block[1], block[2]);
    g_string_append_printf(text, "Launch %" PRIu64 ": %s, on %s blocks of %s threads.\n",
                           launch->count, launch_kernel_name(machine, launch->tally), blocks,
                           threads);
}

void launch_view_kernels(const Machine *machine, GString *text)
{
    const Launch *launch = machine_view_launch(machine);
    if (!launch->tallies->len) {
        g_string_append(text, "No kernel has been launched yet.\n");
        return;
    }
    g_string_append(text, "  Launches Threads      Kernel\n");
    for (guint i = 0; i < launch->tallies->len; i++) {
        const KernelTally *tally = launch->tallies->pdata[i];
        g_string_append_printf(text, "%c %-8" PRIu64 " %-12" PRIu64 " %s\n",
                               launch->running && tally == launch->tally ? '*' : ' ',
                               tally->launches, tally->threads, launch_kernel_name(machine, tally));
    }
    if (launch->running)
        launch_view_headline(machine, text);
}

static void describe_block(const Block *block, bool has_focus, GString *text)
{
    const uint32_t *grid = block->kernel->grid;
    uint32_t row = block->id / grid[0];
    g_autofree char *index = triple_text(block->id % grid[0], row % grid[1], row / grid[1]);
    unsigned warps = 0;
    for (unsigned i = 0; i < block->warp_count; i++)
        warps += block->warps[i].live != 0;
    g_string_append_printf(text, "%c %-6u %-14s %-5u %-7u %u\n", has_focus ? '*' : ' ', block->id,
                           index, warps, block->live_threads, block->threads_at_barrier);
}

void launch_view_blocks(const Machine *machine, const Warp *focus, GString *text)
{
    const Launch *launch = machine_view_launch(machine);
    unsigned count;
    Block *const *blocks = machine_view_blocks(machine, &count);
    if (!machine_in_launch(machine)) {
        g_string_append(text, "No kernel is running, so there are no blocks.\n");
        return;
    }
    g_string_append(text, "  Block  Index          Warps Threads At barrier\n");
    for (unsigned i = 0; i < count; i++)
        describe_block(blocks[i], focus && focus->block == blocks[i], text);
    uint32_t ended = launch->blocks_ended;
    if (launch->kind == LAUNCH_GRID)
        g_string_append_printf(text, "%u resident, %u ended, %u yet to start.\n", count, ended,
                               launch->kernel.blocks - ended - count);
}
