/* Follows every way that a warp could go, until all have come round again. */
#include "target-riscv-simt/engine/spin/search.h"

/* Every loop has a step that does not go forwards, so it is enough to compare states there. */
static bool run_to_back_edge(SpinSearch *search, SpinState *state)
{
    for (const SpinEdge *last = NULL; !last || last->next_pc > last->pc;) {
        if (search->edges->len >= search->inquiry->steps || !spin_step(search, state))
            return false;
        last = &g_array_index(search->edges, SpinEdge, search->edges->len - 1);
    }
    return true;
}

static bool cover_all_ways(SpinSearch *search, const SpinState *start)
{
    g_ptr_array_add(search->pending, spin_state_copy(start));
    while (search->pending->len && !search->must_part) {
        g_autoptr(SpinState) state =
            g_ptr_array_steal_index(search->pending, search->pending->len - 1);
        while (!spin_is_covered(search, state) && !search->must_part) {
            if (!run_to_back_edge(search, state))
                return false;
        }
    }
    return !search->must_part;
}

/* Whether every instruction that was followed can lead back to the first. If not, the warp is only
 * on its way to an endless loop, and still has work to do. */
static bool all_ways_lead_back(const GArray *edges)
{
    g_autoptr(GHashTable) leading_back = g_hash_table_new(NULL, NULL);
    g_hash_table_add(leading_back, GSIZE_TO_POINTER(g_array_index(edges, SpinEdge, 0).pc));
    for (bool grew = true; grew;) {
        bool all_do = true;
        grew = false;
        for (guint i = edges->len; i-- > 0;) {
            const SpinEdge *edge = &g_array_index(edges, SpinEdge, i);
            if (g_hash_table_contains(leading_back, GSIZE_TO_POINTER(edge->next_pc)))
                grew |= g_hash_table_add(leading_back, GSIZE_TO_POINTER(edge->pc));
            else
                all_do = false;
        }
        if (all_do)
            return true;
    }
    return false;
}

/* Each instruction is judged by its last visit, when most was known about the loop. */
static void report_polls(SpinSearch *search)
{
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    for (guint i = search->edges->len; i-- > 0;) {
        const SpinEdge *edge = &g_array_index(search->edges, SpinEdge, i);
        if (!g_hash_table_add(judged, GSIZE_TO_POINTER(edge->pc)))
            continue;
        if (edge->clue >= CLUE_LOCAL_POLL)
            g_hash_table_add(search->inquiry->polls, GSIZE_TO_POINTER(edge->pc));
        if (edge->clue > search->best_clue) {
            search->best_clue = edge->clue;
            search->spin->pc = edge->pc;
            search->spin->call_pc = edge->call_pc;
        }
    }
}

static bool follow(SpinSearch *search, const SpinState *start, LaneMask lanes)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(spin_state_free);
    g_autoptr(GHashTable) covered = spin_state_set_new();
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(SpinEdge));
    g_autoptr(GHashTable) stored = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    search->followed = lanes;
    search->pending = pending;
    search->covered = covered;
    search->edges = edges;
    search->must_part = false;
    search->stored = stored;
    search->found = found;
    if (!cover_all_ways(search, start) || !all_ways_lead_back(edges))
        return false;
    report_polls(search);
    return true;
}

/* An unknown branch could part a path's lanes in any way. So each is followed alone, with the lanes
 * that wait left in place: if no lane alone lets those run, no set of lanes does. */
static bool follow_each(SpinSearch *search, const SpinState *start, LaneMask runnable)
{
    LaneMask done = 0;
    search->spin->lanes = 0;
    search->others = start->cpu->schedule.active.lanes;
    for (LaneMask left; (left = (search->is_fair ? runnable : search->others) & ~done);) {
        done |= lane_bit(lanes_first(left));
        if (!follow(search, start, lane_bit(lanes_first(left))))
            return false;
    }
    return true;
}

bool prove_spin(Engine *engine, const Cpu *cpu, LaneMask paused, SpinInquiry *inquiry, Spin *spin)
{
    *spin = (Spin){0};
    SpinSearch search = {.engine = engine, .warp = cpu, .inquiry = inquiry, .spin = spin};
    g_autoptr(SpinState) start = g_new0(SpinState, 1);
    start->cpu = cpu_copy(cpu);
    start->words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if (cpu->tls_pending)
        cpu_fill_tls(start->cpu);
    flow_wake(start->cpu, paused);
    search.is_fair = inquiry->is_fair || paused;
    LaneMask runnable = cpu->live & ~start->cpu->parked;

    SavedEngineState *saved = engine_begin_dry_run(engine);
    bool proven = follow(&search, start, ~(LaneMask)0) ||
                  (search.must_part && follow_each(&search, start, runnable));
    engine_end_dry_run(engine, saved);
    spin->starved = search.is_fair ? 0 : runnable & ~spin->lanes;
    return proven;
}
