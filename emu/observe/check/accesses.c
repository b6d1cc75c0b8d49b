/* Works out what kind of access an instruction makes, and has each lane's checked. */
#include "emu/observe/check/checker.h"

/* An atomic store may be compiled as a fence and a plain store. This is how many bytes of code may
 * lie between them. */
enum { FENCE_REACH = 12 };

Action visit_action(const Visit *v, unsigned lane)
{
    bool is_atomic = v->atomic & lane_bit(lane);
    return checker_action(v->checker,
                          v->writes ? (is_atomic ? "atomic write" : "write")
                                    : (is_atomic ? "atomic read" : "read"),
                          lane, v->access->pc);
}

/* The shared libgomp has lost the names of its own functions. */
static bool may_end_barrier(Checker *checker, GuestAddr pc)
{
    const Listing *listing = code_listing(checker, pc);
    return (listing && strstr(listing->program->path, "/libgomp.so")) ||
           g_str_equal(debuginfo_function(checker->machine->debug_info, pc),
                       "gomp_barrier_handle_tasks");
}

static Site *site_at(Checker *checker, GuestAddr pc)
{
    const Machine *machine = checker->machine;
    if (checker->code_version != machine->memory->version) {
        memset(checker->sites, 0, sizeof checker->sites);
        checker->code_version = machine->memory->version;
    }
    Site *site = &checker->sites[pc / 2 % RECENT_SITES];
    if (site->pc == pc)
        return site;
    SourceLine line = debuginfo_source_line(machine->debug_info, pc);
    bool is_linuxs = !machine->environment.has_grid && (line.library || !line.file);
    *site = (Site){pc, machine->target->access_idiom(machine->memory, machine->isa.xlen, pc),
                   line.library || is_linuxs,
                   .only_orders =
                       is_linuxs &&
                       !g_regex_match_simple("^(mem(cpy|move|set)|_wordcopy_)",
                                             debuginfo_function(machine->debug_info, pc), 0, 0)};
    site->may_end_barrier = is_linuxs && may_end_barrier(checker, pc);
    return site;
}

/* ---- One lane ---- */

/* For bytes that are aligned to their size. Returns those that had not been written. */
static inline unsigned check_piece(const Visit *v, unsigned lane, ShadowPage *page,
                                   GuestAddr address, unsigned size)
{
    unsigned poison = shadow_marks(page, MARK_POISON, address, size),
             unset = shadow_marks(page, MARK_UNSET, address, size);
    if (poison && (poison & 1 || !visit_may_overhang(v))) {
        objects_blame_bounds(v, lane, address + (unsigned)__builtin_ctz(poison));
        return 0;
    }
    if (unset && v->writes)
        page->marks[MARK_UNSET][address % GUEST_PAGE_SIZE / 8] &= (uint8_t) ~(unset << address % 8);
    if (!v->is_main && !page->is_constant)
        races_check(v, lane, page, address, size);
    return unset;
}

static unsigned touched_bytes(const ProbedAccess *access, unsigned lane)
{
    bool is_partial = access->kind == PROBED_ATOMIC || access->kind == PROBED_STORE_CONDITIONAL;
    unsigned changed = is_partial ? access->changed_bytes[lane] : 0;
    return changed || access->kind == PROBED_STORE_CONDITIONAL ? changed : (1U << access->size) - 1;
}

static void check_bytes(const Visit *v, unsigned lane, unsigned bytes)
{
    GuestAddr start = v->access->addresses[lane];
    if (start % v->access->size && !v->site->is_in_library &&
        dialect_forbids(v->checker->machine->config.dialect, FORBIDS_MISALIGNMENT))
        objects_report(v, lane, FINDING_MISALIGNED,
                       "a GPU faults here: align the address, or use memcpy");
    FOR_EACH_LANE (byte, bytes) {
        ShadowPage *page = objects_page(v->checker, start + byte);
        if (page)
            check_piece(v, lane, page, start + byte, 1);
    }
}

