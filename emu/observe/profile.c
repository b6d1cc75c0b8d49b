/* A probe on every instruction would cost too much. So the profile only hears where each stretch of
 * neighbouring instructions begins. When the next begins, the count of instructions tells how long
 * the last one was. */
#include "emu/observe/profile.h"

#include "emu/cpu/debug_target.h"

enum {
    RECENT = 1024,
    BLOCK_SIZE = 64,
    UNSAMPLED_ACCESSES = 256,
    MAX_TIMELINES = 6,
    MAX_STRETCHES = 400,
    LEAD_IN = 12, /* stretches kept from before the first divergence */
    MAX_SITES = 1 << 20,
};

typedef struct {
    GuestAddr pc;
    uint64_t length; /* 0 for an access */
    Tally tally;
} Site;

struct Profile {
    Machine *machine;
    Observer observer;
    Probe run_probe, access_probe;
    GHashTable *sites; /* a set of Site */
    Site *recent[RECENT], spare;
    Stretch open;
    uint64_t opened_at;
    WarpTimeline *recording; /* the open stretch's, or NULL */
    GArray *timelines;
    GHashTable *tallies;
};

static guint site_hash(const void *key)
{
    const Site *site = key;
    return (guint)(site->pc / 2 + site->length * 61);
}

static gboolean site_equal(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(Site, tally)) == 0;
}

static Tally *tally_at(Profile *profile, GuestAddr pc, uint64_t length)
{
    Site **recent = &profile->recent[(pc / 2 + length * 61) % RECENT];
    if (*recent && (*recent)->pc == pc && (*recent)->length == length)
        return &(*recent)->tally;
    Site key = {.pc = pc, .length = length}, *site = g_hash_table_lookup(profile->sites, &key);
    if (!site && g_hash_table_size(profile->sites) == MAX_SITES)
        return &profile->spare.tally;
    if (!site)
        g_hash_table_add(profile->sites, site = g_memdup2(&key, sizeof key));
    return &(*recent = site)->tally;
}

/* ---- Timelines ---- */

static WarpTimeline *timeline_of_kernel(Profile *profile, GuestAddr kernel)
{
    GArray *timelines = profile->timelines;
    for (guint i = 0; i < timelines->len; i++) {
        if (g_array_index(timelines, WarpTimeline, i).kernel == kernel)
            return &g_array_index(timelines, WarpTimeline, i);
    }
    if (timelines->len == MAX_TIMELINES)
        return NULL;
    WarpTimeline new = {kernel, .stretches = g_array_new(FALSE, FALSE, sizeof(Stretch))};
    return &g_array_index(g_array_append_val(timelines, new), WarpTimeline, timelines->len - 1);
}

/* Until the kernel diverges, its timeline follows whichever warp runs. */
static WarpTimeline *choose_timeline(Profile *profile, const Warp *warp)
{
    const Launch *launch = &profile->machine->launch;
    WarpTimeline *timeline = timeline_of_kernel(profile, launch->kernel.entry);
    if (!timeline || (timeline->warp == warp_number(warp) && timeline->launch == launch->count))
        return timeline && timeline->stretches->len < MAX_STRETCHES ? timeline : NULL;
    if (timeline->diverged)
        return NULL;
    timeline->warp = warp_number(warp);
    timeline->launch = launch->count;
    timeline->skipped = profile->machine->target->issued(warp->cpu);
    timeline->stretches->len = 0;
    return timeline;
}

static void record(WarpTimeline *timeline, const Stretch *stretch)
{
    GArray *stretches = timeline->stretches;
    bool diverges = stretch->lanes != stretch->live;
    if (!timeline->diverged && (diverges || stretches->len == MAX_STRETCHES - 1)) {
        guint dropped = stretches->len - MIN(stretches->len, LEAD_IN);
        for (guint i = 0; i < dropped; i++)
            timeline->skipped += g_array_index(stretches, Stretch, i).length;
        g_array_remove_range(stretches, 0, dropped);
    }
    timeline->diverged |= diverges;
    g_array_append_vals(stretches, stretch, 1);
}

/* ---- Probes ---- */

static void close_stretch(Profile *profile)
{
    Stretch *open = &profile->open;
    uint64_t now = launch_instructions(&profile->machine->launch);
    open->length = now - profile->opened_at;
    profile->opened_at = now;
    if (!open->length || !open->lanes || open->length > UINT8_MAX) /* a debugger has gone back */
        return;
    Tally *tally = tally_at(profile, open->pc, open->length);
    tally->issues++;
    tally->lanes += lanes_count(open->lanes);
    if (profile->recording)
        record(profile->recording, open);
}

static ProbeVerdict on_stretch(void *context, GuestAddr pc, LaneMask lanes)
{
    Profile *profile = context;
    const Machine *machine = profile->machine;
    close_stretch(profile);
    profile->open.pc = pc;
    profile->open.lanes = machine->config.debugged && host_is_replaying(machine->host) ? 0 : lanes;
    profile->open.live = machine->current->live;
    profile->recording = choose_timeline(profile, machine->current);
    return PROBE_CONTINUE;
}

