/* A file that an option names. It is opened before the run, so that a bad path costs no time.
 *
 * What is meant for a regular file goes to a nameless draft, and takes the file's place only in
 * output_commit. Pipes, terminals and the like are written as the run goes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "emu/host/blocking.h"

/* `file` points back to it, so it must not move once it is open. A descriptor that it lacks is -1.
 */
typedef struct {
    const char *option, *path;
    FILE *file;    /* NULL if the option was not given */
    int fd;        /* behind `file` */
    char *target;  /* the absolute path, past links, if `fd` is a draft for that */
    int earlier;   /* the regular file that the draft is to replace */
    bool is_early; /* see output_show_early */
    Interrupt ending;
    int64_t deadline; /* for a stalled reader, once `ending` is set */
    int failure;      /* an errno value */
} Output;

/* A NULL path leaves it closed; "-" is stderr. Once `*ending` is set, it waits only briefly for a
 * reader. */
bool output_open(Output *output, const char *option, const char *path, Interrupt ending,
                 GError **error);

/* Fails if two outputs would overwrite each other. */
bool output_check_distinct(const Output *a, const Output *b, GError **error);

/* Fails if it would overwrite the file at `input`, which may be NULL. `role` says what that is. */
bool output_check_spares(const Output *output, const char *input, const char *role, GError **error);

/* Whether committing it would replace a file. */
bool output_replaces(const Output *output);

/* If it replaces nothing, gives the draft its name now, so that the user can watch it grow. */
void output_show_early(Output *output);

/* These fail once something could not be written. */
bool output_flush(Output *output, GError **error);
bool output_commit(Output *output, GError **error);

/* Drops a draft that was not committed. */
void output_close(Output *output);
