/* How engines on different host threads see each other's atomic writes: each write holds a sequence
 * lock on its word. Words share locks by hash, which can only make an sc fail. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

#include "emu/base/types.h"

enum { WORD_VERSION_BITS = 12 };

#define DOUBLEWORD_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15) /* from the golden ratio */

/* Odd during a write. */
typedef _Atomic uint32_t WordVersion;

typedef struct {
    WordVersion versions[1 << WORD_VERSION_BITS];
} WordVersions;

/* Both words of a doubleword get the same hash. */
static inline size_t doubleword_hash(GuestAddr address, unsigned bits)
{
    return address / 8 * DOUBLEWORD_HASH_FACTOR >> (64 - bits);
}

static inline WordVersion *word_version(WordVersions *table, GuestAddr address)
{
    return &table->versions[doubleword_hash(address, WORD_VERSION_BITS)];
}

/* During a write, this gives a version that is already out of date. */
static inline uint32_t word_version_read(WordVersion *version)
{
    return atomic_load(version) & ~1u;
}

/* Fails if a write has begun since `seen` was read. */
static inline bool word_version_try_lock(WordVersion *version, uint32_t seen)
{
    return atomic_compare_exchange_strong(version, &seen, seen + 1);
}

static inline void word_version_lock(WordVersion *version)
{
    while (!word_version_try_lock(version, word_version_read(version)))
        g_thread_yield();
}

/* Returns the new version. */
static inline uint32_t word_version_unlock(WordVersion *version)
{
    uint32_t next = atomic_load_explicit(version, memory_order_relaxed) + 1;
    atomic_store_explicit(version, next, memory_order_release);
    return next;
}

/* Replaces a word of 4 or 8 bytes if it still holds `old`, atomically on the host. */
static inline bool host_word_swap(void *place, unsigned size, uint64_t old, uint64_t new)
{
    return size == 4
               ? __sync_bool_compare_and_swap((uint32_t *)place, (uint32_t)old, (uint32_t) new)
               : __sync_bool_compare_and_swap((uint64_t *)place, old, new);
}
