/* Takes a machine back to just before the last instruction that meets some test. */
#pragma once

#include "emu/history/history.h"

typedef struct {
    /* The instructions to test, as for a Probe. */
    GHashTable *addresses;
    unsigned classes;
    /* The test. It is called as a probe would be, and perhaps more than once for one
     * instruction. */
    bool (*matches)(void *context, Path path, const ProbedAccess *access);
    /* Called at ever earlier moments. It returns false if nothing before the moment can match. May
     * be NULL. */
    bool (*may_match_earlier)(void *context);
    void *context;
} SearchGoal;

typedef enum { SEARCH_RUNNING, SEARCH_FOUND, SEARCH_FAILED } SearchStatus;

typedef struct Search Search;

Search *search_new(History *history, Machine *machine, const SearchGoal *goal);

/* Does a short piece of the work. Once it has found the instruction, the current warp is about to
 * issue it, and `matches` was last asked about it. */
SearchStatus search_advance(Search *search);

/* No instruction from this time up to where the search began matches. */
uint64_t search_reach(const Search *search);

void search_free(Search *search);
