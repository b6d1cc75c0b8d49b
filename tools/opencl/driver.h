/* The OpenCL driver's objects. One lock guards them all, and the machine.
 *
 * The entry points have the API's names, but are hidden: the loader calls them through the table
 * with which every object begins. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include "tools/offload/module.h"

enum { AXES = 3, MAX_GROUP_SIZE = 1024, LOCAL_MEMORY_SIZE = 64 * 1024 };
enum { BUFFER_ALIGNMENT = 128 }; /* that of the largest type */
enum { QUEUE_FLAGS = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE };
#define MAX_BUFFER_SIZE ((uint64_t)2 << 30)

/* ---- objects.c ---- */

typedef struct {
    void (*destroy)(void *object); /* frees what it owns, but not the object itself */
    cl_int if_invalid;
} Class;

typedef struct {
    const cl_icd_dispatch *dispatch;
    const Class *class;
    cl_uint references; /* the application's */
    cl_uint holds;      /* those of other objects */
    GSList *farewells;  /* the application's callbacks for its end */
    cl_context context; /* which it holds; NULL in a context */
} Object;

extern const cl_icd_dispatch dispatch_table;
extern const Class context_class, queue_class, event_class, buffer_class, program_class,
    kernel_class;

/* It starts as zeros, with one reference. */
void *object_new(const Class *class, size_t size, cl_context context);
bool is_a(const Class *class, const void *handle);
void *hold(void *object);
void let_go(void *object);

cl_int object_add_farewell(const Class *class, void *handle, GFunc callback, void *data);

/* Holds the lock to the end of the scope. */
#define LOCKED __attribute__((cleanup(leave_scope), unused)) int locked = (lock(), 0)
void lock(void);
void leave_scope(const int *unused);

/* Lets go of the lock, and then makes the calls that have been deferred. */
void unlock(void);

/* The application's callbacks may call the API, so they run without the lock. `data` is freed. */
void defer(void (*call)(void *data), void *data);

/* Lets other threads and deferred calls go on, until one of them may have changed something. */
void await_news(void);
void spread_news(void);

/* Checks, for calls that return a status, and for those that store it in *error. */
#define NEED(condition, code)                                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return code;                                                                           \
    } while (0)
#define NEED_OR_NULL(condition, code) NEED(condition, with_status(NULL, error, code))
#define NEED_A(class, handle) NEED(is_a(&class, handle), class.if_invalid)
#define NEED_A_OR_NULL(class, handle) NEED_OR_NULL(is_a(&class, handle), class.if_invalid)

static inline void *with_status(void *result, cl_int *error, cl_int code)
{
    if (error)
        *error = code;
    return result;
}

/* The last three parameters of every query, and ways to answer. */
#define ANSWER size_t room, void *answer, size_t *answer_size
#define GIVE_BYTES(bytes, size) give(room, answer, answer_size, bytes, size)
#define GIVE(type, ...) GIVE_BYTES(((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))
#define GIVE_TEXT(text) GIVE_BYTES(text, strlen(text) + 1)
#define GIVE_NOTHING GIVE_BYTES(NULL, 0)
cl_int give(ANSWER, const void *bytes, size_t size);

/* ---- platform.c and properties.c ---- */

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
};

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
};

extern struct _cl_platform_id the_platform;
extern struct _cl_device_id the_device;

#define OPENCL_VERSION_TEXT "OpenCL 3.0 rvsimt"
#define EACH_EXTENSION(X)                                                                          \
    X(cl_khr_byte_addressable_store)                                                               \
    X(cl_khr_fp64)                                                                                 \
    X(cl_khr_global_int32_base_atomics)                                                            \
    X(cl_khr_global_int32_extended_atomics)                                                        \
    X(cl_khr_local_int32_base_atomics)                                                             \
    X(cl_khr_local_int32_extended_atomics)                                                         \
    X(cl_khr_int64_base_atomics)                                                                   \
    X(cl_khr_int64_extended_atomics)                                                               \
    X(cl_khr_subgroups)
