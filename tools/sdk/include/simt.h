/* Launching kernels on rvsimt, and what their threads can ask and do. For C99, C++11 and later.
 * docs/writing-kernels.md is the manual. */
#ifndef _SIMT_H
#define _SIMT_H

#include <stddef.h>
#include <stdint.h>

#define __SIMT_INLINE static __inline__ __attribute__((__always_inline__, __artificial__))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Launching ---- */

typedef void simt_kernel(void *arg);

typedef struct simt_dim3 {
    unsigned x, y, z;
} simt_dim3;

/* A field left at zero takes its default; only grid.x and block.x have none. Later versions may
 * add fields at the end, so always give the structure an initialiser. */
typedef struct simt_launch_config {
    simt_dim3 grid;     /* blocks along each axis; 1 by default */
    simt_dim3 block;    /* threads along each axis; 1 by default */
    size_t shared_size; /* bytes per block; 64 KiB by default */
    size_t stack_size;  /* bytes per thread; 16 KiB by default */
} simt_launch_config;

/* Both run kernel(arg) on every thread and return 0 when the last has ended. Or they run nothing:
 *   -EINVAL  unless blocks hold 1 to 1024 threads, and the grid at least 1 and fewer than 2^32
 *   -ENOMEM  a block's stacks or shared memory do not fit
 *   -EFAULT  `kernel` is not code
 *   -EPERM   the caller is not the main thread */
int simt_launch(simt_kernel *kernel, void *arg, unsigned blocks, unsigned threads_per_block);
__SIMT_INLINE int simt_launch_grid(simt_kernel *kernel, void *arg,
                                   const simt_launch_config *config);

/* ---- Who am I? The main thread is thread 0 of a grid of one. ---- */

__SIMT_INLINE unsigned simt_global_id(void); /* block id * block size + thread id */
__SIMT_INLINE unsigned simt_global_size(void);
__SIMT_INLINE unsigned simt_block_id(void);
__SIMT_INLINE unsigned simt_block_size(void);
__SIMT_INLINE unsigned simt_thread_id(void); /* within the block */
__SIMT_INLINE unsigned simt_warp_id(void);   /* within the block */
__SIMT_INLINE unsigned simt_warp_size(void);
__SIMT_INLINE unsigned simt_lane_id(void);

/* The same per axis. The linear ids above count x fastest, then y, then z. */
__SIMT_INLINE simt_dim3 simt_global_id_3d(void);
__SIMT_INLINE simt_dim3 simt_grid_size_3d(void); /* in blocks */
__SIMT_INLINE simt_dim3 simt_block_id_3d(void);
__SIMT_INLINE simt_dim3 simt_block_size_3d(void);
__SIMT_INLINE simt_dim3 simt_thread_id_3d(void);

/* ---- The block ---- */

__SIMT_INLINE void *simt_shared(void); /* its scratch memory: 16-byte aligned, not cleared */
__SIMT_INLINE size_t simt_shared_size(void);
__SIMT_INLINE void simt_barrier(void); /* waits for every live thread of the block */
__SIMT_INLINE void simt_exit(void) __attribute__((__noreturn__)); /* ends a kernel's thread */

/* Declares `name`, a pointer to the scratch memory as a structure of these variables:
 *     SIMT_SHARED(shared, float tile[32][33]; int count;);
 * The program aborts if they do not fit. Every use names the same memory, so a scope has one. */
#define SIMT_SHARED(name, ...) __SIMT_SHARED(name, __VA_ARGS__)

/* ---- The warp ---- */

typedef uint64_t simt_mask; /* bit i is lane i */
#define SIMT_ALL_LANES (~(simt_mask)0)

__SIMT_INLINE simt_mask simt_active_mask(void); /* the lanes that happen to run together now */

/* Collectives. Each waits until the live lanes in `members`, the caller among them, call the same
 * operation with the same `members`, wherever in the program they do so. */
__SIMT_INLINE void simt_sync_warp(simt_mask members);
__SIMT_INLINE simt_mask simt_ballot(simt_mask members, int predicate);
__SIMT_INLINE int simt_any(simt_mask members, int predicate);
__SIMT_INLINE int simt_all(simt_mask members, int predicate);

/* Collectives that give the `value` of another lane, or the caller's own if that lane is not a
 * live member. `value` has any 32- or 64-bit integer, floating or pointer type.
 *     simt_shuffle(members, value, source_lane)    simt_shuffle_up(members, value, delta)
 *     simt_shuffle_xor(members, value, lane_bits)  simt_shuffle_down(members, value, delta)
 * A fourth argument, a power of two, cuts the warp into segments of that width. `source_lane` then
 * counts round the caller's segment, and the others give its own value for a lane outside it. */
#define simt_shuffle(...) __SIMT_ANY_SHUFFLE(0x4c, __VA_ARGS__)
#define simt_shuffle_up(...) __SIMT_ANY_SHUFFLE(0x4d, __VA_ARGS__)
#define simt_shuffle_down(...) __SIMT_ANY_SHUFFLE(0x4e, __VA_ARGS__)
#define simt_shuffle_xor(...) __SIMT_ANY_SHUFFLE(0x4f, __VA_ARGS__)

/* The mask of the live members whose `value` has the caller's bits, and whether all have. */
#define simt_match_any(members, value) __SIMT_MATCH(__simt_match_any, members, value)
#define simt_match_all(members, value) __SIMT_MATCH(__simt_match_all, members, value)

/* These combine the live members' values pairwise, neighbours first, and give each the result. */
#define simt_reduce_add(members, value) __SIMT_REDUCE(members, value, __a + __b)
#define simt_reduce_min(members, value) __SIMT_REDUCE(members, value, __SIMT_PICK(__b < __a))
#define simt_reduce_max(members, value) __SIMT_REDUCE(members, value, __SIMT_PICK(__b > __a))
#define simt_reduce_and(members, value) __SIMT_REDUCE(members, value, (__a) & (__b))
#define simt_reduce_or(members, value) __SIMT_REDUCE(members, value, __a | __b)
#define simt_reduce_xor(members, value) __SIMT_REDUCE(members, value, __a ^ __b)

#include <bits/simt-atomics.h>
#include <bits/simt-intrinsics.h>

#include <bits/simt-library.h>

#ifdef __cplusplus
}
#endif

#endif
