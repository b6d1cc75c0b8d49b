/* Keeps the list of splits whose lanes are still apart. See blame.h. */
#include "emu/cpu/branch_costs.h"
#include "target-riscv-simt/warp/cpu.h"

static void settle(Blame *blame, unsigned index, GHashTable *costs)
{
    Split *split = &blame->splits[index];
    branch_costs_add(costs, split->pc, &split->cost);
    memmove(split, split + 1, (--blame->count - index) * sizeof *split);
}

/* An idle lane is charged to the latest branch that parted it from a lane that is active now. */
void blame_charge(Cpu *cpu, GHashTable *costs, unsigned splits)
{
    Blame *blame = &cpu->blame;
    Path active = cpu->schedule.active;
    LaneMask idle = cpu->live & ~active.lanes;
    for (Split *split = blame->splits + blame->count; idle && split-- > blame->splits;) {
        if (split->lanes & active.lanes) {
            split->cost.idle_slots +=
                (cpu->issued - blame->charged) * lanes_count(split->lanes & idle);
            idle &= ~split->lanes;
        }
    }
    blame->charged = cpu->issued;
    if (!splits)
        return;
    if (!blame->count || blame->splits[blame->count - 1].pc != active.pc) {
        if (blame->count == MAX_LANES)
            settle(blame, 0, costs);
        blame->splits[blame->count++] = (Split){.pc = active.pc};
    }
    blame->splits[blame->count - 1].lanes |= active.lanes;
    blame->splits[blame->count - 1].cost.splits += splits;
}

void blame_settle(Cpu *cpu, GHashTable *costs)
{
    Blame *blame = &cpu->blame;
    for (unsigned i = blame->count; i-- > 0;) {
        if (!(blame->splits[i].lanes & cpu->live & ~cpu->schedule.active.lanes))
            settle(blame, i, costs);
    }
}
