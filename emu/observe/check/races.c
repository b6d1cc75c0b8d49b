/* Compares an access with the earlier ones to the same bytes. */
#include "emu/diagnostics/describe.h"
#include "emu/observe/check/checker.h"

Action races_past_action(const Checker *checker, const Record *record, Deed deed, GuestAddr near)
{
    static const char *const verbs[] = {"read", "write", "atomic read", "atomic write"};
    const PastLaunch *launch = order_launch_at(&checker->order, record->time);
    Action action = {verbs[deed], record->thread,
                     .pc = (near & ~(GuestAddr)UINT32_MAX) | record->site};
    memcpy(action.grid, launch->grid, sizeof action.grid);
    memcpy(action.block, launch->block, sizeof action.block);
    return action;
}

static char *missing_order(const Visit *v, const Record *other)
{
    const WarpOrder *warp = &v->watch->order;
    const Machine *machine = v->checker->machine;
    const char *barrier = dialect_name(machine->config.dialect, "simt_barrier");
    if (!machine->environment.has_grid)
        return g_strdup(
            "nothing orders them: use a lock, an atomic or a barrier, or give each thread its own");
    if (other->time < warp->began) {
        g_autofree char *place =
            describe_caller(machine, order_launch_at(warp->order, other->time)->caller);
        return g_strdup_printf("the earlier launch, at %s, is in another stream: use one stream, "
                               "or wait for an event or for that stream",
                               place ?: "an unknown line");
    }
    if (order_same_block(warp, other) &&
        other->time < MAX(warp->barriers[SPACE_SHARED], warp->barriers[SPACE_GLOBAL]))
        return g_strdup("the barrier between them does not cover this memory: give it both "
                        "CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE");
    if (!order_same_block(warp, other))
        return g_strdup("they are in different blocks: use atomics, with release and acquire order "
                        "to publish other data, or separate launches");
    if (other->thread - warp->first_thread < warp->width)
        return g_strdup_printf("they are in one warp, but lockstep orders nothing: put %s or %s "
                               "between them, or use atomics",
                               dialect_name(machine->config.dialect, "simt_sync_warp"), barrier);
    return g_strdup_printf(
        "they are in one block, with no barrier between them: add %s, or use atomics", barrier);
}

bool races_stores_same_value(const Visit *v, unsigned lane, const Record *other)
{
    const Machine *machine = v->checker->machine;
    const DebugTarget *debug = machine->target->debug;
    Instruction store;
    uint64_t old = 0;
    if (!debug->decode(machine->memory, machine->isa.xlen, v->access->pc, &store) ||
        !memory_peek(machine->memory, v->access->addresses[lane], &old, v->access->size))
        return false;
    unsigned source = store.reads[1] < FIRST_FLOAT_OPERAND
                          ? store.reads[1]
                          : debug->pc + 1 + store.reads[1] - FIRST_FLOAT_OPERAND;
    uint64_t value = checker_read_register(v->checker, lane, source);
    unsigned sibling = other->thread - v->watch->order.first_thread;
    if (other->site == v->blamed_pc && other->time == v->checker->order.now &&
        sibling < MAX_LANES && v->access->lanes & lane_bit(sibling))
        old = checker_read_register(v->checker, sibling, source); /* it has yet to be stored */
    return memcmp(&old, &value, v->access->size) == 0;
}

