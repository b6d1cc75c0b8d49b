/* Keeps the list of probes, and calls those that cover an instruction. */
#include "emu/cpu/probe.h"

enum { SHORTCUTS = 61 };

void probes_add(ProbeSet *set, Probe *probe)
{
    set->shortcuts = set->shortcuts ?: g_new0(ProbeShortcut, SHORTCUTS);
    set->probes = (probe->for_debugger ? g_slist_prepend : g_slist_append)(set->probes, probe);
    set->version++;
}

void probes_remove(ProbeSet *set, Probe *probe)
{
    set->probes = g_slist_remove(set->probes, probe);
    set->version++;
}

void probes_clear(ProbeSet *set)
{
    g_clear_pointer(&set->shortcuts, g_free);
    g_clear_slist(&set->probes, NULL);
    set->version++;
}

void probes_extend(ProbeSet *set, Probe *probe, GuestAddr pc)
{
    set->version += g_hash_table_add(probe->addresses, GSIZE_TO_POINTER(pc));
}

void probes_widen(ProbeSet *set, Probe *probe, unsigned classes)
{
    set->version += (classes & ~probe->classes) != 0;
    probe->classes |= classes;
}

static bool covers(const Probe *probe, GuestAddr pc, unsigned classes)
{
    if (probe->warps_only && (classes & PROBE_IN_MAIN))
        return false;
    return (probe->classes & classes) ||
           (probe->addresses && !(classes & PROBE_RUNS) &&
            g_hash_table_contains(probe->addresses, GSIZE_TO_POINTER(pc)));
}

static bool may_select(const Probe *probe, unsigned classes)
{
    return probe->selects && (classes & (PROBE_ANY | PROBE_LOADS | PROBE_STORES)) == PROBE_ANY;
}

unsigned probes_cover(const ProbeSet *set, GuestAddr pc, unsigned classes)
{
    unsigned count = 0;
    for (const GSList *link = set->probes; link; link = link->next) {
        const Probe *probe = link->data;
        count += covers(probe, pc, classes) ||
                 (may_select(probe, classes) && probe->selects(probe->context, pc));
    }
    return count;
}

bool probes_want_access(const ProbeSet *set, GuestAddr pc, unsigned classes)
{
    for (const GSList *link = set->probes; link; link = link->next) {
        const Probe *probe = link->data;
        if (probe->access && covers(probe, pc, classes))
            return classes & (PROBE_LOADS | PROBE_STORES | PROBE_FENCES);
    }
    return false;
}

static const Probe *find_sole(const ProbeSet *set, unsigned classes)
{
    const Probe *sole = NULL;
    for (const GSList *link = set->probes; link; link = link->next) {
        const Probe *probe = link->data;
        if (probe->for_debugger || (probe->addresses && g_hash_table_size(probe->addresses)))
            return NULL;
        if (!may_select(probe, classes) && !covers(probe, 0, classes))
            continue;
        if (sole)
            return NULL;
        sole = probe;
    }
    return sole;
}

static ProbeVerdict call(const Probe *probe, GuestAddr pc, LaneMask lanes,
                         const ProbedAccess *access)
{
    return access && probe->access ? probe->access(probe->context, access)
                                   : probe->hit(probe->context, pc, lanes);
}

static __attribute__((noinline)) ProbeVerdict call_each(const ProbeSet *set, GuestAddr pc,
                                                        unsigned classes, LaneMask lanes,
                                                        const ProbedAccess *access)
{
    ProbeShortcut *shortcut = set->shortcuts ? &set->shortcuts[classes % SHORTCUTS] : NULL;
    if (shortcut && (shortcut->classes != classes || shortcut->version != set->version))
        *shortcut = (ProbeShortcut){classes, set->version, find_sole(set, classes)};
    for (const GSList *link = set->probes; link; link = link->next) {
        const Probe *probe = link->data;
        if (set->debugger_only && !probe->for_debugger)
            break;
        if ((may_select(probe, classes) || covers(probe, pc, classes)) &&
            call(probe, pc, lanes, access) == PROBE_STOP)
            return PROBE_STOP;
    }
    return PROBE_CONTINUE;
}

ProbeVerdict probes_fire(const ProbeSet *set, GuestAddr pc, unsigned classes, LaneMask lanes,
                         const ProbedAccess *access)
{
    const ProbeShortcut *shortcut = set->shortcuts ? &set->shortcuts[classes % SHORTCUTS] : NULL;
    if (shortcut && shortcut->sole && shortcut->classes == classes &&
        shortcut->version == set->version && !set->debugger_only)
        return call(shortcut->sole, pc, lanes, access);
    return call_each(set, pc, classes, lanes, access);
}
