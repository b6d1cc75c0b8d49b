/* Files in the user's cache folder, in sixteen subfolders that are each kept below a size. A file
 * gets its name only when it is whole, so processes need no lock. */
#include <fcntl.h>
#include <glib/gstdio.h>

#include "tools/opencl/compiler.h"

enum { SUBFOLDER_SIZE = 16 << 20, BLOCK = 512 };

typedef struct {
    time_t used;
    int64_t size;
    char *path;
} Entry;

char *cache_folder(const char *name)
{
    return g_strdup_printf("%s/rvsimt/opencl/%c", g_get_user_cache_dir(), *name);
}

static char *path_of(const char *name)
{
    g_autofree char *folder = cache_folder(name);
    return g_build_filename(folder, name, NULL);
}

GBytes *cache_get(const char *name)
{
    g_autofree char *path = path_of(name);
    utimensat(AT_FDCWD, path, NULL, 0);
    return read_file(path);
}

static int newest_first(const void *a, const void *b)
{
    time_t first = ((const Entry *)a)->used, second = ((const Entry *)b)->used;
    return (first < second) - (first > second);
}

static void trim(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        char *path = g_build_filename(folder, name, NULL);
        GStatBuf status = {0};
        g_stat(path, &status);
        g_array_append_vals(entries, &(Entry){status.st_mtime, status.st_blocks * BLOCK, path}, 1);
    }
    g_array_sort(entries, newest_first);
    int64_t total = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        total += entry->size;
        if (total > SUBFOLDER_SIZE)
            g_unlink(entry->path);
        g_free(entry->path);
    }
}

void cache_put(const char *name, const void *bytes, size_t size)
{
    g_autofree char *folder = cache_folder(name), *path = path_of(name);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, bytes, (gssize)size,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
    trim(folder);
}
