/* The guest's descriptor table. Every entry owns a host descriptor of its own, so no number that a
 * guest makes up can reach one of the emulator's. */
#pragma once

#include "emu/host/console.h"

/* Half of the usual limit for a process, which leaves the emulator room for its own files. */
enum { MAX_DESCRIPTORS = 512 };

typedef struct {
    bool open;
    int fd;
    StreamId stream; /* the console's stream that takes what is written, if any */
} Descriptor;

typedef struct {
    Descriptor entries[MAX_DESCRIPTORS];
} DescriptorTable;

/* Fills a zeroed table with copies of the three; one of -1 stands for the null device. */
void descriptors_init(DescriptorTable *table, const int stdio[3]);
void descriptors_close_all(DescriptorTable *table);

/* NULL unless `number` is open. */
static inline const Descriptor *descriptors_get(const DescriptorTable *table, int number)
{
    bool open = number >= 0 && number < MAX_DESCRIPTORS && table->entries[number].open;
    return open ? &table->entries[number] : NULL;
}

bool descriptors_full(const DescriptorTable *table);

/* These return a negative error number when they fail. The first three otherwise return the new
 * entry's number, the lowest that was free. descriptors_add takes over `fd` in either case. */
int descriptors_add(DescriptorTable *table, int fd);
int descriptors_add_text(DescriptorTable *table, const char *text);
int descriptors_duplicate(DescriptorTable *table, int number, int least);
int descriptors_close(DescriptorTable *table, int number);
