/* rand and the rand48 family. Each is one sequence for the whole program, from which every thread
 * takes the next number. picolibc has the same sequences, but starts them afresh in each thread. */
#include "check.h"
#include "lock.h"
#include "runtime.h"

#include <simt.h>
#include <stdlib.h>

/* ---- Linear congruential generators ---- */

typedef struct {
    uint64_t state, multiplier, increment;
} Sequence;

typedef struct {
    Sequence sequence;
    Lock *lock;
} Generator;

static uint64_t next_state(Sequence sequence)
{
    return sequence.state * sequence.multiplier + sequence.increment;
}

/* Two steps are one step of another such sequence, so this takes log2(steps) rounds. */
static uint64_t state_after(Sequence sequence, unsigned steps)
{
    for (; steps > 0; steps /= 2) {
        if (steps % 2)
            sequence.state = next_state(sequence);
        sequence.increment *= sequence.multiplier + 1;
        sequence.multiplier *= sequence.multiplier;
    }
    return sequence.state;
}

/* Moves the generator on, and returns it as it was. */
static Sequence reserve(Generator *generator, unsigned steps)
{
    __simt_lock(generator->lock);
    Sequence before = generator->sequence;
    generator->sequence.state = state_after(before, steps);
    __simt_unlock(generator->lock);
    return before;
}

/* One of `lanes` reserves numbers for all. If each took the lock, the warp would fall apart. */
static uint64_t draw_together(Generator *generator, simt_mask lanes)
{
    unsigned leader = __builtin_ctzll(lanes);
    unsigned rank = __builtin_popcountll(lanes & (((simt_mask)1 << simt_lane_id()) - 1));
    Sequence sequence = {0};

    if (rank == 0)
        sequence = reserve(generator, __builtin_popcountll(lanes));
    sequence.state = simt_shuffle(lanes, sequence.state, leader);
    sequence.multiplier = simt_shuffle(lanes, sequence.multiplier, leader);
    sequence.increment = simt_shuffle(lanes, sequence.increment, leader);
    return state_after(sequence, rank + 1);
}

/* --check must not take the lock or the shuffles for order between the program's own accesses. */
static uint64_t draw_checked(Generator *generator)
{
    SYSCALL(CHECK, RVSIMT_CHECK_PAUSE);
    Sequence sequence = reserve(generator, 1);
    SYSCALL(CHECK, RVSIMT_CHECK_RESUME);
    return next_state(sequence);
}

/* Always inlined, so that the lanes that run here together all want the same generator. */
static inline __attribute__((always_inline)) uint64_t draw(Generator *generator)
{
    if (!__simt_in_kernel)
        return generator->sequence.state = next_state(generator->sequence);
    return is_checked() ? draw_checked(generator) : draw_together(generator, simt_active_mask());
}

/* Returns the state that it replaces. */
static uint64_t restart(Generator *generator, Sequence sequence)
{
    if (is_checked())
        SYSCALL(CHECK, RVSIMT_CHECK_PAUSE);
    __simt_lock(generator->lock);
    uint64_t before = generator->sequence.state;
    generator->sequence = sequence;
    __simt_unlock(generator->lock);
    if (is_checked())
        SYSCALL(CHECK, RVSIMT_CHECK_RESUME);
    return before;
}

/* ---- rand and random ---- */

#define RAND_SEQUENCE(seed)                                                                        \
    {                                                                                              \
        (seed), 6364136223846793005, 1                                                             \
    }

static Lock rand_lock STATIC_LOCK;
static Generator rand_generator = {RAND_SEQUENCE(1), &rand_lock};

REPLACEABLE int rand(void)
{
    return draw(&rand_generator) >> 32 & RAND_MAX;
}

REPLACEABLE long random(void)
{
    return draw(&rand_generator) >> 32 & RAND_MAX;
}

REPLACEABLE void srand(unsigned seed)
{
    restart(&rand_generator, (Sequence)RAND_SEQUENCE(seed));
}

REPLACEABLE void srandom(unsigned seed)
{
    restart(&rand_generator, (Sequence)RAND_SEQUENCE(seed));
}

/* ---- The rand48 family, which looks only at the low 48 bits of a state ---- */

#define RAND48_SEQUENCE(seed)                                                                      \
    {                                                                                              \
        (seed), 0x5deece66d, 0xb                                                                   \
    }

static Lock rand48_lock STATIC_LOCK;
static Generator rand48_generator = {RAND48_SEQUENCE(0x1234abcd330e), &rand48_lock};

static uint64_t join(const unsigned short parts[3])
{
    return (uint64_t)parts[2] << 32 | (uint64_t)parts[1] << 16 | parts[0];
}

static void split(uint64_t state, unsigned short parts[3])
{
    for (int i = 0; i < 3; i++)
        parts[i] = state >> 16 * i;
}

/* The caller's own state moves by the shared rule, which lcong48 can change. */
static uint64_t draw_from(unsigned short own[3])
{
    const Sequence *rule = &rand48_generator.sequence;
    uint64_t state = next_state((Sequence){join(own), rule->multiplier, rule->increment});

    split(state, own);
    return state;
}

/* In two halves, since RV32 converts no wider integer by itself. */
static double as_fraction(uint64_t state)
{
    return (uint32_t)(state >> 16) * 0x1p-32 + (uint16_t)state * 0x1p-48;
}

static long as_non_negative(uint64_t state)
{
    return (uint32_t)(state >> 16) >> 1;
}

static long as_signed(uint64_t state)
{
    return (int32_t)(state >> 16);
}

REPLACEABLE double drand48(void)
{
    return as_fraction(draw(&rand48_generator));
}

REPLACEABLE long lrand48(void)
{
    return as_non_negative(draw(&rand48_generator));
}

REPLACEABLE long mrand48(void)
{
    return as_signed(draw(&rand48_generator));
}

REPLACEABLE double erand48(unsigned short own[3])
{
    return as_fraction(draw_from(own));
}

REPLACEABLE long nrand48(unsigned short own[3])
{
    return as_non_negative(draw_from(own));
}

REPLACEABLE long jrand48(unsigned short own[3])
{
    return as_signed(draw_from(own));
}

REPLACEABLE void srand48(long seed)
{
    restart(&rand48_generator, (Sequence)RAND48_SEQUENCE((uint64_t)seed << 16 | 0x330e));
}

REPLACEABLE unsigned short *seed48(unsigned short seed[3])
{
    static _Thread_local unsigned short before[3];

    split(restart(&rand48_generator, (Sequence)RAND48_SEQUENCE(join(seed))), before);
    return before;
}

REPLACEABLE void lcong48(unsigned short parameters[7])
{
    restart(&rand48_generator, (Sequence){join(parameters), join(parameters + 3), parameters[6]});
}
