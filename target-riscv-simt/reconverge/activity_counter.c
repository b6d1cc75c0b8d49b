/* activity-counter (Keryell and Paris, for POMP; Intel's graphics before Sandy Bridge): a lane that
 * is off at one depth is off at all deeper ones. So one counter per lane, the deepest level at
 * which it is on, does for a stack of masks. */
#include "target-riscv-simt/reconverge/structured.h"

typedef struct {
    LaneMask lanes;
    unsigned level;
    uint64_t loops; /* a bit for each level that is a loop */
    uint8_t counters[MAX_LANES];
} ActivityCounters;
G_STATIC_ASSERT(sizeof(ActivityCounters) <= NESTING_STATE_SIZE);

static LaneMask lanes_at(const ActivityCounters *state, unsigned level)
{
    LaneMask found = 0;
    FOR_EACH_LANE (lane, state->lanes)
        found |= (LaneMask)(state->counters[lane] == level) << lane;
    return found;
}

static void set_counters(ActivityCounters *state, LaneMask lanes, unsigned level)
{
    FOR_EACH_LANE (lane, lanes)
        state->counters[lane] = (uint8_t)level;
}

static void start(void *data, LaneMask lanes)
{
    *(ActivityCounters *)data = (ActivityCounters){.lanes = lanes};
}

static bool in_if(const ActivityCounters *state)
{
    return state->level && !(state->loops >> state->level & 1);
}

static void open_level(ActivityCounters *state, LaneMask lanes, bool is_loop)
{
    set_counters(state, lanes, ++state->level);
    state->loops |= (uint64_t)is_loop << state->level;
}

static void close_level(ActivityCounters *state)
{
    set_counters(state, lanes_at(state, state->level), state->level - 1);
    state->loops &= ~((uint64_t)1 << state->level--);
}

/* Returns false if the other side has no lanes, and is skipped. */
static bool swap_sides(ActivityCounters *state)
{
    LaneMask others = lanes_at(state, state->level - 1);
    if (others) {
        set_counters(state, lanes_at(state, state->level), state->level - 1);
        set_counters(state, others, state->level);
    }
    return others != 0;
}

static bool execute(void *data, const Structure *s)
{
    ActivityCounters *state = data;
    if (!structure_fits(s, state->level, in_if(state), state->loops != 0))
        return false;
    if (s->opcode == OP_simt_if || s->opcode == OP_simt_loop)
        open_level(state, (s->on & ~s->zero) ?: s->on, s->opcode == OP_simt_loop);
    else if (s->opcode == OP_simt_else)
        swap_sides(state);
    else if (s->opcode == OP_simt_fi)
        close_level(state);
    else if (s->opcode == OP_simt_while)
        set_counters(state, s->zero, lanes_last(state->loops) - 1);
    return true;
}

static void drop(void *data, LaneMask lanes)
{
    ((ActivityCounters *)data)->lanes &= ~lanes;
}

static LaneMask settle(void *data)
{
    ActivityCounters *state = data;
    while (!lanes_at(state, state->level)) {
        if (!in_if(state) || !swap_sides(state))
            close_level(state);
    }
    return lanes_at(state, state->level);
}

static unsigned depth(const void *data)
{
    return ((const ActivityCounters *)data)->level;
}

static void describe(const void *data, const Cpu *cpu, GString *text)
{
    const ActivityCounters *state = data;
    static const char digits[MAX_NESTING + 2] = "0123456789abcdefghijklmnopqrstuvw";
    g_string_append_printf(text, "    level %u, counters: ", state->level);
    for (unsigned lane = 0; lane < cpu->kernel->warp_size; lane++)
        g_string_append_c(text,
                          state->lanes & lane_bit(lane) ? digits[state->counters[lane]] : '-');
    g_string_append_c(text, '\n');
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks)
{
    return xlen + (lanes + 1) * bits_for(peaks->max_depth);
}

static const Nesting nesting = {start, execute, drop, settle, depth, describe};
const Mechanism activity_counter_mechanism =
    STRUCTURED_MECHANISM("activity-counter", state_bits, &nesting);
