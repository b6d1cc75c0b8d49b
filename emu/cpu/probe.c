/* Keeps the list of probes, and calls those that cover an instruction. */
#include "emu/cpu/probe.h"

void probes_add(ProbeSet *set, Probe *probe)
{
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
    g_clear_slist(&set->probes, NULL);
    set->version++;
}

void probes_extend(ProbeSet *set, Probe *probe, GuestAddr pc)
{
    set->version += g_hash_table_add(probe->addresses, GSIZE_TO_POINTER(pc));
}

static bool covers(const Probe *probe, GuestAddr pc, unsigned classes)
{
    if (probe->warps_only && (classes & PROBE_IN_MAIN))
        return false;
    return (probe->classes & classes) ||
           (probe->addresses && !(classes & PROBE_RUNS) &&
            g_hash_table_contains(probe->addresses, GSIZE_TO_POINTER(pc)));
}

unsigned probes_cover(const ProbeSet *set, GuestAddr pc, unsigned classes)
{
    unsigned count = 0;
    for (const GSList *link = set->probes; link; link = link->next)
        count += covers(link->data, pc, classes);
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

ProbeVerdict probes_fire(const ProbeSet *set, GuestAddr pc, unsigned classes, LaneMask lanes,
                         const ProbedAccess *access)
{
    ProbeVerdict verdict = PROBE_CONTINUE;
    for (const GSList *link = set->probes; link; link = link->next) {
        const Probe *probe = link->data;
        if (set->debugger_only && !probe->for_debugger)
            break;
        if (!covers(probe, pc, classes))
            continue;
        verdict = access && probe->access ? probe->access(probe->context, access)
                                          : probe->hit(probe->context, pc, lanes);
        if (verdict == PROBE_STOP)
            return PROBE_STOP;
    }
    return verdict;
}
