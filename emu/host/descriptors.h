/* The guest's descriptor table. Every entry owns a host descriptor of its own, so no number that a
 * guest makes up can reach one of the emulator's. */
#pragma once

#include "emu/host/console.h"

/* Half of the usual limit for a process, which leaves the emulator room for its own files. */
enum { MAX_DESCRIPTORS = 512 };

/* What the copies of a standard stream share. The emulator writes to these streams too, and its
 * writes must wait, so the guest's O_NONBLOCK is kept here and not on the host's descriptor. */
typedef struct {
    bool nonblocking;
} Inherited;

typedef struct {
    bool open;
    int fd;
    StreamId stream;      /* the console's stream that takes what is written, if any */
    Inherited *inherited; /* a GLib reference-counted box; NULL if the guest opened the file */
    bool foreign;         /* the file may lie outside the sandbox */
    bool can_wait;        /* a transfer may have to, as on a pipe or a terminal */
    bool lacks_writer;    /* a FIFO that was opened without waiting for its other end */
    bool close_on_exec;
} Descriptor;

typedef struct {
    Descriptor entries[MAX_DESCRIPTORS];
    int limit; /* no new entry gets this number or a higher one */
} DescriptorTable;

/* Fills a zeroed table with copies of the three; one of -1 stands for the null device. */
void descriptors_init(DescriptorTable *table, const int stdio[3]);
/* Adds those of the process's inherited descriptors that the arguments name as /dev/fd/N. */
void descriptors_inherit_named(DescriptorTable *table, char *const *argv);
void descriptors_close_all(DescriptorTable *table);

/* NULL unless `number` is open. */
static inline Descriptor *descriptors_get(const DescriptorTable *table, int number)
{
    bool open = number >= 0 && number < MAX_DESCRIPTORS && table->entries[number].open;
    return open ? (Descriptor *)&table->entries[number] : NULL;
}

bool descriptors_full(const DescriptorTable *table);

/* A descriptor of the host's, of a file with these contents that cannot be changed; or a negative
 * error number. */
int sealed_file_new(const void *bytes, size_t size);

/* These return a negative error number when they fail, and otherwise the new entry's number: the
 * lowest that was free, but for descriptors_replace. descriptors_add takes over `fd` in either
 * case. descriptors_add_text makes a file that cannot be changed. */
int descriptors_add(DescriptorTable *table, int fd);
int descriptors_add_text(DescriptorTable *table, const char *text);
int descriptors_duplicate(DescriptorTable *table, int number, int least);
int descriptors_replace(DescriptorTable *table, int number, int target);

/* Takes what those return, marks the new entry if `wanted`, and returns the same. */
int descriptors_mark_close_on_exec(DescriptorTable *table, int number, bool wanted);

/* Returns 0 or a negative error number. */
int descriptors_close(DescriptorTable *table, int number);

/* F_GETFL and F_SETFL, with the host's numbering. They fail with a negative error number. */
int descriptor_flags(const Descriptor *file);
int descriptor_set_flags(const Descriptor *file, int flags);

/* Whether the emulator has to see to it that a transfer does not wait, as the host will not. */
static inline bool descriptor_must_poll(const Descriptor *file)
{
    return file->inherited && file->inherited->nonblocking;
}