/* An atomic operation acquires before its own write is judged, and releases after. */
static inline void check_lane(const Visit *v, unsigned lane, ShadowPage *page, bool releases)
{
    const ProbedAccess *access = v->access;
    Order *order = &v->checker->order;
    GuestAddr address = access->addresses[lane];
    bool is_swap = access->kind == PROBED_STORE_CONDITIONAL;
    if (page->era != v->checker->shadow.era && !v->is_main)
        shadow_prepare(&v->checker->shadow, page, CELL_SHIFT);
    if (page->has_releases && !v->is_main && (v->reads || (is_swap && access->acquire)))
        order_read(order, &v->watch->order, lane, address, access->acquire);
    if (access->kind == PROBED_LOAD_RESERVED)
        return;
    unsigned bytes = touched_bytes(access, lane);
    bool is_whole = !(address & (access->size - 1)) && bytes == (1U << access->size) - 1,
         is_judged = !v->site->only_orders;
    if (is_judged && !is_whole)
        check_bytes(v, lane, bytes);
    unsigned unset = is_judged && is_whole ? check_piece(v, lane, page, address, access->size) : 0;
    if (unset && v->reads && (unset != bytes || !objects_blame_unset(v, lane)))
        unset_copies_note_load(v, lane, unset);
    if (releases &&
        order_write(order, &v->watch->order, lane, address, v->releasing & lane_bit(lane),
                    is_judged && !v->reads && !is_swap && access->size >= sizeof(uint32_t)))
        page->has_releases = true;
}

static inline bool is_outside_shared(const Visit *v, GuestAddr address)
{
    const Machine *machine = v->checker->machine;
    if (address - memory_shared_start(machine->memory) >= MEMORY_SHARED_SPAN)
        return false;
    GuestAddr offset = address - residency_shared_address(machine, machine->current->block->slot);
    uint32_t size = v->is_main ? 0 : machine->launch.kernel.shared_size;
    return offset >= size || v->access->size > size - offset;
}

static GuestAddr shared_end(const Visit *v)
{
    const Machine *machine = v->checker->machine;
    return residency_shared_address(machine, machine->current->block->slot) +
           machine->launch.kernel.shared_size;
}

/* Whether races_check_plain can do the lanes on this page. */
static bool is_plain(const Visit *v, const ShadowPage *page)
{
    return !v->is_main && !v->atomic && !v->site->only_orders &&
           page->era == v->checker->shadow.era && 1U << page->shift == v->access->size &&
           !page->has_releases && !is_outside_shared(v, page->number * GUEST_PAGE_SIZE);
}

static void check_lanes(const Visit *v, LaneMask lanes, LaneMask releasing)
{
    while (lanes) {
        unsigned lane = lanes_first(lanes);
        GuestAddr address = v->access->addresses[lane];
        ShadowPage *page = is_outside_shared(v, address) ? NULL : shadow_page(&v->checker->shadow, address) ?: objects_page(v->checker, address);
        bool is_shared =
            address - memory_shared_start(v->checker->machine->memory) < MEMORY_SHARED_SPAN;
        v->watch->order.barrier = v->watch->order.barriers[is_shared ? SPACE_SHARED : SPACE_GLOBAL];
        if (page && page->forbidden & (v->writes ? ACCESS_WRITE : ACCESS_READ))
            objects_report(v, lane, FINDING_FORBIDDEN_ACCESS,
                           "the buffer's flags forbid that: create it with CL_MEM_READ_WRITE");
        LaneMask left =
            page && !releasing && is_plain(v, page)
                ? races_check_plain(v, lanes, page, is_shared ? shared_end(v) : UINT64_MAX)
                : lanes;
        if (left == lanes && page)
            check_lane(v, lane, page, releasing & lane_bit(lane));
        else if (left == lanes)
            objects_blame_bounds(v, lane, address);
        lanes = left & ~lane_bit(lane);
    }
}

/* ---- A warp ---- */

static void note_fence(Checker *checker, Watch *watch, const ProbedAccess *fence, LaneMask lanes)
{
    order_fence(&checker->order, &watch->order, lanes, fence->acquire, fence->release);
    /* A full fence straight after an atomic load or store is part of it, and begins no other. */
    bool ends_atomic = fence->acquire && fence->pc - watch->maybe_atomic_pc <= sizeof(uint32_t);
    watch->just_fenced = fence->release && !ends_atomic ? lanes : 0;
    watch->fence_pc = fence->pc;
}

/* Code that counts on lockstep has volatile shared memory, and races all the same. */
static bool is_marked_atomic(const Visit *v, unsigned lane)
{
    const Memory *memory = v->checker->machine->memory;
    return v->site->idiom.is_atomic ||
           (v->site->idiom.is_volatile &&
            v->access->addresses[lane] - memory_shared_start(memory) >= MEMORY_SHARED_SPAN);
}

/* libgomp ends a barrier that has waited for tasks with a plain store, where it needs a release.
 * That store takes the barrier to its next generation, which lies above three bits of flags. */
static bool ends_barrier(const Visit *v, unsigned lane)
{
    enum { GENERATION = 8 };
    uint32_t old;
    return v->access->kind == PROBED_STORE && v->access->size == sizeof old &&
           memory_peek(v->checker->machine->memory, v->access->addresses[lane], &old, sizeof old) &&
           (uint32_t)checker_read_register(v->checker, lane, v->step->flow.second) ==
               old - old % GENERATION + GENERATION;
}

