/* Reads and writes the guest's registers, whatever form they have, and brings the Cpu up to date.
 */
#include "target-riscv-simt/engine/x86/warp/builder.h"

Builder *builder_new(WarpRuntime *runtime, LaneSet lanes, const WarpState *state)
{
    Engine *engine = runtime->engine;
    Builder *b = runtime->builder = runtime->builder ?: g_new(Builder, 1);
    memset(b, 0, offsetof(Builder, run)); /* the nodes are large, and need no zeros */
    b->runtime = runtime;
    b->as = &runtime->base->as;
    b->lanes = lanes;
    b->word = engine->xlen / 8;
    b->width = engine->backend->width;
    b->groups = lanes == FOR_ONE ? 1 : (engine->lanes + GROUP_LANES - 1) / GROUP_LANES;
    b->state = *state;
    b->exits = g_ptr_array_new();
    b->window_misses = g_array_new(FALSE, FALSE, sizeof(ColdPath));
    b->homes[REG_ZERO] = DATA_MEMBER(zero);
    b->scalar = (Emitter){.runtime = runtime->base,
                          .as = b->as,
                          .word = b->word,
                          .homes = b->homes,
                          .engine = engine,
                          .cold_paths = g_array_new(FALSE, FALSE, sizeof(ColdPath))};
    run_clear(&b->run);
    set_checkpoint(b);
    return b;
}

void builder_free(Builder *b)
{
    g_ptr_array_unref(b->exits);
    g_array_unref(b->window_misses);
    g_array_unref(b->scalar.cold_paths);
}

/* ---- Rows ---- */

static Place row_at(const Builder *b, Operand start, size_t offset, unsigned unit)
{
    Place row = {start.offset + (int32_t)offset, (int32_t)unit * GROUP_LANES, .base = start.base,
                 .index = NO_REGISTER};
    if (b->lanes == FOR_ONE) {
        row.step = 0;
        row.index = LANE;
        row.shift = __builtin_ctz(unit);
    }
    return row;
}

unsigned home_unit(const Builder *b, unsigned reg, const Value *value)
{
    return reg >= FIRST_FLOAT ? value->format : value->form == IN_WORDS ? 4 : b->word;
}

Place home_of(const Builder *b, unsigned reg, const Value *value)
{
    unsigned unit = home_unit(b, reg, value), xlen = 8 * b->word;
    size_t offset = (size_t)(reg % REGISTER_COUNT) * b->width * unit;
    if (reg >= FIRST_FLOAT)
        offset += (unit == 4 ? rows_singles_offset : rows_doubles_offset)(xlen, b->width);
    return row_at(b, value->form == IN_WORDS ? DATA_MEMBER(words) : CPU_MEMBER(rows), offset, unit);
}

Place backup_of(const Builder *b, unsigned reg, unsigned unit)
{
    return row_at(b, DATA_MEMBER(backups), reg * sizeof(uint64_t) * b->width, unit);
}

/* ---- Reading and writing ---- */

Vector read_vector(Builder *b, unsigned reg, unsigned unit)
{
    const Value *value = value_of(b, reg);
    if (value->form == IN_SCALAR)
        return vector_of_scalar(b, value->scalar, unit);
    Vector own = b->pending[reg].unit
                     ? b->pending[reg]
                     : vector_read_row(b, home_of(b, reg, value), home_unit(b, reg, value));
    return vector_resize(b, own, unit);
}

void write_vector(Builder *b, unsigned row, Vector value)
{
    if (row == ROW_SINK)
        return;
    b->pending[row] = b->lanes == FOR_ONE ? vector_resize(b, value, b->word) : value;
    bool is_narrow = b->pending[row].unit < b->word;
    b->state.registers[row] = (Value){.form = is_narrow ? IN_WORDS : IN_ROW, .is_stale = is_narrow};
}

void write_float_vector(Builder *b, unsigned number, Vector value)
{
    b->pending[FIRST_FLOAT + number] = value;
    b->state.registers[FIRST_FLOAT + number] = (Value){.form = IN_ROW, .format = value.unit};
}

static void set_scalar(Builder *b, unsigned reg, Affine value, unsigned format)
{
    if (value.slot < FIRST_TEMPORARY && value.slot != reg) {
        load_scalar(b, RAX, value, value.slot < FIRST_FLOAT ? b->word : format);
        value = save_scalar(b, RAX, value.stride);
    }
    b->pending[reg].unit = 0;
    b->state.registers[reg] = (Value){value, IN_SCALAR, format, .is_stale = true};
}

void write_scalar(Builder *b, unsigned row, Affine value)
{
    if (row != ROW_SINK)
        set_scalar(b, row, value, 0);
}

void write_float_scalar(Builder *b, unsigned number, Affine value, unsigned format)
{
    set_scalar(b, FIRST_FLOAT + number, value, format);
}

/* ---- Bringing the Cpu up to date ---- */

static void store_scalar(Builder *b, unsigned reg)
{
    Value *value = &b->state.registers[reg];
    Affine scalar = value->scalar;
    unsigned size = value->format ?: b->word;
    if (scalar.slot != reg || scalar.offset) {
        Operand from = scalar.slot == NO_SLOT ? DATA_MEMBER(zero) : slot_operand(b, scalar.slot);
        if (from.kind != IN_REGISTER || scalar.offset) {
            load_scalar(b, RAX, scalar, size);
            from = in_register(RAX);
        }
        x86(b->as, X86_STORE, size, from.base, slot_operand(b, reg));
    }
    value->scalar = (Affine){scalar.stride, .slot = reg};
    value->is_stale &= b->lanes != FOR_ONE || reg >= FIRST_FLOAT;
}

void store_scalars(Builder *b)
{
    flush(b);
    for (unsigned reg = 1; reg < GUEST_REGISTERS; reg++) {
        if (is_scalar(b, reg))
            store_scalar(b, reg);
    }
    set_checkpoint(b);
}

void mark_format(Builder *b, unsigned reg)
{
    bool is_single = value_of(b, reg)->format == 4;
    Operand boxed = CPU_MEMBER(boxed[reg - FIRST_FLOAT]);
    x86_move(b->as, 8, RAX, CPU_MEMBER(schedule.active.lanes));
    if (!is_single)
        x86(b->as, X86_UNARY_GROUP, 8, UNARY_NOT, in_register(RAX));
    x86_alu_into(b->as, is_single ? ALU_OR : ALU_AND, 8, boxed, RAX);
}

void settle(Builder *b, RegisterSet registers)
{
    store_scalars(b);
    for (unsigned reg = 1; reg < GUEST_REGISTERS; reg++) {
        Value *value = &b->state.registers[reg];
        if (!value->is_stale || !(registers >> reg & 1))
            continue;
        const Value in_row = {.form = IN_ROW, .format = value->format};
        vector_update_row(b, home_of(b, reg, &in_row),
                          read_vector(b, reg, home_unit(b, reg, &in_row)));
        if (reg >= FIRST_FLOAT)
            mark_format(b, reg);
        value->is_stale = false;
    }
    flush(b);
}
