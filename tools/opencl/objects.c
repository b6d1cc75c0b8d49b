/* The lock, and the lives of objects. */
#include "tools/opencl/driver.h"

typedef struct {
    void (*call)(void *data);
    void *data;
} Deferred;

typedef struct {
    GFunc callback;
    void *handle, *data;
} Farewell;

static GMutex mutex;
static GCond news;
static GHashTable *objects;
static GQueue deferred = G_QUEUE_INIT; /* by the thread that has the lock */

void lock(void)
{
    g_mutex_lock(&mutex);
}

void unlock(void)
{
    GQueue calls = deferred;
    g_queue_init(&deferred);
    g_mutex_unlock(&mutex);
    for (Deferred *next; (next = g_queue_pop_head(&calls)); g_free(next)) {
        next->call(next->data);
        g_free(next->data);
    }
}

void leave_scope(const int *unused G_GNUC_UNUSED)
{
    unlock();
}

void defer(void (*call)(void *data), void *data)
{
    g_queue_push_tail(&deferred, g_memdup2(&(Deferred){call, data}, sizeof(Deferred)));
}

void await_news(void)
{
    if (!deferred.length) {
        g_cond_wait(&news, &mutex);
        return;
    }
    unlock();
    lock();
}

void spread_news(void)
{
    g_cond_broadcast(&news);
}

cl_int give(ANSWER, const void *bytes, size_t size)
{
    NEED(!answer || room >= size, CL_INVALID_VALUE);
    if (answer && size)
        memcpy(answer, bytes, size);
    if (answer_size)
        *answer_size = size;
    return CL_SUCCESS;
}

/* ---- Lives ---- */

void *object_new(const Class *class, size_t size, cl_context context)
{
    Object *object = g_malloc0(size);
    *object = (Object){&dispatch_table, class, .references = 1, .context = hold(context)};
    objects = objects ?: g_hash_table_new(NULL, NULL);
    g_hash_table_add(objects, object);
    return object;
}

bool is_a(const Class *class, const void *handle)
{
    return objects && g_hash_table_contains(objects, handle) &&
           ((const Object *)handle)->class == class;
}

static void bid_farewell(void *data)
{
    const Farewell *farewell = data;
    farewell->callback(farewell->handle, farewell->data);
}

static void destroy_if_unused(Object *object)
{
    if (object->references || object->holds)
        return;
    g_hash_table_remove(objects, object);
    for (GSList *link = object->farewells; link; link = link->next)
        defer(bid_farewell, link->data);
    g_slist_free(object->farewells);
    object->class->destroy(object);
    let_go(object->context);
    g_free(object);
}

void *hold(void *object)
{
    if (object)
        ((Object *)object)->holds++;
    return object;
}

void let_go(void *object)
{
    if (!object)
        return;
    ((Object *)object)->holds--;
    destroy_if_unused(object);
}

static cl_int object_retain(const Class *class, void *handle)
{
    LOCKED;
    NEED(is_a(class, handle), class->if_invalid);
    ((Object *)handle)->references++;
    return CL_SUCCESS;
}

static cl_int object_release(const Class *class, void *handle)
{
    LOCKED;
    Object *object = handle;
    NEED(is_a(class, handle) && object->references, class->if_invalid);
    object->references--;
    destroy_if_unused(object);
    return CL_SUCCESS;
}

/* They are called in the reverse of this order. */
cl_int object_add_farewell(const Class *class, void *handle, GFunc callback, void *data)
{
    LOCKED;
    NEED(is_a(class, handle), class->if_invalid);
    NEED(callback, CL_INVALID_VALUE);
    Object *object = handle;
    object->farewells = g_slist_prepend(
        object->farewells, g_memdup2(&(Farewell){callback, handle, data}, sizeof(Farewell)));
    return CL_SUCCESS;
}

#define COUNTED(name, type, class)                                                                 \
    cl_int clRetain##name(type handle)                                                             \
    {                                                                                              \
        return object_retain(&class, handle);                                                      \
    }                                                                                              \
    cl_int clRelease##name(type handle)                                                            \
    {                                                                                              \
        return object_release(&class, handle);                                                     \
    }

COUNTED(Context, cl_context, context_class)
COUNTED(CommandQueue, cl_command_queue, queue_class)
COUNTED(Event, cl_event, event_class)
COUNTED(MemObject, cl_mem, buffer_class)
COUNTED(Program, cl_program, program_class)
COUNTED(Kernel, cl_kernel, kernel_class)
