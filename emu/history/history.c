#include "emu/history/history.h"

#include <math.h>

#include "emu/history/timeline.h"
#include "emu/host/heap/heap.h"
#include "emu/host/journal.h"
#include "emu/machine/control.h"
#include "emu/machine/state.h"

/* A snapshot costs time for each byte that has changed, so it waits until the run has taken several
 * times as long. */
enum { MIN_INTERVAL = 1 << 20, INSTRUCTIONS_PER_BYTE = 4 };

enum { SEEK_SLICE = 1 << 16 };

/* A snapshot that is given this cannot be interrupted. */
static const volatile sig_atomic_t never;

struct History {
    Machine *machine;
    uint64_t limit;
    uint64_t now;
    Guard *guard; /* NULL until there is a limit above 0 */
    /* The machine's state, as state_save wrote it at the current snapshot. */
    Space *image;
    size_t image_size;
    Timeline timeline; /* empty while nothing is recorded */
    uint64_t resume_time;
    Journal journal;
    Controls controls; /* as they were when the machine last ran */
    bool edited;
};

static bool is_recording(const History *history)
{
    return timeline_length(&history->timeline) > 0;
}

static guint future_snapshots(const History *history)
{
    const Timeline *timeline = &history->timeline;
    return is_recording(history) ? timeline_length(timeline) - 1 - timeline->at : 0;
}

bool history_in_past(const History *history)
{
    return future_snapshots(history) > 0;
}

uint64_t history_now(const History *history)
{
    return history->now;
}

/* Whether the debugger has changed anything since the machine last ran. */
static bool was_disturbed(const History *history)
{
    return history->edited || machine_controls_differ(history->machine, &history->controls);
}

/* ---- The bound on memory ---- */

/* How many bytes may change between two snapshots. They are held twice while they become a delta,
 * so this is less than half of the limit. */
static size_t change_capacity(const History *history)
{
    return MIN(history->limit / 8 * 3, GUARD_MAX_CAPACITY);
}

static size_t journal_step(const History *history)
{
    return history->limit / 16;
}

static uint64_t size_with_journal_from(const History *history, uint64_t position)
{
    const Journal *journal = &history->journal;
    return history->timeline.size + history->image_size + guard_size(history->guard) +
           (journal->start + journal->bytes->len - position);
}

static uint64_t needed_size(const History *history)
{
    return size_with_journal_from(history,
                                  timeline_snapshot(&history->timeline, 0)->journal_position);
}

/* Frees a snapshot, if it can. It first thins them out, until their gaps grow with their age, and
 * only then drops the oldest. While the machine is in the past the oldest stays, since a search may
 * be heading there. */
static bool free_some(History *history)
{
    Timeline *timeline = &history->timeline;
    if (history_in_past(history))
        return timeline_thin(timeline, INFINITY);
    if (timeline_thin(timeline, 1))
        return true;
    if (timeline->at == 0)
        return false;
    timeline_drop_first(timeline, 1);
    return true;
}

static void make_room(History *history, size_t wanted)
{
    while (needed_size(history) + wanted > history->limit && free_some(history))
        continue;
    journal_forget_before(&history->journal,
                          timeline_snapshot(&history->timeline, 0)->journal_position);
}

/* ---- Recording ---- */

/* Recording resumes later, once the run has gone on long enough to make up for the wasted
 * copies. */
static void stop_recording(History *history)
{
    timeline_drop_last(&history->timeline, timeline_length(&history->timeline));
    journal_forget_future(&history->journal);
    journal_forget_before(&history->journal, history->journal.position);
    history->journal.overflowed = false;
    history->resume_time = history->now + MAX(change_capacity(history), MIN_INTERVAL);
    if (history->guard)
        guard_disarm(history->guard);
}

/* Stops recording if more has changed at once than fits. */
static bool still_recording(History *history)
{
    if (is_recording(history) && (!guard_is_armed(history->guard) || history->journal.overflowed))
        stop_recording(history);
    return is_recording(history);
}

