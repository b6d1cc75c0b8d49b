/* ptpc (Intel's graphics from Sandy Bridge): a PC per lane, and one for the warp. A lane is on when
 * they are equal, and they are compared only at structured instructions. Nothing counts the levels,
 * so nothing can overflow. */
#include "target-riscv-simt/reconverge/structured.h"

typedef struct {
    LaneMask on, off;
    GuestAddr warp_pc; /* as of the last structured instruction */
    GuestAddr pcs[MAX_LANES];
} PtpcState;

G_STATIC_ASSERT(sizeof(PtpcState) <= NESTING_STATE_SIZE);

static void start(void *data, LaneMask lanes)
{
    PtpcState *state = data;
    state->on = lanes;
    state->off = state->warp_pc = 0;
}

static void turn_off(PtpcState *state, LaneMask lanes, GuestAddr until)
{
    state->on &= ~lanes;
    state->off |= lanes;
    FOR_EACH_LANE (lane, lanes)
        state->pcs[lane] = until;
}

static LaneMask waiting_at(const PtpcState *state, GuestAddr pc)
{
    LaneMask lanes = 0;
    FOR_EACH_LANE (lane, state->off)
        lanes |= (LaneMask)(state->pcs[lane] == pc) << lane;
    return lanes;
}

static void turn_on(PtpcState *state, LaneMask lanes)
{
    state->on |= lanes;
    state->off &= ~lanes;
}

static bool execute(void *data, const Structure *s)
{
    enum { LENGTH = 4 };
    PtpcState *state = data;
    state->warp_pc = s->next;
    LaneMask other_side = waiting_at(state, s->next);
    if (s->opcode == OP_simt_fi) {
        turn_on(state, waiting_at(state, s->next - LENGTH));
    } else if (s->opcode == OP_simt_else && other_side) {
        turn_off(state, s->on, s->target);
        turn_on(state, other_side);
    } else {
        turn_off(state, s->zero, s->target);
    }
    return true;
}

static void drop(void *data, LaneMask lanes)
{
    PtpcState *state = data;
    state->on &= ~lanes;
    state->off &= ~lanes;
}

/* With no lane on, the warp jumps to the nearest PC ahead that some lane waits for. */
static LaneMask settle(void *data)
{
    PtpcState *state = data;
    GuestAddr nearest = UINT64_MAX;
    FOR_EACH_LANE (lane, state->on ? 0 : state->off)
        nearest = MIN(nearest, state->pcs[lane] - state->warp_pc);
    if (!state->on)
        turn_on(state, waiting_at(state, state->warp_pc += nearest));
    return state->on;
}

static unsigned depth(const void *data G_GNUC_UNUSED)
{
    return 0;
}

static void describe(const void *data, const Cpu *cpu, GString *text)
{
    PtpcState state = *(const PtpcState *)data;
    FOR_EACH_LANE (lane, state.on)
        state.pcs[lane] = cpu->schedule.active.pc;
    mechanism_describe_lanes(text, cpu, "PCs", state.on | state.off, (const int64_t *)state.pcs,
                             true);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks G_GNUC_UNUSED)
{
    return (lanes + 1) * xlen;
}

static const Nesting nesting = {start, execute, drop, settle, depth, describe};
const Mechanism ptpc_mechanism = STRUCTURED_MECHANISM("ptpc", state_bits, &nesting);
