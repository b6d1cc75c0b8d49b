/* Vector clocks, as tries that never change and so share most of their nodes. Joining two costs
 * only as much as they differ. NULL is the clock that knows nothing. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A count of synchronising events. It starts at 1. */
typedef uint32_t Time;

typedef struct Clock Clock;

/* Counts the nodes of all the clocks that are made with it. */
typedef struct {
    size_t nodes;
} ClockPool;

/* 0 if it has no such key. */
Time clock_get(const Clock *clock, uint64_t key);

/* Each of these replaces the reference in *clock. */
void clock_join(ClockPool *pool, Clock **clock, Clock *other);
void clock_raise(ClockPool *pool, Clock **clock, uint64_t key, Time time);
void clock_drop(ClockPool *pool, Clock **clock);

/* Leaves the keys that `keeps` accepts in each of these clocks, which go on sharing their nodes. */
void clocks_filter(ClockPool *pool, Clock ***clocks, size_t count,
                   bool (*keeps)(void *context, uint64_t key), void *context);
