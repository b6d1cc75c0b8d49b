/* <atomic> and <stdatomic.h> in C++. It exits with the line of a check that failed. */
#include <atomic>
#include <stdatomic.h>

#define CHECK(condition)                                                                           \
    if (!(condition))                                                                              \
    return __LINE__

enum { THREADS = 200 };

struct Pair {
    int low, high;
};

static std::atomic<int> count{5};
static std::atomic<short> narrow;
static std::atomic<long long> wide;
static std::atomic<float> real;
static std::atomic<unsigned> bits;
static std::atomic<bool> seen;
static std::atomic<Pair> pair{{0, 0}};
static long slots[THREADS];
static std::atomic<long *> next{slots};
static atomic_flag taken = ATOMIC_FLAG_INIT;
static atomic_int winners;
static _Atomic(unsigned) greatest = ATOMIC_VAR_INIT(0);
static int plain;

static void kernel(void *)
{
    const unsigned id = simt_global_id();
    count++;
    narrow -= 2;
    wide.fetch_add(1ll << 32, std::memory_order_relaxed);
    real += 0.5f;
    bits |= 1u << id % 20;
    seen = true;
    *next++ = 1;
    std::atomic_ref<int>(plain).fetch_add(3);
    for (Pair old = pair; !pair.compare_exchange_weak(old, {old.low + 1, old.high - 1});) {
    }
    if (!atomic_flag_test_and_set(&taken))
        atomic_fetch_add_explicit(&winners, 1, memory_order_acq_rel);
    for (unsigned old = atomic_load(&greatest);
         old < id && !atomic_compare_exchange_weak(&greatest, &old, id);) {
    }
}

int main()
{
    CHECK(simt_launch(kernel, 0, 2, THREADS / 2) == 0);
    CHECK(count == 5 + THREADS && narrow == -2 * THREADS && wide == (long long)THREADS << 32);
    CHECK(real == THREADS / 2 && bits == 0xfffff && seen && next == slots + THREADS);
    CHECK(plain == 3 * THREADS && pair.load().low == THREADS && pair.load().high == -THREADS);
    CHECK(winners == 1 && greatest == THREADS - 1 && slots[THREADS - 1] == 1);

    int expected = 0;
    CHECK((count = 7) == 7 && ++count == 8 && count-- == 8 && (count ^= 2) == 5);
    CHECK(!count.compare_exchange_strong(expected, 1, std::memory_order_release) && expected == 5);
    CHECK(count.exchange(9) == 5 && (count &= 3) == 1 && (next -= 2) == slots + THREADS - 2);
    atomic_flag_clear(&taken);
    CHECK(!taken.test());
}
