/* The heap, as the guest's runtime describes it. Under --check, the runtime leaves a gap after each
 * allocation, and does not reuse freed ones for a while. */
#include "emu/base/abi.h"
#include "emu/observe/check/checker.h"

enum { HEADER = 8 }; /* the least that the runtime puts before a block */

static Allocation *allocation_at(const Checker *checker, GuestAddr start)
{
    return g_tree_lookup(checker->allocations, GSIZE_TO_POINTER(start));
}

const Allocation *allocations_near(const Checker *checker, GuestAddr address)
{
    GTreeNode *above = g_tree_upper_bound(checker->allocations, GSIZE_TO_POINTER(address + HEADER));
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(checker->allocations);
    const Allocation *found = node ? g_tree_node_value(node) : NULL;
    return found && address < found->start + found->size + RVSIMT_CHECK_GAP ? found : NULL;
}

void allocations_blame(Checker *checker, Action action, GuestAddr address)
{
    const Allocation *block = allocations_near(checker, address);
    if (!block)
        return;
    bool freed = block->freed.what;
    FindingReport report = {freed ? FINDING_USE_AFTER_FREE : FINDING_HEAP_OVERFLOW,
                            {action, freed ? block->freed : block->allocated},
                            NULL,
                            freed ? "free it after its last use"
                                  : "check the index, and the size that was asked for"};
    if (findings_count(&checker->findings, report.kind, action.pc, report.actions[1].pc))
        return;
    report.object = checker_name_object(checker, address);
    findings_add(&checker->findings, report);
}

static void set_gaps(Checker *checker, const Allocation *block, bool poisoned)
{
    shadow_set_poison(&checker->shadow, block->start - HEADER, HEADER, poisoned);
    shadow_set_poison(&checker->shadow, block->start + block->size, RVSIMT_CHECK_GAP, poisoned);
}

static void note_allocated(Checker *checker, Allocation block)
{
    if (block.size > checker->machine->memory->size ||
        !memory_allows(checker->machine->memory, block.start - HEADER,
                       HEADER + block.size + RVSIMT_CHECK_GAP, 0))
        return;
    shadow_set_poison(&checker->shadow, block.start, block.size, false);
    set_gaps(checker, &block, true);
    g_tree_insert(checker->allocations, GSIZE_TO_POINTER(block.start),
                  g_memdup2(&block, sizeof block));
}

static void note_freed(Checker *checker, Allocation *block, Action action)
{
    if (!block->freed.what) {
        block->freed = action;
        shadow_set_poison(&checker->shadow, block->start, block->size, true);
    } else if (!findings_count(&checker->findings, FINDING_DOUBLE_FREE, action.pc,
                               block->freed.pc)) {
        findings_add(&checker->findings, (FindingReport){FINDING_DOUBLE_FREE,
                                                         {action, block->freed},
                                                         checker_name_object(checker, block->start),
                                                         "let only one thread free it, once"});
    }
}

static void note_retired(Checker *checker, const Allocation *block)
{
    shadow_set_poison(&checker->shadow, block->start, block->size, false);
    set_gaps(checker, block, false);
    g_tree_remove(checker->allocations, GSIZE_TO_POINTER(block->start));
}

static void set_paused(Checker *checker, unsigned lane, bool paused)
{
    const Machine *machine = checker->machine;
    if (machine_is_main(machine, machine->current)) {
        checker->main_is_paused = paused;
        return;
    }
    WarpOrder *warp = order_of(&checker->order, machine, machine->current);
    warp->paused = (warp->paused & ~lane_bit(lane)) | (LaneMask)paused << lane;
}

void allocations_note(void *context, unsigned lane, const uint64_t *args)
{
    enum { NOTE, ADDRESS, SIZE, CALLER }; /* arguments */
    Checker *checker = context;
    uint64_t note = args[NOTE];
    if (host_is_replaying(checker->machine->host))
        return;
    Allocation *block = allocation_at(checker, args[ADDRESS]);
    Action action = checker_action(checker, note == RVSIMT_CHECK_FREED ? "free" : "allocation",
                                   lane, args[CALLER] - 1);
    if (note == RVSIMT_CHECK_PAUSE || note == RVSIMT_CHECK_RESUME)
        set_paused(checker, lane, note == RVSIMT_CHECK_PAUSE);
    else if (note == RVSIMT_CHECK_ALLOCATED)
        note_allocated(checker, (Allocation){args[ADDRESS], args[SIZE], .allocated = action});
    else if (note == RVSIMT_CHECK_FREED && block)
        note_freed(checker, block, action);
    else if (note == RVSIMT_CHECK_RETIRED && block)
        note_retired(checker, block);
}

void allocations_note_host(void *checker, GuestAddr start, uint64_t size)
{
    note_allocated(checker,
                   (Allocation){start, size, .caller = ((Checker *)checker)->machine->caller});
}

void allocations_forget(void *context, GuestAddr start, uint64_t size)
{
    Checker *checker = context;
    for (GTreeNode *node;
         (node = g_tree_lower_bound(checker->allocations, GSIZE_TO_POINTER(start))) &&
         GPOINTER_TO_SIZE(g_tree_node_key(node)) - start < size;)
        note_retired(checker, g_tree_node_value(node));
}
