/* Programs from rvsimt-nvcc run on the host, and bring the machine with them as a library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_host_program(const char *path);

/* As a shell would need them. The caller frees the line. */
char *quote_words(const char *const *words, size_t count);

/* Hands the options to the program in RVSIMT_OPTIONS, and becomes it. Returns only if that fails.
 */
void host_program_run(const char *const *options, size_t option_count,
                      const char *const *arguments);
