/* Which launches and copies a GPU might run at the same time, for --check. Here all run one after
 * another.
 *
 * Each that the host has not waited for has a set of the streams and events that come after
 * it. */
#include "tools/cuda/runtime/runtime.h"

typedef struct {
    rvsimt_launch_range numbers;
    GHashTable *followers;
} Unfinished;

static GList *unfinished; /* the latest first */

void concurrency_follow(const void *later, const void *earlier)
{
    for (GList *link = unfinished; link; link = link->next) {
        GHashTable *followers = ((Unfinished *)link->data)->followers;
        if (g_hash_table_contains(followers, earlier))
            g_hash_table_add(followers, (void *)later);
    }
}

void concurrency_forget(const void *point)
{
    for (GList *link = unfinished; link; link = link->next)
        g_hash_table_remove(((Unfinished *)link->data)->followers, point);
}

void concurrency_wait(const void *point)
{
    for (GList *link = unfinished, *next; link; link = next) {
        Unfinished *each = link->data;
        next = link->next;
        if (point && !g_hash_table_contains(each->followers, point))
            continue;
        unfinished = g_list_delete_link(unfinished, link);
        g_hash_table_unref(each->followers);
        g_free(each);
    }
}

typedef struct {
    uint64_t number;
    GArray *concurrent;
} Note;

static void tell(void *data)
{
    const Note *note = data;
    rvsimt_note_order(device.machine, note->number, (rvsimt_launch_range *)note->concurrent->data,
                      note->concurrent->len);
    g_array_unref(note->concurrent);
}

void concurrency_begin(const void *stream)
{
    static uint64_t number;
    if (!device.is_checked)
        return;
    GArray *concurrent = g_array_new(FALSE, FALSE, sizeof(rvsimt_launch_range));
    for (GList *link = unfinished; link; link = link->next) {
        const Unfinished *each = link->data;
        if (!g_hash_table_contains(each->followers, stream))
            g_array_append_val(concurrent, each->numbers);
    }
    if (unfinished && stream != cudaStreamLegacy) /* a later launch may yet race with those */
        g_array_append_vals(concurrent, &(rvsimt_launch_range){0, 0}, 1);
    queue_submit(tell, &(Note){++number, concurrent}, sizeof(Note));
    Unfinished *last = unfinished ? unfinished->data : NULL;
    if (!last || last->numbers.last != number - 1 || g_hash_table_size(last->followers) != 1 ||
        !g_hash_table_contains(last->followers, stream)) {
        last =
            g_memdup2(&(Unfinished){{number, number}, g_hash_table_new(NULL, NULL)}, sizeof *last);
        g_hash_table_add(last->followers, (void *)stream);
        unfinished = g_list_prepend(unfinished, last);
    }
    last->numbers.last = number;
}
