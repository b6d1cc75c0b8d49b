/* Atomic operations of every size, on neighbouring objects, from every thread at once. */
#include "cases.h"

#include <stdatomic.h>

enum { THREADS = 200, SUM_OF_IDS = THREADS * (THREADS - 1) / 2 };

/* Spreads a value over both halves of the widest types. */
#define WIDE(type, value) ((type)((value)*0x100000001ull))

#define INTEGER_CASE(type)                                                                         \
    static struct {                                                                                \
        _Atomic type added, subtracted, ored, anded, xored, exchanged, displaced, retried;         \
    } type##_cells;                                                                                \
                                                                                                   \
    KERNEL(type##_kernel)                                                                          \
    {                                                                                              \
        __auto_type cells = &type##_cells;                                                         \
        unsigned id = simt_global_id();                                                            \
        type bit = (type)1 << id % (8 * sizeof(type)), seen = cells->retried;                      \
                                                                                                   \
        cells->added += WIDE(type, id);                                                            \
        cells->subtracted--;                                                                       \
        assert(atomic_fetch_or(&cells->ored, bit) <= cells->ored);                                 \
        cells->anded &= (type)~bit | 1;                                                            \
        cells->xored ^= WIDE(type, id + 1);                                                        \
        cells->displaced += atomic_exchange(&cells->exchanged, WIDE(type, id));                    \
        while (!atomic_compare_exchange_strong(&cells->retried, &seen, seen + WIDE(type, 3)))      \
            continue;                                                                              \
    }                                                                                              \
                                                                                                   \
    static void type##_case(void)                                                                  \
    {                                                                                              \
        __auto_type cells = &type##_cells;                                                         \
        type plain = 0x35;                                                                         \
                                                                                                   \
        cells->anded = (type)-1;                                                                   \
        launch(type##_kernel, NULL, 2, THREADS / 2);                                               \
        assert(cells->added == WIDE(type, SUM_OF_IDS) && cells->subtracted == (type)-THREADS);     \
        assert(cells->ored == (type)-1 && cells->anded == 1);                                      \
        assert(cells->xored == WIDE(type, THREADS)); /* 1 ^ 2 ^ ... ^ n is n if 4 divides n */     \
        assert((type)(cells->displaced + cells->exchanged) == WIDE(type, SUM_OF_IDS));             \
        assert(cells->retried == WIDE(type, 3 * THREADS));                                         \
        assert(__atomic_fetch_nand(&plain, 0x0f, __ATOMIC_SEQ_CST) == 0x35 && plain == (type)~5);  \
    }

INTEGER_CASE(uint8_t)
INTEGER_CASE(uint16_t)
INTEGER_CASE(uint32_t)
INTEGER_CASE(uint64_t)

static void integers(void)
{
    uint8_t_case();
    uint16_t_case();
    uint32_t_case();
    uint64_t_case();
}

static _Atomic signed char negative;
static _Atomic float single;
static _Atomic double real;
static _Atomic long double quad;

KERNEL(add_others)
{
    if (simt_global_id() < 100)
        assert(atomic_fetch_sub(&negative, 1) <= 0);
    single += 0.5f;
    real += simt_global_id();
    quad += 2;
}

static void signed_and_floating(void)
{
    launch(add_others, NULL, 2, THREADS / 2);
    assert(negative == -100 && single == THREADS / 2 && real == SUM_OF_IDS && quad == 2 * THREADS);
}

typedef struct {
    unsigned char bytes[3];
} Small;

typedef struct {
    unsigned words[5];
} Large;

static _Atomic Small small;
static _Atomic Large large;

KERNEL(update_structures)
{
    Large seen = large, next;
    unsigned char id = simt_global_id();

    do {
        assert(seen.words[4] == 2 * seen.words[0]);
        next = (Large){{seen.words[0] + 1, 0, 0, 0, seen.words[4] + 2}};
    } while (!atomic_compare_exchange_weak(&large, &seen, next));

    Small old = atomic_exchange(&small, ((Small){{id, id, id}}));
    assert(old.bytes[0] == old.bytes[2]);
}

static void structures(void)
{
    small = (Small){{9, 9, 9}};
    launch(update_structures, NULL, 1, 40);

    Large result = large;
    assert(result.words[0] == 40 && result.words[4] == 80);
    assert(!atomic_is_lock_free(&large) && atomic_is_lock_free(&negative));
}

MAIN(CASE(integers), CASE(signed_and_floating), CASE(structures))
