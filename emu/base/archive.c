#include "emu/base/archive.h"

void archive_bytes(Archive *archive, void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (archive->loading)
        memcpy(bytes, archive->next, size);
    else if (memcmp(archive->next, bytes, size) != 0)
        memcpy(archive->next, bytes, size);
    archive->next += size;
}

guint archive_count(Archive *archive, guint count)
{
    ARCHIVE(archive, count);
    return count;
}

void archive_array(Archive *archive, GArray *array)
{
    g_array_set_size(array, archive_count(archive, array->len));
    archive_bytes(archive, array->data, (size_t)array->len * g_array_get_element_size(array));
}

void archive_set(Archive *archive, GHashTable *set)
{
    guint count = archive_count(archive, g_hash_table_size(set));
    g_autofree gpointer *keys =
        archive->loading ? g_new(gpointer, count) : g_hash_table_get_keys_as_array(set, NULL);
    archive_bytes(archive, keys, count * sizeof(gpointer));
    if (!archive->loading)
        return;
    g_hash_table_remove_all(set);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(set, keys[i]);
}
