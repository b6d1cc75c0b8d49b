/* Moves state to or from a run of bytes. One function describes an object for both directions, so
 * saving and loading cannot fall out of step. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Archive {
    uint8_t *next;
    bool loading;
} Archive;

/* Saving leaves alone the bytes that are right already, so their pages stay clean. */
void archive_bytes(Archive *archive, void *bytes, size_t size);
void archive_array(Archive *archive, GArray *array);
/* For a set whose keys are plain numbers. */
void archive_set(Archive *archive, GHashTable *set);

/* Saves `count` and returns it, or returns the one that was saved. */
guint archive_count(Archive *archive, guint count);

#define ARCHIVE(archive, object) archive_bytes(archive, &(object), sizeof(object))
