/* malloc and its family. Small blocks come from the heap. Large ones are mappings of their own:
 * those are born zero, cost the host nothing until touched, and go back to it when freed. */
#include "check.h"
#include "heap.h"
#include "syscall.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MAPPING_THRESHOLD = 256 * 1024,
    MAPPING_ALIGNMENT = 64, /* so that a warp's load spans as few host cache lines as it can */
};

static size_t mapped_bytes;

static Chunk *chunk_of(void *block)
{
    return (Chunk *)block - 1;
}

static size_t capacity(const Chunk *chunk)
{
    return chunk_size(chunk) - sizeof *chunk;
}

static bool is_mapped(const Chunk *chunk)
{
    return (chunk->tag & CHUNK_FLAGS) == (CHUNK_USED | CHUNK_MAPPED) &&
           ((uintptr_t)chunk - chunk->before) % PAGE_SIZE == 0;
}

static Chunk *map_chunk(size_t size, size_t alignment)
{
    if (alignment < MAPPING_ALIGNMENT)
        alignment = MAPPING_ALIGNMENT;

    size_t length = align_up(size + alignment, PAGE_SIZE);
    char *start = (char *)CHECKED_SYSCALL(MMAP, NULL, length, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;

    Chunk *chunk = chunk_of((void *)align_up((uintptr_t)start + sizeof *chunk, alignment));
    chunk->before = (char *)chunk - start;
    chunk->tag = (length - chunk->before) | CHUNK_USED | CHUNK_MAPPED;
    __atomic_add_fetch(&mapped_bytes, length, __ATOMIC_RELAXED);
    return chunk;
}

static void unmap_chunk(Chunk *chunk)
{
    size_t length = chunk->before + chunk_size(chunk);

    __atomic_sub_fetch(&mapped_bytes, length, __ATOMIC_RELAXED);
    SYSCALL(MUNMAP, (char *)chunk - chunk->before, length);
}

/* `alignment` is a power of two. */
static void *allocate_plainly(size_t size, size_t alignment)
{
    Chunk *chunk = NULL;

    if (size <= PTRDIFF_MAX && alignment <= PTRDIFF_MAX / 2)
        chunk = size < MAPPING_THRESHOLD ? __simt_heap_allocate(size, alignment)
                                         : map_chunk(size, alignment);
    if (!chunk) {
        errno = ENOMEM;
        return NULL;
    }
    return chunk + 1;
}

static void release(Chunk *chunk)
{
    if (is_mapped(chunk))
        unmap_chunk(chunk);
    else if (!__simt_heap_release(chunk))
        __simt_fail("free: this block was already freed, overrun, or never allocated");
}

/* ---- Under --check ---- */

enum { SMALL_BLOCKS_ASIDE = 4096, LARGE_BLOCKS_ASIDE = 16, LARGEST_GAP = 1 << 20 };

#define FREED SIZE_MAX

/* The size that was asked for, or FREED, stands at the chunk's end, beyond the gap. */
static size_t *size_field(Chunk *chunk)
{
    return (size_t *)((char *)chunk + chunk_size(chunk)) - 1;
}

static size_t checked_size(void *block)
{
    SYSCALL(CHECK, RVSIMT_CHECK_PAUSE);
    size_t size = *size_field(chunk_of(block));
    SYSCALL(CHECK, RVSIMT_CHECK_RESUME);
    return size == FREED ? 0 : size;
}

static void *allocate_checked(size_t size, size_t alignment, void *caller)
{
    SYSCALL(CHECK, RVSIMT_CHECK_PAUSE);
    /* A gap as large as the block catches an index that is a row or a plane too far. */
    size_t gap = RVSIMT_CHECK_GAP + (size < LARGEST_GAP ? size : LARGEST_GAP);
    void *block =
        allocate_plainly(size <= PTRDIFF_MAX ? size + gap + sizeof size : size, alignment);
    if (block) {
        *size_field(chunk_of(block)) = size;
        SYSCALL(CHECK, RVSIMT_CHECK_ALLOCATED, block, size, caller);
        SYSCALL(CHECK, RVSIMT_CHECK_GUARDED, block, gap);
    }
    SYSCALL(CHECK, RVSIMT_CHECK_RESUME);
    return block;
}

/* A block waits in a ring until later ones push it out, so that a stale pointer finds it freed. */
static void *set_aside(void *block)
{
    static void *small[SMALL_BLOCKS_ASIDE], *large[LARGE_BLOCKS_ASIDE];
    static unsigned small_count, large_count;
    void **place =
        capacity(chunk_of(block)) > 4 * PAGE_SIZE
            ? &large[__atomic_fetch_add(&large_count, 1, __ATOMIC_RELAXED) % LARGE_BLOCKS_ASIDE]
            : &small[__atomic_fetch_add(&small_count, 1, __ATOMIC_RELAXED) % SMALL_BLOCKS_ASIDE];

    return __atomic_exchange_n(place, block, __ATOMIC_RELAXED);
}

static void free_checked(void *block, void *caller)
{
    SYSCALL(CHECK, RVSIMT_CHECK_PAUSE);
    SYSCALL(CHECK, RVSIMT_CHECK_FREED, block, 0, caller);
    if (!(chunk_of(block)->tag & CHUNK_USED))
        release(chunk_of(block)); /* which says what is wrong */
    if (__atomic_exchange_n(size_field(chunk_of(block)), FREED, __ATOMIC_RELAXED) != FREED &&
        (block = set_aside(block))) {
        SYSCALL(CHECK, RVSIMT_CHECK_RETIRED, block);
        release(chunk_of(block));
    }
    SYSCALL(CHECK, RVSIMT_CHECK_RESUME);
}

static void *reallocate_checked(void *block, size_t size, void *caller)
{
    size_t old_size = checked_size(block);
    void *moved = allocate_checked(size, HEAP_ALIGNMENT, caller);

    if (moved) {
        SYSCALL(CHECK, RVSIMT_CHECK_UNSET, moved);
        memcpy(moved, block, size < old_size ? size : old_size);
        free_checked(block, caller);
    }
    return moved;
}

/* ---- The C library's functions ---- */

#define CALLER __builtin_return_address(0)

static void *allocate(size_t size, size_t alignment, void *caller)
{
    if (!is_checked())
        return allocate_plainly(size, alignment);
    void *block = allocate_checked(size, alignment, caller);
    SYSCALL(CHECK, RVSIMT_CHECK_UNSET, block);
    return block;
}

REPLACEABLE void *malloc(size_t size)
{
    return allocate(size, HEAP_ALIGNMENT, CALLER);
}

REPLACEABLE void free(void *block)
{
    if (block && is_checked())
        free_checked(block, CALLER);
    else if (block)
        release(chunk_of(block));
}

REPLACEABLE void *calloc(size_t count, size_t element_size)
{
    size_t size;

    if (__builtin_mul_overflow(count, element_size, &size))
        size = SIZE_MAX;

    void *block = is_checked() ? allocate_checked(size, HEAP_ALIGNMENT, CALLER)
                               : allocate_plainly(size, HEAP_ALIGNMENT);
    if (block && size < MAPPING_THRESHOLD)
        memset(block, 0, size);
    return block;
}

static bool resize_in_place(Chunk *chunk, size_t size)
{
    if (is_mapped(chunk))
        return size <= capacity(chunk) && size >= capacity(chunk) / 2;
    return size < MAPPING_THRESHOLD && __simt_heap_resize(chunk, size);
}

REPLACEABLE void *realloc(void *block, size_t size)
{
    if (!block)
        return allocate(size, HEAP_ALIGNMENT, CALLER);
    if (is_checked())
        return reallocate_checked(block, size, CALLER);

    Chunk *chunk = chunk_of(block);
    if (!(chunk->tag & CHUNK_USED))
        __simt_fail("realloc: this block was already freed, overrun, or never allocated");
    if (resize_in_place(chunk, size))
        return block;

    /* A mapping cannot grow, so one that outgrew itself gets room to do so again. */
    bool wants_room = is_mapped(chunk) && size > capacity(chunk) && size <= PTRDIFF_MAX;
    void *moved = wants_room ? allocate(size + size / 2, HEAP_ALIGNMENT, CALLER) : NULL;
    if (!moved)
        moved = allocate(size, HEAP_ALIGNMENT, CALLER);
    if (moved) {
        memcpy(moved, block, size < capacity(chunk) ? size : capacity(chunk));
        release(chunk);
    }
    return moved;
}

static bool is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

REPLACEABLE void *memalign(size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment)) {
        errno = EINVAL;
        return NULL;
    }
    return allocate(size, alignment, CALLER);
}

REPLACEABLE void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

REPLACEABLE int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;

    void *block = allocate(size, alignment, CALLER);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

REPLACEABLE size_t malloc_usable_size(void *block)
{
    return !block ? 0 : is_checked() ? checked_size(block) : capacity(chunk_of(block));
}

/* A call to picolibc's version of either of these would link in half of its allocator. */

REPLACEABLE void cfree(void *block)
{
    free(block);
}

REPLACEABLE struct mallinfo mallinfo(void)
{
    size_t total, unused;

    __simt_heap_measure(&total, &unused);
    return (struct mallinfo){
        .arena = total,
        .uordblks = total - unused,
        .fordblks = unused,
        .hblkhd = __atomic_load_n(&mapped_bytes, __ATOMIC_RELAXED),
    };
}
