/* How control passes from one operation to the next, and from one code block to another. Every
 * handler ends in a tail call to one of these. A jump calls the reconvergence mechanism only when
 * it leaves the range of PCs that the Schedule allows. */
#pragma once

#include "target-riscv-simt/engine/handlers/copies.h"
#include "target-riscv-simt/engine/helpers/entry_points.h"

ALWAYS_INLINE Budget run_next(OP_PARAMS)
{
    op++;
    /* Without this, gcc keeps the old pointer too, at two instructions more. */
    __asm__("" : "+r"(op));
    return op->run(OP_ARGS);
}

ALWAYS_INLINE Budget run_block(CodeBlock *block, Cpu *cpu, Budget budget)
{
    return block->ops->run(block->ops, cpu, budget - block->length);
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
    if (!budget)
        return 0;
    CodeBlock *block = find_active_block(cpu);
    return likely(block->length <= budget) ? run_block(block, cpu, budget) : budget;
}

/* Out of line, because taking the address of a local Path would cost the caller its tail call. */
OUT_OF_LINE void tell_mechanism(Cpu *cpu, Budget budget, GuestAddr pc, int calls)
{
    core_count_issued(cpu, budget);
    vector_unit_release();
    flow_step(cpu, core_of(cpu)->counters, &(Path){pc, active_lanes(cpu)}, 1, calls);
}

OUT_OF_LINE Budget jump_unlinked(OP_PARAMS, GuestAddr target)
{
    if (!flow_may_skip_mechanism(cpu, target, op->calls)) {
        tell_mechanism(cpu, budget, target, op->calls);
        return run_active_path(cpu, budget);
    }
    cpu->schedule.active.pc = target;
    if (!budget)
        return 0;
    CodeBlock *block = find_active_block(cpu);
    if (block->length > budget)
        return budget;
    /* Chain the jump to its target. Both blocks are of one kind: a single step has no budget left,
     * and has returned above. */
    op->link = (Link){block->ops, block->length - op->refund};
    return run_block(block, cpu, budget);
}

/* Whether the active path may run a block without calling the mechanism. */
ALWAYS_INLINE bool is_in_bounds(const Op *op, const Cpu *cpu, const CodeBlock *block, bool whole)
{
    return whole ||
           (!op->calls && block->pc > cpu->schedule.floor && block->last_pc < cpu->schedule.limit);
}

/* For a jump whose link cannot be followed. It refunds what jump_directly has charged. */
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

/* Uses the table of recent blocks instead of a link, since a return's target keeps changing. */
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

/* Writes the tiles back. Call it before any code but the handlers reads or writes guest memory. */
ALWAYS_INLINE void close_tiles(Cpu *cpu)
{
    if (has_open_tiles(cpu))
        tile_cache_close_all(&core_of(cpu)->tiles);
}

/* Hands the instruction to code that works lane by lane and is compiled once. */
OUT_OF_LINE Budget run_helper(OP_PARAMS, Helper *helper)
{
    core_count_issued(cpu, budget + op->refund);
    cpu->schedule.active.pc = op->pc;
    vector_unit_release();
    close_tiles(cpu);
    return helper(op, cpu, cpu->engine) ? run_next(OP_ARGS) : budget + op->refund;
}

/* See Backend.run. If the budget does not cover a whole block, it issues one instruction. */
static Budget run_warp(Cpu *cpu, Engine *engine, Budget budget)
{
    cpu->engine = engine;
    EngineCore *core = core_of(cpu);
    CodeBlock *block = budget > 1 ? find_active_block(cpu) : NULL;
    if (!block || block->length > budget) {
        block = find_block(cpu, BLOCK_STEP);
        budget = 1;
    }
    core->counted = budget;
    Budget left = run_block(block, cpu, budget);
    core_count_issued(cpu, left);
    vector_unit_release();
    close_tiles(cpu);
    core->tiles_checked_for = NULL;
    return budget - left;
}

#define SHAPE_helper(name, helper) DEFINE_HANDLER(name, run_helper(OP_ARGS, helper))
