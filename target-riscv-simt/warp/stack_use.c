/* Tracks where each lane's stack begins, so that its depth can be read from sp. */
#include "target-riscv-simt/warp/stack_use.h"

#include "emu/memory/memory.h"

void stack_use_start(Cpu *cpu)
{
    FOR_EACH_LANE (lane, cpu->live)
        cpu->initial_sp[lane] = cpu_integer(cpu, REG_SP, lane);
}

/* Start-up code may set up stacks of its own. A stack pointer has moved to another stack when it
 * lies above its initial value, or further below it than any stack reaches. */
void stack_use_update(Cpu *cpu, LaneMask lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr sp = cpu_integer(cpu, REG_SP, lane);
        GuestAddr *initial = &cpu->initial_sp[lane];
        bool left_own = cpu_stack_holds(cpu, lane, *initial) && !cpu_stack_holds(cpu, lane, sp);
        if (sp > *initial || left_own || *initial - sp > MEMORY_MAIN_STACK_SIZE)
            *initial = sp;
    }
}

LaneMask stack_use_peers(const Cpu *cpu, unsigned lane, LaneMask lanes)
{
    FOR_EACH_LANE (other, cpu->shared_sp ? lanes : 0) {
        if (stack_used(cpu, other) != stack_used(cpu, lane))
            lanes &= ~lane_bit(other);
    }
    return lanes;
}
