/* Events, and the running of the commands that they stand for. */
#include <time.h>

#include "tools/opencl/driver.h"

typedef void Listener(cl_event event, cl_int status, void *data);

typedef struct {
    Listener *listener;
    cl_event event;
    cl_int status; /* at which it is due */
    void *data;
} Callback;

struct _cl_event {
    Object base;
    cl_command_type type;
    cl_command_queue queue;        /* NULL for a user event */
    cl_int status;                 /* it counts down */
    cl_ulong times[CL_QUEUED + 1]; /* by status */
    GList *callbacks;

    /* Until it has run. */
    Work *work;
    void *data;
    GPtrArray *held; /* the events that it waits for, and then its objects */
    cl_uint wait_count;
};

static GList *busy_queues; /* those with pending commands */

static void destroy(void *object)
{
    cl_event event = object;
    g_list_free_full(event->callbacks, g_free);
    let_go(event->queue);
}

const Class event_class = {destroy, CL_INVALID_EVENT};

/* ---- Status ---- */

static void call_back(void *data)
{
    const Callback *callback = data;
    callback->listener(callback->event, callback->status, callback->data);
    LOCKED;
    let_go(callback->event);
}

static void call_those_due(cl_event event)
{
    for (GList *link = event->callbacks, *next; link; link = next) {
        Callback *callback = link->data;
        next = link->next;
        if (event->status > callback->status)
            continue;
        callback->status = event->status < 0 ? event->status : callback->status;
        event->callbacks = g_list_delete_link(event->callbacks, link);
        hold(event);
        defer(call_back, callback);
    }
}

static void set_status(cl_event event, cl_int status)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->times[MAX(status, CL_COMPLETE)] =
        (cl_ulong)now.tv_sec * 1000000000 + (cl_ulong)now.tv_nsec;
    event->status = status;
    call_those_due(event);
}

/* Above CL_COMPLETE while any of them is, and below it if any has failed. */
static cl_int joint_status(cl_uint count, const cl_event *events)
{
    cl_int status = CL_COMPLETE;
    for (cl_uint i = 0; i < count; i++) {
        NEED(events[i]->status <= CL_COMPLETE, CL_QUEUED);
        status = events[i]->status ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
    }
    return status;
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
    cl_int status;
    while ((status = joint_status(count, events)) > CL_COMPLETE)
        await_news();
    return status;
}

/* ---- Running ---- */

