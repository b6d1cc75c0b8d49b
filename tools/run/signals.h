/* The signals that rvsimt heeds. Their handlers only set these flags. */
#pragma once

#include <signal.h>

typedef struct {
    volatile sig_atomic_t fatal;       /* the signal that asks rvsimt to end, or 0 */
    volatile sig_atomic_t interrupted; /* by that, or by news from gdb */
} Signals;

extern Signals signals;

void signals_install(void);
