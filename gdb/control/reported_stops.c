#include "gdb/control/reported_stops.h"

static void entry_free(void *data)
{
    Entry *entry = data;
    g_array_unref(entry->pcs);
    g_clear_pointer(&entry->preview, preview_free);
    g_free(entry);
}

void ledger_init(Ledger *ledger)
{
    ledger->entries = g_hash_table_new_full(NULL, NULL, NULL, entry_free);
    ledger->stores = g_array_new(FALSE, FALSE, sizeof(PreviewStore));
}

void ledger_clear(Ledger *ledger)
{
    g_hash_table_unref(ledger->entries);
    g_array_unref(ledger->stores);
}

void ledger_reset(Ledger *ledger)
{
    g_hash_table_remove_all(ledger->entries);
    g_array_set_size(ledger->stores, 0);
}

Entry *ledger_find(const Ledger *ledger, GdbThread thread)
{
    return g_hash_table_lookup(ledger->entries, GSIZE_TO_POINTER(thread));
}

static GuestAddr real_pc(const Entry *entry)
{
    return g_array_index(entry->pcs, GuestAddr, 0);
}

Entry *ledger_open(Ledger *ledger, GdbThread thread, GuestAddr pc)
{
    Entry *entry = ledger_find(ledger, thread);
    if (entry && real_pc(entry) == pc)
        return entry;
    ledger_forget(ledger, thread);
    entry = g_new0(Entry, 1);
    entry->pcs = g_array_append_val(g_array_new(FALSE, FALSE, sizeof pc), pc);
    g_hash_table_insert(ledger->entries, GSIZE_TO_POINTER(thread), entry);
    return entry;
}

static void hide_preview(Ledger *ledger, GdbThread thread)
{
    Entry *entry = ledger_find(ledger, thread);
    if (!entry || !entry->preview)
        return;
    g_clear_pointer(&entry->preview, preview_free);
    for (guint i = ledger->stores->len; i-- > 0;) {
        if (g_array_index(ledger->stores, PreviewStore, i).thread == thread)
            g_array_remove_index(ledger->stores, i);
    }
}

void ledger_forget(Ledger *ledger, GdbThread thread)
{
    hide_preview(ledger, thread);
    g_hash_table_remove(ledger->entries, GSIZE_TO_POINTER(thread));
}

void ledger_hide_previews_but(Ledger *ledger, GdbThread kept)
{
    g_autoptr(GList) threads = g_hash_table_get_keys(ledger->entries);
    for (const GList *link = threads; link; link = link->next) {
        if (GPOINTER_TO_SIZE(link->data) != kept)
            hide_preview(ledger, GPOINTER_TO_SIZE(link->data));
    }
}

void ledger_strike(const Ledger *ledger, Hit *hit)
{
    FOR_EACH_LANE (lane, hit->breaks | hit->watches) {
        const Entry *entry = ledger_find(ledger, hit->first + lane);
        if (!entry || real_pc(entry) != hit->pc)
            continue;
        if (entry->told || entry->waived)
            hit->breaks &= ~lane_bit(lane);
        if (entry->watch_told)
            hit->watches &= ~lane_bit(lane);
    }
}

void ledger_pass(Ledger *ledger, GdbThread first, Path path)
{
    if (!g_hash_table_size(ledger->entries))
        return;
    FOR_EACH_LANE (lane, path.lanes) {
        Entry *entry = ledger_find(ledger, first + lane);
        if (!entry || real_pc(entry) != path.pc || entry->pcs->len == 1) {
            ledger_forget(ledger, first + lane);
            continue;
        }
        entry->watch_told = false;
        if (g_array_remove_index(entry->pcs, 0)->len == 1)
            hide_preview(ledger, first + lane);
    }
}

void ledger_cover(const Ledger *ledger, GHashTable *addresses)
{
    g_autoptr(GList) entries = g_hash_table_get_values(ledger->entries);
    for (const GList *link = entries; link; link = link->next) {
        const GArray *pcs = ((const Entry *)link->data)->pcs;
        for (guint i = 0; i < pcs->len; i++)
            g_hash_table_add(addresses, GSIZE_TO_POINTER(g_array_index(pcs, GuestAddr, i)));
    }
}

void ledger_prune(Ledger *ledger, bool (*is_at)(void *context, GdbThread thread, GuestAddr pc),
                  void *context)
{
    g_autoptr(GList) threads = g_hash_table_get_keys(ledger->entries);
    for (const GList *link = threads; link; link = link->next) {
        GdbThread thread = GPOINTER_TO_SIZE(link->data);
        if (!is_at(context, thread, real_pc(ledger_find(ledger, thread))))
            ledger_forget(ledger, thread);
    }
}
