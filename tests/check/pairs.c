/* Pairs of kernels: each is buggy unless MENDED is 1. Comments mark the lines that a finding names.
 */
#ifndef MENDED
#define MENDED 1
#endif

#include <stdatomic.h>

#include "../guest/programs/cases.h"

#define ID simt_global_id()
#define OWN simt_thread_id()
#define SHARED ((volatile int *)simt_shared())
#define IF_MENDED(statement)                                                                       \
    do {                                                                                           \
        if (MENDED)                                                                                \
            statement;                                                                             \
    } while (0)
#define PAIR(name, blocks, threads)                                                                \
    static void name##_kernel(void *arg);                                                          \
    static void name(void)                                                                         \
    {                                                                                              \
        launch(name##_kernel, NULL, blocks, threads);                                              \
    }                                                                                              \
    KERNEL(name##_kernel)

#define RELEASE (MENDED ? memory_order_release : memory_order_relaxed)
#define ACQUIRE (MENDED ? memory_order_acquire : memory_order_relaxed)

static volatile int out[1024], data, total;
static atomic_int flag, counter;

/* The warps run in order, so this gives the right answer anyway. */
PAIR(missing_barrier, 2, 64)
{
    SHARED[OWN] = 1; /* missing_barrier 1 */
    IF_MENDED(simt_barrier());
    out[ID] = SHARED[OWN / 2]; /* missing_barrier 2 */
}

PAIR(overwrite_after_read, 1, 64)
{
    SHARED[OWN] = 1;
    simt_barrier();
    out[ID] = SHARED[63 - OWN]; /* overwrite_after_read 1 */
    IF_MENDED(simt_barrier());
    SHARED[OWN] = 2; /* overwrite_after_read 2 */
}

PAIR(lockstep, 1, 64)
{
    SHARED[OWN] = 1; /* lockstep 1 */
    IF_MENDED(simt_sync_warp(SIMT_ALL_LANES));
    out[ID] = SHARED[OWN ^ 1]; /* lockstep 2 */
}

PAIR(half_sync, 1, 4)
{
    SHARED[OWN] = 1; /* half_sync 1 */
    simt_sync_warp(OWN < 2 ? 3 : 12);
    out[ID] = SHARED[OWN ^ (MENDED ? 1 : 2)]; /* half_sync 2 */
}

PAIR(sync_is_no_barrier, 1, 64)
{
    out[OWN] = 1; /* sync_is_no_barrier 1 */
    simt_sync_warp(SIMT_ALL_LANES);
    IF_MENDED(simt_barrier());
    out[64 + OWN] = out[OWN % 4]; /* sync_is_no_barrier 2 */
}

PAIR(barrier_is_per_block, 2, 32)
{
    out[ID] = 1; /* barrier_is_per_block 1 */
    simt_barrier();
    out[64 + ID] = out[MENDED ? ID ^ 1 : OWN]; /* barrier_is_per_block 2 */
}

PAIR(lost_update, 1, 64)
{
    if (MENDED)
        counter++;
    else
        total++; /* lost_update 1 */ /* lost_update 2 */
}

PAIR(bytes, 1, 64)
{
    ((volatile char *)out)[MENDED ? OWN : OWN / 2] = 1; /* bytes 1 */ /* bytes 2 */
}

PAIR(overlap, 1, 2)
{
    if (OWN == 0)
        out[0] = 1; /* overlap 1 */
    else
        ((volatile short *)out)[MENDED ? 2 : 1] = 1; /* overlap 2 */
}

static _Alignas(4) struct {
    atomic_uchar count;
    char lock;
    volatile char plain;
} packed;

PAIR(beside_atomic_bytes, 1, 8)
{
    if (OWN == 7)
        *(MENDED ? &packed.plain : (volatile char *)&packed.lock) = 0; /* beside_atomic_bytes 1 */
    else
        packed.count +=
            __atomic_test_and_set(&packed.lock, __ATOMIC_SEQ_CST); /* beside_atomic_bytes 2 */
}

PAIR(far_blocks, 10000, 1)
{
    if (ID == 0)
        data = 1; /* far_blocks 1 */
    if (ID == 9999)
        out[0] = MENDED ? total : data; /* far_blocks 2 */
}

PAIR(no_release, 2, 1)
{
    if (ID == 0) {
        data = 1; /* no_release 1 */
        atomic_store_explicit(&flag, 1, RELEASE);
    } else if (atomic_load_explicit(&flag, memory_order_acquire)) {
        out[1] = data; /* no_release 2 */
    }
}

PAIR(no_acquire, 2, 1)
{
    if (ID == 0) {
        data = 1; /* no_acquire 1 */
        atomic_store(&flag, 1);
    } else if (atomic_load_explicit(&flag, ACQUIRE)) {
        out[2] = data; /* no_acquire 2 */
    }
}

PAIR(write_after_release, 2, 1)
{
    if (ID == 0) {
        IF_MENDED(data = 1);
        atomic_thread_fence(memory_order_release);
        atomic_store_explicit(&flag, 1, memory_order_relaxed);
        if (!MENDED)
            data = 1; /* write_after_release 1 */
    } else if (atomic_load(&flag)) {
        out[3] = data; /* write_after_release 2 */
    }
}

/* The last block to finish reads what all have written. */
PAIR(last_block, 8, 40)
{
    out[ID] = 1; /* last_block 1 */
    IF_MENDED(simt_barrier());
    if (OWN == 0)
        SHARED[0] = atomic_fetch_add(&counter, 1) == 7;
    simt_barrier();
    if (SHARED[0])
        out[512 + OWN] = out[OWN]; /* last_block 2 */
}

PAIR(test_and_test_and_set, 4, 40)
{
    for (int done = 0; !done;) {
        if (!atomic_load_explicit(&flag, memory_order_relaxed) &&
            !atomic_exchange_explicit(&flag, 1, memory_order_acquire)) {
            total++; /* test_and_test_and_set 1 */ /* test_and_test_and_set 2 */
            atomic_store_explicit(&flag, 0, RELEASE);
            done = 1;
        }
    }
}

PAIR(flag_lock, 4, 40)
{
    static atomic_flag lock;
    while (atomic_flag_test_and_set(&lock))
        continue;
    if (MENDED)
        total++;
    atomic_flag_clear(&lock);
    if (!MENDED)
        out[0] = (int)ID; /* flag_lock 1 */ /* flag_lock 2 */
}

PAIR(two_locks, 2, 1)
{
    atomic_int *lock = MENDED || ID ? &flag : &counter;
    for (int expected = 0; !atomic_compare_exchange_strong(lock, &expected, 1);)
        expected = 0;
    total++; /* two_locks 1 */ /* two_locks 2 */
    atomic_store(lock, 0);
}

PAIR(library_orders_nothing, 2, 32)
{
    if (ID == 0)
        data = 1; /* library_orders_nothing 1 */
    char *text = calloc(24, 1);
    sprintf(text, "%u", ID);
    text = realloc(text, 40);
    printf("%s\n", text);
    free(text);
    if (ID == 63 && !MENDED)
        out[0] = data; /* library_orders_nothing 2 */
}

PAIR(heap_overflow, 1, 32)
{
    volatile char *block = malloc(13); /* heap_overflow 1 */
    block[MENDED ? 12 : 13] = 1;       /* heap_overflow 2 */
    free((void *)block);
}

static void large_overflow_in_main(void)
{
    static volatile size_t size = 300000;
    char *volatile block = malloc(size); /* large_overflow_in_main 1 */
    memset(block, 1, size + !MENDED);    /* large_overflow_in_main 2 */
    out[0] = block[0];
    free(block);
}

PAIR(use_after_free, 1, 32)
{
    volatile int *volatile block = calloc(4, sizeof(int));
    IF_MENDED(out[ID] = block[1]);
    free((void *)block); /* use_after_free 1 */
    if (!MENDED)
        out[ID] = block[1]; /* use_after_free 2 */
}

PAIR(double_free, 1, 2)
{
    static void *volatile block;
    if (OWN == 0)
        block = malloc(8);
    simt_barrier();
    if (OWN == 0 || !MENDED)
        free(block); /* double_free 1 */ /* double_free 2 */
    simt_barrier();
}

KERNEL(shared_overflow_kernel)
{
    SHARED[OWN + !MENDED] = 1; /* shared_overflow 1 */
}

static void shared_overflow(void)
{
    simt_launch_grid(shared_overflow_kernel, NULL,
                     &(simt_launch_config){.grid.x = 2, .block.x = 32, .shared_size = 128});
}

/* The second block finds what the first has left. */
PAIR(uninitialized_shared, 2, 32)
{
    if (MENDED || simt_block_id() == 0)
        SHARED[OWN] = 1;
    out[ID] = SHARED[OWN]; /* uninitialized_shared 1 */
}

PAIR(caller_omitted, 1, 4)
{
    out[ID] = simt_any(MENDED ? 15 : 7, 1); /* caller_omitted 1 */
}

PAIR(members_disagree, 1, 4)
{
    if (OWN < 2)
        out[ID] = simt_any(MENDED || OWN ? 3 : 1, 1); /* members_disagree 1 */
}

PAIR(skipped_barrier, 1, 64)
{
    if (OWN < 60 || MENDED)
        simt_barrier(); /* skipped_barrier 1 */
}

static int table[100];

PAIR(static_overrun, 2, 64)
{
    if (ID < 100 + !MENDED)
        ((volatile int *)table)[ID]; /* static_overrun 1 */
}

static int *rows;

KERNEL(fill_row)
{
    rows[(ID + !MENDED) * 64 + 32] = 1; /* row_too_far 1 */
}

static void row_too_far(void)
{
    rows = malloc(sizeof(int[64][64])); /* row_too_far 2 */
    launch(fill_row, NULL, 1, 64);
}

static volatile int zero;
static int *beside;

/* The distance is no pointer's, though the sum lands in a block. */
KERNEL(cross_blocks)
{
    rows[ID + (MENDED ? 0 : data)] = 1; /* into_next_block 1 */
}

static void into_next_block(void)
{
    rows = malloc(sizeof(int[64])); /* into_next_block 2 */
    beside = calloc(64, sizeof(int));
    data = (int)(((intptr_t)beside - (intptr_t)rows) / (intptr_t)sizeof(int));
    launch(cross_blocks, NULL, 1, 64);
}

static __attribute__((noinline)) void put(volatile int *place)
{
    *place = 1; /* passed_stray 1 */
}

int lower[64], upper[64];

PAIR(into_next_variable, 1, 64)
{
    ((volatile int *)lower)[ID + (MENDED ? zero : 64 + zero)] = upper[0]; /* into_next_variable 1 */
}

PAIR(passed_stray, 1, 64)
{
    int *volatile kept = upper + ID - (MENDED ? zero : 64 + zero);
    put(kept);
}

PAIR(local_neighbour, 1, 8)
{
    volatile int first[8] = {0}, second[8] = {0}, third[8] = {0};
    second[ID + (MENDED ? zero : 8 | zero)] = 1; /* local_neighbour 1 */
    out[ID] = first[ID] + second[ID] + third[ID];
}

PAIR(local_overrun, 1, 8)
{
    volatile int first[8] = {0}, second[8] = {0}, third[8] = {0};
    second[ID + (MENDED ? zero : 1 + zero)] = 1; /* local_overrun 1 */
    out[ID] = first[ID] + second[ID] + third[ID];
}

PAIR(local_underrun, 1, 8)
{
    volatile int first[8] = {0}, second[8] = {0}, third[8] = {0};
    out[ID] = second[(int)ID - !MENDED] + first[ID] + third[ID]; /* local_underrun 1 */
}

static __attribute__((noinline)) int add_up(const int *values, int count)
{
    int sum = 0;
    for (const int *each = values; each != values + count; each++)
        sum += *each; /* local_walk 1 */
    return sum;
}

PAIR(local_walk, 1, 8)
{
    int first[600] = {1}, second[600] = {2};
    out[ID] = add_up(first, 600 + zero + !MENDED) + add_up(second, 600 + zero + !MENDED);
}

KERNEL(fill_argument)
{
    ((int *)arg)[ID + 32 * !MENDED] = 1; /* mains_array 1 */
}

static void mains_array(void)
{
    int first[32] = {0}, second[32], third[32] = {0};
    launch(fill_argument, second, 1, 32);
    out[0] = add_up(first, 32 + zero) + add_up(third, 32 + zero);
}

int *const end_of_lower = lower + 64, *volatile end_of_upper = upper + 64;

/* Pointers that lie outside their objects, and constants that gcc folds into addresses. */
KERNEL(odd_pointers_kernel)
{
    int low[8], high[8], sum = 0, *volatile from_one = upper - 1, *volatile end = low + 8;
    int *from = low, *to = high, *own = malloc(sizeof low);
    for (int i = zero; i < 16; i++)
        *(i < 8 ? &low[i] : &high[i - 8]) = i;
    for (int round = zero; round < 3; round++) {
        for (int i = 0; i < 8; i++)
            to[i] = own[i] = from[7 - i];
        int *last = from;
        from = to;
        to = last;
    }
    own = realloc(own, 4 * sizeof low);
    own[31] = end[-1 - (int)ID % 8] + from_one[ID + 1] + end_of_upper[-1 - (int)ID];
    for (int i = zero; i < 128; i++)
        sum += i < 64 ? lower[i] : upper[i - 64];
    out[ID] = sum + own[31] + high[ID % 8] + end_of_lower[-1 - (int)ID];
    free(own);
}

typedef struct {
    int values[40];
} Large;

static __attribute__((noipa)) int pick(Large large, int index)
{
    return large.values[index];
}

/* gcc gives the literal the array's place. */
KERNEL(reuse_place)
{
    {
        int small[4];
        memset(small, 0, sizeof small + (size_t)zero);
        out[ID] = small[ID % 4];
    }
    out[ID] = pick((Large){{(int)ID}}, (int)ID);
}

static void odd_pointers(void)
{
    launch(reuse_place, NULL, 1, 40);
    launch(odd_pointers_kernel, NULL, 1, 64);
}

typedef struct {
    int set, unset, more[4];
} Item;

static __attribute__((noinline)) void copy_item(Item *to, const Item *from)
{
    *to = *from;
}

PAIR(unset_copy, 1, 8)
{
    Item first, second, *third = calloc(1, sizeof first);
    first.set = 1;
    IF_MENDED(first.unset = 2);
    copy_item(&second, &first);
    memcpy(third, &second, sizeof first + (size_t)zero);
    out[ID] = 3 * third->set;
    out[ID] = 3 * third->unset; /* unset_copy 1 */
}

PAIR(tail_call, 1, 1)
{
    memset(lower, 0, sizeof lower + (size_t)zero + 4 * !MENDED); /* tail_call 1 */
}

PAIR(named_shared, 1, 2)
{
    SIMT_SHARED(shared, int count; float tile[4][5];);
    shared->tile[2][MENDED ? OWN : 3] = 1; /* named_shared 1 */
}

PAIR(next_member, 1, 32)
{
    SIMT_SHARED(shared, int first[32], second[32], third[32];);
    shared->second[OWN + !MENDED] = 1; /* next_member 1 */
}

PAIR(last_member, 1, 32)
{
    SIMT_SHARED(shared, int first[2000], second[32];);
    shared->second[OWN + !MENDED] = 1; /* last_member 1 */
}

PAIR(unset_heap, 1, 8)
{
    volatile struct {
        unsigned flag : 1;
    } *bits = malloc(sizeof *bits);
    volatile int *counts = MENDED ? calloc(1, 1 << 20) : malloc(1 << 20);
    bits->flag = 1;
    counts[9999] += bits->flag; /* unset_heap 1 */
}

PAIR(unset_local, 1, 8)
{
    volatile int own[4];
    for (int i = 0; i < 3 + MENDED; i++)
        own[i] = i;
    out[ID] = 5 * own[ID % 4]; /* unset_local 1 */
}

static volatile int *volatile lent;

PAIR(lent_local, 1, 2)
{
    volatile int own = 0;
    if (OWN == 0)
        lent = &own;
    simt_barrier();
    if (OWN == 0)
        own = 1; /* lent_local 1 */
    IF_MENDED(simt_barrier());
    if (OWN == 1)
        *lent = 2; /* lent_local 2 */
    simt_barrier();
}

static int tally;

PAIR(early_read, 1, 64)
{
    __atomic_fetch_add(&tally, 1, __ATOMIC_RELAXED); /* early_read 1 */
    IF_MENDED(simt_barrier());
    out[ID] = tally; /* early_read 2 */
}

PAIR(absent_source, 1, 4)
{
    if (OWN < 3 || MENDED)
        out[ID] = simt_shuffle_down(SIMT_ALL_LANES, 1, 1); /* absent_source 1 */
}

static void refused(void)
{
    data = simt_launch(early_read_kernel, NULL, 1, MENDED ? 1 : 2048); /* refused 1 */
}

KERNEL(count)
{
    counter++;
}

/* The checker tidies its clocks many times between the two accesses. */
PAIR(long_ago, 100, 256)
{
    if (ID == (MENDED ? 0 : 1))
        data = 1; /* long_ago 1 */
    if (ID != 1)
        counter++;
    if (ID == 100 * 256 - 1)
        out[9] = data; /* long_ago 2 */
}

/* The last to count comes after the others' counting too. */
PAIR(reset_counter, 2, 40)
{
    static int count;
    enum { ORDER = MENDED ? __ATOMIC_SEQ_CST : __ATOMIC_RELAXED };
    if (__atomic_fetch_add(&count, 1, ORDER) == 79) /* reset_counter 1 */
        count = 0;                                  /* reset_counter 2 */
}

static void many_threads(void)
{
    launch(count, NULL, strtoul(getenv("BLOCKS"), NULL, 10), 256);
}

MAIN(CASE(missing_barrier), CASE(overwrite_after_read), CASE(lockstep), CASE(half_sync),
     CASE(sync_is_no_barrier), CASE(barrier_is_per_block), CASE(lost_update), CASE(bytes),
     CASE(overlap), CASE(beside_atomic_bytes), CASE(far_blocks), CASE(no_release), CASE(no_acquire),
     CASE(write_after_release), CASE(last_block), CASE(test_and_test_and_set), CASE(flag_lock),
     CASE(two_locks), CASE(library_orders_nothing), CASE(heap_overflow),
     CASE(large_overflow_in_main), CASE(use_after_free), CASE(double_free), CASE(shared_overflow),
     CASE(uninitialized_shared), CASE(caller_omitted), CASE(members_disagree),
     CASE(skipped_barrier), CASE(static_overrun), CASE(row_too_far), CASE(unset_heap),
     CASE(unset_local), CASE(lent_local), CASE(early_read), CASE(absent_source), CASE(refused),
     CASE(into_next_block), CASE(into_next_variable), CASE(passed_stray), CASE(local_neighbour),
     CASE(local_overrun), CASE(local_underrun), CASE(local_walk), CASE(mains_array),
     CASE(odd_pointers), CASE(unset_copy), CASE(tail_call), CASE(named_shared), CASE(next_member),
     CASE(last_member), CASE(long_ago), CASE(reset_counter), CASE(many_threads))
