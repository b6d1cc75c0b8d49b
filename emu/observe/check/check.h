/* --check: finds data races, memory errors and misused barriers and collectives. docs/checking.md
 * says what it takes for order. */
#pragma once

#include <jansson.h>

#include "emu/machine/machine.h"

typedef struct Checker Checker;

/* `suppressions` is the path of a file, or NULL. */
Checker *checker_new(Machine *machine, const char *suppressions, GError **error);
void checker_free(Checker *checker);

bool checker_found_errors(const Checker *checker);

/* Calls `say` with each finding's message, and then with the count of them, if there are any. */
void checker_report(const Checker *checker, void (*say)(void *context, const char *text),
                    void *context);
void checker_add_json(const Checker *checker, json_t *statistics);
