/* What the parts of the CUDA runtime share. One lock guards all of it, and CALL takes that. */
#pragma once

#include <cuda_runtime_api.h>

#include "tools/offload/callers.h"
#include "tools/offload/module.h"

#define EXPORTED __attribute__((visibility("default")))

/* ---- calls.c ---- */

/* The body of a runtime call. `work` gives its result, and is skipped after a sticky error. */
#define CALL(work) call_end(call_begin(__builtin_return_address(0)) ?: (work))

/* For calls that do not need the device, and so work after a sticky error too. */
#define PLAIN_CALL(work) (call_lock(), call_end(work))

/* Stores a call's result, unless the pointer is null. */
#define GIVE(pointer, value)                                                                       \
    ((pointer) ? (*(pointer) = (value), cudaSuccess) : cudaErrorInvalidValue)

extern GMutex runtime_lock;

void call_lock(void);
cudaError_t call_begin(const void *caller);
cudaError_t call_end(cudaError_t result);
uint64_t call_site(void);

/* A launch has failed. The program hears of it when it next waits, and from every call after. */
void failure_note(cudaError_t error);
bool failure_is_noted(void);
cudaError_t failure_reveal(void);
void failure_forget(void);

/* ---- queue.c ---- */

/* All streams' work is done in one order, which is that of the calls. Work is done within its call
 * if it can be, and else by another thread. It must not need the lock. */
typedef void Task(void *data);
typedef uint64_t Ticket;

/* These return the task's ticket. A task that has to wait gets a copy of the data. */
Ticket queue_submit(Task *task, void *data, size_t size);
Ticket queue_defer(Task *task, const void *data, size_t size);

bool queue_is_idle(void);
Ticket queue_last_ticket(void);
bool queue_has_done(Ticket ticket);
void queue_wait_for(Ticket ticket);

/* After this the caller may use the machine. */
void queue_drain(void);

/* Drains the queue, shows what kernels have printed, and returns any sticky error. */
cudaError_t synchronise(void);

/* ---- streams.c ---- */

cudaError_t stream_check(cudaStream_t stream);
cudaError_t stream_note(cudaStream_t stream, Ticket ticket); /* gives cudaSuccess */
cudaError_t wait_for_ticket(Ticket ticket);
cudaError_t query_ticket(Ticket ticket);

/* ---- allocations.c ---- */

typedef enum {
    MEMORY_DEVICE,
    MEMORY_INTERNAL, /* on the device, and not the program's to free */
    MEMORY_VARIABLE, /* part of a module */
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED,
} MemoryKind;

typedef struct {
    uint64_t start, size;
    MemoryKind kind;
    uint64_t caller;
    uint64_t mirror; /* the device's copy of registered memory, once it is asked for */
} Allocation;

cudaError_t allocate(void **pointer, size_t size, MemoryKind kind);
void allocation_free(Allocation *allocation);
void allocation_note(uint64_t start, uint64_t size, MemoryKind kind);
Allocation *allocation_holding(uint64_t address);
void allocations_reset(void);
void allocations_report_leaks(bool as_errors);

static inline bool is_device_only(const Allocation *allocation)
{
    return allocation->kind <= MEMORY_VARIABLE;
}

/* ---- copies.c ---- */

/* One side of a copy of rows and slices. */
typedef struct {
    uint64_t address;
    size_t pitch, slice_pitch;
} Box;

#define LINE_AT(pointer) ((Box){.address = (uintptr_t)(pointer)})

/* `stream` is NULL for a call that is not asynchronous. */
cudaError_t copy_box(Box to, Box from, cudaExtent extent, cudaMemcpyKind kind,
                     const cudaStream_t *stream);

/* ---- arrays.c ---- */

struct cudaArray {
    void *texels;
    cudaChannelFormatDesc format;
    cudaExtent extent; /* as it was asked for, so with zeros for the axes that it lacks */
    unsigned flags;
};

/* 0 if no array or texture can have that format. */
size_t texel_size(const cudaChannelFormatDesc *format);
bool array_exists(cudaArray_const_t array);
void arrays_reset(void);

/* ---- registry.c ---- */

typedef struct Binary Binary;

/* A kernel or variable, which the program names by an address on the host. */
typedef struct {
    Binary *binary;
    const char *name;
    const Export *export; /* NULL until its module is loaded */
    bool is_kernel;
    uint64_t address;       /* of a variable's bytes */
    void *shadow;           /* the host's variable */
    int max_dynamic_shared; /* of a kernel; negative until the program sets it */
} Symbol;

/* Loads the module if it has to. NULL if that fails, or there is no such symbol. */
Symbol *registry_find(const void *on_host, bool is_kernel);

/* Call these before and after all allocations are freed. */
void registry_unload(void);
void registry_restart(void);

/* ---- textures.c ---- */

/* Gives texture references the settings that their host variables have now. */
cudaError_t textures_before_launch(void);
void textures_reset(void);

/* ---- properties.c ---- */

extern const cudaDeviceProp device_properties;
size_t device_stack_limit(void);

/* ---- concurrency.c. A point is a stream_point or an event. ---- */

/* Call this just before submitting a launch or a copy. */
void concurrency_begin(const void *stream);
void concurrency_follow(const void *later, const void *earlier);
void concurrency_forget(const void *point);

/* The host has waited for the point, or with NULL for everything. */
void concurrency_wait(const void *point);

/* From streams.c: the point at a stream's end, after the waits that work in it implies. */
const void *stream_point(cudaStream_t stream);

/* From calls.c: tells --check of a call that fails in a way that programs seldom expect. */
cudaError_t call_blame(cudaError_t error, const char *kind, uint64_t caller);