static bool add_snapshot(History *history, bool pinned, const volatile sig_atomic_t *interrupted)
{
    return timeline_add(&history->timeline,
                        (Snapshot){.time = history->now,
                                   .journal_position = history->journal.position,
                                   .pinned = pinned},
                        interrupted);
}

static bool save_state(History *history)
{
    if (!space_open(history->image, 0, state_size_bound(history->machine))) {
        stop_recording(history);
        return false;
    }
    history->image_size = state_save(history->machine, history->image->start);
    return true;
}

static void start_recording(History *history)
{
    if (!save_state(history))
        return;
    guard_arm(history->guard, change_capacity(history));
    add_snapshot(history, false, &never);
}

/* Fails only if it is interrupted. */
static bool take_snapshot(History *history, bool pinned, const volatile sig_atomic_t *interrupted)
{
    if (!save_state(history) || !still_recording(history))
        return true;
    make_room(history, guard_dirty_bytes(history->guard));
    if (!add_snapshot(history, pinned, interrupted))
        return false;
    make_room(history, journal_step(history));
    return true;
}

static bool mark(History *history, const volatile sig_atomic_t *interrupted)
{
    if (history_in_past(history))
        machine_load_controls(history->machine, &history->controls);
    if (!is_recording(history) && history->limit)
        start_recording(history);
    else if (is_recording(history) && !take_snapshot(history, was_disturbed(history), interrupted))
        return false;
    history->edited = false;
    machine_save_controls(history->machine, &history->controls);
    return true;
}

void history_mark(History *history)
{
    mark(history, &never);
}

static bool snapshot_is_due(const History *history)
{
    if (!is_recording(history))
        return history->now >= history->resume_time;
    const Snapshot *last = timeline_snapshot(&history->timeline, history->timeline.at);
    size_t dirty = guard_dirty_bytes(history->guard);
    /* If the guard overflowed during a replay, the recorded future would be lost. So take a
     * snapshot well before that. */
    if (history_in_past(history) && dirty > change_capacity(history) / 2)
        return true;
    return history->journal.position - last->journal_position > journal_step(history) ||
           history->now - last->time >=
               MIN_INTERVAL + (dirty + history->image_size) * INSTRUCTIONS_PER_BYTE;
}

static void use_journal(Machine *machine, Journal *journal)
{
    host_use_journal(machine->host, journal);
    heap_use_journal(host_heap(machine->host), journal);
}

static void run_machine(History *history, uint64_t *budget, uint64_t most)
{
    Machine *machine = history->machine;
    uint64_t allowed = MIN(*budget, most), left = allowed;
    history->journal.replaying = history_in_past(history);
    use_journal(machine, is_recording(history) ? &history->journal : NULL);
    machine_run(machine, &left);
    use_journal(machine, NULL);
    history->now += allowed - left;
    *budget -= allowed - left;
    machine_save_controls(history->machine, &history->controls);
}

static void record(History *history, uint64_t *budget, const volatile sig_atomic_t *interrupted)
{
    if (!was_disturbed(history) || mark(history, interrupted))
        run_machine(history, budget, UINT64_MAX);
}

/* ---- Replaying ---- */

static void go_to(History *history, guint index)
{
    timeline_go_to(&history->timeline, index);
    state_load(history->machine, history->image->start);
    const Snapshot *snapshot = timeline_snapshot(&history->timeline, index);
    history->now = snapshot->time;
    history->journal.position = snapshot->journal_position;
    machine_save_controls(history->machine, &history->controls);
}

static void skip_calls(History *history)
{
    while (machine_in_call(history->machine) && history_in_past(history))
        go_to(history, history->timeline.at + 1);
}

