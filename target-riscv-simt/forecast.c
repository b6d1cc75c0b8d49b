/* Tells a loop that waits from one that works, by rehearsing it on a copy of the warp.
 *
 * A value *varies* if the instruction that made it has seen different operands from one visit to
 * the next, or if it was made from one that varies. Lanes *spin* if no branch could take them
 * anywhere new: each branch either has operands that never vary, or has already sent every lane
 * both ways. So a count of attempts or a back-off delay does not hide a spin, and a loop whose exit
 * depends on a counter is never taken for one. */
#include "target-riscv-simt/forecast.h"

#include "emu/host/abi.h"
#include "target-riscv-simt/flow.h"

enum { SOURCES = 3 };

/* What has been seen at one instruction. */
typedef struct {
    Insn insn;
    GuestAddr pc, call_pc;
    uint64_t visits;
    LaneMask seen, taken, not_taken;
    LaneMask returning; /* in a call that returns here */
    bool varies, polls;
    uint64_t operands[SOURCES][MAX_LANES]; /* at each lane's last visit */
} Site;

typedef struct {
    GuestAddr address;
    uint64_t bytes;
    unsigned size;
} Undo;

typedef struct {
    Engine *engine;
    Cpu *cpu;
    Forecast *forecast;
    GArray *undo;
    LaneMask idle; /* lanes that wait for something else */
    /* The rest is about the path being rehearsed. */
    GHashTable *sites;                          /* by PC */
    GHashTable *varying_words;                  /* see word_key */
    uint32_t varying_registers[FILE_FLOAT + 1]; /* by file, a bit per register */
    const Site *last_poll, *deciding_poll;
    int depth;
    GuestAddr call_pc; /* of the outermost call that has not returned */
} Rehearsal;

static uint64_t read_register(const Cpu *cpu, Register reg, unsigned lane)
{
    return reg.file == FILE_FLOAT ? cpu_float(cpu, reg.number, lane)
                                  : cpu_integer(cpu, reg.number, lane);
}

static bool register_varies(const Rehearsal *r, Register reg)
{
    return r->varying_registers[reg.file] >> reg.number & 1;
}

static void set_register_varies(Rehearsal *r, Register reg, bool varies)
{
    if (reg.file == FILE_NONE || register_is(reg, REG_ZERO))
        return;
    r->varying_registers[reg.file] &= ~(1u << reg.number);
    r->varying_registers[reg.file] |= (uint32_t)varies << reg.number;
}

static Site *site_at(Rehearsal *r, GuestAddr pc)
{
    Site *site = g_hash_table_lookup(r->sites, GSIZE_TO_POINTER(pc));
    Insn insn;
    if (site || !insn_fetch(r->engine->memory, pc, r->cpu->xlen, &insn))
        return site;
    site = g_new0(Site, 1);
    site->insn = insn_as_plain(insn);
    site->pc = pc;
    g_hash_table_insert(r->sites, GSIZE_TO_POINTER(pc), site);
    return site;
}

/* Notes one operand of each lane. Returns the lanes in which it is not what it was last time. */
static LaneMask observe(Site *site, unsigned source, const Cpu *cpu, Register reg, LaneMask lanes)
{
    LaneMask changed = 0;
    FOR_EACH_LANE (lane, reg.file == FILE_NONE ? 0 : lanes) {
        uint64_t value = read_register(cpu, reg, lane);
        changed |= (LaneMask)(site->operands[source][lane] != value) << lane;
        site->operands[source][lane] = value;
    }
    return changed & site->seen;
}

static bool sources_vary(Rehearsal *r, Site *site, LaneMask lanes)
{
    const Register sources[SOURCES] = {site->insn.rs1, site->insn.rs2, site->insn.rs3};
    bool varies = false;
    for (unsigned i = 0; i < SOURCES; i++)
        varies =
            varies || register_varies(r, sources[i]) || observe(site, i, r->cpu, sources[i], lanes);
    return varies;
}

static GuestAddr address_in(const Cpu *cpu, const Insn *insn, unsigned lane)
{
    return wrap_to_xlen(cpu_integer(cpu, insn->rs1.number, lane) + insn->immediate, cpu->xlen);
}

static gpointer word_key(GuestAddr address)
{
    return GSIZE_TO_POINTER(address / 4);
}

/* One key stands for the same place in all lanes' stacks. */
static gpointer place_key(const Cpu *cpu, unsigned lane, GuestAddr address)
{
    bool own = cpu_stack_holds(cpu, lane, address);
    return word_key(own ? address - lane * cpu->stacks.stride : address);
}

static void remember_for_undo(Rehearsal *r, GuestAddr address, unsigned size)
{
    Undo undo = {.address = address, .size = size};
    if (memory_peek(r->engine->memory, address, &undo.bytes, size))
        g_array_append_val(r->undo, undo);
}

