/* The line to gdb: a TCP or Unix socket, one that is inherited, or standard input and output. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

#include "emu/base/signal_claims.h"
#include "gdb/gdbstub.h"

typedef struct {
    int listener, input, output; /* -1 where there is none */
    char *name;                  /* what to give gdb's `target remote`, while listening */
    char *path;                  /* of a Unix socket, to be removed */
    bool is_inherited;
    volatile sig_atomic_t *alert; /* see connection_start_alerts */
    SignalClaim claim;
    sigset_t outer_mask;
} Connection;

/* `where` is the value of --gdb. */
bool connection_open(Connection *connection, const char *where, volatile sig_atomic_t *alert,
                     GError **error);
void connection_close(Connection *connection);

/* Waits for gdb, if need be. Fails if *interrupted is set first. */
bool connection_accept(Connection *connection, const volatile sig_atomic_t *interrupted);

/* Between these two calls, whatever gdb sends sets *alert, and breaks off a system call that the
 * calling thread is blocked in. That takes SIGIO, which no other thread gets. */
void connection_start_alerts(Connection *connection);
void connection_stop_alerts(Connection *connection);

bool connection_has_input(const Connection *connection);

/* Closes the line once gdb has had time to acknowledge the last packet. */
void connection_hang_up(Connection *connection);

/* These fail once gdb has gone. Receiving may return at any time with nothing. */
bool connection_receive(Connection *connection, GdbStub *stub, bool wait);
bool connection_send(Connection *connection, GdbStub *stub,
                     const volatile sig_atomic_t *interrupted);
