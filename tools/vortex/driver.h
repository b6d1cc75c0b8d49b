/* libvortex-rvsimt.so: a driver for Vortex 2.x's host runtime, which loads it by the name in
 * VORTEX_DRIVER. All its functions return 0, or else FAILED after saying why. */
#pragma once

#include "tools/offload/device.h"

enum { FAILED = -1, CACHE_LINE = 64 };

typedef struct {
    unsigned xlen, lanes, warps, cores;
} Shape;

/* What a device handle points at. A process has only one. */
extern Shape shape;

typedef struct {
    uint64_t address, size;
    bool is_reserved; /* at an address of the program's choosing, as a kernel is */
    guint contents;   /* of such a buffer: a hash of what the host has copied into it */
} Buffer;

G_GNUC_PRINTF(1, 2) int refuse(const char *format, ...);
/* Passes on the library's result. */
int result_of(rvsimt_status status);

/* ---- buffers.c ---- */

uint64_t memory_size(void);
int buffer_allocate(void *handle, uint64_t size, int flags, Buffer **buffer);
int buffer_reserve(void *handle, uint64_t address, uint64_t size, int flags, Buffer **buffer);
int buffer_free(Buffer *buffer);
int buffer_restrict(Buffer *buffer, uint64_t offset, uint64_t size, int flags);
int buffer_address(Buffer *buffer, uint64_t *address);
int buffers_usage(void *handle, uint64_t *free_bytes, uint64_t *used_bytes);
int buffer_write(Buffer *buffer, const void *from, uint64_t offset, uint64_t size);
int buffer_read(void *to, Buffer *buffer, uint64_t offset, uint64_t size);
void buffers_free_all(void);

/* ---- runs.c ---- */

int run_start(void *handle, Buffer *kernel, Buffer *arguments);
int run_wait(void *handle, uint64_t milliseconds);
/* Waits for as long as it takes. */
void run_finish(void);
