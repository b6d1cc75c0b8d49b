/* The guest's side of a transfer: one or more ranges of its memory, used up from the front. */
#pragma once

#include "emu/env/calls/calls.h"

typedef struct {
    GuestAddr start;
    uint64_t size;
} GuestRange;

typedef struct {
    GuestRange current;
    GuestRange *ranges; /* those from `next` on come after the current one */
    size_t next;
    uint64_t left; /* bytes in all, at most MAX_TRANSFER */
} GuestBuffer;

GuestBuffer guest_buffer_of(GuestAddr start, uint64_t size);

/* Fills a zeroed buffer from an array of struct iovec. Returns 0 or a negative error number. */
int guest_buffer_from_vector(const Host *host, GuestBuffer *buffer, GuestAddr vector,
                             uint64_t count);

void guest_buffer_clear(GuestBuffer *buffer);

/* How many of the next bytes, up to `most`, come before the first that does not allow `access`. */
size_t guest_buffer_usable(const Host *host, const GuestBuffer *buffer, size_t most,
                           unsigned access);

/* Moves past so many bytes, or all that are left. */
void guest_buffer_skip(GuestBuffer *buffer, uint64_t size);

/* These copy the next bytes and move past them. They fail on bytes that are not usable. */
bool guest_buffer_load(const Host *host, GuestBuffer *buffer, char *to, size_t size);
bool guest_buffer_store(Host *host, GuestBuffer *buffer, const char *from, size_t size);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GuestBuffer, guest_buffer_clear)
