#include "emu/machine/parallel/thread_pool.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

/* Waking a thread takes tens of microseconds, which is long beside a short launch. */
enum { SPIN_MICROSECONDS = 200, SPINS_PER_LOOK = 256, CACHE_LINE = 64 };

typedef enum { IDLE, OFFERED, WORKING, DISMISSED } MemberState;

typedef struct {
    _Alignas(CACHE_LINE) _Atomic MemberState state;
    Crew *crew;
    GThread *thread;
} Member;

struct Crew {
    void (*work)(void *context, unsigned member);
    void *context;
    Member *members;
    unsigned size;
    atomic_uint sleepers;
    GMutex lock;
    GCond news;
};

/* Returns whether the state has changed within a moment. */
static bool spin_while(const Member *member, MemberState state)
{
    for (unsigned i = 0; i < SPINS_PER_LOOK; i++) {
        if (member->state != state)
            return true;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    return false;
}

static void await_offer(Member *member)
{
    Crew *crew = member->crew;
    int64_t bedtime = g_get_monotonic_time() + SPIN_MICROSECONDS;
    while (g_get_monotonic_time() < bedtime) {
        if (spin_while(member, IDLE))
            return;
    }
    g_mutex_lock(&crew->lock);
    crew->sleepers++;
    while (member->state == IDLE)
        g_cond_wait(&crew->news, &crew->lock);
    crew->sleepers--;
    g_mutex_unlock(&crew->lock);
}

static void *serve(void *data)
{
    Member *member = data;
    Crew *crew = member->crew;
    while (member->state != DISMISSED) {
        await_offer(member);
        if (atomic_compare_exchange_strong(&member->state, &(MemberState){OFFERED}, WORKING)) {
            crew->work(crew->context, (unsigned)(member - crew->members));
            member->state = IDLE;
        }
    }
    return NULL;
}

Crew *crew_new(unsigned size, void (*work)(void *context, unsigned member), void *context)
{
    Crew *crew = g_new0(Crew, 1);
    crew->work = work;
    crew->context = context;
    crew->members = g_aligned_alloc0(size, sizeof(Member), CACHE_LINE);
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    for (; crew->size < size; crew->size++) {
        Member *member = &crew->members[crew->size];
        member->crew = crew;
        if (!(member->thread = g_thread_try_new("job", serve, member, NULL)))
            break;
    }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return crew;
}

static void tell(Crew *crew, unsigned count, MemberState state)
{
    for (unsigned i = 0; i < MIN(count, crew->size); i++)
        crew->members[i].state = state;
    if (crew->sleepers) {
        g_mutex_lock(&crew->lock);
        g_cond_broadcast(&crew->news);
        g_mutex_unlock(&crew->lock);
    }
}

void crew_offer(Crew *crew, unsigned count)
{
    tell(crew, count, OFFERED);
}

void crew_gather(Crew *crew)
{
    for (Member *member = crew->members; member < crew->members + crew->size; member++) {
        atomic_compare_exchange_strong(&member->state, &(MemberState){OFFERED}, IDLE);
        while (!spin_while(member, WORKING))
            g_thread_yield();
    }
}

void crew_free(Crew *crew)
{
    tell(crew, crew->size, DISMISSED);
    for (unsigned i = 0; i < crew->size; i++)
        g_thread_join(crew->members[i].thread);
    g_mutex_clear(&crew->lock);
    g_cond_clear(&crew->news);
    g_aligned_free(crew->members);
    g_free(crew);
}