static __attribute__((noinline)) void report(const Visit *v, unsigned lane, GuestAddr address,
                                             Record other, Deed deed)
{
    Checker *checker = v->checker;
    const Machine *machine = checker->machine;
    bool is_atomic = v->atomic & lane_bit(lane);
    bool may_be_atomic = (!machine->config.dialect->marks_atomics || v->site->is_in_library) &&
                         (v->writes ? is_atomic && deed == PLAIN_READ : deed == ATOMIC_WRITE);
    FindingKind kind = other.time < v->watch->order.began ? FINDING_STREAM_RACE
                       : may_be_atomic                    ? FINDING_POSSIBLE_RACE
                                                          : FINDING_RACE;
    if (machine->config.dialect->tolerates_unfenced_reads &&
        order_lacks_only_fence(&v->watch->order, lane, &other))
        kind = FINDING_MISSING_FENCE;
    if (machine->config.dialect->allows_equal_stores && v->access->kind == PROBED_STORE &&
        deed == PLAIN_WRITE && races_stores_same_value(v, lane, &other))
        return;
    GuestAddr other_pc = (v->access->pc & ~(GuestAddr)UINT32_MAX) | other.site;
    if ((may_be_atomic && v->site->is_in_library) ||
        findings_count(&checker->findings, kind, v->access->pc, other_pc))
        return;
    /* Every access to an _Atomic variable is atomic, and a volatile one is read to poll it. */
    unsigned qualifiers = debuginfo_qualifiers(machine->debug_info, address);
    if (qualifiers & (QUALIFIER_ATOMIC | (may_be_atomic ? QUALIFIER_VOLATILE : 0))) {
        v->site->idiom.is_atomic |= !v->writes || qualifiers & QUALIFIER_ATOMIC;
        return;
    }
    Action earlier = races_past_action(checker, &other, deed, v->access->pc);
    g_autofree char *remedy =
        kind == FINDING_MISSING_FENCE
            ? g_strdup(
                  "a GPU may then read a stale value from its cache: add a fence after the atomic")
            : missing_order(v, &other);
    findings_add(&checker->findings, (FindingReport){kind,
                                                     {visit_action(v, lane), earlier},
                                                     names_of_place(checker, address),
                                                     g_intern_string(remedy)});
}

static inline void judge_list(const Visit *v, unsigned lane, GuestAddr address, GroupList list,
                              Deed deed)
{
    Record other;
    if (list &&
        groups_find_unordered(&v->checker->shadow.groups, list, &v->watch->order, lane, &other))
        report(v, lane, address, other, deed);
}

/* CUDA's guide lets the block that has counted last reset the counter, with no fence. */
static bool may_reset(const Visit *v, unsigned lane, GroupList atomic_writes)
{
    return v->writes && v->checker->machine->config.dialect->tolerates_unfenced_reads &&
           !group_find_unordered(&v->checker->shadow.groups.nodes[atomic_writes].group,
                                 &v->watch->order, lane, &(Record){0});
}

static inline void check_cell(const Visit *v, unsigned lane, GuestAddr address, Cell *cell)
{
    const WarpOrder *warp = &v->watch->order;
    GroupPool *groups = &v->checker->shadow.groups;
    Group own = {{warp->first_thread, v->checker->order.now, v->blamed_pc},
                 lane_bit(lane) | v->companions};
    bool is_atomic = v->atomic & lane_bit(lane);
    Record other;
    if (!order_precedes(warp, lane, &cell->write))
        report(v, lane, address, cell->write, PLAIN_WRITE);
    if (!is_atomic && cell->atomic_writes && !may_reset(v, lane, cell->atomic_writes))
        judge_list(v, lane, address, cell->atomic_writes, ATOMIC_WRITE);
    if (v->writes && cell->read.lanes && group_find_unordered(&cell->read, warp, lane, &other))
        report(v, lane, address, other, PLAIN_READ);
    else if (v->writes)
        judge_list(v, lane, address, cell->reads, PLAIN_READ);

    if (is_atomic) {
        groups_add(groups, warp, v->writes ? &cell->atomic_writes : &cell->atomic_reads, &own);
    } else if (v->writes) {
        judge_list(v, lane, address, cell->atomic_reads, ATOMIC_READ);
        shadow_drop_accesses(groups, cell);
        cell->write = (Record){warp->first_thread + lane, own.warp.time, own.warp.site};
    } else if (!group_absorb(&cell->read, warp, &own)) {
        groups_add(groups, warp, &cell->reads, &own);
    }
}

