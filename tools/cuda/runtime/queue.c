#include "tools/cuda/runtime/runtime.h"

typedef struct {
    Task *task;
    void *data;
} Waiting;

static GQueue waiting = G_QUEUE_INIT;
static GCond news;
static GThread *worker;
static Ticket submitted, done;

static void *work(void *unused G_GNUC_UNUSED)
{
    g_mutex_lock(&runtime_lock);
    for (;;) {
        while (!waiting.length)
            g_cond_wait(&news, &runtime_lock);
        g_autofree Waiting *next = g_queue_pop_head(&waiting);
        g_mutex_unlock(&runtime_lock);
        next->task(next->data);
        g_free(next->data);
        g_mutex_lock(&runtime_lock);
        done++;
        g_cond_broadcast(&news);
    }
    return NULL;
}

Ticket queue_defer(Task *task, const void *data, size_t size)
{
    worker = worker ?: g_thread_new("cuda", work, NULL);
    g_queue_push_tail(&waiting,
                      g_memdup2(&(Waiting){task, g_memdup2(data, size)}, sizeof(Waiting)));
    g_cond_broadcast(&news);
    return ++submitted;
}

Ticket queue_submit(Task *task, void *data, size_t size)
{
    if (!queue_is_idle())
        return queue_defer(task, data, size);
    task(data);
    return submitted;
}

bool queue_is_idle(void)
{
    return done == submitted;
}

Ticket queue_last_ticket(void)
{
    return submitted;
}

bool queue_has_done(Ticket ticket)
{
    return done >= ticket;
}

/* A callback that calls the runtime, or exit, would wait for itself. */
void queue_wait_for(Ticket ticket)
{
    while (!queue_has_done(ticket) && g_thread_self() != worker)
        g_cond_wait(&news, &runtime_lock);
}

void queue_drain(void)
{
    while (!queue_is_idle() && g_thread_self() != worker)
        queue_wait_for(submitted);
}

cudaError_t synchronise(void)
{
    queue_drain();
    device_flush_output();
    return failure_reveal();
}

cudaError_t cudaDeviceSynchronize(void)
{
    return CALL((concurrency_wait(NULL), synchronise()));
}

cudaError_t cudaThreadSynchronize(void)
{
    return CALL((concurrency_wait(NULL), synchronise()));
}
