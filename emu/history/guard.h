/* Finds out how spaces of the host's memory change, at no cost to the code that stores there. They
 * are write-protected, and a SIGSEGV handler copies each granule before the first store to it.
 * Every other SIGSEGV goes to the handler that was there before. */
#pragma once

#include <signal.h>

#include <stdbool.h>

#include "emu/history/delta.h"
#include "emu/memory/space.h"

/* The most that a guard can copy. More could split the spaces into too many mappings for Linux. */
enum { GUARD_MAX_CAPACITY = 1 << 30 };

enum { GUARD_SPACES = 2 };

typedef struct Guard Guard;

/* A guard begins disarmed. While it is, and once it is freed, its spaces are writable. */
Guard *guard_new(Space *const spaces[GUARD_SPACES], GError **error);
void guard_free(Guard *guard);

/* It disarms itself when it would have to copy more than `capacity` bytes. */
void guard_arm(Guard *guard, size_t capacity);
void guard_disarm(Guard *guard);
bool guard_is_armed(const Guard *guard);

/* Bytes in the copies that it holds now, and the host memory that it keeps for copies. */
size_t guard_dirty_bytes(const Guard *guard);
size_t guard_size(const Guard *guard);

/* These deal with all changes since either was last called, or since the guard was armed. The first
 * returns a delta that undoes them. */
/* If *interrupted is set meanwhile, it gives up and returns NULL. */
Delta *guard_take_changes(Guard *guard, const volatile sig_atomic_t *interrupted);
void guard_undo_changes(Guard *guard);

/* Applies a delta without taking that for a change. There must be no changes. */
void guard_apply(Guard *guard, Delta *delta);
