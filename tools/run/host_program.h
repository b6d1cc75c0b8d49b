/* Programs from rvsimt-nvcc, OpenCL applications and Vortex's host programs run on the host, and
 * get the machine as a library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { NO_HOST_PROGRAM, CUDA_PROGRAM, VORTEX_PROGRAM } HostProgramKind;

/* By the runtime that it is linked with. */
HostProgramKind host_program_kind(const char *path);

/* Makes rvsimt the one platform that an OpenCL loader finds. False if there is no driver. */
bool choose_opencl_driver(void);

/* The same for Vortex's runtime. */
bool choose_vortex_driver(void);

/* As a shell would need them. The caller frees the line. */
char *quote_words(const char *const *words, size_t count);

/* Hands the options to the program in RVSIMT_OPTIONS, and becomes it. Returns only if that fails.
 */
void host_program_run(const char *const *options, size_t option_count,
                      const char *const *arguments);