/* Returns false if the access moves through memory other than the stack: that is work. */
static bool note_addresses(Rehearsal *r, Site *site, MemoryUse use, LaneMask lanes)
{
    const Insn *insn = &site->insn;
    LaneMask moved = observe(site, 0, r->cpu, insn->rs1, lanes);
    site->varies |= moved != 0;
    FOR_EACH_LANE (lane, moved | (lanes & ~site->seen)) {
        GuestAddr address = address_in(r->cpu, insn, lane);
        bool own = cpu_stack_holds(r->cpu, lane, address);
        if (!own && (moved & lane_bit(lane)))
            return false;
        if (use != MEMORY_LOAD)
            remember_for_undo(r, address, insn_access_size(insn));
        site->polls |= !own && use != MEMORY_STORE;
    }
    return true;
}

/* An atomic operation or a load also varies with what it reads: see note_result. */
static bool note_access(Rehearsal *r, Site *site, MemoryUse use, LaneMask lanes)
{
    if (!note_addresses(r, site, use, lanes))
        return false;
    unsigned first = lanes_first(lanes);
    gpointer place = place_key(r->cpu, first, address_in(r->cpu, &site->insn, first));
    site->varies = site->varies || register_varies(r, site->insn.rs1) ||
                   register_varies(r, site->insn.rs2) ||
                   observe(site, 1, r->cpu, site->insn.rs2, lanes) ||
                   (use != MEMORY_STORE && g_hash_table_contains(r->varying_words, place));
    if (use != MEMORY_LOAD && site->varies)
        g_hash_table_add(r->varying_words, place);
    else if (use == MEMORY_STORE)
        g_hash_table_remove(r->varying_words, place);
    if (site->polls)
        r->last_poll = site;
    return true;
}

/* Clocks, ids and memory are inputs that no operand shows. */
static void note_result(Rehearsal *r, Site *site, LaneMask lanes)
{
    if (!site->varies && site->insn.rs3.file == FILE_NONE)
        site->varies = observe(site, 2, r->cpu, site->insn.rd, lanes);
    set_register_varies(r, site->insn.rd, site->varies);
}

static LaneMask lanes_at(const Cpu *cpu, GuestAddr pc)
{
    Path paths[MAX_LANES];
    LaneMask lanes = 0;
    for (unsigned i = flow_runnable_paths(cpu, paths); i-- > 0;)
        lanes |= paths[i].pc == pc ? paths[i].lanes : 0;
    return lanes;
}

static void note_control(Rehearsal *r, Site *site, LaneMask lanes)
{
    if (insn_is_branch(&site->insn)) {
        LaneMask not_taken = lanes_at(r->cpu, site->pc + site->insn.length);
        site->not_taken |= lanes & not_taken;
        site->taken |= lanes & ~not_taken;
        if (site->visits > 0 && !site->varies && r->last_poll &&
            (!r->deciding_poll || insn_memory_use(&r->deciding_poll->insn) != MEMORY_ATOMIC))
            r->deciding_poll = r->last_poll;
    }
    int calls = insn_call_depth_change(&site->insn);
    if (calls > 0 && r->depth == 0)
        r->call_pc = site->pc;
    r->depth = MAX(r->depth + calls, 0);
    site->call_pc = r->depth > 0 ? r->call_pc : site->pc;
}

/* Recursion sends a branch both ways as a spin does, but it is work. */
static bool recurses(Rehearsal *r, Site *site, LaneMask lanes)
{
    site->returning &= ~lanes;
    if (insn_call_depth_change(&site->insn) <= 0)
        return false;
    Site *after = site_at(r, site->pc + site->insn.length);
    if (!after)
        return false;
    bool again = after->returning & lanes;
    after->returning |= lanes;
    return again;
}

/* A spin may sleep or print. Such a call is left out, and its result counts as unknown. */
static bool skip_syscall(Rehearsal *r, const Event *event)
{
    FOR_EACH_LANE (lane, event->path.lanes) {
        uint64_t number = cpu_integer(r->cpu, r->cpu->call_register, lane);
        if (number == RVSIMT_SYS_EXIT || number == RVSIMT_SYS_EXIT_GROUP ||
            number == RVSIMT_SYS_FUTEX || number == RVSIMT_SYS_TKILL || number == RVSIMT_SYS_ASSERT)
            return false;
        cpu_set_integer(r->cpu, REG_A0, lane, 0);
    }
    set_register_varies(r, (Register){FILE_INTEGER, REG_A0}, true);
    flow_proceed(r->cpu, r->engine->counters, event->next_pc, 0, 0);
    return true;
}

