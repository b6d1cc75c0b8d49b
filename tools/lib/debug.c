#include "tools/lib/debug.h"

#include "emu/diagnostics/diagnostics.h"
#include "gdb/connection.h"
#include "gdb/debugger.h"
#include "tools/lib/run.h"
#include "tools/run/signals.h"

typedef struct {
    const Options *options;
    GStrv argv; /* of the current run */
    Run *run;   /* NULL between runs */
    int status; /* of the last */
} Session;

static void session_clear(Session *session)
{
    g_clear_pointer(&session->run, run_free);
    g_strfreev(session->argv);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

static Machine *start_run(void *context, char *const *argv, GError **error)
{
    Session *session = context;
    g_clear_pointer(&session->run, run_free);
    g_strfreev(session->argv);
    session->argv = g_strdupv((char **)argv);
    if (!*argv[0]) {
        g_free(session->argv[0]);
        session->argv[0] = g_strdup(session->options->guest_argv[0]);
    }
    session->run = run_new(session->options, session->argv, error);
    return session->run ? session->run->machine : NULL;
}

static void complain(void *context G_GNUC_UNUSED, const GError *error)
{
    fprintf(stderr, "rvsimt: %s\n", error->message);
}

static void end_run(void *context, int status)
{
    Session *session = context;
    g_autoptr(GError) error = NULL;
    session->status = run_conclude(session->run, status, "", &error);
    if (error)
        complain(session, error);
    g_clear_pointer(&session->run, run_free);
}

static bool is_over(Debugger *debugger)
{
    DebuggerState state = debugger_state(debugger);
    return signals.fatal || state == DEBUGGER_DETACHED ||
           (state == DEBUGGER_IDLE && !gdbstub_is_extended(debugger_stub(debugger)));
}

/* Returns when gdb has gone, or there is nothing more for it to do. */
static void serve(Session *session, Debugger *debugger, Connection *connection)
{
    GdbStub *stub = debugger_stub(debugger);
    while (!is_over(debugger)) {
        if (!connection_receive(connection, stub, debugger_state(debugger) != DEBUGGER_RUNNING))
            return;
        signals.interrupted = 0;
        if (connection_has_input(connection))
            signals.interrupted = 1;
        if (session->run && debugger_state(debugger) == DEBUGGER_RUNNING &&
            !host_check_memory(session->run->machine->host, NULL))
            debugger_end_program(debugger, STATUS_REFUSED);
        debugger_advance(debugger);
        if (session->run)
            run_poll_outputs(session->run, debugger_state(debugger) != DEBUGGER_RUNNING);
        if (!connection_send(connection, stub, &signals.fatal))
            return;
    }
}

static int conclude(Session *session, DebuggerState state, GError **error)
{
    if (!session->run)
        return session->status;
    signals.interrupted = signals.fatal;
    if (state == DEBUGGER_DETACHED)
        return run_to_end(session->run, error);
    if (signals.fatal)
        return run_conclude(session->run, STATUS_SIGNAL_BASE + signals.fatal, "", error);
    return run_conclude(session->run, STATUS_REFUSED,
                        "gdb has closed the connection, so the program ends here; "
                        "use 'detach' to let it run on\n",
                        error);
}

int debug_program(const Options *options, GError **error)
{
    g_auto(Connection) connection = {-1, -1, -1, NULL, NULL};
    g_auto(Session) session = {.options = options};
    DebuggerConfig config = {(uint64_t)options->history_mib << 20,
                             options->max_instructions,
                             start_run,
                             end_run,
                             complain,
                             &session};
    if (!connection_open(&connection, options->gdb_where, error) ||
        !start_run(&session, options->guest_argv, error))
        return STATUS_REFUSED;
    Debugger *debugger = debugger_new(session.run->machine, &config, error);
    if (!debugger)
        return STATUS_REFUSED;

    if (connection.name)
        fprintf(stderr, "rvsimt: waiting for gdb: target remote %s\n", connection.name);
    if (connection_accept(&connection, &signals.fatal))
        serve(&session, debugger, &connection);
    DebuggerState state = debugger_state(debugger);
    debugger_free(debugger);
    connection_hang_up(&connection);
    return conclude(&session, state, error);
}
