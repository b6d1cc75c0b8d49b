/* rvsimt's command line. */
#pragma once

#include "emu/machine.h"

typedef struct {
    unsigned lanes, warps;
    const char *mechanism, *simd;
    bool no_yield;
    uint64_t quantum;
    uint64_t max_instructions; /* UINT64_MAX without a limit */
    bool stats_summary;
    const char *stats_path, *trace_path;
    bool help, version;
    char **guest_argv; /* points into the arguments, as the strings do */
} Options;

bool options_parse(Options *options, int argc, char **argv, GError **error);

/* The text of --help. */
char *options_help(void);
