/* What the programs' files say about each instruction that may handle a pointer. */
#include "emu/observe/check/checker.h"

static void listing_free(void *data)
{
    Listing *listing = data;
    symbol_uses_clear(&listing->uses);
    locals_free(listing->locals);
    g_free(listing);
}

void code_init(Code *code)
{
    code->listings = g_ptr_array_new_with_free_func(listing_free);
    code->steps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    code->frames = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_array_unref, NULL);
}

void code_clear(Code *code)
{
    g_ptr_array_unref(code->listings);
    g_hash_table_unref(code->steps);
    g_hash_table_unref(code->frames);
}

void code_forget(Code *code, GuestAddr start, uint64_t size)
{
    for (guint i = code->listings->len; i-- > 0;) {
        if (((Listing *)code->listings->pdata[i])->start - start < size)
            g_ptr_array_remove_index_fast(code->listings, i);
    }
}

const Listing *code_listing(Checker *checker, GuestAddr address)
{
    GPtrArray *listings = checker->code.listings, *programs = checker->machine->programs;
    for (guint i = 0; i < programs->len; i++) {
        const Program *program = programs->pdata[i];
        if (!program_spans(program, address))
            continue;
        for (guint known = 0; known < listings->len; known++) {
            if (((Listing *)listings->pdata[known])->start == program->start)
                return listings->pdata[known];
        }
        Listing *listing = g_new(Listing, 1);
        *listing = (Listing){program, program->start, .locals = locals_new(program)};
        symbol_uses_init(&listing->uses, program);
        g_ptr_array_add(listings, listing);
        return listing;
    }
    return NULL;
}

static void hold_on_to(Code *code, GArray *variables)
{
    if (variables && !g_hash_table_contains(code->frames, variables))
        g_hash_table_add(code->frames, g_array_ref(variables));
}

static void study_step(Checker *checker, Step *step)
{
    const DebugTarget *debug = checker->machine->target->debug;
    const Listing *listing = code_listing(checker, step->pc);
    const ValueFlow *flow = &step->flow;
    step->may_be_address = true;
    if (!listing)
        return;
    const SymbolUse *use = g_hash_table_lookup(listing->uses.by_place, GSIZE_TO_POINTER(step->pc));
    step->may_be_address = use || !g_hash_table_size(listing->uses.by_place);
    if (use && (flow->kind == FLOW_UPPER || flow->kind == FLOW_OFFSET))
        step->symbol = *use;
    step->frame = locals_frame(listing->locals, step->pc);
    step->shared = locals_shared(listing->locals, step->pc);
    hold_on_to(&checker->code, step->frame);
    hold_on_to(&checker->code, step->shared);
    step->knows_frame_offset =
        step->frame && !flow->accesses_memory &&
        (flow->first == debug->sp || flow->second == debug->sp) &&
        locals_frame_offset(listing->locals, step->pc, debug->sp, &step->frame_offset);
}

Step *code_find_step(Checker *checker, GuestAddr pc)
{
    const Machine *machine = checker->machine;
    Code *code = &checker->code;
    if (code->version != machine->memory->version) {
        g_hash_table_remove_all(code->steps);
        memset(code->recent, 0, sizeof code->recent);
        code->version = machine->memory->version;
    }
    Step *step = g_hash_table_lookup(code->steps, GSIZE_TO_POINTER(pc));
    if (!step) {
        step = g_new(Step, 1);
        *step = (Step){
            pc, .flow = machine->target->debug->value_flow(machine->memory, machine->isa.xlen, pc)};
        step->is_users =
            step->flow.kind == FLOW_JUMP && !debuginfo_source_line(machine->debug_info, pc).library;
        if (checker->follows_origins)
            study_step(checker, step);
        g_hash_table_insert(code->steps, GSIZE_TO_POINTER(pc), step);
    }
    return code->recent[pc / 2 % RECENT_SITES] = step;
}