/* Returns false as soon as the warp does something that a spin would not. */
static bool rehearse_instruction(Rehearsal *r)
{
    Path path = r->cpu->schedule.active;
    LaneMask parked = r->cpu->parked;
    Site *site = site_at(r, path.pc);
    if (!site || site->insn.opcode == OP_fence_i || recurses(r, site, path.lanes))
        return false;
    MemoryUse use = insn_memory_use(&site->insn);
    if (use == MEMORY_NONE)
        site->varies = site->varies || sources_vary(r, site, path.lanes);
    else if (!note_access(r, site, use, path.lanes))
        return false;

    const Event *event = engine_run(r->engine, r->cpu, &(uint64_t){1});
    if (event->kind == EVENT_SYSCALL ? !skip_syscall(r, event) : event->kind != EVENT_NONE)
        return false;
    note_result(r, site, path.lanes);
    note_control(r, site, path.lanes);
    site->seen |= path.lanes;
    site->visits++;
    return r->cpu->parked == parked;
}

static bool could_lead_elsewhere(const Site *site)
{
    bool unsettled = site->varies || site->visits < 2;
    if (insn_is_branch(&site->insn))
        return unsettled && site->taken != site->not_taken;
    return site->insn.opcode == OP_jalr && insn_call_depth_change(&site->insn) >= 0 && unsettled;
}

static void publish_site(const Rehearsal *r, const Site *site)
{
    MemoryUse use = insn_memory_use(&site->insn);
    if (site->polls && !site->varies)
        g_hash_table_add(r->forecast->poll_pcs, GSIZE_TO_POINTER(site->pc));
    FOR_EACH_LANE (lane, use == MEMORY_NONE ? 0 : site->seen) {
        GuestAddr address =
            wrap_to_xlen(site->operands[0][lane] + site->insn.immediate, r->cpu->xlen);
        if (site->polls && !site->varies)
            g_hash_table_add(r->forecast->polled, word_key(address));
        else if (site->varies && use != MEMORY_LOAD && !cpu_stack_holds(r->cpu, lane, address))
            g_hash_table_add(r->forecast->changed, word_key(address));
    }
}

/* Returns the lanes that spin, if the active path does. */
static LaneMask rehearse_path(Rehearsal *r, uint64_t steps)
{
    g_hash_table_remove_all(r->sites);
    g_hash_table_remove_all(r->varying_words);
    memset(r->varying_registers, 0, sizeof r->varying_registers);
    r->last_poll = r->deciding_poll = NULL;
    r->depth = 0;
    for (uint64_t step = 0; step < steps; step++) {
        if (!rehearse_instruction(r))
            return 0;
    }

    /* Code that is still new at the end is no loop. */
    const Site *next = site_at(r, r->cpu->schedule.active.pc);
    if (!next || next->visits < 2)
        return 0;
    g_autoptr(GList) sites = g_hash_table_get_values(r->sites);
    LaneMask spinning = 0;
    for (const GList *link = sites; link; link = link->next) {
        if (could_lead_elsewhere(link->data))
            return 0;
        spinning |= ((const Site *)link->data)->seen;
    }
    for (const GList *link = sites; link; link = link->next)
        publish_site(r, link->data);
    if (!r->forecast->spinning) {
        const Site *shown = r->deciding_poll ? r->deciding_poll : next;
        r->forecast->pc = shown->pc;
        r->forecast->call_pc = shown->call_pc;
    }
    return spinning;
}

static void rehearse_warp(Rehearsal *r, uint64_t steps)
{
    const Schedule *schedule = &r->cpu->schedule;
    r->forecast->spinning = 0;
    for (LaneMask lanes; schedule->active.lanes && (lanes = rehearse_path(r, steps));) {
        r->forecast->spinning |= lanes;
        while (schedule->active.lanes & lanes)
            flow_proceed(r->cpu, r->engine->counters, schedule->active.pc,
                         schedule->active.lanes & lanes, 0);
    }
    r->forecast->others_can_run = (r->cpu->live & ~r->forecast->spinning & ~r->idle) != 0;
}

bool forecast_warp(Engine *engine, const Cpu *cpu, LaneMask asleep, uint64_t steps,
                   Forecast *forecast)
{
    Rehearsal r = {
        .engine = engine,
        .cpu = cpu_copy(cpu),
        .forecast = forecast,
        .undo = g_array_new(FALSE, FALSE, sizeof(Undo)),
        .idle = cpu->parked & ~asleep,
        .sites = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .varying_words = g_hash_table_new(NULL, NULL),
    };
    Backstage *saved = engine_begin_rehearsal(engine);
    flow_wake(r.cpu, asleep);
    rehearse_warp(&r, steps);
    engine_end_rehearsal(engine, saved);

    for (guint i = r.undo->len; i-- > 0;) {
        const Undo *undo = &g_array_index(r.undo, Undo, i);
        memory_poke(engine->memory, undo->address, &undo->bytes, undo->size);
    }
    g_array_unref(r.undo);
    g_hash_table_unref(r.sites);
    g_hash_table_unref(r.varying_words);
    cpu_free(r.cpu);
    return forecast->spinning != 0;
}
