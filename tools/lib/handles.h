/* The table that turns a caller's handle into a session. A handle is a number and is never
 * dereferenced, so a stale or made-up one is found out. No function here takes a lock. */
#pragma once

#include <signal.h>

#include "emu/base/signal_inbox.h"
#include "tools/lib/status.h"

typedef struct Session Session;

/* These lie in the table, which is never freed, so that a signal handler can always set them. */
typedef struct {
    volatile sig_atomic_t fatal;       /* the signal given to rvsimt_interrupt, or 0 */
    volatile sig_atomic_t interrupted; /* by that, or by news from gdb */
    SignalInbox inbox;
} Interrupts;

/* The new handle has been acquired. Gives NULL if the table is full. */
rvsimt_machine *handle_new(Session *session);

/* Reserves the session for the calling thread, until handle_release or handle_free. */
rvsimt_status handle_acquire(rvsimt_machine *handle, Session **session);
void handle_release(rvsimt_machine *handle);
void handle_free(rvsimt_machine *handle);

Interrupts *handle_interrupts(rvsimt_machine *handle);
