#include "emu/machine/parallel/jobs.h"

#include "emu/machine/machine.h"
#include "emu/machine/parallel/phase.h"

enum {
    STRETCH = 1 << 13, /* in instructions: enough to time */
    /* One thread is tried again now and then. Its first stretches find their data in other cores'
     * caches, so a trial has several. */
    MICROSECONDS_PER_TRIAL = 16000,
    PIECES_PER_TRIAL = 3,
    /* Contended atomics and system calls make parallel phases lose time. A kernel then runs on one
     * thread until the loss is only this fraction of the whole. */
    LOSS_RATIO = 32,
    MAX_PENALTY = 1 << 26,
    /* Microseconds of loss that are put down to a cold start, or to the host's other work. */
    FIRST_CREDIT = 500,
    MAX_CREDIT = 10000,
};

static uint64_t run_serially(Machine *machine, uint64_t *budget, uint64_t most)
{
    uint64_t allowed = MIN(*budget, most), left = allowed;
    scheduler_run(machine, &left);
    *budget -= allowed - left;
    return allowed - left;
}

static void run_stretch(Machine *machine, Pace *pace, uint64_t *budget)
{
    const Launch *launch = &machine->launch;
    uint32_t ended = launch->blocks_ended;
    int64_t start = g_get_monotonic_time();
    uint64_t timed = STRETCH * phase_scale(machine), least = pace->cost ? STRETCH : timed;
    uint64_t issued =
        run_serially(machine, budget, CLAMP(pace->serial_left, least, timed * PIECES_PER_TRIAL));
    pace->serial_left -= MIN(pace->serial_left, issued);
    if (issued >= timed) {
        double cost = (double)(g_get_monotonic_time() - start) / (double)issued;
        /* Other work on the host can only make a stretch look slower. So a lower cost is taken at
         * once, and a higher one by degrees. */
        pace->cost = pace->cost && cost > pace->cost ? (7 * pace->cost + cost) / 8 : cost;
    }
    if (launch->blocks_ended > ended && pace->phases == 0)
        pace->per_block = issued / (launch->blocks_ended - ended) + 1;
}

static void run_phase(Machine *machine, Pace *pace, uint64_t *budget)
{
    if (!machine->phase_runner)
        machine->phase_runner = phase_runner_new(machine);
    int64_t start = g_get_monotonic_time();
    uint64_t issued = phase_run(machine->phase_runner);
    int64_t took = g_get_monotonic_time() - start;
    double gain = (double)issued * pace->cost - (double)took;
    *budget -= MIN(*budget, MAX(issued, 1));

    /* After many gains, one loss is more likely the host's doing, however large it is. */
    if (pace->balance == MAX_CREDIT)
        gain = MAX(gain, -MAX_CREDIT);
    pace->balance = MIN(pace->balance + gain + (pace->phases ? 0 : FIRST_CREDIT), MAX_CREDIT);
    pace->phases++;
    if ((pace->untried += took) >= MICROSECONDS_PER_TRIAL) {
        pace->untried = 0;
        pace->serial_left = STRETCH * phase_scale(machine) * PIECES_PER_TRIAL * PIECES_PER_TRIAL;
    } else if (issued < STRETCH && machine->launch.running) {
        pace->serial_left = STRETCH;
    }
    if (pace->balance < 0) {
        pace->serial_left += (uint64_t)MIN(-pace->balance * LOSS_RATIO / pace->cost, MAX_PENALTY);
        pace->balance = 0;
    }
}

static bool is_worth_a_phase(const Machine *machine, const Pace *pace)
{
    uint32_t blocks_left = machine->launch.kernel.blocks - machine->launch.blocks_ended;
    return pace->cost > 0 && !pace->serial_left &&
           (!pace->per_block || pace->per_block * blocks_left >= STRETCH) &&
           phase_is_possible(machine);
}

void jobs_run(Machine *machine, uint64_t *budget)
{
    while (*budget && machine->stop.kind == STOP_NONE && !*machine->config.interrupted) {
        Pace *pace = machine->launch.running ? &machine->launch.tally->pace : NULL;
        if (!pace || machine->launch.kernel.blocks == 1)
            run_serially(machine, budget, UINT64_MAX);
        else if (is_worth_a_phase(machine, pace))
            run_phase(machine, pace, budget);
        else
            run_stretch(machine, pace, budget);
    }
}
