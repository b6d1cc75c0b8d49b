/* Values that one scalar describes for all lanes, and the slots that hold them. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

static const HostRegister temporaries[] = {RBX, RDI, R8, R9, R10};

/* Offsets up to this size wait to be added until the value is needed. */
enum { MAX_OFFSET = 1 << 30 };

/* The rows by which a lone thread's recipe knows its operands. */
enum { FIRST_OPERAND = 1, SECOND_OPERAND, RESULT };

Operand slot_operand(const Builder *b, unsigned slot)
{
    if (b->lanes == FOR_ONE && slot < FIRST_FLOAT) {
        Place row = home_of(b, slot, &(Value){.form = IN_ROW});
        return indexed(row.base, row.index, row.shift, row.offset);
    }
    if (slot - FIRST_TEMPORARY < G_N_ELEMENTS(temporaries))
        return in_register(temporaries[slot - FIRST_TEMPORARY]);
    return in_memory(DATA_BASE, (int32_t)(offsetof(WarpData, slots) + slot * sizeof(uint64_t)));
}

static void mark_slots(const WarpState *state, bool busy[])
{
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++) {
        if (state->registers[reg].form == IN_SCALAR)
            busy[state->registers[reg].scalar.slot] = true;
    }
}

unsigned new_slot(Builder *b)
{
    bool busy[NO_SLOT + 1] = {0};
    mark_slots(&b->state, busy);
    mark_slots(&b->checkpoint.state, busy);
    unsigned slot = FIRST_TEMPORARY;
    while (busy[slot] || b->is_fresh[slot])
        slot++;
    b->is_fresh[slot] = true;
    return slot;
}

void load_scalar(Builder *b, HostRegister to, Affine value, unsigned size)
{
    if (value.slot == NO_SLOT) {
        x86_move_constant(b->as, to, wrap_to_xlen((uint64_t)value.offset, 8 * size));
        return;
    }
    Operand from = slot_operand(b, value.slot);
    if (from.kind != IN_REGISTER || !value.offset) {
        x86(b->as, X86_LOAD, size, to, from);
        from = in_register(to);
    }
    if (value.offset)
        x86(b->as, X86_LEA, size, to, in_memory(from.base, (int32_t)value.offset));
}

Affine save_scalar(Builder *b, HostRegister from, int64_t stride)
{
    unsigned slot = new_slot(b);
    x86(b->as, X86_STORE, 8, from, slot_operand(b, slot));
    return (Affine){.stride = stride, .slot = slot};
}

Operand scalar_operand(Builder *b, Affine value)
{
    if (!value.offset)
        return value.slot == NO_SLOT ? DATA_MEMBER(zero) : slot_operand(b, value.slot);
    Operand place = slot_operand(b, new_slot(b));
    load_scalar(b, place.kind == IN_REGISTER ? place.base : RAX, value, b->word);
    if (place.kind != IN_REGISTER)
        x86(b->as, X86_STORE, 8, RAX, place);
    return place;
}

Affine add_constant(Builder *b, Affine value, int64_t more)
{
    int64_t sum = (int64_t)((uint64_t)value.offset + (uint64_t)more);
    value.offset = b->word == 4 ? (int32_t)sum : sum;
    if (value.slot == NO_SLOT || (value.offset > -MAX_OFFSET && value.offset < MAX_OFFSET))
        return value;
    load_scalar(b, RAX, constant(value.offset), b->word);
    x86_alu(b->as, ALU_ADD, b->word, RAX, slot_operand(b, value.slot));
    return save_scalar(b, RAX, value.stride);
}

int32_t keep_for_run(Builder *b, HostRegister from)
{
    g_assert(b->scalar_count < MAX_RUN_SCALARS);
    int32_t offset = (int32_t)offsetof(WarpData, run_scalars[b->scalar_count]);
    b->scalar_count++;
    x86(b->as, X86_STORE, 8, from, in_memory(DATA_BASE, offset));
    return offset;
}

Affine apply_scalar_recipe(Builder *b, const Op *op, Affine first, Affine second)
{
    const Recipe *recipe = &integer_recipes[op->opcode];
    Op renamed = {.rs1 = FIRST_OPERAND,
                  .rs2 = SECOND_OPERAND,
                  .rd = RESULT,
                  .opcode = op->opcode,
                  .immediate = op->immediate};
    b->homes[FIRST_OPERAND] = scalar_operand(b, first);
    if (!(recipe->form & WITH_IMMEDIATE))
        b->homes[SECOND_OPERAND] = scalar_operand(b, second);
    unsigned slot = new_slot(b);
    b->homes[RESULT] = slot_operand(b, slot);
    recipe->emit(&b->scalar, &renamed, recipe);
    adopt_cold_paths(b);
    return (Affine){.slot = slot};
}

/* On RV32 the sum is not cut to 32 bits. One that wraps lies in no window. */
Operand accessible_range(Builder *b, Affine base, CheckedRange range)
{
    enum { NEAR = 1 << 12 };
    if (base.slot != NO_SLOT && base.offset > -NEAR && base.offset < NEAR) {
        range.start += (int32_t)base.offset;
        range.end += (int32_t)base.offset;
        base.offset = 0;
    }
    Operand home = b->homes[FIRST_OPERAND] = scalar_operand(b, base);
    check_range(&b->scalar, FIRST_OPERAND, range);
    adopt_cold_paths(b);
    return indexed(MEMORY_BASE, home.kind == IN_REGISTER ? home.base : RCX, 0, range.start);
}
