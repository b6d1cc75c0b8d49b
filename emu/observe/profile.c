/* A probe on every instruction would cost too much. So the profile only hears where each stretch of
 * neighbouring instructions begins. When the next begins, the count of instructions tells how long
 * the last one was. */
#include "emu/observe/profile.h"

#include "emu/observe/profile_sites.h"

enum { RECENT = 1024, MAX_SITES = 1 << 20 };

/* A resident warp. It knows each lane's latest stretch of the user's code, which is the caller of
 * any library code that follows. That holds through tail calls, and needs no unwinding. */
typedef struct {
    WarpTimeline timeline;
    const Site *latest; /* of `latest_lanes`; the others' are in `earlier` */
    LaneMask latest_lanes;
    const Site *earlier[MAX_LANES];
} Watch;

struct Profile {
    Machine *machine;
    Observer observer;
    Probe run_probe, access_probe;
    GHashTable *sites; /* a set of Site */
    Site *recent[RECENT];
    Stretch open;
    uint64_t opened_at;

    /* Whose the open stretch is. */
    uint64_t launch;
    KernelProfile *kernel;
    const Warp *warp;
    Watch *watch;

    GHashTable *watches; /* by Warp, for this launch */
    ProfileResults results;
    bool concluded;
};

/* ---- Sites ---- */

static guint site_hash(const void *key)
{
    const Site *site = key;
    return (guint)(site->pc / 2 + site->length * 61 +
                   ((uintptr_t)site->kernel + (uintptr_t)site->caller) / 16);
}

static gboolean site_equal(const void *first, const void *second)
{
    const Site *a = first, *b = second;
    return a->pc == b->pc && a->length == b->length && a->kernel == b->kernel &&
           a->caller == b->caller;
}

static Site *add_site(Profile *profile, const Site *key)
{
    const Machine *machine = profile->machine;
    Site *site = g_malloc0(sizeof *site + (key->length ? 0 : sizeof(Traffic[TRAFFIC_KINDS])));
    *site = *key;
    site->in_library = debuginfo_charged_line(machine->debug_info, key->pc).library;
    Instruction instruction;
    site->uses_sp = !key->length && machine_decode(machine, key->pc, &instruction) &&
                    instruction.base == machine->target->debug->sp;
    g_hash_table_add(profile->sites, site);
    return site;
}

/* NULL if there are too many. */
static inline Site *find_site(Profile *profile, const Site *key)
{
    Site **recent = &profile->recent[site_hash(key) % RECENT];
    if (*recent && site_equal(*recent, key))
        return *recent;
    *recent = g_hash_table_lookup(profile->sites, key);
    if (!*recent && g_hash_table_size(profile->sites) < MAX_SITES)
        *recent = add_site(profile, key);
    return *recent;
}

/* Where lanes from several callers run together, the lowest one's pays. */
static Site *count_at(Profile *profile, GuestAddr pc, uint64_t length, LaneMask lanes)
{
    Site key = {.pc = pc, .length = length, .kernel = length ? NULL : profile->kernel};
    Site *site = find_site(profile, &key);
    if (site && site->in_library) {
        const Watch *watch = profile->watch;
        unsigned lane = lanes_first(lanes);
        key.caller = watch->latest_lanes >> lane & 1 ? watch->latest : watch->earlier[lane];
        site = find_site(profile, &key) ?: site;
    }
    if (site) {
        site->tally.issues++;
        site->tally.lanes += lanes_count(lanes);
    }
    return site;
}

/* ---- Warps and kernels ---- */

static void watch_free(void *watch)
{
    warp_timeline_clear(&((Watch *)watch)->timeline);
    g_free(watch);
}

static void note_user_code(Watch *watch, const Site *site, LaneMask lanes)
{
    FOR_EACH_LANE (lane, watch->latest_lanes & ~lanes)
        watch->earlier[lane] = watch->latest;
    watch->latest = site;
    watch->latest_lanes = lanes;
}

static gboolean retire_watch(gpointer warp G_GNUC_UNUSED, gpointer watch, gpointer kernel)
{
    warp_timeline_keep_better(&((KernelProfile *)kernel)->timeline, &((Watch *)watch)->timeline);
    return TRUE;
}

static void kernel_free(void *element)
{
    KernelProfile *kernel = element;
    warp_timeline_clear(&kernel->timeline);
    g_array_unref(kernel->lines);
    g_free(kernel);
}

static void add_new_kernels(Profile *profile)
{
    const GPtrArray *tallies = profile->machine->launch.tallies;
    GPtrArray *kernels = profile->results.kernels;
    while (kernels->len < tallies->len) {
        KernelProfile *kernel = g_new0(KernelProfile, 1);
        kernel->name = launch_kernel_name(profile->machine, tallies->pdata[kernels->len]);
        kernel->lines = g_array_new(FALSE, FALSE, sizeof(LineTraffic));
        warp_timeline_init(&kernel->timeline);
        g_ptr_array_add(kernels, kernel);
    }
}

