/* How a call begins and ends: the lock, the thread's last error, and sticky errors. */
#include "tools/cuda/runtime/runtime.h"

GMutex runtime_lock;

static _Thread_local cudaError_t last_error;
static _Thread_local uint64_t site;
static _Atomic cudaError_t noted_failure;
static cudaError_t sticky_error;

void call_lock(void)
{
    g_mutex_lock(&runtime_lock);
}

cudaError_t call_begin(const void *caller)
{
    call_lock();
    site = (uintptr_t)caller;
    device_start(RVSIMT_LANGUAGE_CUDA, caller_name);
    return sticky_error;
}

cudaError_t call_end(cudaError_t result)
{
    if (result != cudaSuccess && result != cudaErrorNotReady)
        last_error = result;
    g_mutex_unlock(&runtime_lock);
    return result;
}

cudaError_t call_blame(cudaError_t error, const char *kind, uint64_t caller)
{
    if (error && error != sticky_error && device.is_checked && queue_is_idle())
        rvsimt_note_finding(device.machine, kind, caller, cudaGetErrorString(error), true);
    return error;
}

uint64_t call_site(void)
{
    return site;
}

void failure_note(cudaError_t error)
{
    noted_failure = error;
}

bool failure_is_noted(void)
{
    return noted_failure;
}

cudaError_t failure_reveal(void)
{
    return sticky_error = noted_failure;
}

void failure_forget(void)
{
    noted_failure = sticky_error = last_error = cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void)
{
    return PLAIN_CALL(last_error ?: sticky_error);
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

static const char *describe(cudaError_t error, bool by_name)
{
    switch (error) {
#define __RVSIMT_ERROR(name, value, text)                                                          \
    case name:                                                                                     \
        return by_name ? #name : (text);
#include <bits/errors.def>
    }
    return "unrecognized error code";
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error, true);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error, false);
}
