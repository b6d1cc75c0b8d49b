/* The guest's umask. The process's own is shared by all of its threads, so it is never changed,
 * not even for a moment. A file is made with the mode that the guest's mask leaves, and afterwards
 * gets back the permissions that only the process's mask has taken away. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* All zero until the guest sets a mask. Until then it has the process's. */
typedef struct {
    bool is_set;
    mode_t of_guest, of_process;
} FileMask;

/* Returns the mask that the guest had. */
mode_t file_mask_set(FileMask *mask, mode_t bits);

/* The mode to make a file with, when the guest asks for `mode`. */
mode_t file_mask_apply(const FileMask *mask, mode_t mode);

/* Whether such a file will lack permissions that the guest expects it to have. */
bool file_mask_falls_short(const FileMask *mask, mode_t mode);

/* Gives them to a file that has just been made. With a NULL name, `fd` is the file itself, and
 * otherwise its folder. */
void file_mask_make_up(const FileMask *mask, mode_t mode, int fd, const char *name);