static void follow_launch(Profile *profile)
{
    const Launch *launch = &profile->machine->launch;
    g_hash_table_foreach_remove(profile->watches, retire_watch, profile->kernel);
    add_new_kernels(profile);
    guint index = 0;
    g_ptr_array_find(launch->tallies, launch->tally, &index);
    profile->kernel = profile->results.kernels->pdata[index];
    profile->launch = launch->count;
    profile->warp = NULL;
}

static void follow_warp(Profile *profile, const Warp *warp)
{
    if (profile->launch != profile->machine->launch.count)
        follow_launch(profile);
    Watch *watch =
        warp == profile->warp ? profile->watch : g_hash_table_lookup(profile->watches, warp);
    if (!watch) {
        g_hash_table_insert(profile->watches, (Warp *)warp, watch = g_new0(Watch, 1));
        warp_timeline_init(&watch->timeline);
    }
    if (!watch->timeline.launch || watch->timeline.warp != warp_number(warp)) {
        retire_watch(NULL, watch, profile->kernel); /* another block may have had this slot */
        *watch = (Watch){.timeline = {.launch = profile->launch,
                                      .warp = warp_number(warp),
                                      .stretches = watch->timeline.stretches}};
    }
    profile->warp = warp;
    profile->watch = watch;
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
    const Site *site = count_at(profile, open->pc, open->length, open->lanes);
    if (site && !site->in_library)
        note_user_code(profile->watch, site, open->lanes);
    warp_timeline_record(&profile->watch->timeline, open);
}

static bool is_replaying(const Machine *machine)
{
    return machine->config.debugged && host_is_replaying(machine->host);
}

static ProbeVerdict on_stretch(void *context, GuestAddr pc, LaneMask lanes)
{
    Profile *profile = context;
    const Machine *machine = profile->machine;
    close_stretch(profile);
    profile->open = (Stretch){pc, is_replaying(machine) ? 0 : lanes, machine->current->live, 0};
    if (profile->open.lanes)
        follow_warp(profile, machine->current);
    return PROBE_CONTINUE;
}

static ProbeVerdict on_access(void *context, const ProbedAccess *access)
{
    Profile *profile = context;
    const Machine *machine = profile->machine;
    if (!profile->watch || is_replaying(machine))
        return PROBE_CONTINUE;
    Site *site = count_at(profile, access->pc, 0, access->lanes);
    /* A Linux program's stacks lie in its heap, where register saves would pass for global. */
    if (site && (!site->uses_sp || access->shape == ADDRESSES_OWN_STACKS))
        traffic_count(site->traffic, machine, access);
    return PROBE_CONTINUE;
}

/* ---- The object ---- */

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
    profile->watches = g_hash_table_new_full(NULL, NULL, NULL, watch_free);
    profile->results.debug_info = machine->debug_info;
    profile->results.instructions = g_array_new(FALSE, FALSE, sizeof(InstructionCost));
    profile->results.kernels = g_ptr_array_new_with_free_func(kernel_free);
    machine_add_observer(machine, &profile->observer);
    probes_add(&machine->probes, &profile->run_probe);
    probes_add(&machine->probes, &profile->access_probe);
    return profile;
}

void profile_free(Profile *profile)
{
    g_hash_table_unref(profile->sites);
    g_hash_table_unref(profile->watches);
    g_array_unref(profile->results.instructions);
    g_ptr_array_unref(profile->results.kernels);
    g_free(profile);
}

const ProfileResults *profile_conclude(Profile *profile)
{
    if (!profile->concluded) {
        close_stretch(profile);
        g_hash_table_foreach_remove(profile->watches, retire_watch, profile->kernel);
        profile->watch = NULL;
        add_new_kernels(profile);
        launch_tally(&profile->machine->launch);
        profile_sum_sites(profile->machine, profile->sites, &profile->results);
    }
    profile->concluded = true;
    return &profile->results;
}

GuestAddr profile_next_pc(const Machine *machine, GuestAddr pc)
{
    Instruction instruction = {.length = 2};
    machine_decode(machine, pc, &instruction);
    return pc + instruction.length;
}

const char *profile_place(DebugInfo *info, GuestAddr owner)
{
    return debuginfo_charged_line(info, owner).library ? debuginfo_function(info, owner)
                                                       : debuginfo_charged_location(info, owner);
}

void tally_add(Tally *sum, const Tally *more)
{
    sum->issues += more->issues;
    sum->lanes += more->lanes;
    sum->splits += more->splits;
    sum->idle_slots += more->idle_slots;
}
