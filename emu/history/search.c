/* Looks at one window of time after another, backwards: a replay counts the matches in it, and a
 * second stops at the last. The first windows are short, since most searches end nearby, and each
 * begins with a snapshot, which makes the next search from there quick too. */
#include "emu/history/search.h"

enum { FIRST_WIDTH = 256, GROWTH = 64, SLICE = 1 << 16 };

typedef enum {
    CHOOSING,    /* the next window to search */
    APPROACHING, /* replaying up to the window's start */
    COUNTING,
    RETURNING, /* going back to the window's start */
    LANDING,
    LANDED,
} Phase;

struct Search {
    History *history;
    Machine *machine;
    SearchGoal goal;
    Probe probe; /* added only while it is needed, as it slows the replay */
    Phase phase;
    uint64_t start, end, width;
    uint64_t matches; /* in the window; while landing, those that are yet to come */
    bool is_last_window;
};

static ProbeVerdict test(Search *search, Path path, const ProbedAccess *access)
{
    if (!search->goal.matches(search->goal.context, path, access))
        return PROBE_CONTINUE;
    if (search->phase == COUNTING) {
        search->matches++;
        return PROBE_CONTINUE;
    }
    if (--search->matches > 0)
        return PROBE_CONTINUE;
    search->phase = LANDED;
    machine_pause(search->machine);
    return PROBE_STOP;
}

static ProbeVerdict test_instruction(void *search, GuestAddr pc, LaneMask lanes)
{
    return test(search, (Path){pc, lanes}, NULL);
}

static ProbeVerdict test_access(void *search, const ProbedAccess *access)
{
    return test(search, (Path){access->pc, access->lanes}, access);
}

Search *search_new(History *history, Machine *machine, const SearchGoal *goal)
{
    Search *search = g_new(Search, 1);
    *search = (Search){
        .history = history,
        .machine = machine,
        .goal = *goal,
        .probe = {test_instruction, test_access, search, goal->addresses, goal->classes,
                  .for_debugger = true},
        .end = history_now(history),
        .width = FIRST_WIDTH,
    };
    return search;
}

void search_free(Search *search)
{
    probes_remove(&search->machine->probes, &search->probe);
    g_free(search);
}

uint64_t search_reach(const Search *search)
{
    return search->end;
}

/* Returns whether it has got there. */
static bool replay_towards(Search *search, uint64_t time)
{
    History *history = search->history;
    if (history_now(history) < time && history_in_past(history))
        history_run(history, &(uint64_t){MIN(time - history_now(history), SLICE)});
    return history_now(history) >= time || !history_in_past(history);
}

static bool choose_window(Search *search)
{
    if (search->is_last_window || search->end == 0)
        return false;
    history_rewind(search->history, search->end - 1);
    uint64_t earliest = history_now(search->history);
    if (earliest >= search->end)
        return false;
    search->start = search->end - MIN(search->width, search->end - earliest);
    search->width = MIN(search->width, UINT64_MAX / GROWTH) * GROWTH;
    search->phase = APPROACHING;
    return true;
}

static void begin_count(Search *search)
{
    const SearchGoal *goal = &search->goal;
    history_mark(search->history);
    search->is_last_window = goal->may_match_earlier && !goal->may_match_earlier(goal->context);
    probes_add(&search->machine->probes, &search->probe);
    search->phase = COUNTING;
}

static void end_count(Search *search)
{
    probes_remove(&search->machine->probes, &search->probe);
    if (search->matches) {
        history_rewind(search->history, search->start);
        search->phase = RETURNING;
    } else {
        search->end = search->start;
        search->phase = CHOOSING;
    }
}

static void begin_landing(Search *search)
{
    probes_add(&search->machine->probes, &search->probe);
    search->phase = LANDING;
}

SearchStatus search_advance(Search *search)
{
    switch (search->phase) {
    case CHOOSING:
        return choose_window(search) ? SEARCH_RUNNING : SEARCH_FAILED;
    case APPROACHING:
        if (replay_towards(search, search->start))
            begin_count(search);
        break;
    case COUNTING:
        if (replay_towards(search, search->end))
            end_count(search);
        break;
    case RETURNING:
        if (replay_towards(search, search->start))
            begin_landing(search);
        break;
    case LANDING:
        if (replay_towards(search, search->end) && search->phase != LANDED)
            return SEARCH_FAILED;
        break;
    case LANDED:
        break;
    }
    return search->phase == LANDED ? SEARCH_FOUND : SEARCH_RUNNING;
}