void races_check(const Visit *v, unsigned lane, ShadowPage *page, GuestAddr address, unsigned size)
{
    Shadow *shadow = &v->checker->shadow;
    if (1U << page->shift > size)
        shadow_prepare(shadow, page, MIN((unsigned)__builtin_ctz(size), CELL_SHIFT));
    Cell *cell = &page->cells[address % GUEST_PAGE_SIZE >> page->shift];
    for (unsigned offset = 0; offset < size; offset += 1U << page->shift)
        check_cell(v, lane, address + offset, cell++);
}

/* The lanes that races_check_plain can do. */
static inline bool is_plain_lane(const ShadowPage *page, GuestAddr address, GuestAddr offset,
                                 GuestAddr end, unsigned size, bool has_marks)
{
    return !(offset & (-(GuestAddr)GUEST_PAGE_SIZE | (size - 1))) && address + size <= end &&
           !(has_marks && (shadow_marks(page, MARK_POISON, address, size) ||
                           shadow_marks(page, MARK_UNSET, address, size)));
}

static __attribute__((noinline)) void check_used_cell(const Visit *v, unsigned lane, Cell *cell,
                                                      const Group *own)
{
    const WarpOrder *warp = &v->watch->order;
    bool is_read_by_others = cell->read.lanes && (cell->read.lanes != own->lanes ||
                                                  cell->read.warp.thread != own->warp.thread ||
                                                  cell->read.warp.time < warp->began);
    if (cell->atomic_writes || !order_precedes(warp, lane, &cell->write) ||
        (v->writes && (is_read_by_others || cell->reads || cell->atomic_reads)))
        check_cell(v, lane, v->access->addresses[lane], cell);
    else if (v->writes)
        *cell = (Cell){.write = {own->warp.thread + lane, own->warp.time, own->warp.site}};
    else if (!group_absorb(&cell->read, warp, own))
        groups_add(&v->checker->shadow.groups, warp, &cell->reads, own);
}

/* Most accesses are plain, and to cells that no other thread has written. Most of those have no
 * other reader either, or one in a block that has ended, which stands for all later ones. */
LaneMask races_check_plain(const Visit *v, LaneMask lanes, ShadowPage *page, GuestAddr end)
{
    const WarpOrder *warp = &v->watch->order;
    const Order *order = warp->order;
    const GuestAddr *addresses = v->access->addresses;
    const GuestAddr start = page->number * GUEST_PAGE_SIZE;
    const unsigned shift = page->shift, size = 1U << shift;
    const bool writes = v->writes, has_marks = page->marks[MARK_POISON] || page->marks[MARK_UNSET];
    const Record now = {warp->first_thread, order->now, v->blamed_pc};
    const LaneMask companions = v->companions;
    const Time began = MAX(warp->began, order->floor);
    const uint32_t first_live = order->pool.nodes || writes ? 0 : order->first_live_thread;
    Cell *cells = page->is_constant ? NULL : page->cells;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = lanes_first(lanes);
        GuestAddr address = addresses[lane], offset = address - start;
        if (!is_plain_lane(page, address, offset, end, size, has_marks))
            break;
        if (!cells)
            continue;
        Cell *cell = &cells[offset >> shift];
        LaneMask own = (lanes & -lanes) | companions;
        bool is_quiet = !cell->atomic_writes &&
                        (!cell->write.time ||
                         (cell->write.thread == now.thread + lane && cell->write.time >= began));
        if (is_quiet && cell->read.warp.thread < first_live && cell->read.warp.time >= began)
            continue;
        bool is_own =
            !cell->read.lanes || (cell->read.lanes == own && cell->read.warp.thread == now.thread &&
                                  cell->read.warp.time >= began);
        if (is_quiet && is_own && !writes)
            cell->read = (Group){now, own};
        else if (is_quiet && is_own && !(cell->reads | cell->atomic_reads))
            *cell = (Cell){.write = {now.thread + lane, now.time, now.site}};
        else
            check_used_cell(v, lane, cell, &(Group){now, own});
    }
    return lanes;
}
