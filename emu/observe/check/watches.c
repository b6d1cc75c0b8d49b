/* The checker's state for each resident warp, and the lives of their stacks and shared memory. */
#include "emu/observe/check/checker.h"

void watch_clear(Watch *watch)
{
    for (unsigned number = 0; number < ORIGIN_REGISTERS; number++)
        g_free(watch->registers[number].shares);
}

void watches_end_orders(Checker *checker)
{
    for (guint i = 0; i < checker->watches->len; i++)
        order_end_warp(&checker->order, &((Watch *)checker->watches->pdata[i])->order);
}

static void note_record(void *tidying, const Record *record, Deed deed G_GNUC_UNUSED)
{
    order_keep(tidying, record);
}

void watches_tidy_orders(Checker *checker)
{
    g_autoptr(GPtrArray) warps = g_ptr_array_new();
    for (guint i = 0; i < checker->watches->len; i++)
        g_ptr_array_add(warps, &((Watch *)checker->watches->pdata[i])->order);
    Tidying tidying = order_begin_tidying(&checker->order, &checker->machine->launch.kernel);
    size_t cells = shadow_visit_all(&checker->shadow, note_record, &tidying);
    order_tidy(&tidying, (WarpOrder **)warps->pdata, warps->len, cells);
    if (order_is_full(&checker->order)) {
        watches_end_orders(checker);
        order_forget(&checker->order);
    }
}

void watches_begin_launch(void *context)
{
    Checker *checker = context;
    if (host_is_replaying(checker->machine->host))
        return;
    watches_end_orders(checker);
    order_begin_launch(&checker->order, checker->machine);
    shadow_begin_era(&checker->shadow, checker->order.era);
    host_copies_choose(checker);
    kept_pointers_begin_launch(checker);
    checker->last_warp = NULL;
    checker->launches++;
}

/* Blocks use a slot's shared memory one after another. */
static void begin_block(Checker *checker, const Block *block)
{
    const Machine *machine = checker->machine;
    const Residency *residency = &machine->residency;
    shadow_renew(&checker->shadow, residency_shared_address(machine, block->slot),
                 residency->shared_size, true);
    checker->order.first_live_thread = residency->blocks[0]->id * block->kernel->block_size;
}

static void begin_warp(Checker *checker, Watch *watch, const Warp *warp)
{
    const Machine *machine = checker->machine;
    const Stacks *stacks = &machine->memory->stacks;
    order_end_warp(&checker->order, &watch->order);
    order_begin_warp(&checker->order, &watch->order, warp);
    memset(watch, 0, offsetof(Watch, collectives));
    pointers_begin_warp(checker, watch);
    watch->launch = checker->launches;
    watch->number = warp_number(warp);
    for (unsigned lane = 0;
         stacks->size && machine->environment.has_grid && lane < watch->order.thread_count;
         lane++) {
        GuestAddr bottom = stacks_bottom(stacks, (unsigned)(warp - machine->residency.warps), lane);
        GuestAddr top = bottom + warp->block->kernel->sp_offset;
        watch->stacks[lane].bottom = bottom;
        watch->stacks[lane].top = watch->stacks[lane].sp = top;
        if (watch->has_used_stacks) /* its thread-local storage */
            shadow_renew(&checker->shadow, top, bottom + stacks->size - top, false);
    }
}

static Watch *find(Checker *checker, const Warp *warp)
{
    guint index = (guint)(warp - checker->machine->residency.warps);
    while (checker->watches->len <= index)
        g_ptr_array_add(checker->watches, g_new0(Watch, 1));
    return checker->watches->pdata[index];
}

/* What lies above its first stack pointer was put there for it. */
static Watch *watch_of_main(Checker *checker, const Warp *warp)
{
    const Machine *machine = checker->machine;
    Watch *watch = &checker->main;
    if (!watch->stacks[0].top && warp == machine->current && machine->program &&
        machine->program->kind == PROGRAM_RVSIMT) {
        watch->stacks[0].bottom = memory_main_stack_top(machine->memory) - MEMORY_MAIN_STACK_SIZE;
        watch->stacks[0].top = watch->stacks[0].sp =
            checker_read_register(checker, 0, machine->target->debug->sp);
    }
    return watch;
}

static Watch *watch_of_warp(Checker *checker, const Warp *warp)
{
    Watch *watch = find(checker, warp);
    if (watch->launch == checker->launches && watch->number == warp_number(warp))
        return watch;
    const Block *block = warp->block;
    if (checker->machine->environment.has_grid)
        begin_block(checker, block);
    for (unsigned i = 0; i < block->warp_count; i++)
        begin_warp(checker, find(checker, &block->warps[i]), &block->warps[i]);
    return watch;
}

Watch *watch_find(Checker *checker, const Warp *warp)
{
    Watch *watch = machine_is_main(checker->machine, warp) ? watch_of_main(checker, warp)
                                                           : watch_of_warp(checker, warp);
    checker->last_warp = warp == checker->machine->current ? warp : NULL;
    checker->last_block = warp->block->id;
    return checker->last_watch = watch;
}

/* A new frame holds nothing yet, whoever had that place before. */
void watch_follow_stacks(Checker *checker, Watch *watch, LaneMask lanes)
{
    const DebugTarget *debug = checker->machine->target->debug;
    uint64_t sps[MAX_LANES];
    debug->read_row(checker->machine->current->cpu, debug->sp, sps);
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr sp = sps[lane], seen = watch->stacks[lane].sp;
        if (sp == seen || sp < watch->stacks[lane].bottom || sp > watch->stacks[lane].top)
            continue;
        watch->stacks[lane].sp = sp;
        watch->has_used_stacks |= sp < seen;
        if (sp < seen)
            shadow_renew(&checker->shadow, sp, seen - sp, true);
    }
}
