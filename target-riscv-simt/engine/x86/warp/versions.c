#include "target-riscv-simt/engine/x86/warp/versions.h"

/* Beyond the first number a site's versions grow more general, and beyond the second no more
 * special ones are made. */
enum { EXACT_VERSIONS = 3, MAX_VERSIONS = 16, MAX_SITES = 1 << 18 };

void versions_init(Versions *versions)
{
    for (LaneSet lanes = 0; lanes < LANE_SET_COUNT; lanes++)
        versions->sites[lanes] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void versions_flush(Versions *versions)
{
    if (versions->runtime && versions->runtime->records->len) {
        warp_runtime_flush(versions->runtime);
        memset(versions->recent, 0, sizeof versions->recent);
    }
    for (LaneSet lanes = 0; lanes < LANE_SET_COUNT; lanes++)
        g_hash_table_remove_all(versions->sites[lanes]);
}

void versions_clear(Versions *versions)
{
    g_clear_pointer(&versions->runtime, warp_runtime_free);
    for (LaneSet lanes = 0; lanes < LANE_SET_COUNT; lanes++)
        g_hash_table_unref(versions->sites[lanes]);
}

bool versions_have_room(const Versions *versions)
{
    guint sites = 0;
    for (LaneSet lanes = 0; lanes < LANE_SET_COUNT; lanes++)
        sites += g_hash_table_size(versions->sites[lanes]);
    return sites < MAX_SITES && (!versions->runtime || warp_runtime_has_room(versions->runtime));
}

Site *versions_site(Versions *versions, LaneSet lanes, GuestAddr pc)
{
    Site *site = g_hash_table_lookup(versions->sites[lanes], GSIZE_TO_POINTER(pc));
    if (!site) {
        site = g_new0(Site, 1);
        g_hash_table_insert(versions->sites[lanes], GSIZE_TO_POINTER(pc), site);
    }
    return site;
}

Version *site_find(const Site *site, const WarpState *context)
{
    Version *version = site->versions;
    while (version && context_distance(&version->context, context))
        version = version->next;
    return version;
}

/* The nearest version of a loop's head is mostly the one that jumps there. So a loop keeps all that
 * holds in every round. */
void site_limit_context(const Site *site, LaneSet lanes, WarpState *context)
{
    const Version *nearest = NULL;
    unsigned count = 0, least = UINT_MAX;
    for (const Version *version = site->versions; version; version = version->next, count++) {
        unsigned distance = context_distance(&version->context, context);
        nearest = distance < least ? version : nearest;
        least = MIN(least, distance);
    }
    if (count >= EXACT_VERSIONS)
        context_meet(context, &nearest->context, lanes);
    if (count >= MAX_VERSIONS && !site_find(site, context))
        state_forget_all(context, lanes);
}

void versions_retire(Versions *versions, Version *version)
{
    Exit *entrance = version->entrance;
    if (entrance->kind == EXIT_RETIRED)
        return;
    Version **link = &versions_site(versions, entrance->lanes, entrance->pc)->versions;
    while (*link != version)
        link = &(*link)->next;
    *link = version->next;
    *versions_recent(versions, entrance->lanes, entrance->pc) = (JumpEntry){0};

    Assembler start = {version->code, versions->runtime->base->as.to_writable};
    entrance->kind = EXIT_RETIRED;
    entrance->jump_end = x86_jump(&start, ALWAYS, NULL);
    exit_prepare(entrance);
}
