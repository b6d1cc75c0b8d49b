/* The system-call interface between a guest and rvsimt. The guest runtime includes this file too.
 * Stored guest binaries depend on every number and layout here: add, but never change. */
#pragma once

#include <stdint.h>

#define RVSIMT_NOTE_OWNER "rvsimt"
#define RVSIMT_NOTE_TYPE 1
#define RVSIMT_ABI_VERSION 1

#ifndef __ASSEMBLER__

/* Linux's numbers, flags and error codes. Structures have their RV64 layout at either XLEN. */
enum {
    RVSIMT_SYS_IOCTL = 29, /* TCGETS only, for isatty */
    RVSIMT_SYS_MKDIRAT = 34,
    RVSIMT_SYS_UNLINKAT = 35,
    RVSIMT_SYS_OPENAT = 56,
    RVSIMT_SYS_CLOSE = 57,
    RVSIMT_SYS_LSEEK = 62, /* (fd, offset, whence) at either XLEN, as newlib calls it */
    RVSIMT_SYS_READ = 63,
    RVSIMT_SYS_WRITE = 64,
    RVSIMT_SYS_NEWFSTATAT = 79,
    RVSIMT_SYS_FSTAT = 80,
    RVSIMT_SYS_EXIT = 93,       /* ends the thread; on the main thread, the program */
    RVSIMT_SYS_EXIT_GROUP = 94, /* ends the program */
    RVSIMT_SYS_FUTEX = 98,      /* the runtime needs only WAIT and WAKE */
    RVSIMT_SYS_NANOSLEEP = 101,
    RVSIMT_SYS_CLOCK_GETTIME = 113,
    RVSIMT_SYS_SCHED_YIELD = 124,
    RVSIMT_SYS_TKILL = 130, /* (ignored, signal): ends the program as that signal would */
    RVSIMT_SYS_BRK = 214,
    RVSIMT_SYS_MUNMAP = 215,
    RVSIMT_SYS_MMAP = 222,
    RVSIMT_SYS_MPROTECT = 226,
    RVSIMT_SYS_RENAMEAT2 = 276,
    RVSIMT_SYS_GETRANDOM = 278,
};

/* rvsimt's own calls. */
enum {
    /* (struct rvsimt_launch *). Returns 0 when the last thread has ended, or, having run nothing:
     * -EINVAL for a bad geometry, -ENOMEM when a block's stacks or shared memory do not fit,
     * -EFAULT when `entry` is not code, -EPERM from any thread but the main one. */
    RVSIMT_SYS_LAUNCH = 0x5300,
    /* (fd, byte), for descriptors 1 and 2. rvsimt buffers the byte, and keeps each thread's line
     * whole, so the guest needs neither a buffer nor a lock. Returns 0. */
    RVSIMT_SYS_PUTC = 0x5301,
    /* (fd). Writes out what PUTC has buffered, but for kernel threads' unfinished lines. */
    RVSIMT_SYS_FLUSH = 0x5302,
    /* (expression, file, line). Ends the program with a failed assertion. */
    RVSIMT_SYS_ASSERT = 0x5303,
    /* (note, address, size, caller). Tells --check about the heap. Returns 1 under that. */
    RVSIMT_SYS_CHECK = 0x5310,
};

/* The notes of RVSIMT_SYS_CHECK. */
enum {
    RVSIMT_CHECK_QUERY,
    RVSIMT_CHECK_PAUSE,     /* what the thread does is not checked, and orders nothing, */
    RVSIMT_CHECK_RESUME,    /* until this */
    RVSIMT_CHECK_ALLOCATED, /* a block, which RVSIMT_CHECK_GAP unused bytes follow */
    RVSIMT_CHECK_FREED,     /* the program has passed `address` to free */
    RVSIMT_CHECK_RETIRED,   /* the allocator takes it back */
    RVSIMT_CHECK_GUARDED,   /* the block's gap has `size` bytes */
    RVSIMT_CHECK_UNSET,     /* the block holds nothing yet */
};

enum { RVSIMT_CHECK_GAP = 64 };

/* The unused bytes on either side of an array that a hint marks. So many leave its banks as they
 * are. */
enum { RVSIMT_ARRAY_GAP = 128 };

/* What a launch gets unless it asks for something else. */
enum { RVSIMT_DEFAULT_SHARED_SIZE = 64 * 1024, RVSIMT_DEFAULT_STACK_SIZE = 16 * 1024 };

/* To a debugger, twelve words here hold the selected thread's ids and sizes, as simt.coord has
 * them. */
#define RVSIMT_COORDINATE_WINDOW 0x7fffffffffff0000

struct rvsimt_launch {
    uint32_t size;  /* of this structure, so that it can grow */
    uint32_t flags; /* must be 0 */
    uint64_t entry;
    uint64_t argument;
    uint64_t exit; /* the kernel's return address, where a simt.exit stands */
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_size; /* bytes per block */
    uint32_t stack_size;  /* bytes per thread */
    uint64_t tls_image;   /* each thread's tp points at a copy of these tls_image_size bytes, */
    uint32_t tls_image_size;
    uint32_t tls_size; /* filled up with zeros to this size */
    uint32_t tls_align;
    uint32_t reserved; /* must be 0 */
};

#endif
