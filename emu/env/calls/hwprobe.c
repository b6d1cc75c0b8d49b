/* riscv_hwprobe, as Linux's Documentation/arch/riscv/hwprobe.rst defines it. All CPUs are alike. */
#include <sched.h>

#include "emu/env/calls/calls.h"

typedef struct {
    int64_t key;
    uint64_t value;
} Pair;

enum {
    KEY_UNKNOWN = -1,
    KEY_MVENDORID,
    KEY_MARCHID,
    KEY_MIMPID,
    KEY_BASE_BEHAVIOR,
    KEY_IMA_EXT_0,
    KEY_CPUPERF_0,
    KEY_ZICBOZ_BLOCK_SIZE,
    KEY_HIGHEST_VIRT_ADDRESS,
    KEY_TIME_CSR_FREQ,
    KEY_MISALIGNED_SCALAR_PERF,
    KEY_COUNT,
};

enum { WHICH_CPUS = 1 };

static uint64_t extensions(void)
{
    enum { FD = 0, C = 1, ZBA = 3, ZBB = 4, ZBS = 5, ZICOND = 35, ZCA = 43, ZCD = 45 };
    const uint64_t one = 1;
    return one << FD | one << C | one << ZBA | one << ZBB | one << ZBS | one << ZICOND |
           one << ZCA | one << ZCD;
}

static Pair answer(const Host *host, int64_t key)
{
    enum { BASE_IMA = 1, TIME_HERTZ = 1000000000 };
    switch (key) {
    case KEY_BASE_BEHAVIOR:
        return (Pair){key, BASE_IMA};
    case KEY_IMA_EXT_0:
        return (Pair){key, extensions()};
    case KEY_HIGHEST_VIRT_ADDRESS:
        return (Pair){key, host->memory->size - 1};
    case KEY_TIME_CSR_FREQ:
        return (Pair){key, TIME_HERTZ};
    default: /* no vendor, no Zicboz, and misaligned accesses of unknown speed */
        return (Pair){key >= 0 && key < KEY_COUNT ? key : KEY_UNKNOWN, 0};
    }
}

static bool satisfies(Pair have, Pair wanted)
{
    bool is_set_of_bits =
        have.key == KEY_BASE_BEHAVIOR || have.key == KEY_IMA_EXT_0 || have.key == KEY_CPUPERF_0;
    return have.key != KEY_UNKNOWN &&
           (is_set_of_bits ? have.value & wanted.value : have.value) == wanted.value;
}

/* Fills in the values or, with WHICH_CPUS, compares them and only marks the unknown keys. Returns
 * whether all were as wanted, or a negative error number. */
static int go_through_pairs(Host *host, GuestAddr address, uint64_t count, bool compares)
{
    bool all_satisfied = true;
    for (; count > 0; count--, address += sizeof(Pair)) {
        Pair wanted;
        if (!copy_in(host, &wanted, address, sizeof wanted))
            return -EFAULT;
        Pair have = answer(host, wanted.key);
        all_satisfied &= satisfies(have, wanted);
        if ((!compares || have.key == KEY_UNKNOWN) && copy_out(host, address, &have, sizeof have))
            return -EFAULT;
    }
    return all_satisfied;
}

int64_t sys_riscv_hwprobe(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    cpu_set_t cpus = {0}, online = {0};
    size_t set_size = MIN(args[2], sizeof cpus);
    unsigned flags = (unsigned)args[4];
    bool compares = flags == WHICH_CPUS;
    if (flags > WHICH_CPUS || (compares && !(set_size && args[3])))
        return -EINVAL;
    if (set_size && !copy_in(host, &cpus, args[3], set_size))
        return -EFAULT;
    for (unsigned cpu = 0; cpu < host->cpus; cpu++)
        CPU_SET(cpu, &online);
    if (compares ? CPU_COUNT(&cpus) == 0 : !set_size && !args[3])
        cpus = online;
    CPU_AND(&cpus, &cpus, &online);
    if (!compares && CPU_COUNT(&cpus) == 0)
        return -EINVAL;

    int satisfied = go_through_pairs(host, args[0], args[1], compares);
    if (satisfied < 0 || !compares)
        return MIN(satisfied, 0);
    if (!satisfied)
        CPU_ZERO(&cpus);
    return copy_out(host, args[3], &cpus, set_size);
}
