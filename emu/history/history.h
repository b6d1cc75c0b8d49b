/* A machine's past, within a bound on memory. Time counts the instructions issued.
 *
 * A run repeats exactly, given what it learnt from the host. So any moment can be reached from a
 * snapshot before it, by a replay that takes those answers from a journal. What a debugger does to
 * the machine is not repeated, but kept in a snapshot of its own, which the replay jumps to. That
 * goes for the functions that it calls too, so some times cannot be reached. */
#pragma once

#include "emu/machine/machine.h"

enum { HISTORY_DEFAULT_MIB = 512, HISTORY_MAX_MIB = 1 << 20 };

typedef struct History History;

/* Keeps at most `limit` bytes, or fewer under `ulimit -v`; 0 keeps nothing. Free it before the
 * machine, which it leaves in the present. */
History *history_new(Machine *machine, uint64_t limit, GError **error);
void history_free(History *history);

/* Takes the place of machine_run. Between calls the scheduler, the current warp and the stop may be
 * changed freely. In the past such changes are undone, and the recorded run is replayed, with no
 * output; that may end the slice early. */
const Stop *history_run(History *history, uint64_t *budget);
/* The same, but an interrupt puts off a snapshot, which can take long. It may then issue nothing.
 */
const Stop *history_run_until_interrupt(History *history, uint64_t *budget);

/* Call this before any other lasting change to the machine. If the machine is in the past, it drops
 * the recorded future. */
void history_edit(History *history);

/* Call this in the present, before a change that cannot be undone. The past will begin after it. */
void history_forget(History *history);

/* While there is a history, the guest works on copies of mapped files. This brings the files up to
 * date, unless the machine is in the past. */
void history_store_files(History *history);

uint64_t history_now(const History *history);
bool history_in_past(const History *history);

/* Goes to the last snapshot that is not later than `time`, else to the first. Warps may move. */
void history_rewind(History *history, uint64_t time);

/* Goes to `time`, or as near to it as can be reached. */
void history_seek(History *history, uint64_t time);

/* Takes a snapshot, so that this moment is quick to reach again. */
void history_mark(History *history);

typedef struct {
    uint64_t first, last; /* the times that can be reached */
    unsigned snapshots;
    uint64_t size, limit; /* in bytes */
} HistoryExtent;

HistoryExtent history_extent(const History *history);

/* Sets a new limit, and starts the history afresh from the current moment. */
bool history_set_limit(History *history, uint64_t limit, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)
