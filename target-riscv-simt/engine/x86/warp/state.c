#include "target-riscv-simt/engine/x86/warp/state.h"

Value unknown_value(LaneSet lanes, unsigned reg)
{
    if (reg == REG_ZERO)
        return (Value){constant(0), .form = IN_SCALAR};
    /* A single lane's own slots are its places in the Cpu. */
    if (lanes == FOR_ONE && reg < FIRST_FLOAT)
        return (Value){{.slot = reg}, .form = IN_SCALAR};
    return (Value){.form = IN_ROW};
}

void state_forget_all(WarpState *state, LaneSet lanes)
{
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++)
        state->registers[reg] = unknown_value(lanes, reg);
}

void state_make_context(WarpState *state)
{
    for (unsigned reg = 1; reg < GUEST_REGISTERS; reg++) {
        Value *value = &state->registers[reg];
        if (value->form == IN_SCALAR)
            value->scalar = (Affine){value->scalar.stride, .slot = reg};
    }
}

bool values_are_alike(const Value *a, const Value *b)
{
    return a->form == b->form && a->format == b->format &&
           (a->form != IN_SCALAR || a->scalar.stride == b->scalar.stride);
}

unsigned context_distance(const WarpState *a, const WarpState *b)
{
    unsigned distance = 0;
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++) {
        const Value *first = &a->registers[reg], *second = &b->registers[reg];
        distance += !values_are_alike(first, second) || first->is_stale != second->is_stale;
    }
    return distance;
}

void context_meet(WarpState *context, const WarpState *other, LaneSet lanes)
{
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++) {
        Value *value = &context->registers[reg];
        const Value *theirs = &other->registers[reg];
        uint8_t format = value->format == theirs->format ? value->format : 0;
        if (values_are_alike(value, theirs)) {
            value->is_stale |= theirs->is_stale;
        } else {
            *value = unknown_value(lanes, reg);
            value->format = format;
        }
    }
}
