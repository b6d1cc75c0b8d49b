/* Touching a mapped file beyond its end raises SIGBUS, and any process may shorten a file at any
 * time. This keeps that from ending rvsimt. Other bus errors go to the handler that was there. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "emu/base/signal_claims.h"

/* A range of the host's addresses with files in it. An access that fails there, and is not one of
 * the functions below, goes on with a page of zeros in the file's place. */
typedef struct {
    uint8_t *start;
    size_t size;
    uint8_t *_Atomic missed; /* the first such access's address, or NULL */
    SignalClaim claim;
} BusWatch;

void bus_watch(BusWatch *watch);
void bus_unwatch(BusWatch *watch);

/* These need a watch to exist, but work on any addresses. */
bool bus_copy(void *to, const void *from, size_t size);
bool bus_can_read(const uint8_t *address);

/* How many bytes of a mapping, in whole guest pages, the file reaches. */
size_t bus_readable_size(const uint8_t *start, size_t size);
