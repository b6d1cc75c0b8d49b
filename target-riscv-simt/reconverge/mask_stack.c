/* mask-stack (Pixar's Chap, AMD Evergreen): `if` pushes the top mask AND its condition, `else`
 * swaps in the parent's other lanes, `fi` pops. Loops have a stack of their own, so that a lane can
 * leave one from within an `if`. A lane is on when both tops have it. */
#include "emu/base/text.h"
#include "target-riscv-simt/reconverge/structured.h"

typedef struct {
    LaneMask running;
    unsigned ifs; /* that were open when it began */
} Loop;

typedef struct {
    unsigned ifs, loops; /* the indexes of the tops */
    LaneMask conditions[MAX_NESTING + 1];
    Loop loop[MAX_NESTING + 1];
} MaskStack;

G_STATIC_ASSERT(sizeof(MaskStack) <= NESTING_STATE_SIZE);

static void start(void *data, LaneMask lanes)
{
    MaskStack *state = data;
    state->ifs = state->loops = 0;
    state->conditions[0] = lanes;
    state->loop[0] = (Loop){lanes, 0};
}

static unsigned depth(const void *data)
{
    const MaskStack *state = data;
    return state->ifs + state->loops;
}

static bool in_if(const MaskStack *state)
{
    return state->ifs > state->loop[state->loops].ifs;
}

static LaneMask other_side(const MaskStack *state)
{
    return state->conditions[state->ifs - 1] & ~state->conditions[state->ifs] &
           state->loop[state->loops].running;
}

/* A side with an empty mask is skipped, so then the other one runs in its place. */
static bool execute(void *data, const Structure *s)
{
    MaskStack *state = data;
    if (!structure_fits(s, depth(state), in_if(state), state->loops != 0))
        return false;
    if (s->opcode == OP_simt_if)
        state->conditions[++state->ifs] = (s->on & ~s->zero) ?: s->on;
    else if (s->opcode == OP_simt_else)
        state->conditions[state->ifs] = other_side(state) ?: s->on;
    else if (s->opcode == OP_simt_fi)
        state->ifs--;
    else if (s->opcode == OP_simt_loop)
        state->loop[++state->loops] = (Loop){s->on, state->ifs};
    else if (s->opcode == OP_simt_while)
        state->loop[state->loops].running &= ~s->zero;
    return true;
}

static void drop(void *data, LaneMask lanes)
{
    MaskStack *state = data;
    for (unsigned i = 0; i <= state->ifs; i++)
        state->conditions[i] &= ~lanes;
    for (unsigned i = 0; i <= state->loops; i++)
        state->loop[i].running &= ~lanes;
}

static LaneMask settle(void *data)
{
    MaskStack *state = data;
    LaneMask on;
    while (!(on = state->conditions[state->ifs] & state->loop[state->loops].running)) {
        if (!in_if(state))
            state->loops--;
        else if (other_side(state))
            state->conditions[state->ifs] = other_side(state);
        else
            state->ifs--;
    }
    return on;
}

static void describe(const void *data, const Cpu *cpu, GString *text)
{
    const MaskStack *state = data;
    g_string_append(text, "    mask stack, top last:");
    for (unsigned i = 0; i <= state->ifs; i++)
        text_append_mask(g_string_append_c(text, ' '), state->conditions[i],
                         cpu->kernel->warp_size);
    g_string_append(text, state->loops ? "\n    loop stack, top last:" : "");
    for (unsigned i = 1; i <= state->loops; i++)
        text_append_mask(g_string_append_c(text, ' '), state->loop[i].running,
                         cpu->kernel->warp_size);
    g_string_append_c(text, '\n');
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks)
{
    return xlen + lanes * (peaks->max_depth + 1);
}

static const Nesting nesting = {start, execute, drop, settle, depth, describe};
const Mechanism mask_stack_mechanism = STRUCTURED_MECHANISM("mask-stack", state_bits, &nesting);
