/* strtok. A thread that has begun a string of its own keeps its own place in it. Any other goes on
 * from the program's latest place, so a kernel can take up a string that main began. */
#include "lock.h"
#include "runtime.h"

#include <string.h>

static char *latest_place;
static Lock latest_place_lock STATIC_LOCK;

static char *next_token(char *place, const char *delimiters, char **new_place)
{
    char *token = place ? strtok_r(place, delimiters, new_place) : NULL;

    if (!token)
        *new_place = NULL;
    return token;
}

static char *take_from_latest(const char *delimiters)
{
    char *place;

    __simt_lock(&latest_place_lock);
    char *token = next_token(__atomic_load_n(&latest_place, __ATOMIC_RELAXED), delimiters, &place);
    __atomic_store_n(&latest_place, place, __ATOMIC_RELAXED);
    __simt_unlock(&latest_place_lock);
    return token;
}

REPLACEABLE char *strtok(char *restrict text, const char *restrict delimiters)
{
    static _Thread_local char *own_place;
    static _Thread_local bool has_own_place;

    if (!__simt_in_kernel)
        return next_token(text ?: latest_place, delimiters, &latest_place);
    if (!text && !has_own_place)
        return take_from_latest(delimiters);

    char *token = next_token(text ?: own_place, delimiters, &own_place);
    has_own_place = true;
    __atomic_store_n(&latest_place, own_place, __ATOMIC_RELAXED);
    return token;
}
