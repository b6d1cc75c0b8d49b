/* The one machine of a process whose kernels rvsimt runs. It takes its options from
 * RVSIMT_OPTIONS, and writes its results when the process exits. Callers take turns. */
#pragma once

#include <glib.h>
#include <rvsimt.h>
#include <stdbool.h>

#define OPTIONS_VARIABLE "RVSIMT_OPTIONS"

typedef struct {
    const char *fixed_options; /* if not NULL, these go before the user's */
    rvsimt_machine *machine;
    bool is_checked, is_debugged;
    unsigned lanes;
} Device;

extern Device device;

/* Does nothing the second time. Bad options end the process, as they end the command. */
void device_start(rvsimt_language language, const char *(*name_caller)(void *, uint64_t));

/* The value that an option such as "--lanes" was given for the machine, or NULL. */
const char *device_option(const char *name);

/* Call this from a constructor of the library, so that it outlasts the program's destructors. */
void device_finish_at_exit(void (*settle)(void));

/* Runs the launch until it stops, or has had about so many microseconds. If it fails, the user is
 * told why. If the user has ended it, so does the process. */
rvsimt_stop device_run(int64_t patience);

/* What kernels print is held back until this, and then goes through the program's stdout. */
void device_flush_output(void);

/* A message in rvsimt's name. */
G_GNUC_PRINTF(1, 2) void device_say(const char *format, ...);
