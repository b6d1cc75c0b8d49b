/* The tools are processes, so that nothing of LLVM's gets into the application. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#include "tools/opencl/compiler.h"

/* Returns NULL, for the caller to pass on. */
static void *complain(GString *log, GError *error)
{
    g_string_append_printf(log, "error: %s\n", error->message);
    g_error_free(error);
    return NULL;
}

GBytes *read_file(const char *path)
{
    char *bytes;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size) : NULL;
}

Workshop *workshop_open(GString *log)
{
    GError *error = NULL;
    char *folder = g_dir_make_tmp("rvsimt-opencl-XXXXXX", &error);
    if (!folder)
        return complain(log, error);
    return g_memdup2(&(Workshop){folder, g_ptr_array_new_with_free_func(g_free), log},
                     sizeof(Workshop));
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void workshop_close(Workshop *workshop)
{
    nftw(workshop->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    g_free(workshop->folder);
    g_ptr_array_unref(workshop->paths);
    g_free(workshop);
}

char *workshop_path(Workshop *workshop, const char *name)
{
    char *path = g_build_filename(workshop->folder, name, NULL);
    g_ptr_array_add(workshop->paths, path);
    return path;
}

char *workshop_put(Workshop *workshop, const char *name, const void *bytes, size_t size)
{
    GError *error = NULL;
    char *path = workshop_path(workshop, name);
    g_autofree char *plain = g_canonicalize_filename(path, NULL),
                    *folder = g_path_get_dirname(plain);
    if (!g_str_has_prefix(folder, workshop->folder)) {
        g_string_append_printf(workshop->log, "error: a header's name has too many '..'\n");
        return NULL;
    }
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents_full(plain, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                  &error))
        return complain(workshop->log, error);
    return path;
}

bool workshop_run(Workshop *workshop, GStrvBuilder *command, const char *input)
{
    GError *error = NULL;
    g_auto(GStrv) words = g_strv_builder_end(command);
    const char *complaints = workshop_path(workshop, "complaints");
    int in = open(input, O_RDONLY | O_CLOEXEC),
        out = open(complaints, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    GPid child;
    /* With these flags GLib need not fork, which would copy the tables of all the device's memory.
     */
    bool started = g_spawn_async_with_fds(NULL, words, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                              G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                                          NULL, NULL, &child, in, out, out, &error);
    close(in);
    close(out);
    if (!started) {
        g_prefix_error(&error, "cannot run %s, which tools/setup installs: ", words[0]);
        return complain(workshop->log, error);
    }
    /* If the application reaps its children itself, a failure still shows in a missing file. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autoptr(GBytes) text = read_file(complaints);
    if (text)
        g_string_append_len(workshop->log, g_bytes_get_data(text, NULL),
                            (gssize)g_bytes_get_size(text));
    if (WIFSIGNALED(status))
        g_string_append_printf(workshop->log, "error: %s: %s\n", words[0],
                               g_strsignal(WTERMSIG(status)));
    return status == 0;
}
