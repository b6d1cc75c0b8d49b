#include "emu/machine/parallel/thread_pool.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

/* Waking a thread takes tens of microseconds, which is long beside a short launch. */
enum { SPIN_MICROSECONDS = 200, SPINS_PER_LOOK = 256, CACHE_LINE = 64 };

typedef enum { IDLE, OFFERED, WORKING, DISMISSED } WorkerState;

typedef struct {
    _Alignas(CACHE_LINE) _Atomic WorkerState state;
    ThreadPool *pool;
    GThread *thread;
} Worker;

struct ThreadPool {
    void (*work)(void *context, unsigned worker);
    void *context;
    Worker *workers;
    unsigned size;
    atomic_uint sleepers;
    GMutex lock;
    GCond news;
};

/* Returns whether the state has changed within a moment. */
static bool spin_while(const Worker *worker, WorkerState state)
{
    for (unsigned i = 0; i < SPINS_PER_LOOK; i++) {
        if (worker->state != state)
            return true;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    return false;
}

static void await_offer(Worker *worker)
{
    ThreadPool *pool = worker->pool;
    int64_t spin_deadline = g_get_monotonic_time() + SPIN_MICROSECONDS;
    while (g_get_monotonic_time() < spin_deadline) {
        if (spin_while(worker, IDLE))
            return;
    }
    g_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (worker->state == IDLE)
        g_cond_wait(&pool->news, &pool->lock);
    pool->sleepers--;
    g_mutex_unlock(&pool->lock);
}

static void *serve(void *data)
{
    Worker *worker = data;
    ThreadPool *pool = worker->pool;
    while (worker->state != DISMISSED) {
        await_offer(worker);
        if (atomic_compare_exchange_strong(&worker->state, &(WorkerState){OFFERED}, WORKING)) {
            pool->work(pool->context, (unsigned)(worker - pool->workers));
            worker->state = IDLE;
        }
    }
    return NULL;
}

ThreadPool *thread_pool_new(unsigned size, void (*work)(void *context, unsigned worker),
                            void *context)
{
    ThreadPool *pool = g_new0(ThreadPool, 1);
    pool->work = work;
    pool->context = context;
    pool->workers = g_aligned_alloc0(size, sizeof(Worker), CACHE_LINE);
    sigset_t all, old;
    sigfillset(&all);
    /* A thread that faults with these blocked is killed, whatever the handler. */
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    for (; pool->size < size; pool->size++) {
        Worker *worker = &pool->workers[pool->size];
        worker->pool = pool;
        if (!(worker->thread = g_thread_try_new("job", serve, worker, NULL)))
            break;
    }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return pool;
}

static void tell(ThreadPool *pool, unsigned count, WorkerState state)
{
    for (unsigned i = 0; i < MIN(count, pool->size); i++)
        pool->workers[i].state = state;
    if (pool->sleepers) {
        g_mutex_lock(&pool->lock);
        g_cond_broadcast(&pool->news);
        g_mutex_unlock(&pool->lock);
    }
}

void thread_pool_offer(ThreadPool *pool, unsigned count)
{
    tell(pool, count, OFFERED);
}

void thread_pool_wait(ThreadPool *pool)
{
    for (Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        atomic_compare_exchange_strong(&worker->state, &(WorkerState){OFFERED}, IDLE);
        while (!spin_while(worker, WORKING))
            g_thread_yield();
    }
}

void thread_pool_free(ThreadPool *pool)
{
    tell(pool, pool->size, DISMISSED);
    for (unsigned i = 0; i < pool->size; i++)
        g_thread_join(pool->workers[i].thread);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->news);
    g_aligned_free(pool->workers);
    g_free(pool);
}
