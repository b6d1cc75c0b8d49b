/* takahashi (Takahashi, 1997): one sequencer, and per lane an activity bit and a wake-up address.
 * At a branch the sequencer takes the lowest address that any lane wants. Lanes that want another
 * fall asleep, and wake when it is fetched. So the order is min-pc's, but addresses are compared
 * with each other only at branches. */
#include "emu/base/text.h"
#include "target-riscv-simt/reconverge/mechanisms.h"

typedef struct {
    LaneMask asleep; /* the activity bits are the schedule's mask */
    GuestAddr wake_up[MAX_LANES];
} SleepingLanes;

static void put_to_sleep(SleepingLanes *state, Path path)
{
    state->asleep |= path.lanes;
    FOR_EACH_LANE (lane, path.lanes)
        state->wake_up[lane] = path.pc;
}

/* The lowest address that some of the sleepers want, and those whom fetching it wakes. */
static Path next_to_wake(const Cpu *cpu, LaneMask sleepers)
{
    const SleepingLanes *state = cpu_mechanism_state(cpu);
    Path path = {UINT64_MAX, 0};
    FOR_EACH_LANE (lane, sleepers) {
        if (state->wake_up[lane] < path.pc)
            path = (Path){state->wake_up[lane], 0};
        path.lanes |= (LaneMask)(state->wake_up[lane] == path.pc) << lane;
    }
    return (Path){path.pc,
                  sleepers ? stack_use_peers(cpu, lanes_first(path.lanes), path.lanes) : 0};
}

static unsigned list_sleepers(const Cpu *cpu, Path *paths)
{
    const SleepingLanes *state = cpu_mechanism_state(cpu);
    unsigned count = 0;
    for (LaneMask left = state->asleep; left; left &= ~paths[count++].lanes)
        paths[count] = next_to_wake(cpu, left);
    return count;
}

static void fetch_lowest(Cpu *cpu)
{
    SleepingLanes *state = cpu_mechanism_state(cpu);
    Path active = next_to_wake(cpu, state->asleep), sleepers[MAX_LANES];
    state->asleep &= ~active.lanes;
    unsigned count = list_sleepers(cpu, sleepers);
    cpu->schedule = (Schedule){.active = active,
                               .limit = count ? MAX(sleepers->pc, active.pc + 1) : UINT64_MAX,
                               .paths = count + (active.lanes != 0)};
}

static void start(Cpu *cpu)
{
    ((SleepingLanes *)cpu_mechanism_state(cpu))->asleep = 0;
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls G_GNUC_UNUSED)
{
    for (unsigned i = 0; i < count; i++)
        put_to_sleep(cpu_mechanism_state(cpu), next[i]);
    fetch_lowest(cpu);
}

static void wake(Cpu *cpu, Path woken)
{
    step(cpu, (Path[]){woken, cpu->schedule.active}, 2, 0);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    list_sleepers(cpu, paths);
}

static void describe(const Cpu *cpu, GString *text)
{
    const SleepingLanes *state = cpu_mechanism_state(cpu);
    g_string_append(text, "    activity bits: ");
    text_append_mask(text, cpu->schedule.active.lanes, cpu->kernel->warp_size);
    g_string_append_c(text, '\n');
    mechanism_describe_lanes(text, cpu, "wake-up addresses", state->asleep,
                             (const int64_t *)state->wake_up, true);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks G_GNUC_UNUSED)
{
    return xlen + lanes * (1 + xlen);
}

const Mechanism takahashi_mechanism = {
    .info = {"takahashi", state_bits, .can_yield = true},
    .state_size = sizeof(SleepingLanes),
    .start = start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
    .describe = describe,
};
