/* Guesses that are read off the live warp, the guards that check them, and exits. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

static Exit *add_exit(Builder *b, Label jump_end, Exit exit)
{
    exit.runtime = b->runtime;
    exit.version = b->version;
    exit.lanes = b->lanes;
    exit.jump_end = jump_end;
    Exit *kept = warp_runtime_keep(b->runtime, &exit, sizeof exit);
    g_ptr_array_add(b->exits, kept);
    return kept;
}

Exit *exit_if(Builder *b, Condition condition, Exit exit)
{
    const Exit *last = b->exits->len ? b->exits->pdata[b->exits->len - 1] : NULL;
    bool is_same = last && memcmp(last->state, &b->state, sizeof b->state) == 0;
    exit.state = is_same ? last->state : warp_runtime_keep(b->runtime, &b->state, sizeof b->state);
    exit.pc = b->pc;
    exit.uncharged += b->issued;
    return add_exit(b, x86_jump(b->as, condition, NULL), exit);
}

static Exit *add_retry(Builder *b, Label jump_end, unsigned doubt)
{
    Checkpoint *checkpoint = &b->checkpoint;
    if (!checkpoint->kept)
        checkpoint->kept = warp_runtime_keep(b->runtime, &checkpoint->state, sizeof(WarpState));
    return add_exit(b, jump_end,
                    (Exit){EXIT_RETRY, .pc = checkpoint->pc,
                           .count = b->issued - checkpoint->issued + 1, .state = checkpoint->kept,
                           .uncharged = checkpoint->issued, .doubt = doubt, .first_suspect = b->pc,
                           .last_suspect = b->pc});
}

Exit *retry_if(Builder *b, Condition condition, unsigned doubt)
{
    return add_retry(b, x86_jump(b->as, condition, NULL), doubt);
}

void adopt_cold_paths(Builder *b)
{
    GArray *paths = b->scalar.cold_paths;
    for (guint i = 0; i < paths->len; i++) {
        ColdPath path = g_array_index(paths, ColdPath, i);
        path.uncharged = b->exits->len;
        add_retry(b, path.jump_end, DOUBT_RECIPE);
        if (path.window)
            g_array_append_val(b->window_misses, path);
    }
    g_array_set_size(paths, 0);
}

/* ---- Affine registers ---- */

static int64_t as_signed(const Builder *b, uint64_t value)
{
    return b->word == 4 ? (int32_t)value : (int64_t)value;
}

bool observe_stride(const Builder *b, unsigned reg, int64_t *stride)
{
    LaneMask active = b->cpu->schedule.active.lanes;
    unsigned first = lanes_first(active), last = lanes_last(active);
    uint64_t start = observed(b, reg);
    *stride = as_signed(b, cpu_integer(b->cpu, reg, last) - start) / (int)MAX(last - first, 1);
    FOR_EACH_LANE (lane, active) {
        if (as_signed(b, cpu_integer(b->cpu, reg, lane) - start - (lane - first) * *stride))
            return false;
    }
    return true;
}

/* Puts into RAX the value that lane 0 would have. */
static void load_base(Builder *b, Place row, unsigned unit, int64_t stride)
{
    x86(b->as, unit < b->word ? X86_MOVSXD : X86_LOAD, b->word, RAX,
        indexed(row.base, LANE, __builtin_ctz(unit), row.offset));
    if (b->lanes == FOR_SOME && stride) {
        load_scalar(b, RCX, constant(stride), b->word);
        x86(b->as, X86_IMUL, b->word, RCX, in_register(LANE));
        x86_alu(b->as, ALU_SUB, b->word, RAX, in_register(RCX));
    }
}

void guard_stride(Builder *b, unsigned reg, int64_t stride, unsigned doubt)
{
    flush(b);
    Value *value = &b->state.registers[reg];
    unsigned unit = home_unit(b, reg, value);
    load_base(b, home_of(b, reg, value), unit, stride);
    Affine guess = save_scalar(b, RAX, stride);
    /* Words that are affine among themselves may still wrap when they are extended. */
    unit = stride ? b->word : unit;
    flush_and_test(b, vector_equal(b, vector_of_scalar(b, guess, unit), read_vector(b, reg, unit)));
    x86_alu(b->as, ALU_CMP, 8, RDX, CPU_MEMBER(schedule.active.lanes));
    retry_if(b, IF_NOT_EQUAL, doubt);
    *value = (Value){guess, IN_SCALAR, .is_stale = value->is_stale};
    set_checkpoint(b);
}

/* Under a mask, scalars soon have to be written back, so only addresses are worth a guard. A value
 * that this run has computed would be a scalar already, if its inputs were. */
bool guess_scalar(Builder *b, unsigned reg, unsigned doubt)
{
    RegisterSet bit = (RegisterSet)1 << reg;
    int64_t stride;
    if (b->lanes == FOR_ONE && !is_scalar(b, reg))
        flush(b);
    if (is_scalar(b, reg) || b->lanes == FOR_SOME || b->varying & bit ||
        value_of(b, reg)->form == IN_WORDS)
        return is_scalar(b, reg);
    if (b->doubts & doubt || !observe_stride(b, reg, &stride))
        b->varying |= bit;
    else
        guard_stride(b, reg, stride, doubt);
    return is_scalar(b, reg);
}

/* ---- Formats ---- */

unsigned find_format(Builder *b, unsigned number)
{
    Value *value = &b->state.registers[FIRST_FLOAT + number];
    LaneMask active = b->cpu->schedule.active.lanes, singles = b->cpu->boxed[number] & active;
    if (value->format || (singles && singles != active))
        return value->format;
    x86_move(b->as, 8, RAX, CPU_MEMBER(boxed[number]));
    if (singles)
        x86_vex(b->as, X86_ANDN, 8, RAX, RAX, CPU_MEMBER(schedule.active.lanes));
    else
        x86_alu(b->as, ALU_AND, 8, RAX, CPU_MEMBER(schedule.active.lanes));
    retry_if(b, IF_NOT_EQUAL, DOUBT_RECIPE);
    return value->format = singles ? 4 : 8;
}
