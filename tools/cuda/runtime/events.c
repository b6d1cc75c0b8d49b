/* Events. Their times are the host's, so they measure the emulator. */
#include <time.h>

#include "tools/cuda/runtime/runtime.h"

struct CUevent_st {
    unsigned flags;
    bool is_recorded;
    Ticket ticket;
    struct timespec time;
};

/* The queue may hold on to an event that the program has destroyed, so they count references. */
static GHashTable *events;

static cudaError_t check(cudaEvent_t event)
{
    return events && g_hash_table_contains(events, event) ? cudaSuccess
                                                          : cudaErrorInvalidResourceHandle;
}

static cudaError_t create(cudaEvent_t *event, unsigned flags)
{
    if (!event || flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
        return cudaErrorInvalidValue;
    *event = g_atomic_rc_box_new0(struct CUevent_st);
    (*event)->flags = flags;
    events = events ?: g_hash_table_new_full(NULL, NULL, g_atomic_rc_box_release, NULL);
    g_hash_table_add(events, *event);
    return cudaSuccess;
}

static void stamp(void *data)
{
    cudaEvent_t event = *(cudaEvent_t *)data;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    g_atomic_rc_box_release(event);
}

static cudaError_t record(cudaEvent_t event, cudaStream_t stream)
{
    event->is_recorded = true;
    concurrency_forget(event);
    concurrency_follow(event, stream_point(stream));
    event->ticket =
        queue_submit(stamp, &(cudaEvent_t){g_atomic_rc_box_acquire(event)}, sizeof(cudaEvent_t));
    return stream_note(stream, event->ticket);
}

static Ticket awaited(cudaEvent_t event)
{
    concurrency_wait(event);
    return event->ticket;
}

/* The queue has the stream's later work after the event already. */
static cudaError_t make_wait(cudaStream_t stream, cudaEvent_t event)
{
    concurrency_follow(stream_point(stream), event);
    return stream_note(stream, queue_last_ticket());
}

static cudaError_t measure(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    if (!start->is_recorded || !end->is_recorded ||
        (start->flags | end->flags) & cudaEventDisableTiming)
        return cudaErrorInvalidResourceHandle;
    if (!queue_has_done(MAX(start->ticket, end->ticket)))
        return cudaErrorNotReady;
    return GIVE(milliseconds, (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                                      (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return CALL(create(event, cudaEventDefault));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return CALL(create(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return CALL(check(event) ?: (g_hash_table_remove(events, event), cudaSuccess));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return CALL(check(event) ?: stream_check(stream) ?: record(event, stream));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return CALL(check(event) ?: query_ticket(awaited(event)));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return CALL(check(event) ?: wait_for_ticket(awaited(event)));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return CALL(check(start) ?: check(end) ?: measure(milliseconds, start, end));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return CALL(flags ? cudaErrorInvalidValue : check(event) ?: stream_check(stream) ?: make_wait(stream, event));
}
