/* What a guest has learnt from the world outside, in order: for each system call or reading of the
 * clock, the bytes that were stored and the result. */
#pragma once

#include "emu/memory/memory.h"

/* Positions count bytes from the very first entry, even once that is forgotten. */
typedef struct Journal {
    GString *bytes;
    uint64_t start;    /* the position of bytes->str[0] */
    uint64_t position; /* of the next entry to add or replay */
    bool replaying;
    size_t capacity;
    bool overflowed; /* an entry did not fit, so the journal is of no use */
} Journal;

void journal_init(Journal *journal);
void journal_clear(Journal *journal);

void journal_add_store(Journal *journal, GuestAddr address, const void *bytes, size_t size);
void journal_add_result(Journal *journal, int64_t result);

/* Repeats the stores up to the next result, and returns that. */
int64_t journal_replay(Journal *journal, Memory *memory);

void journal_forget_before(Journal *journal, uint64_t position);
void journal_forget_future(Journal *journal);
