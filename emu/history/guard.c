#include "emu/history/guard.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "emu/base/signal_claims.h"

enum {
    GRANULE = 64 << 10, /* large, since a fault costs about as much as copying this */
    MAX_COPIES = GUARD_MAX_CAPACITY / GRANULE,
};

typedef struct {
    uint8_t *place;
    const uint8_t *bytes;
} Copy;

struct Guard {
    SignalClaim claim;
    Space *spaces[GUARD_SPACES];
    volatile bool armed;
    Space *room; /* for the copies' bytes, since the handler cannot allocate */
    size_t allowed, most_held;
    volatile size_t count;
    Copy copies[MAX_COPIES];
};

static bool protect_all(const Guard *guard, int protection)
{
    bool done = true;
    for (unsigned i = 0; i < GUARD_SPACES; i++)
        done &= space_protect(guard->spaces[i], protection);
    return done;
}

/* NULL if the address is none of the guard's business. */
static uint8_t *granule_of(const Guard *guard, const void *address)
{
    for (unsigned i = 0; i < GUARD_SPACES; i++) {
        const Space *space = guard->spaces[i];
        uintptr_t offset = (uintptr_t)address - (uintptr_t)space->start;
        if (offset < space->size)
            return space->start + offset / GRANULE * GRANULE;
    }
    return NULL;
}

static bool unprotect(uint8_t *granule)
{
    return mprotect(granule, GRANULE, PROT_READ | PROT_WRITE) == 0;
}

static void copy_before_store(Guard *guard, uint8_t *granule)
{
    if (guard->count == guard->allowed || !unprotect(granule)) {
        guard_disarm(guard);
        return;
    }
#ifdef MADV_POPULATE_READ
    madvise(granule, GRANULE, MADV_POPULATE_READ); /* one call instead of a fault per fresh page */
#endif
    uint8_t *bytes = memcpy(guard->room->start + guard->count * GRANULE, granule, GRANULE);
    guard->copies[guard->count++] = (Copy){granule, bytes};
    guard->most_held = MAX(guard->most_held, guard->count);
}

static bool take_fault(void *context, const siginfo_t *info)
{
    Guard *guard = context;
    uint8_t *granule = info->si_code == SEGV_ACCERR ? granule_of(guard, info->si_addr) : NULL;
    if (!granule || !guard->armed)
        return false;
    copy_before_store(guard, granule);
    return true;
}

Guard *guard_new(Space *const spaces[GUARD_SPACES], GError **error)
{
    Space *room = space_new(GUARD_MAX_CAPACITY, error);
    if (!room)
        return NULL;
    Guard *guard = g_new0(Guard, 1);
    guard->room = room;
    for (unsigned i = 0; i < GUARD_SPACES; i++) {
        guard->spaces[i] = spaces[i];
        spaces[i]->guarded = true;
    }
    guard->claim = (SignalClaim){.number = SIGSEGV, .take = take_fault, .context = guard};
    signal_claim(&guard->claim);
    /* Joins each space's mappings, so that granules that are split off can join them again. */
    if (protect_all(guard, PROT_READ | PROT_WRITE))
        return guard;
    space_refuse(error, "reverse execution, which --history 0 turns off");
    guard_free(guard);
    return NULL;
}

void guard_free(Guard *guard)
{
    guard_disarm(guard);
    signal_unclaim(&guard->claim);
    for (unsigned i = 0; i < GUARD_SPACES; i++)
        guard->spaces[i]->guarded = false;
    space_free(guard->room);
    g_free(guard);
}

static void start_afresh(Guard *guard)
{
    guard->count = 0;
    protect_all(guard, PROT_READ);
}

void guard_arm(Guard *guard, size_t capacity)
{
    guard->allowed = MIN(capacity / GRANULE, MAX_COPIES);
    if (!space_open(guard->room, 0, guard->allowed * GRANULE))
        guard->allowed = 0;
    guard->armed = true;
    start_afresh(guard);
}

void guard_disarm(Guard *guard)
{
    protect_all(guard, PROT_READ | PROT_WRITE);
    space_zero(guard->room, 0, guard->most_held * GRANULE);
    guard->armed = false;
    guard->count = guard->most_held = 0;
}

bool guard_is_armed(const Guard *guard)
{
    return guard->armed;
}

size_t guard_dirty_bytes(const Guard *guard)
{
    return guard->count * GRANULE;
}

size_t guard_size(const Guard *guard)
{
    return guard->most_held * GRANULE;
}

static int compare_places(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const Copy *)a)->place;
    uintptr_t second = (uintptr_t)((const Copy *)b)->place;
    return (first > second) - (first < second);
}

Delta *guard_take_changes(Guard *guard, const volatile sig_atomic_t *interrupted)
{
    Delta *delta = delta_new();
    qsort(guard->copies, guard->count, sizeof(Copy), compare_places);
    for (const Copy *copy = guard->copies; copy < guard->copies + guard->count; copy++) {
        if (*interrupted) {
            delta_free(delta);
            return NULL;
        }
        delta_add_differences(delta, copy->place, copy->bytes, GRANULE);
    }
    start_afresh(guard);
    return delta;
}

void guard_undo_changes(Guard *guard)
{
    for (const Copy *copy = guard->copies; copy < guard->copies + guard->count; copy++)
        memcpy(copy->place, copy->bytes, GRANULE);
    start_afresh(guard);
}

void guard_apply(Guard *guard, Delta *delta)
{
    const uint8_t *open = NULL;
    for (guint i = 0; i < delta->len; i++) {
        uint8_t *granule = granule_of(guard, g_array_index(delta, DeltaPiece, i).place);
        if (granule != open && !unprotect(granule)) {
            protect_all(guard, PROT_READ | PROT_WRITE);
            break;
        }
        open = granule;
    }
    delta_apply(delta);
    start_afresh(guard);
}