static void check_warp(Visit *v, LaneMask lanes)
{
    const ProbedAccess *access = v->access;
    Watch *watch = v->watch;
    LaneMask after_fence = access->kind == PROBED_STORE ? lanes & watch->just_fenced : 0;
    if (access->kind > PROBED_STORE || is_marked_atomic(v, lanes_first(lanes)))
        v->atomic = lanes;
    else if (access->pc - watch->fence_pc <= FENCE_REACH &&
             !v->checker->machine->config.dialect->marks_atomics)
        v->atomic = after_fence;
    if (access->release || (v->site->may_end_barrier && ends_barrier(v, lanes_first(lanes))))
        v->releasing = lanes;
    else if (access->pc - watch->fence_pc == sizeof(uint32_t)) /* as gcc 12 compiles a release */
        v->releasing = lanes & watch->just_fenced;
    if (v->checker->machine->config.dialect->runs_in_lockstep &&
        !(lanes = lockstep_begin_access(v, lanes)))
        return;
    if (v->checker->concurrent_copies->len)
        host_copies_check_access(v, lanes);
    watch->just_fenced &= ~lanes;
    watch->maybe_atomic_pc = access->kind == PROBED_LOAD || after_fence ? access->pc : 0;
    if (v->site->is_in_library) /* this is right for memcpy and its kin, which call nothing */
        v->blamed_pc = (uint32_t)calls_site(
            watch, lanes_first(lanes),
            checker_read_register(v->checker, lanes_first(lanes),
                                  v->checker->machine->target->debug->return_address));
    /* When all lanes load from one address, checking two of them finds all that the others would.
     */
    if (access->kind == PROBED_LOAD && access->shape == ADDRESSES_UNIFORM &&
        !v->checker->order.pool.nodes && !(watch->order.informed & lanes)) {
        v->companions = lanes;
        lanes = lane_bit(lanes_first(lanes)) | lane_bit(lanes_last(lanes));
    }
    check_lanes(v, lanes, v->writes ? v->atomic | after_fence | v->releasing : 0);
}

static void check(Checker *checker, Watch *watch, const ProbedAccess *access, LaneMask lanes)
{
    bool is_main = watch == &checker->main;
    if (access->kind == PROBED_FENCE) {
        if (!is_main)
            note_fence(checker, watch, access, lanes);
        return;
    }
    unsigned first = lanes_first(lanes);
    if (access->shape == ADDRESSES_OWN_STACKS ||
        watch->stacks[first].sp !=
            checker_read_register(checker, first, checker->machine->target->debug->sp))
        watch_follow_stacks(checker, watch, lanes);
    Site *site = site_at(checker, access->pc);
    if (site->idiom.keeps_register) /* no other thread has business there */
        return;
    Visit visit = {checker,
                   access,
                   site,
                   code_step(checker, access->pc),
                   watch,
                   is_main,
                   .reads = access->kind != PROBED_STORE &&
                            access->kind != PROBED_STORE_CONDITIONAL && !site->idiom.only_stores,
                   .writes = access->kind != PROBED_LOAD && access->kind != PROBED_LOAD_RESERVED,
                   .blamed_pc = (uint32_t)access->pc};
    LaneMask unjudged = lanes;
    if (checker->follows_origins)
        lanes &= ~bounds_check(&visit, lanes, &unjudged);
    if (unjudged)
        objects_check_statics(&visit, unjudged);
    if (is_main)
        check_lanes(&visit, lanes, 0);
    else if (lanes)
        check_warp(&visit, lanes);
    if (access->kind == PROBED_STORE && watch->copying >> visit.step->flow.data & 1)
        unset_copies_note_store(&visit, lanes);
}

ProbeVerdict accesses_check(void *context, const ProbedAccess *access)
{
    Checker *checker = context;
    if (checker_has_seen(checker))
        return PROBE_CONTINUE;
    Watch *watch = watch_of(checker, checker->machine->current);
    LaneMask lanes = (access->kind == PROBED_STORE_CONDITIONAL ? access->storing : access->lanes) &
                     ~watch->paused;
    if (watch->collecting)
        synchronisation_resume(checker, watch, access->lanes);
    if (checker->order.pool.nodes > checker->order.untidy_at)
        watches_tidy_orders(checker);
    if (lanes)
        check(checker, watch, access, lanes);
    if (checker->follows_origins && access->kind != PROBED_FENCE)
        kept_pointers_follow(checker, watch, code_step(checker, access->pc), access);
    return checker_verdict(checker);
}