/* A marker or barrier without a list waits for all that is before it. */
static bool must_be_first(cl_event event)
{
    return !(event->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
           (!event->wait_count &&
            (event->type == CL_COMMAND_MARKER || event->type == CL_COMMAND_BARRIER));
}

static cl_int status_of_waits(cl_event event)
{
    return joint_status(event->wait_count, (cl_event *)event->held->pdata);
}

/* Removes it from the queue. NULL if none may run. */
static cl_event take_ready(cl_command_queue queue)
{
    for (GList *link = queue->pending.head; link; link = link->next) {
        cl_event event = link->data;
        if (!(link->prev && must_be_first(event)) && status_of_waits(event) <= CL_COMPLETE) {
            g_queue_delete_link(&queue->pending, link);
            return event;
        }
        if (event->type == CL_COMMAND_BARRIER ||
            !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
            break;
    }
    return NULL;
}

static void run(cl_event event)
{
    cl_int status = status_of_waits(event);
    if (status == CL_COMPLETE) {
        set_status(event, CL_SUBMITTED);
        set_status(event, CL_RUNNING);
        status = event->work ? event->work(event->data) : CL_COMPLETE;
    }
    set_status(event, status);
    g_clear_pointer(&event->data, g_free);
    g_clear_pointer(&event->held, g_ptr_array_unref);
    let_go(event);
}

static void run_all_ready(void)
{
    for (GList *link = busy_queues; link;) {
        cl_command_queue queue = link->data;
        cl_event event = take_ready(queue);
        if (!event) {
            link = link->next;
            continue;
        }
        if (!queue->pending.length)
            busy_queues = g_list_delete_link(busy_queues, link);
        run(event);
        link = busy_queues;
    }
    spread_news();
}

cl_int order_check(const Order *order)
{
    NEED_A(queue_class, order->queue);
    NEED(!order->wait_count == !order->waits, CL_INVALID_EVENT_WAIT_LIST);
    for (cl_uint i = 0; i < order->wait_count; i++) {
        NEED(is_a(&event_class, order->waits[i]), CL_INVALID_EVENT_WAIT_LIST);
        NEED(order->waits[i]->base.context == order->queue->base.context, CL_INVALID_CONTEXT);
    }
    return CL_SUCCESS;
}

cl_int order_submit(const Order *order, Work *work, void *data, void *const *objects)
{
    cl_command_queue queue = order->queue;
    cl_event event = object_new(&event_class, sizeof *event, queue->base.context);
    *event = (struct _cl_event){event->base,
                                order->type,
                                hold(queue),
                                .work = work,
                                .data = data,
                                .held = g_ptr_array_new_with_free_func(let_go),
                                .wait_count = order->wait_count};
    for (cl_uint i = 0; i < order->wait_count; i++)
        g_ptr_array_add(event->held, hold(order->waits[i]));
    for (; objects && *objects; objects++)
        g_ptr_array_add(event->held, hold(*objects));
    set_status(event, CL_QUEUED);
    event->base.references = order->event != NULL;
    if (order->event)
        *order->event = event;

    if (!queue->pending.length)
        busy_queues = g_list_append(busy_queues, queue);
    g_queue_push_tail(&queue->pending, hold(event));
    hold(event);
    run_all_ready();
    cl_int status = order->blocks ? wait_for(1, &event) : CL_SUCCESS;
    let_go(event);
    return status;
}

/* ---- The API ---- */

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    LOCKED;
    NEED(count && events, CL_INVALID_VALUE);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(let_go);
    for (cl_uint i = 0; i < count; i++) {
        NEED_A(event_class, events[i]);
        NEED(events[i]->base.context == events[0]->base.context, CL_INVALID_CONTEXT);
        g_ptr_array_add(held, hold(events[i]));
    }
    return wait_for(count, events);
}

cl_event clCreateUserEvent(cl_context context, cl_int *error)
{
    LOCKED;
    NEED_A_OR_NULL(context_class, context);
    cl_event event = object_new(&event_class, sizeof *event, context);
    event->type = CL_COMMAND_USER;
    event->status = CL_SUBMITTED;
    return with_status(event, error, CL_SUCCESS);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    LOCKED;
    NEED(is_a(&event_class, event) && !event->queue, CL_INVALID_EVENT);
    NEED(status <= CL_COMPLETE, CL_INVALID_VALUE);
    NEED(event->status == CL_SUBMITTED, CL_INVALID_OPERATION);
    set_status(event, status);
    run_all_ready();
    return CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event event, cl_int status, Listener *listener, void *data)
{
    LOCKED;
    NEED_A(event_class, event);
    NEED(listener && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    event->callbacks = g_list_append(
        event->callbacks, g_memdup2(&(Callback){listener, event, status, data}, sizeof(Callback)));
    call_those_due(event);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, ANSWER)
{
    LOCKED;
    NEED_A(event_class, event);
    switch (what) {
    case CL_EVENT_COMMAND_QUEUE:
        return GIVE(cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return GIVE(cl_context, event->base.context);
    case CL_EVENT_COMMAND_TYPE:
        return GIVE(cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return GIVE(cl_int, event->status);
    case CL_EVENT_REFERENCE_COUNT:
        return GIVE(cl_uint, event->base.references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, ANSWER)
{
    static const cl_int statuses[] = {CL_QUEUED, CL_SUBMITTED, CL_RUNNING, CL_COMPLETE,
                                      CL_COMPLETE};
    LOCKED;
    NEED_A(event_class, event);
    NEED(what >= CL_PROFILING_COMMAND_QUEUED && what <= CL_PROFILING_COMMAND_COMPLETE,
         CL_INVALID_VALUE);
    NEED(event->queue && event->queue->flags & CL_QUEUE_PROFILING_ENABLE &&
             event->status == CL_COMPLETE,
         CL_PROFILING_INFO_NOT_AVAILABLE);
    return GIVE(cl_ulong, event->times[statuses[what - CL_PROFILING_COMMAND_QUEUED]]);
}
