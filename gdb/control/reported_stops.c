#include "gdb/control/reported_stops.h"

static void entry_free(void *data)
{
    ReportedStop *entry = data;
    g_array_unref(entry->pcs);
    g_clear_pointer(&entry->preview, preview_free);
    g_free(entry);
}

void reported_init(ReportedStops *reported)
{
    reported->entries = g_hash_table_new_full(NULL, NULL, NULL, entry_free);
    reported->stores = g_array_new(FALSE, FALSE, sizeof(PreviewStore));
}

void reported_clear(ReportedStops *reported)
{
    g_hash_table_unref(reported->entries);
    g_array_unref(reported->stores);
}

void reported_reset(ReportedStops *reported)
{
    g_hash_table_remove_all(reported->entries);
    g_array_set_size(reported->stores, 0);
}

ReportedStop *reported_find(const ReportedStops *reported, GdbThread thread)
{
    return g_hash_table_lookup(reported->entries, GSIZE_TO_POINTER(thread));
}

static GuestAddr real_pc(const ReportedStop *entry)
{
    return g_array_index(entry->pcs, GuestAddr, 0);
}

ReportedStop *reported_open(ReportedStops *reported, GdbThread thread, GuestAddr pc)
{
    ReportedStop *entry = reported_find(reported, thread);
    if (entry && real_pc(entry) == pc)
        return entry;
    reported_forget(reported, thread);
    entry = g_new0(ReportedStop, 1);
    entry->pcs = g_array_append_val(g_array_new(FALSE, FALSE, sizeof pc), pc);
    g_hash_table_insert(reported->entries, GSIZE_TO_POINTER(thread), entry);
    return entry;
}

static void hide_preview(ReportedStops *reported, GdbThread thread)
{
    ReportedStop *entry = reported_find(reported, thread);
    if (!entry || !entry->preview)
        return;
    g_clear_pointer(&entry->preview, preview_free);
    for (guint i = reported->stores->len; i-- > 0;) {
        if (g_array_index(reported->stores, PreviewStore, i).thread == thread)
            g_array_remove_index(reported->stores, i);
    }
}

void reported_forget(ReportedStops *reported, GdbThread thread)
{
    hide_preview(reported, thread);
    g_hash_table_remove(reported->entries, GSIZE_TO_POINTER(thread));
}

void reported_hide_previews_but(ReportedStops *reported, GdbThread kept)
{
    g_autoptr(GList) threads = g_hash_table_get_keys(reported->entries);
    for (const GList *link = threads; link; link = link->next) {
        if (GPOINTER_TO_SIZE(link->data) != kept)
            hide_preview(reported, GPOINTER_TO_SIZE(link->data));
    }
}

void reported_strike(const ReportedStops *reported, Hit *hit)
{
    FOR_EACH_LANE (lane, hit->breaks | hit->watches) {
        const ReportedStop *entry = reported_find(reported, hit->first + lane);
        if (!entry || real_pc(entry) != hit->pc)
            continue;
        if (entry->told || entry->waived)
            hit->breaks &= ~lane_bit(lane);
        if (entry->watch_told)
            hit->watches &= ~lane_bit(lane);
    }
}

void reported_pass(ReportedStops *reported, GdbThread first, Path path)
{
    if (!g_hash_table_size(reported->entries))
        return;
    FOR_EACH_LANE (lane, path.lanes) {
        ReportedStop *entry = reported_find(reported, first + lane);
        if (!entry || real_pc(entry) != path.pc || entry->pcs->len == 1) {
            reported_forget(reported, first + lane);
            continue;
        }
        entry->watch_told = false;
        if (g_array_remove_index(entry->pcs, 0)->len == 1)
            hide_preview(reported, first + lane);
    }
}

void reported_cover(const ReportedStops *reported, GHashTable *addresses)
{
    g_autoptr(GList) entries = g_hash_table_get_values(reported->entries);
    for (const GList *link = entries; link; link = link->next) {
        const GArray *pcs = ((const ReportedStop *)link->data)->pcs;
        for (guint i = 0; i < pcs->len; i++)
            g_hash_table_add(addresses, GSIZE_TO_POINTER(g_array_index(pcs, GuestAddr, i)));
    }
}

void reported_prune(ReportedStops *reported,
                    bool (*is_at)(void *context, GdbThread thread, GuestAddr pc), void *context)
{
    g_autoptr(GList) threads = g_hash_table_get_keys(reported->entries);
    for (const GList *link = threads; link; link = link->next) {
        GdbThread thread = GPOINTER_TO_SIZE(link->data);
        if (!is_at(context, thread, real_pc(reported_find(reported, thread))))
            reported_forget(reported, thread);
    }
}
