/* What the test programs that embed the library share. Each ends with status 1 at the first check
 * that fails. */
#pragma once

#include <rvsimt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s is false; the last error was: %s\n", __FILE__, __LINE__,    \
                    #condition, rvsimt_error_message());                                           \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define OK(call) CHECK((call) == RVSIMT_OK)

/* The call must give RVSIMT_ERROR_<code>, and a message with this text in it. */
#define FAILS(call, code, text)                                                                    \
    CHECK((call) == RVSIMT_ERROR_##code && strstr(rvsimt_error_message(), text))

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline rvsimt_machine *create(rvsimt_config config)
{
    rvsimt_machine *machine;
    config.size = sizeof config;
    OK(rvsimt_create(&config, &machine));
    return machine;
}

/* The first argument is the program's path. */
static inline rvsimt_status load(rvsimt_machine *machine, const char *const *arguments)
{
    rvsimt_file file = {.size = sizeof file, .path = arguments[0]};
    return rvsimt_load_program(machine, &file, arguments, NULL);
}

static inline rvsimt_stop run(rvsimt_machine *machine, uint64_t budget)
{
    rvsimt_stop stop = {.size = sizeof stop};
    OK(rvsimt_run(machine, budget, &stop));
    return stop;
}

/* Runs a loaded program to its end, destroys the machine, and returns the exit status. */
static inline int run_to_end(rvsimt_machine *machine)
{
    int status;
    CHECK(run(machine, RVSIMT_UNLIMITED).state > RVSIMT_IDLE);
    OK(rvsimt_finish(machine, &status));
    OK(rvsimt_destroy(machine));
    return status;
}

static inline void ignore_message(void *context, const char *text)
{
    (void)context;
    (void)text;
}
