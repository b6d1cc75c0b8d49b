/* How much of the host's memory is in use, by Linux's count. Figures that it does not give are 0.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t mapped;    /* bytes of address space */
    uint64_t anonymous; /* resident bytes that are no file's */
} Footprint;

Footprint footprint_of_process(void);

/* Follows the anonymous memory in a range of addresses. Counting it is slow, so a meter keeps an
 * upper bound, from the process's page faults and then from the process's growth. */
typedef struct Meter Meter;

/* Free it with g_free. */
Meter *meter_new(const void *start, size_t size);

/* It may miss an excess of a mebibyte or two. */
bool meter_exceeds(Meter *meter, uint64_t limit);

/* The process's address space, as of its last page fault. */
uint64_t meter_mapped(Meter *meter);
