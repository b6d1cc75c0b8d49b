/* How control passes between operations and blocks, and when the mechanism hears of it. Every
 * handler ends in one of these, as a tail call. */
#pragma once

#include "target-riscv-simt/engine/handlers/copies.h"
#include "target-riscv-simt/engine/helpers/entry_points.h"

ALWAYS_INLINE Budget run_next(OP_PARAMS)
{
    op++;
    __asm__("" : "+r"(op)); /* or gcc keeps both addresses, at two instructions more */
    return op->run(OP_ARGS);
}

ALWAYS_INLINE Budget run_block(CodeBlock *block, Cpu *cpu, Budget budget)
{
    return block->ops->run(block->ops, cpu, budget - block->length);
}

/* Credits the active lanes with the instructions since the last call. Due before they change. */
ALWAYS_INLINE void count_issued(Cpu *cpu, Budget budget)
{
    EngineCore *core = core_of(cpu);
    LaneMask active = active_lanes(cpu);
    uint64_t issued = (uint64_t)(core->counted - budget);
    core->counted = budget;
    Counters *counters = core->counters;
    counters->warp_instructions += issued;
    counters->thread_instructions += issued * lanes_count(active);
    cpu->issued += issued;
    cpu->issuing |= active;
    if (LANES > 1 && unlikely(core->counts_missed))
        engine_count_missed(cpu, issued);
}

OUT_OF_LINE CodeBlock *find_block_slowly(Cpu *cpu, CodeBlockKind kind)
{
    vector_unit_release();
    return code_cache_find(cpu->engine, kind, cpu->schedule.active.pc, cpu->schedule.limit);
}

ALWAYS_INLINE CodeBlock *find_block(Cpu *cpu, CodeBlockKind kind)
{
    GuestAddr pc = cpu->schedule.active.pc;
    CodeBlock *block = *code_cache_recent(&core_of(cpu)->code, kind, pc);
    if (likely(block->pc == pc && block->last_pc < cpu->schedule.limit))
        return block;
    return find_block_slowly(cpu, kind);
}

ALWAYS_INLINE CodeBlock *find_active_block(Cpu *cpu)
{
    return find_block(cpu, is_whole(cpu) ? BLOCK_WHOLE : BLOCK_MASKED);
}

/* Runs whichever path the schedule names. */
ALWAYS_INLINE Budget run_active_path(Cpu *cpu, Budget budget)
{
    CodeBlock *block = find_active_block(cpu);
    return likely(block->length <= budget) ? run_block(block, cpu, budget) : budget;
}

/* Apart from its callers, so that their paths on the stack do not cost them their tail calls. */
OUT_OF_LINE void tell_mechanism(Cpu *cpu, Budget budget, GuestAddr pc, int calls)
{
    count_issued(cpu, budget);
    vector_unit_release();
    flow_step(cpu, core_of(cpu)->counters, &(Path){pc, active_lanes(cpu)}, 1, calls);
}

ALWAYS_INLINE bool may_skip_mechanism(const Cpu *cpu, GuestAddr pc, int calls)
{
    return is_whole(cpu) || (!calls && pc > cpu->schedule.floor && pc < cpu->schedule.limit);
}

OUT_OF_LINE Budget jump_unlinked(OP_PARAMS, GuestAddr target)
{
    if (!may_skip_mechanism(cpu, target, op->calls)) {
        tell_mechanism(cpu, budget, target, op->calls);
        return run_active_path(cpu, budget);
    }
    cpu->schedule.active.pc = target;
    CodeBlock *block = find_active_block(cpu);
    if (block->length > budget)
        return budget;
    /* A step has no budget left by now, so the two blocks are of one kind. */
    op->link = (Link){block->ops, block->length - op->refund};
    return run_block(block, cpu, budget);
}

/* Whether the active path may jump to a block without a word to the mechanism. */
ALWAYS_INLINE bool is_in_bounds(const Op *op, const Cpu *cpu, const CodeBlock *block, bool whole)
{
    return whole ||
           (!op->calls && block->pc > cpu->schedule.floor && block->last_pc < cpu->schedule.limit);
}

/* Takes back what the link has cost. */
OUT_OF_LINE Budget jump_slowly(OP_PARAMS)
{
    return jump_unlinked(op, cpu, budget + op->link.cost + op->refund, (GuestAddr)op->immediate);
}

/* Takes all active lanes to the operation's fixed target. */
ALWAYS_INLINE Budget jump_directly(OP_PARAMS, bool whole)
{
    budget -= op->link.cost;
    if (unlikely(budget < 0 || !is_in_bounds(op, cpu, block_of(op->link.first), whole)))
        return jump_slowly(OP_ARGS);
    op = op->link.first;
    return op->run(OP_ARGS);
}

/* A return seldom goes where it went last time, but mostly to a block that ran lately. */
ALWAYS_INLINE Budget jump_indirectly(OP_PARAMS, GuestAddr target, bool whole)
{
    budget += op->refund;
    CodeBlock *block =
        *code_cache_recent(&core_of(cpu)->code, whole ? BLOCK_WHOLE : BLOCK_MASKED, target);
    if (likely(block->pc == target && block->length <= budget &&
               is_in_bounds(op, cpu, block, whole)))
        return run_block(block, cpu, budget);
    return jump_unlinked(OP_ARGS, target);
}

ALWAYS_INLINE bool has_open_tiles(const Cpu *cpu)
{
    return LANES > 1 && unlikely(core_of(cpu)->tiles.open);
}

/* Due before code that knows nothing of tiles sees memory. */
ALWAYS_INLINE void close_tiles(Cpu *cpu)
{
    if (has_open_tiles(cpu))
        tile_cache_close_all(&core_of(cpu)->tiles);
}

/* Hands the instruction to code that works lane by lane and is compiled once. */
OUT_OF_LINE Budget run_helper(OP_PARAMS, Helper *helper)
{
    count_issued(cpu, budget + op->refund);
    cpu->schedule.active.pc = op->pc;
    vector_unit_release();
    close_tiles(cpu);
    return helper(op, cpu, cpu->engine) ? run_next(OP_ARGS) : budget + op->refund;
}

static Budget run_warp(Cpu *cpu, Engine *engine, Budget budget)
{
    cpu->engine = engine;
    EngineCore *core = core_of(cpu);
    CodeBlock *block = find_active_block(cpu);
    if (block->length > budget) {
        block = find_block(cpu, BLOCK_STEP);
        budget = 1;
    }
    core->counted = budget;
    Budget left = run_block(block, cpu, budget);
    count_issued(cpu, left);
    vector_unit_release();
    close_tiles(cpu);
    core->tiles_checked_for = NULL;
    return budget - left;
}

#define SHAPE_helper(name, helper) DEFINE_HANDLER(name, run_helper(OP_ARGS, helper))
