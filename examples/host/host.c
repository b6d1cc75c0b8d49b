/* The host's half: it loads a module, launches its kernel and checks the result.
 *
 *     rvsimt-cc --rv64 --module kernel.c -o kernel.elf
 *     cc host.c $(pkg-config --cflags --libs rvsimt) -o host
 *     ./host --stats
 *
 * Its arguments are rvsimt's options, so try --check, or --gdb 1234. */
#include <rvsimt.h>
#include <stdio.h>
#include <stdlib.h>

#include "saxpy.h"

enum { COUNT = 100000, BLOCK_SIZE = 256 };

static void check(rvsimt_status status)
{
    if (status != RVSIMT_OK) {
        fprintf(stderr, "host: %s\n", rvsimt_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    rvsimt_machine *machine;
    rvsimt_config config = {.size = sizeof config, .options = (const char *const *)argv + 1};
    check(rvsimt_create(&config, &machine));

    rvsimt_module module;
    rvsimt_file file = {.size = sizeof file, .path = "kernel.elf"};
    check(rvsimt_load_module(machine, &file, &module));

    /* x and y are in the device's memory, and are copied there and back. */
    static float x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }
    uint64_t device_x, device_y;
    check(rvsimt_allocate(machine, sizeof x, &device_x));
    check(rvsimt_allocate(machine, sizeof y, &device_y));
    check(rvsimt_write(machine, device_x, x, sizeof x));
    check(rvsimt_write(machine, device_y, y, sizeof y));

    struct saxpy_arguments arguments = {(float *)(uintptr_t)device_x, (float *)(uintptr_t)device_y,
                                        2, COUNT};
    rvsimt_launch_config launch = {
        .size = sizeof launch,
        .grid = {(COUNT + BLOCK_SIZE - 1) / BLOCK_SIZE},
        .block = {BLOCK_SIZE},
        .arguments = &arguments,
        .arguments_length = sizeof arguments,
    };
    check(rvsimt_find_symbol(machine, module, "saxpy", &launch.kernel, NULL));
    check(rvsimt_launch(machine, &launch));

    rvsimt_stop stop = {.size = sizeof stop};
    check(rvsimt_run(machine, RVSIMT_UNLIMITED, &stop));
    if (stop.state != RVSIMT_IDLE)
        fprintf(stderr, "host: the kernel has failed: %s", stop.message);

    int wrong = 0, status;
    check(rvsimt_read(machine, device_y, y, sizeof y));
    for (int i = 0; i < COUNT; i++)
        wrong += y[i] != 2 * x[i] + 1;
    printf("%d of %d results are correct\n", COUNT - wrong, COUNT);

    check(rvsimt_finish(machine, &status));
    check(rvsimt_destroy(machine));
    return wrong ? EXIT_FAILURE : status;
}
