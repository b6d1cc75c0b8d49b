/* The abstract states of a spin proof, and when one covers another. */
#include "target-riscv-simt/engine/spin/search.h"

SpinState *spin_state_copy(const SpinState *state)
{
    SpinState *copy = g_memdup2(state, sizeof *state);
    copy->cpu = cpu_copy(state->cpu);
    copy->words = g_array_copy(state->words);
    return copy;
}

void spin_state_free(gpointer data)
{
    SpinState *state = data;
    cpu_free(state->cpu);
    g_array_unref(state->words);
    g_free(state);
}

static guint hash_control(gconstpointer data)
{
    const SpinState *state = data;
    Path active = state->cpu->schedule.active;
    return g_int64_hash(&(uint64_t){active.pc + 31 * active.lanes + state->callers});
}

/* A state's control is everything but registers and memory that decides what the warp does next. It
 * is never unknown. The mechanism's state and machine mode's are part of it, and lie at the end of
 * a Cpu. */
static gboolean same_control(gconstpointer first, gconstpointer second)
{
    const SpinState *one = first, *other = second;
    const Cpu *a = one->cpu, *b = other->cpu;
    return one->callers == other->callers && a->parked == b->parked &&
           !memcmp(&a->schedule, &b->schedule, sizeof a->schedule) &&
           !memcmp(a->frm, b->frm, sizeof a->frm) &&
           !memcmp(a->initial_sp, b->initial_sp, sizeof a->initial_sp) &&
           !memcmp(cpu_mechanism_state(a), cpu_mechanism_state(b), a->size - a->mechanism_offset);
}

GHashTable *spin_state_set_new(void)
{
    return g_hash_table_new_full(hash_control, same_control, spin_state_free, NULL);
}

uint64_t *spin_word(const SpinSearch *search, SpinState *state, guint index)
{
    guint length = state->words->len;
    if (index >= length)
        g_array_append_vals(state->words, &g_array_index(search->found, uint64_t, length),
                            search->found->len - length);
    return &g_array_index(state->words, uint64_t, index);
}

static bool widen_register(SpinState *known, const SpinState *state, Register reg, LaneMask lanes)
{
    LaneMask before = unknown_in(known, reg), unknown = before | unknown_in(state, reg);
    FOR_EACH_LANE (lane, lanes & ~unknown) {
        if (read_register(known->cpu, reg, lane) != read_register(state->cpu, reg, lane))
            unknown |= lane_bit(lane);
    }
    known->unknown[reg.file][reg.number] = unknown;
    return unknown != before;
}

/* Makes unknown, in `known`, whatever differs in `state`. Returns whether that changed anything. */
static bool widen(const SpinSearch *search, SpinState *known, SpinState *state)
{
    LaneMask lanes = search->followed & state->cpu->live & ~state->cpu->parked;
    bool widened = false;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        widened |= widen_register(known, state, (Register){FILE_INTEGER, number}, lanes);
        widened |= widen_register(known, state, (Register){FILE_FLOAT, number}, lanes);
    }
    for (guint index = 0; index < search->found->len; index++) {
        uint64_t *word = spin_word(search, known, index);
        if (*word != UNKNOWN_WORD && *word != *spin_word(search, state, index)) {
            *word = UNKNOWN_WORD;
            widened = true;
        }
    }
    return widened;
}

/* A loop is always gone round twice, since the first lap may begin inside a call. */
bool spin_is_covered(SpinSearch *search, SpinState *state)
{
    SpinState *known = g_hash_table_lookup(search->covered, state);
    if (!known) {
        state->visits = 0;
        g_hash_table_add(search->covered, spin_state_copy(state));
        return false;
    }
    /* Under a fair schedule, lanes that wait while others loop would run too. */
    search->must_part |=
        search->is_fair && state->cpu->schedule.paths > 1 && lanes_count(search->followed) > 1;
    if (!widen(search, known, state) && known->visits)
        return true;
    known->visits++;
    memcpy(state->unknown, known->unknown, sizeof state->unknown);
    g_array_unref(state->words);
    state->words = g_array_copy(known->words);
    return false;
}
