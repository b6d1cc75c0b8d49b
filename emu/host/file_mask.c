#include "emu/host/file_mask.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>

/* The umask call cannot read the mask without setting it. */
static mode_t read_process_mask(void)
{
    static const char label[] = "\nUmask:";
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *line = status ? strstr(status, label) : NULL;
    return line ? (mode_t)g_ascii_strtoull(line + strlen(label), NULL, 8) : S_IWGRP | S_IWOTH;
}

mode_t file_mask_set(FileMask *mask, mode_t bits)
{
    mask->of_process = read_process_mask();
    mode_t old = mask->is_set ? mask->of_guest : mask->of_process;
    mask->is_set = true;
    mask->of_guest = bits & ACCESSPERMS;
    return old;
}

mode_t file_mask_apply(const FileMask *mask, mode_t mode)
{
    return mode & ~mask->of_guest;
}

static mode_t shortfall(const FileMask *mask, mode_t mode)
{
    return file_mask_apply(mask, mode) & mask->of_process;
}

bool file_mask_falls_short(const FileMask *mask, mode_t mode)
{
    return shortfall(mask, mode) != 0;
}

/* A file system without permissions may refuse this, and would have ignored the mask too. */
void file_mask_make_up(const FileMask *mask, mode_t mode, int fd, const char *name)
{
    struct stat status;
    if (!file_mask_falls_short(mask, mode) ||
        fstatat(fd, name ?: "", &status, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) != 0)
        return;
    mode_t wanted = (status.st_mode & ALLPERMS) | shortfall(mask, mode);
    if (name)
        fchmodat(fd, name, wanted, AT_SYMLINK_NOFOLLOW);
    else
        fchmod(fd, wanted);
}
