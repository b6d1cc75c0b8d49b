/* What the processor needs to know to start threads. */
#pragma once

#include "emu/cpu/types.h"

/* What all threads of a launch share. The main thread and boot mode are launches too. */
typedef struct Kernel {
    uint32_t grid[3], block[3];
    uint32_t blocks, block_size; /* their products */
    unsigned warp_size;
    uint32_t shared_size;
    GuestAddr fixed_shared; /* if not 0, the environment gives each block its own memory here */
    GuestAddr entry, return_address, global_pointer;
    uint64_t argument;
    GuestAddr main_argv; /* for the main thread only */
    unsigned float_mode;
    /* Thread-local storage lies at the top of each stack. Offsets count from the stack's bottom. */
    uint64_t sp_offset;
    uint64_t tls_offset, tls_size; /* a size of 0 leaves the thread pointer 0 */
    const uint8_t *tls_image;      /* tls_size bytes, which are whole words */
} Kernel;

typedef struct WarpStart {
    const Kernel *kernel;
    uint32_t block_id, warp_id;
    LaneMask lanes;
    GuestAddr shared;
} WarpStart;

/* Where a thread that joins a running warp gets its registers. */
typedef struct ThreadOrigin {
    const Cpu *cpu;
    unsigned lane;
    bool is_clone;        /* its system call returns 0 in the new thread */
    GuestAddr stack, tls; /* the new thread's sp and tp; 0 keeps the origin's */
} ThreadOrigin;
