/* The heap, as the guest's runtime describes it. Under --check, the runtime leaves a gap after each
 * allocation, and does not reuse freed ones for a while. */
#include "emu/base/abi.h"
#include "emu/observe/check/checker.h"

enum { HEADER = 8 }; /* the least that the runtime puts before a block */

static Allocation *allocation_at(const Checker *checker, GuestAddr start)
{
    return g_tree_lookup(checker->allocations, GSIZE_TO_POINTER(start));
}

static GTreeNode *last_up_to(const Checker *checker, GuestAddr address)
{
    GTreeNode *above = g_tree_upper_bound(checker->allocations, GSIZE_TO_POINTER(address));
    return above ? g_tree_node_previous(above) : g_tree_node_last(checker->allocations);
}

/* The host's buffers lie far apart, with no memory between them. */
const Allocation *allocations_near(const Checker *checker, GuestAddr address)
{
    enum { FAR = 8 << 20 };
    GTreeNode *node = last_up_to(checker, address + HEADER);
    const Allocation *found = node ? g_tree_node_value(node) : NULL;
    if (found && address < found->start + found->size + found->gap)
        return found;
    node = memory_allows(checker->machine->memory, address, 1, 0)
               ? NULL
               : last_up_to(checker, address + FAR);
    found = node ? g_tree_node_value(node) : NULL;
    return found && !found->allocated.what && address < found->start + found->size + FAR ? found
                                                                                         : NULL;
}

const Allocation *allocations_holding(const Checker *checker, GuestAddr address)
{
    GTreeNode *node = last_up_to(checker, address);
    const Allocation *found = node ? g_tree_node_value(node) : NULL;
    return found && address - found->start < found->size ? found : NULL;
}

void allocations_blame(Checker *checker, Action action, const Allocation *block, GuestAddr address)
{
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
    report.object = names_in_allocation(checker, block, address);
    findings_add(&checker->findings, report);
}

/* Only the part of it from `low` to `high`. */
static void mark_block(Checker *checker, const Allocation *block, GuestAddr low, GuestAddr high)
{
    GuestAddr end = block->start + block->size;
    const GuestAddr edges[] = {block->start - block->lead, block->start, end, end + block->gap};
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(edges); i++) {
        GuestAddr from = MAX(edges[i], low), to = MIN(edges[i + 1], high);
        bool is_usable = i == 1 && !block->freed.what;
        if (from < to && (!is_usable || block->starts_unset))
            shadow_mark(&checker->shadow, from, to - from, is_usable ? MARK_UNSET : MARK_POISON,
                        true);
    }
}

void allocations_mark_page(Checker *checker, GuestAddr start)
{
    GuestAddr end = start + GUEST_PAGE_SIZE;
    for (GTreeNode *node = last_up_to(checker, end + HEADER); node;
         node = g_tree_node_previous(node)) {
        const Allocation *block = g_tree_node_value(node);
        if (block->start + block->size + block->gap <= start)
            break;
        mark_block(checker, block, start, end);
        shadow_page(&checker->shadow, start)->forbidden |= block->forbidden;
    }
}

static void renew(Checker *checker, const Allocation *block)
{
    memset(checker->recent_objects, 0, sizeof checker->recent_objects);
    shadow_renew(&checker->shadow, block->start - block->lead,
                 block->lead + block->size + block->gap, false);
}

static void note_allocated(Checker *checker, Allocation block)
{
    const Memory *memory = checker->machine->memory;
    if (block.size > memory->size || block.gap > memory->size ||
        !memory_allows(memory, block.start - block.lead, block.lead + block.size + block.gap, 0))
        return;
    renew(checker, &block);
    mark_block(checker, &block, 0, UINT64_MAX);
    g_tree_insert(checker->allocations, GSIZE_TO_POINTER(block.start),
                  g_memdup2(&block, sizeof block));
}

/* The runtime tells more of a block that it has just told of. */
static void note_details(Checker *checker, Allocation block, uint64_t note, uint64_t size)
{
    block.gap = note == RVSIMT_CHECK_GUARDED ? size : block.gap;
    block.starts_unset |= note == RVSIMT_CHECK_UNSET;
    note_allocated(checker, block);
}

static void report_bad_free(Checker *checker, Action action, GuestAddr address)
{
    if (!findings_count(&checker->findings, FINDING_BAD_FREE, action.pc, 0))
        findings_add(&checker->findings, (FindingReport){FINDING_BAD_FREE,
                                                         {action},
                                                         names_of_place(checker, address),
                                                         "pass the pointer that malloc gave"});
}

static void note_freed(Checker *checker, Allocation *block, Action action)
{
    if (!block->freed.what) {
        block->freed = action;
        mark_block(checker, block, 0, UINT64_MAX);
    } else if (!findings_count(&checker->findings, FINDING_DOUBLE_FREE, action.pc,
                               block->freed.pc)) {
        findings_add(&checker->findings, (FindingReport){FINDING_DOUBLE_FREE,
                                                         {action, block->freed},
                                                         names_of_place(checker, block->start),
                                                         "let only one thread free it, once"});
    }
}

static void note_retired(Checker *checker, const Allocation *block)
{
    renew(checker, block);
    g_tree_remove(checker->allocations, GSIZE_TO_POINTER(block->start));
}

static void set_paused(Checker *checker, unsigned lane, bool paused)
{
    Watch *watch = watch_of(checker, checker->machine->current);
    watch->paused = (watch->paused & ~lane_bit(lane)) | (LaneMask)paused << lane;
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
        note_allocated(checker, (Allocation){args[ADDRESS], args[SIZE], HEADER, RVSIMT_CHECK_GAP,
                                             .allocated = action});
    else if ((note == RVSIMT_CHECK_GUARDED || note == RVSIMT_CHECK_UNSET) && block)
        note_details(checker, *block, note, args[SIZE]);
    else if (note == RVSIMT_CHECK_FREED && !block)
        report_bad_free(checker, action, args[ADDRESS]);
    else if (note == RVSIMT_CHECK_FREED && block)
        note_freed(checker, block, action);
    else if (note == RVSIMT_CHECK_RETIRED && block)
        note_retired(checker, block);
}

/* The whole of its pages is the buffer's. The host's own stores to a shared one cannot be seen. */
void allocations_note_host(void *context, GuestAddr start, uint64_t size, bool is_shared)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    note_allocated(
        checker,
        (Allocation){start, size, start % GUEST_PAGE_SIZE,
                     RVSIMT_CHECK_GAP + -(start + size + RVSIMT_CHECK_GAP) % GUEST_PAGE_SIZE,
                     !is_shared && dialect_forbids(machine->config.dialect, FORBIDS_UNSET_BUFFERS),
                     is_shared, .caller = machine->caller});
}

void allocations_restrict(void *checker, GuestAddr start, unsigned forbidden)
{
    Allocation *block = allocation_at(checker, start);
    if (block)
        block->forbidden = forbidden;
}

void allocations_forget(void *context, GuestAddr start, uint64_t size)
{
    Checker *checker = context;
    for (GTreeNode *node;
         (node = g_tree_lower_bound(checker->allocations, GSIZE_TO_POINTER(start))) &&
         GPOINTER_TO_SIZE(g_tree_node_key(node)) - start < size;)
        g_tree_remove(checker->allocations, g_tree_node_key(node));
    memset(checker->recent_objects, 0, sizeof checker->recent_objects);
    shadow_drop_pages(&checker->shadow, start, size);
}