/* Hardware interleaves a warp's stacks by word, as rvsimt does. */
static GuestAddr block_of(const Machine *machine, const ProbedAccess *access, unsigned lane)
{
    GuestAddr address = access->addresses[lane];
    const Stacks *stacks = &machine->memory->stacks;
    if (!stacks_span(stacks, address))
        return address / BLOCK_SIZE;
    uint64_t row = (address - stacks->base) % stacks->stride / stacks->word_size;
    return ~((row * stacks->lanes + lane) * stacks->word_size / BLOCK_SIZE);
}

static unsigned count_blocks(const Machine *machine, const ProbedAccess *access)
{
    GuestAddr blocks[MAX_LANES];
    unsigned count = 0;
    FOR_EACH_LANE (lane, access->lanes) {
        GuestAddr block = block_of(machine, access, lane);
        unsigned seen = count;
        while (seen > 0 && blocks[seen - 1] != block)
            seen--;
        if (!seen)
            blocks[count++] = block;
    }
    return count;
}

static ProbeVerdict on_access(void *context, const ProbedAccess *access)
{
    Profile *profile = context;
    Tally *tally = tally_at(profile, access->pc, 0);
    bool samples = tally->accesses >= UNSAMPLED_ACCESSES && access->may_rest;
    uint64_t weight = samples ? PROBE_REST_LENGTH + 1 : 1;
    tally->accesses += weight;
    tally->blocks += weight * count_blocks(profile->machine, access);
    return samples ? PROBE_REST : PROBE_CONTINUE;
}

/* ---- The object ---- */

static void timeline_clear(void *timeline)
{
    g_array_unref(((WarpTimeline *)timeline)->stretches);
}

Profile *profile_new(Machine *machine)
{
    Profile *profile = g_new0(Profile, 1);
    profile->machine = machine;
    profile->run_probe =
        (Probe){.hit = on_stretch, .context = profile, .classes = PROBE_RUNS, .warps_only = true};
    profile->access_probe = (Probe){.access = on_access,
                                    .context = profile,
                                    .classes = PROBE_LOADS | PROBE_STORES,
                                    .warps_only = true};
    profile->sites = g_hash_table_new_full(site_hash, site_equal, g_free, NULL);
    profile->tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    profile->timelines = g_array_sized_new(FALSE, FALSE, sizeof(WarpTimeline), MAX_TIMELINES);
    g_array_set_clear_func(profile->timelines, timeline_clear);
    machine_add_observer(machine, &profile->observer);
    probes_add(&machine->probes, &profile->run_probe);
    probes_add(&machine->probes, &profile->access_probe);
    return profile;
}

void profile_free(Profile *profile)
{
    g_hash_table_unref(profile->sites);
    g_hash_table_unref(profile->tallies);
    g_array_unref(profile->timelines);
    g_free(profile);
}

void tally_add(Tally *sum, const Tally *more)
{
    sum->issues += more->issues;
    sum->lanes += more->lanes;
    sum->splits += more->splits;
    sum->idle_slots += more->idle_slots;
    sum->accesses += more->accesses;
    sum->blocks += more->blocks;
}

GuestAddr profile_next_pc(const Machine *machine, GuestAddr pc)
{
    Instruction instruction = {.length = 2};
    machine_decode(machine, pc, &instruction);
    return pc + instruction.length;
}

static void add_at(Profile *profile, GuestAddr pc, const Tally *more)
{
    Tally *tally = g_hash_table_lookup(profile->tallies, GSIZE_TO_POINTER(pc));
    if (!tally)
        g_hash_table_insert(profile->tallies, GSIZE_TO_POINTER(pc), tally = g_new0(Tally, 1));
    tally_add(tally, more);
}

static gboolean spread_site(gpointer key, gpointer value G_GNUC_UNUSED, gpointer context)
{
    const Site *site = key;
    Profile *profile = context;
    GuestAddr pc = site->pc;
    for (uint64_t i = 0; i < MAX(site->length, 1); i++, pc = profile_next_pc(profile->machine, pc))
        add_at(profile, pc, &site->tally);
    return TRUE;
}

GHashTable *profile_conclude(Profile *profile)
{
    close_stretch(profile);
    memset((void *)profile->recent, 0, sizeof profile->recent);
    g_hash_table_foreach_remove(profile->sites, spread_site, profile);
    GHashTable *costs = profile->machine->launch.counters.branch_costs;
    g_autoptr(GArray) branches = costs ? branch_costs_sorted(costs) : NULL;
    for (guint i = 0; branches && i < branches->len; i++) {
        const BranchCost *cost = &g_array_index(branches, BranchCost, i);
        add_at(profile, cost->pc, &(Tally){.splits = cost->splits, .idle_slots = cost->idle_slots});
    }
    return profile->tallies;
}

const GArray *profile_timelines(const Profile *profile)
{
    return profile->timelines;
}
