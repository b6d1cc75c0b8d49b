/* A file that an option names. It is opened before the run, so that a bad path costs no time, but
 * an existing file keeps its contents until there is something to replace them with. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *option, *path;
    FILE *file; /* NULL if the option was not given */
    bool created, begun;
    int failure; /* an errno value */
} Output;

/* A NULL path leaves it closed; "-" is stderr. */
bool output_open(Output *output, const char *option, const char *path, GError **error);

/* Fails if two outputs would overwrite each other. */
bool output_check_distinct(const Output *a, const Output *b, GError **error);

/* Empties the file. */
void output_begin(Output *output);

/* Begins, and writes. A text that passes the buffer by would otherwise lose its failure's cause. */
void output_write(Output *output, const char *text);

/* Fails once something could not be written. */
bool output_flush(Output *output, GError **error);

/* Removes a file that was created but never begun. */
void output_close(Output *output);

/* For --help and --version: writes to standard output. */
bool output_print(const char *text, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_close)
