/* riscv_hwprobe, as Linux's Documentation/arch/riscv/hwprobe.rst defines it. All CPUs are alike. */
#include <sched.h>

#include "emu/env/calls/calls.h"
#include "emu/machine/machine.h"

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
    KEY_MISALIGNED_VECTOR_PERF,
    KEY_VENDOR_EXT_THEAD_0,
    KEY_ZICBOM_BLOCK_SIZE,
    KEY_COUNT,
};

enum { WHICH_CPUS = 1 };

static uint64_t extensions(const Isa *isa)
{
    static const struct {
        Extension extension;
        unsigned bit;
    } bits[] = {
        {EXTENSION_D, 0},          {EXTENSION_C, 1},
        {EXTENSION_ZBA, 3},        {EXTENSION_ZBB, 4},
        {EXTENSION_ZBS, 5},        {EXTENSION_ZICBOZ, 6},
        {EXTENSION_ZBC, 7},        {EXTENSION_ZKT, 16},
        {EXTENSION_ZFH, 27},       {EXTENSION_ZFHMIN, 28},
        {EXTENSION_ZIHINTNTL, 29}, {EXTENSION_ZFA, 32},
        {EXTENSION_ZICOND, 35},    {EXTENSION_ZIHINTPAUSE, 36},
        {EXTENSION_ZIMOP, 42},     {EXTENSION_ZCA, 43},
        {EXTENSION_ZCB, 44},       {EXTENSION_ZCD, 45},
        {EXTENSION_ZCF, 46},       {EXTENSION_ZCMOP, 47},
        {EXTENSION_ZAWRS, 48},     {EXTENSION_ZICNTR, 50},
        {EXTENSION_ZIHPM, 51},     {EXTENSION_ZICBOM, 55},
        {EXTENSION_ZAAMO, 56},     {EXTENSION_ZALRSC, 57},
    };
    const ExtensionSet on_float_registers = EXTENSION_BIT(D) | EXTENSION_BIT(ZFH) |
                                            EXTENSION_BIT(ZFHMIN) | EXTENSION_BIT(ZFA) |
                                            EXTENSION_BIT(ZCD) | EXTENSION_BIT(ZCF);
    ExtensionSet present = isa->extensions & ~(isa->floats_in_integers ? on_float_registers : 0);
    uint64_t value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(bits); i++)
        value |= (present >> bits[i].extension & 1) << bits[i].bit;
    return value;
}

static Pair answer(const Machine *machine, int64_t key)
{
    enum { TIME_HERTZ = 1000000000, VECTORS_UNSUPPORTED = 4 };
    const Isa *isa = &machine->isa;
    switch (key) {
    case KEY_BASE_BEHAVIOR: /* bit 0 stands for I, M and A */
        return (Pair){key,
                      !isa->is_embedded && isa_has(isa, EXTENSION_M) && isa_has(isa, EXTENSION_A)};
    case KEY_IMA_EXT_0:
        return (Pair){key, extensions(isa)};
    case KEY_ZICBOZ_BLOCK_SIZE:
        return (Pair){key, isa_has(isa, EXTENSION_ZICBOZ) ? CACHE_BLOCK_SIZE : 0};
    case KEY_ZICBOM_BLOCK_SIZE:
        return (Pair){key, isa_has(isa, EXTENSION_ZICBOM) ? CACHE_BLOCK_SIZE : 0};
    case KEY_HIGHEST_VIRT_ADDRESS:
        return (Pair){key, machine->memory->size - 1};
    case KEY_TIME_CSR_FREQ:
        return (Pair){key, TIME_HERTZ};
    case KEY_MISALIGNED_VECTOR_PERF:
        return (Pair){key, VECTORS_UNSUPPORTED};
    default: /* no vendor, and misaligned accesses of unknown speed */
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
static int go_through_pairs(Machine *machine, GuestAddr address, uint64_t count, bool compares)
{
    Host *host = machine->host;
    bool all_satisfied = true;
    for (; count > 0; count--, address += sizeof(Pair)) {
        Pair wanted;
        if (!copy_in(host, &wanted, address, sizeof wanted))
            return -EFAULT;
        Pair have = answer(machine, wanted.key);
        all_satisfied &= satisfies(have, wanted);
        if ((!compares || have.key == KEY_UNKNOWN) && copy_out(host, address, &have, sizeof have))
            return -EFAULT;
    }
    return all_satisfied;
}

int64_t sys_riscv_hwprobe(const ThreadCall *call)
{
    Host *host = call->machine->host;
    const uint64_t *args = call->args;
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

    int satisfied = go_through_pairs(call->machine, args[0], args[1], compares);
    if (satisfied < 0 || !compares)
        return MIN(satisfied, 0);
    if (!satisfied)
        CPU_ZERO(&cpus);
    return copy_out(host, args[3], &cpus, set_size);
}
