/* --gdb: lets a debugger steer a session's machine. gdb is served only within rvsimt_run. */
#pragma once

#include "gdb/debugger.h"
#include "tools/lib/session.h"

/* Opens the place that gdb is to connect to. */
GdbServer *gdb_server_new(Session *session, GError **error);

/* Hangs up. The session's run, if it has one, is left in place. */
void gdb_server_free(GdbServer *server);

/* Takes control of the session's first machine. */
bool gdb_server_adopt(GdbServer *server, GError **error);

/* Waits for gdb, the first time, and does as it says. Returns false once gdb has gone. By then the
 * run has ended, unless gdb has detached from it. Returns true at the end of a device's launch. */
bool gdb_server_serve(GdbServer *server);

Debugger *gdb_server_debugger(const GdbServer *server);