static void replay(History *history, uint64_t *budget)
{
    Machine *machine = history->machine;
    guint next = history->timeline.at + 1;
    uint64_t next_time = timeline_snapshot(&history->timeline, next)->time;
    machine_load_controls(history->machine, &history->controls);
    run_machine(history, budget, next_time - history->now);
    bool cannot_go_on = machine_has_ended(machine);
    if (still_recording(history) && (history->now == next_time || cannot_go_on)) {
        go_to(history, next);
        skip_calls(history);
    }
    machine_dismiss_notice(machine); /* it was reported the first time */
    machine_save_controls(machine, &history->controls);
}

static const Stop *run(History *history, uint64_t *budget, const volatile sig_atomic_t *interrupted)
{
    still_recording(history);
    if (history_in_past(history))
        replay(history, budget);
    else
        record(history, budget, interrupted);
    still_recording(history);
    if (snapshot_is_due(history))
        mark(history, history_in_past(history) ? &never : interrupted);
    return &history->machine->stop;
}

const Stop *history_run(History *history, uint64_t *budget)
{
    return run(history, budget, &never);
}

const Stop *history_run_until_interrupt(History *history, uint64_t *budget)
{
    return run(history, budget, history->machine->config.interrupted);
}

void history_edit(History *history)
{
    timeline_drop_last(&history->timeline, future_snapshots(history));
    journal_forget_future(&history->journal);
    history->edited = true;
}

void history_forget(History *history)
{
    stop_recording(history);
    history->edited = true;
}

void history_store_files(History *history)
{
    if (!history_in_past(history))
        heap_store_files(host_heap(history->machine->host), ANY_FILE);
}

void history_rewind(History *history, uint64_t time)
{
    history_store_files(history);
    if (!history_in_past(history))
        history_mark(history);
    if (!still_recording(history))
        return;
    go_to(history, timeline_find(&history->timeline, time));
    while (machine_in_call(history->machine) && history->timeline.at > 0)
        go_to(history, history->timeline.at - 1);
    skip_calls(history);
}

void history_seek(History *history, uint64_t time)
{
    history_rewind(history, time);
    while (history->now < time && history_in_past(history))
        history_run(history, &(uint64_t){MIN(time - history->now, SEEK_SLICE)});
}

/* ---- The object ---- */

HistoryExtent history_extent(const History *history)
{
    const Timeline *timeline = &history->timeline;
    HistoryExtent extent = {history->now, history->now, timeline_length(timeline), 0,
                            history->limit};
    if (is_recording(history)) {
        extent.first = timeline_snapshot(timeline, 0)->time;
        extent.last = MAX(history->now, timeline_snapshot(timeline, extent.snapshots - 1)->time);
        extent.size = needed_size(history);
    }
    return extent;
}

static bool post_guard(History *history, GError **error)
{
    Machine *machine = history->machine;
    if (!heap_copy_files(host_heap(machine->host), error) ||
        (!history->image && !(history->image = space_new(STATE_MAX_SIZE, error))))
        return false;
    history->guard = history->timeline.guard =
        guard_new((Space *[]){machine->memory->space, history->image}, error);
    return history->guard != NULL;
}

bool history_set_limit(History *history, uint64_t limit, GError **error)
{
    if (limit && !history->guard && !post_guard(history, error))
        return false;
    history->limit = MIN(limit, space_history_share());
    history->journal.capacity = history->limit;
    stop_recording(history);
    history_mark(history);
    return true;
}

History *history_new(Machine *machine, uint64_t limit, GError **error)
{
    g_autoptr(History) history = g_new0(History, 1);
    history->machine = machine;
    timeline_init(&history->timeline, NULL);
    journal_init(&history->journal);
    return history_set_limit(history, limit, error) ? g_steal_pointer(&history) : NULL;
}

void history_free(History *history)
{
    if (!history)
        return;
    /* Mapped files get what memory holds as the machine is freed, and must not go back in time. */
    if (still_recording(history) && history_in_past(history))
        go_to(history, timeline_length(&history->timeline) - 1);
    timeline_clear(&history->timeline);
    journal_clear(&history->journal);
    g_clear_pointer(&history->guard, guard_free);
    g_clear_pointer(&history->image, space_free);
    g_free(history);
}
