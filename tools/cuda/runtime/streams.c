/* Streams. They share one queue, so a stream is only the ticket of its latest work. */
#include "tools/cuda/runtime/runtime.h"

struct CUstream_st {
    Ticket last;
    unsigned flags;
};

static GHashTable *streams;

static bool is_built_in(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

cudaError_t stream_check(cudaStream_t stream)
{
    return is_built_in(stream) || (streams && g_hash_table_contains(streams, stream))
               ? cudaSuccess
               : cudaErrorInvalidResourceHandle;
}

static void follow_if_blocking(void *stream, void *value G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    if (!(((cudaStream_t)stream)->flags & cudaStreamNonBlocking))
        concurrency_follow(cudaStreamLegacy, stream);
}

/* The default stream and the blocking ones wait for each other. Each thread's own counts as it. */
const void *stream_point(cudaStream_t stream)
{
    if (is_built_in(stream) && streams && device.is_checked)
        g_hash_table_foreach(streams, follow_if_blocking, NULL);
    if (is_built_in(stream))
        return cudaStreamLegacy;
    if (!(stream->flags & cudaStreamNonBlocking))
        concurrency_follow(stream, cudaStreamLegacy);
    return stream;
}

cudaError_t stream_note(cudaStream_t stream, Ticket ticket)
{
    stream_point(stream);
    if (!is_built_in(stream))
        stream->last = ticket;
    return cudaSuccess;
}

/* For a call that waits for it. */
static Ticket last_ticket(cudaStream_t stream)
{
    concurrency_wait(stream_point(stream));
    return is_built_in(stream) ? queue_last_ticket() : stream->last;
}

cudaError_t wait_for_ticket(Ticket ticket)
{
    queue_wait_for(ticket);
    return queue_is_idle() ? synchronise() : failure_reveal();
}

cudaError_t query_ticket(Ticket ticket)
{
    return queue_has_done(ticket) ? wait_for_ticket(ticket) : cudaErrorNotReady;
}

static cudaError_t create(cudaStream_t *stream, unsigned flags)
{
    if (!stream || flags & ~cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    *stream = g_new0(struct CUstream_st, 1);
    (*stream)->flags = flags;
    streams = streams ?: g_hash_table_new_full(NULL, NULL, g_free, NULL);
    g_hash_table_add(streams, *stream);
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return CALL(create(stream, cudaStreamDefault));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return CALL(create(stream, flags));
}

/* A priority is clamped to the device's range, which has only 0. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                         int priority G_GNUC_UNUSED)
{
    return CALL(create(stream, flags));
}

/* The default stream still waits for a blocking one's work. */
static cudaError_t destroy(cudaStream_t stream)
{
    if (is_built_in(stream) || stream_check(stream))
        return cudaErrorInvalidResourceHandle;
    follow_if_blocking(stream, NULL, NULL);
    concurrency_forget(stream);
    g_hash_table_remove(streams, stream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return CALL(destroy(stream));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    return CALL(stream_check(stream) ?: GIVE(flags, is_built_in(stream) ? 0 : stream->flags));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    return CALL(stream_check(stream) ?: GIVE(priority, 0));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return CALL(stream_check(stream) ?: query_ticket(last_ticket(stream)));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return CALL(stream_check(stream) ?: wait_for_ticket(last_ticket(stream)));
}

/* ---- Host functions ---- */

typedef struct {
    cudaStream_t stream;
    cudaHostFn_t function;
    cudaStreamCallback_t callback;
    void *data;
} HostWork;

static void call_host(void *data)
{
    const HostWork *work = data;
    device_flush_output();
    if (work->callback)
        work->callback(work->stream, failure_is_noted() ? cudaErrorLaunchFailure : cudaSuccess,
                       work->data);
    else if (!failure_is_noted())
        work->function(work->data);
}

/* It may wait for the thread that asks for it, so it never runs on that one. */
static cudaError_t add_host_work(HostWork work)
{
    if (!work.function && !work.callback)
        return cudaErrorInvalidValue;
    if (stream_check(work.stream))
        return cudaErrorInvalidResourceHandle;
    concurrency_wait(stream_point(work.stream)); /* it may tell the host in a way of its own */
    return stream_note(work.stream, queue_defer(call_host, &work, sizeof work));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    return CALL(add_host_work((HostWork){stream, .function = function, .data = data}));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    return CALL(flags ? cudaErrorInvalidValue
                      : add_host_work((HostWork){stream, .callback = callback, .data = data}));
}
