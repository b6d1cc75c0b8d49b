#include "tools/lib/debug.h"

#include "emu/diagnostics/diagnostics.h"
#include "emu/env/device.h"
#include "gdb/connection.h"
#include "tools/lib/run.h"

struct GdbServer {
    Session *session;
    Connection connection;
    Debugger *debugger;
    bool has_met_gdb;
};

/* ---- What the debugger asks for ---- */

static Machine *restart(void *session, char *const *argv, GError **error)
{
    if (!((Session *)session)->program.path) {
        error_set(error, ERROR_STATE, "gdb cannot start a host's launches again; restart the host");
        return NULL;
    }
    return program_restart(session, argv, error) ? session_machine(session) : NULL;
}

static void complain(void *session, const GError *error)
{
    g_autofree char *text = g_strconcat(error->message, "\n", NULL);
    messages_say(session, text);
}

/* gdb may start the program again, so each run's results are written as it ends. */
static void end_run(void *context, int status)
{
    Session *session = context;
    g_autoptr(GError) error = NULL;
    if (machine_is_device(session->run->machine)) { /* the host still holds its buffers */
        run_end(session->run, RVSIMT_INTERRUPTED, STATUS_REFUSED,
                status ? "" : "gdb has killed the machine; use 'detach' to let it run on\n");
        return;
    }
    run_end(session->run, RVSIMT_EXITED, status, "");
    session->last_status = run_conclude(session->run, &error);
    g_clear_pointer(&session->run, run_free);
    if (error)
        complain(session, error);
}

/* ---- The server ---- */

GdbServer *gdb_server_new(Session *session, GError **error)
{
    GdbServer *server = g_new0(GdbServer, 1);
    server->session = session;
    signal_mask_prepare();
    if (!connection_open(&server->connection, session->options.gdb_where,
                         &session->interrupts->interrupted, error))
        g_clear_pointer(&server, gdb_server_free);
    return server;
}

void gdb_server_free(GdbServer *server)
{
    Interrupts *interrupts = server->session->interrupts;
    if (server->debugger && debugger_state(server->debugger) == DEBUGGER_HOSTS_TURN) {
        GdbStub *stub = debugger_stub(server->debugger);
        gdbstub_report(stub,
                       (GdbStop){.kind = GDB_STOP_EXITED, .code = server->session->hosts_status});
        connection_send(&server->connection, stub, &interrupts->fatal);
    }
    g_clear_pointer(&server->debugger, debugger_free);
    (server->has_met_gdb ? connection_hang_up : connection_close)(&server->connection);
    /* In two steps, so that an interrupt that comes between them is not lost. */
    interrupts->interrupted = 0;
    if (interrupts->fatal)
        interrupts->interrupted = 1;
    g_free(server);
}

bool gdb_server_adopt(GdbServer *server, GError **error)
{
    Session *session = server->session;
    DebuggerConfig config = {.history_limit = (uint64_t)session->options.history_mib << 20,
                             .max_instructions = session->options.max_instructions,
                             .restart = restart,
                             .ended = end_run,
                             .complain = complain,
                             .context = session};
    return (server->debugger = debugger_new(session_machine(session), &config, error));
}

Debugger *gdb_server_debugger(const GdbServer *server)
{
    return server->debugger;
}

static bool await_gdb(GdbServer *server)
{
    if (server->connection.name) {
        g_autofree char *text =
            g_strdup_printf("waiting for gdb: target remote %s\n", server->connection.name);
        messages_say(server->session, text);
    }
    return connection_accept(&server->connection, &server->session->interrupts->fatal);
}

static bool is_over(GdbServer *server)
{
    DebuggerState state = debugger_state(server->debugger);
    return server->session->interrupts->fatal || state == DEBUGGER_DETACHED ||
           state == DEBUGGER_HOSTS_TURN ||
           (state == DEBUGGER_IDLE && !gdbstub_is_extended(debugger_stub(server->debugger)));
}

/* Takes what gdb has sent, runs the machine for a moment, and answers. Fails if gdb has gone. */
static bool exchange(GdbServer *server)
{
    Session *session = server->session;
    Debugger *debugger = server->debugger;
    Connection *connection = &server->connection;
    GdbStub *stub = debugger_stub(debugger);
    if (!connection_receive(connection, stub, debugger_state(debugger) != DEBUGGER_RUNNING))
        return false;
    session->interrupts->interrupted = 0;
    if (connection_has_input(connection) || session->interrupts->fatal)
        session->interrupts->interrupted = 1;
    if (session->run && debugger_state(debugger) == DEBUGGER_RUNNING &&
        !host_check_memory(session->run->machine->host, NULL))
        debugger_end_program(debugger, STATUS_REFUSED);
    debugger_advance(debugger);
    if (session->run)
        run_poll(session->run, debugger_state(debugger) != DEBUGGER_RUNNING, NULL);
    return connection_send(connection, stub, &session->interrupts->fatal);
}

static void end_abandoned_run(Run *run)
{
    int fatal = run->session->interrupts->fatal;
    if (fatal)
        run_end(run, RVSIMT_INTERRUPTED, STATUS_SIGNAL_BASE + fatal, "");
    else
        run_end(run, RVSIMT_INTERRUPTED, STATUS_REFUSED,
                "gdb has closed the connection, so the program ends here; "
                "use 'detach' to let it run on\n");
}

bool gdb_server_serve(GdbServer *server)
{
    server->has_met_gdb = server->has_met_gdb || await_gdb(server);
    if (server->has_met_gdb) {
        connection_start_alerts(&server->connection);
        while (!is_over(server) && exchange(server))
            continue;
        connection_stop_alerts(&server->connection);
    }
    Run *run = server->session->run;
    DebuggerState state = debugger_state(server->debugger);
    if (state == DEBUGGER_HOSTS_TURN && !server->session->interrupts->fatal)
        return true;
    if (run && run->end_state == RVSIMT_RUNNING && state != DEBUGGER_DETACHED)
        end_abandoned_run(run);
    return false;
}
