/* What compiled C++ calls without being asked, given that it has no standard library here. The
 * symbols are those of the Itanium C++ ABI. */
#include "lock.h"
#include "runtime.h"

#include <stdlib.h>

/* ---- new and delete ----
 *
 * The array and sized forms go through the basic ones, which a program may have replaced. */

#if __riscv_xlen == 32
#define SIZE_T "j"
#else
#define SIZE_T "m"
#endif
#define ALIGN_VAL_T "St11align_val_t"

void *new_object(size_t) __asm__("_Znw" SIZE_T);
void *new_array(size_t) __asm__("_Zna" SIZE_T);
void *new_aligned(size_t, size_t) __asm__("_Znw" SIZE_T ALIGN_VAL_T);
void *new_aligned_array(size_t, size_t) __asm__("_Zna" SIZE_T ALIGN_VAL_T);
void delete_object(void *) __asm__("_ZdlPv");
void delete_aligned(void *, size_t) __asm__("_ZdlPv" ALIGN_VAL_T);

static void *or_fail(void *block)
{
    if (!block)
        __simt_fail("operator new: out of memory");
    return block;
}

REPLACEABLE void *new_object(size_t size)
{
    return or_fail(malloc(size));
}

REPLACEABLE void *new_array(size_t size)
{
    return new_object(size);
}

REPLACEABLE void *new_aligned(size_t size, size_t alignment)
{
    return or_fail(aligned_alloc(alignment, size));
}

REPLACEABLE void *new_aligned_array(size_t size, size_t alignment)
{
    return new_aligned(size, alignment);
}

REPLACEABLE void delete_object(void *block)
{
    free(block);
}

REPLACEABLE void delete_aligned(void *block, size_t alignment)
{
    (void)alignment;
    free(block);
}

#define DELETE_FORM(name, symbol, parameters, basic_call)                                          \
    void name parameters __asm__(symbol);                                                          \
    REPLACEABLE void name parameters                                                               \
    {                                                                                              \
        basic_call;                                                                                \
    }
#define UNUSED_SIZE size_t size __attribute__((unused))

DELETE_FORM(delete_array, "_ZdaPv", (void *block), delete_object(block))
DELETE_FORM(delete_sized, "_ZdlPv" SIZE_T, (void *block, UNUSED_SIZE), delete_object(block))
DELETE_FORM(delete_sized_array, "_ZdaPv" SIZE_T, (void *block, UNUSED_SIZE), delete_array(block))
DELETE_FORM(delete_aligned_array, "_ZdaPv" ALIGN_VAL_T, (void *block, size_t alignment),
            delete_aligned(block, alignment))
DELETE_FORM(delete_sized_aligned, "_ZdlPv" SIZE_T ALIGN_VAL_T,
            (void *block, UNUSED_SIZE, size_t alignment), delete_aligned(block, alignment))
DELETE_FORM(delete_sized_aligned_array, "_ZdaPv" SIZE_T ALIGN_VAL_T,
            (void *block, UNUSED_SIZE, size_t alignment), delete_aligned_array(block, alignment))

/* ---- Static variables in functions ---- */

typedef struct {
    unsigned initialised; /* compiled code reads the first byte itself */
    Lock lock;            /* held during the initialisation */
} Guard;

/* Returns whether the caller is to run the initialiser. */
REPLACEABLE int __cxa_guard_acquire(Guard *guard)
{
    __simt_lock(&guard->lock);
    if (!__atomic_load_n(&guard->initialised, __ATOMIC_ACQUIRE))
        return true;
    __simt_unlock(&guard->lock);
    return false;
}

REPLACEABLE void __cxa_guard_release(Guard *guard)
{
    __atomic_store_n(&guard->initialised, true, __ATOMIC_RELEASE);
    __simt_unlock(&guard->lock);
}

/* ---- Failures that would otherwise throw or terminate ---- */

REPLACEABLE void __cxa_pure_virtual(void)
{
    __simt_fail("a pure virtual function was called");
}

REPLACEABLE void __cxa_throw_bad_array_new_length(void)
{
    __simt_fail("operator new[]: the length is negative or too large");
}
