/* What a fuzz target defines. libFuzzer drives it, or mutate.c does. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Adds valid inputs to start from, as GBytes. */
void fuzz_seeds(GPtrArray *seeds);
