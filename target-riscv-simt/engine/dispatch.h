/* How control passes between operations and blocks, and when the mechanism hears of it. Every
 * handler ends in one of these, as a tail call. */
#pragma once

#include "target-riscv-simt/engine/lanes.h"
#include "target-riscv-simt/exact/exact.h"

ALWAYS_INLINE Fuel run_next(OP_PARAMS)
{
    return op[1].run(op + 1, cpu, engine, fuel);
}

ALWAYS_INLINE Fuel run_block(CodeBlock *block, Cpu *cpu, Engine *engine, Fuel fuel)
{
    return block->ops->run(block->ops, cpu, engine, fuel - block->length);
}

/* Credits the active lanes with the instructions since the last call. Due before they change. */
ALWAYS_INLINE void count_issued(Cpu *cpu, Engine *engine, Fuel fuel)
{
    uint64_t issued = (uint64_t)(engine->counted - fuel);
    engine->counted = fuel;
    engine->counters->warp_instructions += issued;
    engine->counters->thread_instructions += issued * lanes_count(active_lanes(cpu));
    cpu->issued += issued;
    cpu->issuing |= active_lanes(cpu);
    if (LANES > 1 && unlikely(engine->counts_missed))
        engine_count_missed(cpu, issued);
}

OUT_OF_LINE CodeBlock *find_block_slowly(Cpu *cpu, Engine *engine, BlockKind kind)
{
    vector_unit_release();
    return code_cache_find(engine, kind, cpu->schedule.active.pc, cpu->schedule.limit);
}

ALWAYS_INLINE CodeBlock *find_block(Cpu *cpu, Engine *engine, BlockKind kind)
{
    GuestAddr pc = cpu->schedule.active.pc;
    CodeBlock *block = *code_cache_recent(&engine->code, kind, pc);
    if (likely(block->pc == pc && block->last_pc < cpu->schedule.limit))
        return block;
    return find_block_slowly(cpu, engine, kind);
}

ALWAYS_INLINE CodeBlock *find_active_block(Cpu *cpu, Engine *engine)
{
    return find_block(cpu, engine, is_whole(cpu) ? BLOCK_WHOLE : BLOCK_MASKED);
}

/* Runs whichever path the schedule names. */
ALWAYS_INLINE Fuel run_active_path(Cpu *cpu, Engine *engine, Fuel fuel)
{
    CodeBlock *block = find_active_block(cpu, engine);
    return likely(block->length <= fuel) ? run_block(block, cpu, engine, fuel) : fuel;
}

/* Apart from its callers, so that their paths on the stack do not cost them their tail calls. */
OUT_OF_LINE void tell_mechanism(Cpu *cpu, Engine *engine, Fuel fuel, GuestAddr pc, int calls)
{
    count_issued(cpu, engine, fuel);
    vector_unit_release();
    flow_step(cpu, engine->counters, &(Path){pc, active_lanes(cpu)}, 1, calls);
}

ALWAYS_INLINE bool may_pass_unnoticed(const Cpu *cpu, GuestAddr pc, int calls)
{
    return is_whole(cpu) || (!calls && pc > cpu->schedule.floor && pc < cpu->schedule.limit);
}

OUT_OF_LINE Fuel jump_unlinked(OP_PARAMS, GuestAddr target)
{
    if (!may_pass_unnoticed(cpu, target, op->calls)) {
        tell_mechanism(cpu, engine, fuel, target, op->calls);
        return run_active_path(cpu, engine, fuel);
    }
    cpu->schedule.active.pc = target;
    CodeBlock *block = find_active_block(cpu, engine);
    if (block->length > fuel)
        return fuel;
    /* A step has no fuel left by now, so the two blocks are of one kind. */
    op->link = block;
    return run_block(block, cpu, engine, fuel);
}

/* Takes all active lanes to where the operation led last time, if that is `target`. */
ALWAYS_INLINE Fuel jump_to(OP_PARAMS, GuestAddr target, bool target_varies, bool whole)
{
    fuel += op->refund;
    CodeBlock *block = op->link;
    bool in_bounds = whole || (!op->calls && block->pc > cpu->schedule.floor &&
                               block->last_pc < cpu->schedule.limit);
    if (likely(block->length <= fuel && in_bounds && (!target_varies || block->pc == target)))
        return run_block(block, cpu, engine, fuel);
    return jump_unlinked(OP_ARGS, target);
}

/* Hands the instruction to code that works lane by lane and is compiled once. */
OUT_OF_LINE Fuel run_helper(OP_PARAMS, Helper *helper)
{
    count_issued(cpu, engine, fuel + op->refund);
    cpu->schedule.active.pc = op->pc;
    vector_unit_release();
    return helper(op, cpu, engine) ? run_next(OP_ARGS) : fuel + op->refund;
}

static Fuel run_warp(Cpu *cpu, Engine *engine, Fuel fuel)
{
    CodeBlock *block = find_active_block(cpu, engine);
    if (block->length > fuel) {
        block = find_block(cpu, engine, BLOCK_STEP);
        fuel = 1;
    }
    engine->counted = fuel;
    Fuel left = run_block(block, cpu, engine, fuel);
    count_issued(cpu, engine, left);
    vector_unit_release();
    return fuel - left;
}

/* Defines an instruction's handlers. `whole` is true in the copy for whole warps. */
#define DEFINE_HANDLER_PAIR(name, call)                                                            \
    static Fuel name##_masked(OP_PARAMS)                                                           \
    {                                                                                              \
        const bool whole = LANES == 1;                                                             \
        return call;                                                                               \
    }                                                                                              \
    static Fuel name##_whole(OP_PARAMS)                                                            \
    {                                                                                              \
        const bool whole = true;                                                                   \
        return call;                                                                               \
    }                                                                                              \
    static const Handlers name##_handlers = {.masked = LANES == 1 ? name##_whole : name##_masked,  \
                                             .whole = name##_whole};

/* The same for an instruction that is too heavy to gain from a second copy. */
#define DEFINE_HANDLER(name, call)                                                                 \
    static Fuel name##_any(OP_PARAMS)                                                              \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    static const Handlers name##_handlers = {.masked = name##_any, .whole = name##_any};

#define SHAPE_helper(name, helper) DEFINE_HANDLER(name, run_helper(OP_ARGS, helper))
