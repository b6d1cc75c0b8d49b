/* A host program that prints the nanoseconds that rvsimt_step takes in a program's kernels.
 *
 *     steps next|chosen PROGRAM
 *
 * Batches of steps alternate with runs, so that they sample the whole program. */
#include <rvsimt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 5000, BETWEEN_BATCHES = 200000 };

static void check(rvsimt_status status)
{
    if (status != RVSIMT_OK) {
        fprintf(stderr, "steps: %s\n", rvsimt_error_message());
        exit(EXIT_FAILURE);
    }
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Returns how many steps it has made. It ends early where the main thread takes over. A warp that
 * it has chosen by number keeps its turn until it cannot go on. */
static unsigned step_batch(rvsimt_machine *machine, bool chooses, rvsimt_stop *stop)
{
    rvsimt_commit commit = {.size = sizeof commit};
    uint64_t warp = RVSIMT_NEXT_WARP;
    for (unsigned count = 0; count < BATCH; count++) {
        if (rvsimt_step(machine, warp, &commit, stop) != RVSIMT_OK)
            check(rvsimt_step(machine, RVSIMT_NEXT_WARP, &commit, stop));
        if (!commit.lanes || commit.warp == RVSIMT_MAIN_THREAD)
            return count;
        warp = chooses ? commit.warp : RVSIMT_NEXT_WARP;
    }
    return BATCH;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: steps next|chosen PROGRAM\n", stderr);
        return EXIT_FAILURE;
    }
    rvsimt_machine *machine;
    rvsimt_config config = {.size = sizeof config,
                            .options = (const char *[]){"--lanes=32", "--jobs=1", NULL},
                            .stdio = (int[]){-1, -1, -1}};
    check(rvsimt_create(&config, &machine));
    check(rvsimt_load_program(machine, &(rvsimt_file){.size = sizeof(rvsimt_file), .path = argv[2]},
                              NULL, NULL));

    rvsimt_stop stop = {.size = sizeof stop};
    double spent = 0, steps = 0;
    while (stop.state == RVSIMT_RUNNING) {
        double start = nanoseconds();
        unsigned count = step_batch(machine, strcmp(argv[1], "chosen") == 0, &stop);
        spent += count ? nanoseconds() - start : 0;
        steps += count;
        check(rvsimt_run(machine, BETWEEN_BATCHES, &stop));
    }
    printf("%.1f\n", spent / steps);
    check(rvsimt_destroy(machine));
    return stop.exit_status;
}
