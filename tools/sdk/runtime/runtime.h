/* What the parts of the guest runtime share. */
#pragma once

#include <simt.h> /* also for the atomic stores that --check recognises */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The runtime is linked as one object, ahead of picolibc, whose definitions it thereby replaces.
 * A program may in turn define any function with this mark, as it could with a library. */
#define REPLACEABLE __attribute__((weak))

/* Marks a symbol that a program's own linker script may leave out. */
#define OPTIONAL __attribute__((weak))

enum { PAGE_SIZE = 4096 };

/* A constructor or destructor. */
typedef void Hook(void);

typedef struct {
    const void *image; /* the first image_size bytes; the rest is zero */
    size_t image_size;
    size_t size;
    size_t alignment;
} TlsLayout;

extern const TlsLayout __simt_tls;

/* False while the main thread runs alone: that is, outside launches and boot mode. */
extern bool __simt_in_kernel;

/* Set in boot mode when exit() is to end only its caller, and leave the status to rvsimt. */
extern bool __simt_exit_ends_thread;

/* Prints a line on standard error and aborts. */
_Noreturn void __simt_fail(const char *message);

/* `alignment` is a power of two. */
static inline uintptr_t align_up(uintptr_t value, size_t alignment)
{
    return (value + alignment - 1) & -alignment;
}
