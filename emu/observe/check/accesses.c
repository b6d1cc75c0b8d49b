/* Checks each lane's load or store against the shadow of its bytes. */
#include "emu/observe/check/checker.h"

/* An atomic store may be compiled as a fence and a plain store. This is how many bytes of code may
 * lie between them. */
enum { FENCE_REACH = 12 };

typedef struct {
    Checker *checker;
    const ProbedAccess *access;
    WarpOrder *warp; /* NULL for the main thread */
    bool reads, writes;
    LaneMask atomic;
} Visit;

static const char *verb(bool writes, bool atomic)
{
    return writes ? (atomic ? "atomic write" : "write") : "read";
}

static Action action_of(const Visit *v, unsigned lane)
{
    return checker_action(v->checker, verb(v->writes, v->atomic & lane_bit(lane)), lane,
                          v->access->pc);
}

G_GNUC_PRINTF(1, 2) static const char *lasting(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

static const char *missing_order(const Visit *v, const Record *other)
{
    const Dialect *dialect = v->checker->machine->config.dialect;
    const char *barrier = dialect_name(dialect, "simt_barrier");
    if (!order_same_block(v->warp, other))
        return "they are in different blocks: use atomics, with release and acquire order to "
               "publish other data, or separate launches";
    if (other->thread - v->warp->first_thread < v->warp->width)
        return lasting("they are in one warp, but lockstep orders nothing: put %s or %s between "
                       "them, or use atomics",
                       dialect_name(dialect, "simt_sync_warp"), barrier);
    return lasting("they are in one block, with no barrier between them: add %s, or use atomics",
                   barrier);
}

static __attribute__((noinline)) void report_race(const Visit *v, unsigned lane, GuestAddr address,
                                                  const Record *other, bool other_wrote)
{
    Checker *checker = v->checker;
    GuestAddr other_pc = (v->access->pc & ~(GuestAddr)UINT32_MAX) | (other->site & ~1U);
    if (findings_count(&checker->findings, FINDING_RACE, v->access->pc, other_pc))
        return;
    Action earlier = action_in(&v->checker->machine->launch.kernel,
                               verb(other_wrote, other->site & 1), other->thread, other_pc);
    findings_add(&checker->findings, (FindingReport){FINDING_RACE,
                                                     {action_of(v, lane), earlier},
                                                     checker_name_object(checker, address),
                                                     missing_order(v, other)});
}

static __attribute__((noinline)) void report_alone(const Visit *v, unsigned lane, FindingKind kind,
                                                   const char *remedy)
{
    Checker *checker = v->checker;
    if (!findings_count(&checker->findings, kind, v->access->pc, 0))
        findings_add(&checker->findings,
                     (FindingReport){kind,
                                     {action_of(v, lane)},
                                     checker_name_object(checker, v->access->addresses[lane]),
                                     remedy});
}

/* A later write may be ordered after some reads and not others, so keep two that lie far apart. */
static inline void keep_read(const WarpOrder *warp, unsigned lane, Cell *cell, Record own)
{
    Record *reads = cell->reads;
    if (order_precedes(warp, lane, &reads[0]))
        reads[0] = own;
    else if (order_same_block(warp, &reads[1]) || !order_same_block(warp, &reads[0]) ||
             order_precedes(warp, lane, &reads[1]))
        reads[1] = own;
}

/* In RISC-V an atomic load is a plain load, so no load counts as racing with an atomic write. */
static inline __attribute__((always_inline)) void
visit_cell(const Visit *v, unsigned lane, GuestAddr address, Cell *cell, Record own)
{
    bool is_atomic = own.site & 1, conflicts = !(cell->write.site & 1) || (v->writes && !is_atomic);
    if (conflicts && !order_precedes(v->warp, lane, &cell->write))
        report_race(v, lane, address, &cell->write, true);
    if (!v->writes) {
        keep_read(v->warp, lane, cell, own);
        return;
    }
    for (const Record *read = cell->reads; read < cell->reads + 2 && !is_atomic; read++) {
        if (!order_precedes(v->warp, lane, read))
            report_race(v, lane, address, read, false);
    }
    if (is_atomic)
        cell->write = own;
    else
        *cell = (Cell){.write = own};
}

/* Blocks use the same shared memory one after another, so the records of earlier ones must go. */
static void forget_other_blocks(const WarpOrder *warp, Cell *cell)
{
    Record *records[] = {&cell->write, &cell->reads[0], &cell->reads[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        if (!order_same_block(warp, records[i]))
            *records[i] = (Record){0};
    }
}

static unsigned touched_bytes(const ProbedAccess *access, unsigned lane)
{
    bool is_partial = access->kind == PROBED_ATOMIC || access->kind == PROBED_STORE_CONDITIONAL;
    return is_partial ? access->changed_bytes[lane] : (1U << access->size) - 1;
}

/* Returns whether any of the bytes had been written in this launch. */
static inline bool visit_bytes(const Visit *v, unsigned lane, bool is_shared)
{
    Checker *checker = v->checker;
    GuestAddr start = v->access->addresses[lane];
    unsigned size = v->access->size, bytes = touched_bytes(v->access, lane);
    unsigned shift =
        bytes == (1U << size) - 1 ? (unsigned)__builtin_ctzll(start | size | 1U << CELL_SHIFT) : 0;
    Record own = {v->warp->first_thread + lane, checker->order.now,
                  (uint32_t)v->access->pc | (v->atomic >> lane & 1)};
    bool written = !bytes;
    for (unsigned offset = 0; offset < size;) {
        ShadowPage *page = shadow_page(&checker->shadow, start + offset);
        if (page->launch != checker->order.launch || page->shift > shift)
            shadow_prepare(page, checker->order.launch, shift);
        Cell *cell = &page->cells[(start + offset) % GUEST_PAGE_SIZE >> page->shift];
        if (is_shared)
            forget_other_blocks(v->warp, cell);
        written |= cell->write.time != 0;
        if (bytes >> offset & 1)
            visit_cell(v, lane, start + offset, cell, own);
        offset += 1U << page->shift;
    }
    return written;
}

static void check_shared(const Visit *v, unsigned lane)
{
    const Machine *machine = v->checker->machine;
    GuestAddr offset = v->access->addresses[lane] -
                       residency_shared_address(machine, machine->current->block->slot);
    uint32_t size = v->warp ? machine->launch.kernel.shared_size : 0;
    if (!v->warp || offset >= size || v->access->size > size - offset)
        report_alone(v, lane, FINDING_SHARED_OVERFLOW,
                     lasting("check the index, or %s", machine->config.dialect->for_more_shared));
    else if (v->access->kind != PROBED_LOAD_RESERVED && !visit_bytes(v, lane, true) && v->reads)
        report_alone(v, lane, FINDING_UNINITIALIZED_SHARED,
                     "no thread of this block has written it: shared memory starts with junk, so "
                     "write it first, then pass a barrier");
}

/* The C library may read the rest of an aligned word that begins within a block. */
static inline bool check_heap(const Visit *v, unsigned lane)
{
    Shadow *shadow = &v->checker->shadow;
    GuestAddr first = v->access->addresses[lane], last = first + v->access->size - 1;
    bool starts_badly = shadow_is_poisoned(shadow_page(shadow, first), first);
    if (!starts_badly && !shadow_is_poisoned(shadow_page(shadow, last), last))
        return true;
    if (!starts_badly &&
        ((v->access->kind != PROBED_STORE && v->access->kind != PROBED_LOAD) ||
         (!v->writes &&
          debuginfo_source_line(v->checker->machine->debug_info, v->access->pc).library)))
        return true;
    allocations_blame(v->checker, action_of(v, lane), starts_badly ? first : last);
    return false;
}

static void check_lane(const Visit *v, unsigned lane)
{
    const Memory *memory = v->checker->machine->memory;
    GuestAddr address = v->access->addresses[lane];
    if (address - memory_shared_start(memory) < MEMORY_SHARED_SPAN)
        check_shared(v, lane);
    else if (address < memory_stacks_start(memory) && check_heap(v, lane) && v->warp &&
             v->access->kind != PROBED_LOAD_RESERVED)
        visit_bytes(v, lane, false);
}

static void note_fence(Checker *checker, WarpOrder *warp, const ProbedAccess *fence, LaneMask lanes)
{
    order_fence(&checker->order, warp, lanes, fence->acquire, fence->release);
    /* A full fence straight after an atomic load or store is part of it, and begins no other. */
    bool ends_atomic = fence->acquire && fence->pc - warp->maybe_atomic_pc <= sizeof(uint32_t);
    warp->just_fenced = fence->release && !ends_atomic ? lanes : 0;
    warp->fence_pc = fence->pc;
}

/* An atomic operation acquires before its own write is judged, and releases after. */
static void check_lanes(const Visit *v, LaneMask lanes, LaneMask releasing)
{
    const ProbedAccess *access = v->access;
    Order *order = &v->checker->order;
    bool may_acquire = v->warp && v->reads && g_hash_table_size(order->words);
    FOR_EACH_LANE (lane, lanes) {
        if (may_acquire)
            order_read(order, v->warp, lane, access->addresses[lane], access->acquire);
        check_lane(v, lane);
        if (releasing & lane_bit(lane))
            order_write(order, v->warp, lane, access->addresses[lane], access->release);
    }
}

/* The address's shadow page, if the fast path can use it: its cells are of this launch and of the
 * access's size, and it holds only valid global memory. Else NULL. */
static ShadowPage *plain_page(Checker *checker, GuestAddr address, unsigned size)
{
    if (address >= memory_shared_start(checker->machine->memory))
        return NULL;
    ShadowPage *page = shadow_page(&checker->shadow, address);
    bool fits = page->launch == checker->order.launch && 1U << page->shift == size;
    return fits && !page->poison ? page : NULL;
}

/* A faster check_lanes, for loads and stores that take no part in synchronisation. Most touch one
 * cell, in the same page as the lane before. */
static void check_plain_lanes(const Visit *v, LaneMask lanes)
{
    const ProbedAccess *access = v->access;
    Record own = {0, v->checker->order.now, (uint32_t)access->pc};
    unsigned size = access->size;
    ShadowPage *page = NULL;
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr address = access->addresses[lane];
        if (!page || page->number != address / GUEST_PAGE_SIZE)
            page = plain_page(v->checker, address, size);
        if (page && !(address & (size - 1))) {
            own.thread = v->warp->first_thread + lane;
            visit_cell(v, lane, address, &page->cells[address % GUEST_PAGE_SIZE >> page->shift],
                       own);
        } else {
            check_lane(v, lane);
            page = NULL; /* its cells may have been split */
        }
    }
}

static void check_warp(Visit *v)
{
    const ProbedAccess *access = v->access;
    WarpOrder *warp = v->warp;
    Order *order = &v->checker->order;
    LaneMask lanes = (access->kind == PROBED_STORE_CONDITIONAL ? access->storing : access->lanes) &
                     ~warp->paused;
    order_resume(order, warp, access->lanes, v->checker->machine->current->live);
    if (access->kind == PROBED_FENCE) {
        note_fence(v->checker, warp, access, lanes);
        return;
    }
    LaneMask after_fence = access->kind == PROBED_STORE ? lanes & warp->just_fenced : 0;
    if (access->kind != PROBED_LOAD && access->kind != PROBED_STORE)
        v->atomic = lanes;
    else if (access->pc - warp->fence_pc <= FENCE_REACH)
        v->atomic = after_fence;
    warp->just_fenced &= ~lanes;
    warp->maybe_atomic_pc = access->kind == PROBED_LOAD || after_fence ? access->pc : 0;
    /* When all lanes load from one address, checking two of them finds all that the others
     * would. */
    if (lanes && access->kind == PROBED_LOAD && access->shape == ADDRESSES_UNIFORM &&
        !g_hash_table_size(order->words) && !(warp->informed & lanes))
        lanes = lane_bit(lanes_first(lanes)) | lane_bit(lanes_last(lanes));
    if (v->atomic || after_fence || (v->reads && g_hash_table_size(order->words)))
        check_lanes(v, lanes, v->writes ? v->atomic | after_fence : 0);
    else
        check_plain_lanes(v, lanes);
}

ProbeVerdict accesses_check(void *context, const ProbedAccess *access)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    bool is_main = machine_is_main(machine, machine->current);
    if ((access->size && access->shape == ADDRESSES_OWN_STACKS) || checker_has_seen(checker))
        return PROBE_CONTINUE;
    Visit visit = {checker,
                   access,
                   is_main ? NULL : order_of(&checker->order, machine, machine->current),
                   access->kind != PROBED_STORE && access->kind != PROBED_STORE_CONDITIONAL,
                   access->kind != PROBED_LOAD && access->kind != PROBED_LOAD_RESERVED,
                   0};
    if (!is_main)
        check_warp(&visit);
    else if (access->size && !checker->main_is_paused)
        check_lane(&visit, 0);
    return checker_verdict(checker);
}