#define EACH_FEATURE(X) X(__opencl_c_fp64) X(__opencl_c_int64) X(__opencl_c_subgroups)

/* CL_SUCCESS if the device is of that type. The machine starts then. */
cl_int find_device(cl_device_type type);

/* An empty list passes. */
cl_int check_devices(cl_uint count, const cl_device_id *list);

/* ---- contexts.c ---- */

typedef void Notifier(const char *message, const void *details, size_t size, void *data);

struct _cl_context {
    Object base;
    cl_context_properties *properties;
    size_t properties_size;
    Notifier *notify;
    void *notify_data;
};

void context_notify(cl_context context, const char *message);

/* A copy of a list of pairs that ends with 0. *size gets its bytes, or 0 if it is NULL. */
void *copy_properties(const void *list, size_t *size);

/* ---- queues.c and events.c ---- */

struct _cl_command_queue {
    Object base;
    cl_command_queue_properties flags;
    cl_queue_properties *properties;
    size_t properties_size;
    GQueue pending; /* the events of its commands that have not run */
};

/* Returns CL_COMPLETE or an error. */
typedef cl_int Work(void *data);

/* What every clEnqueue call is given. */
typedef struct {
    cl_command_type type;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool blocks;
} Order;

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ORDER(type, blocks) (&(Order){type, queue, wait_count, waits, event, blocks})

cl_int order_check(const Order *order);

/* Takes `data` over, and holds the objects, up to a NULL, until the work is done. It is done as
 * soon as it may be: in this call, or in the one that completes the last user event that it waits
 * for. */
cl_int order_submit(const Order *order, Work *work, void *data, void *const *objects);

/* ---- buffers.c ---- */

struct _cl_mem {
    Object base;
    cl_mem parent; /* of a sub-buffer */
    cl_mem_flags flags;
    uint64_t serial;  /* by which the checker knows its memory */
    uint64_t address; /* on the device */
    size_t offset, size;
    bool has_properties;
    uint8_t *host; /* the application's memory, or a copy that lasts while it is mapped */
    GList *mappings;
    cl_uint unfinished_mappings; /* those, and the ones whose unmapping has yet to run */
};

enum {
    NO_HOST_READS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    NO_HOST_WRITES = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
};

/* Checks the order, and that it may use the buffer. */
cl_int buffer_check(const Order *order, cl_mem buffer, cl_mem_flags forbidding);

static inline bool buffer_has(cl_mem buffer, size_t offset, size_t size)
{
    return offset <= buffer->size && size <= buffer->size - offset;
}

/* ---- programs.c and builds.c ---- */

struct _cl_program {
    Object base;
    char *source, *options, *log;
    cl_program_binary_type type;
    GPtrArray *units; /* of GBytes: its bitcode, if it has a binary */
    cl_build_status status;
    Module *module;     /* if it is built */
    Range range;        /* what the module's variable holds */
    GPtrArray *exports; /* its kernels */
    cl_uint live_kernels;
    bool tells_of_arguments; /* it was built with -cl-kernel-arg-info */
};

cl_program program_new(cl_context context);
void program_unload(cl_program program);

/* ---- kernels.c ---- */

typedef struct {
    guint32 space; /* see SIGNATURE_TYPE */
    const char *name, *type, *qualifiers;
    struct {
        bool is_set;
        cl_mem buffer; /* which it does not hold */
        size_t local_size;
    } given;
} Argument;

struct _cl_kernel {
    Object base;
    cl_program program;
    const Export *export;
    GVariant *signature; /* it owns the strings */
    const char *attributes;
    size_t required_size[AXES];
    Argument *arguments;
    uint8_t *values; /* as a launch passes them */
};

/* Also writes each __local argument's place into `values`. Gaps are for --check. */
size_t kernel_place_local_arguments(cl_kernel kernel, bool leaves_gaps);

/* ---- launches.c ---- */

/* Names a buffer by the argument of the running kernel that it is. See rvsimt_config.name_caller.
 */
const char *name_buffer(void *context, uint64_t serial);
