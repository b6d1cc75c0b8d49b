/* A session's life, from rvsimt_create to rvsimt_destroy. */
#include "tools/lib/session.h"

#include <unistd.h>

#include "emu/host/heap/heap.h"
#include "tools/lib/debug.h"
#include "tools/lib/run.h"

/* Whether an ordinary access to guest memory may raise SIGSEGV or SIGBUS, for rvsimt to handle. */
static bool expects_faults(const Session *session)
{
    return session->server ||
           (session->run && heap_maps_files(host_heap(session->run->machine->host)));
}

rvsimt_status session_enter(rvsimt_machine *handle, Session **session)
{
    rvsimt_status status = handle_acquire(handle, session);
    if (status)
        return status;
    caller_save(&(*session)->caller, (*session)->c_locale);
    if (expects_faults(*session))
        signal_mask_prepare();
    return RVSIMT_OK;
}

void session_leave(Session **session)
{
    if (!*session)
        return;
    caller_restore(&(*session)->caller);
    handle_release((*session)->handle);
}

static void session_free(Session *session)
{
    program_request_clear(&session->program);
    g_strfreev(session->words);
    freelocale(session->c_locale);
    g_free(session);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

static bool take_options(Session *session, const char *const *words, GError **error)
{
    Options *options = &session->options;
    session->words = words ? g_strdupv((char **)words) : g_new0(char *, 1);
    if (!options_parse(options, session->words, error))
        return false;
    if (*options->rest)
        return error_set(error, ERROR_OPTION, "'%s' is not an option; see 'rvsimt --help'",
                         *options->rest);
    if (options_ask_for_text(options))
        return error_set(error, ERROR_OPTION,
                         "--help, --version and --values make no machine; leave them out");
    return true;
}

/* Under --gdb stdio, the process's standard input and output are the line to gdb. */
static void choose_stdio(Session *session, const int *given)
{
    static const int usual[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    static const int beside_gdb[] = {-1, STDERR_FILENO, STDERR_FILENO};
    bool gdb_has_stdio = g_strcmp0(session->options.gdb_where, "stdio") == 0;
    memcpy(session->stdio, given ?: gdb_has_stdio ? beside_gdb : usual, sizeof session->stdio);
}

rvsimt_status rvsimt_create(const rvsimt_config *given, rvsimt_machine **machine)
{
    if (!machine)
        return fail_null("machine");
    *machine = NULL;
    rvsimt_config config = {0};
    rvsimt_status status =
        given ? struct_read(&config, sizeof config, given, "rvsimt_config") : RVSIMT_OK;
    if (status)
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(Session) session = g_new0(Session, 1);
    session->c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!take_options(session, config.options, &error))
        return fail_with(error);
    static const Dialect *const dialects[] = {&simt_dialect, &cuda_dialect, &opencl_dialect};
    if ((size_t)config.language >= G_N_ELEMENTS(dialects))
        return fail(RVSIMT_ERROR_ARGUMENT, "`language` must be one of rvsimt_language's values");
    session->dialect = dialects[config.language];
    session->name_caller = config.name_caller;
    choose_stdio(session, config.stdio);
    session->messages = (Messages){.callback = config.message,
                                   .context = config.context,
                                   .wants_progress = config.shows_progress && !config.message};
    if (!(session->handle = handle_new(session)))
        return fail(RVSIMT_ERROR_MEMORY, "there are too many machines; destroy some first");
    session->interrupts = handle_interrupts(session->handle);
    *machine = session->handle;
    handle_release(g_steal_pointer(&session)->handle);
    return RVSIMT_OK;
}

static bool begin_run(Session *session, Starter *start, void *context, GError **error)
{
    if (session->options.gdb_where && !(session->server = gdb_server_new(session, error)))
        return false;
    session->run = run_new(session, start, context, error);
    return session->run && (!session->server || gdb_server_adopt(session->server, error));
}

static void drop_run(Session *session)
{
    g_clear_pointer(&session->server, gdb_server_free);
    g_clear_pointer(&session->run, run_free);
}

bool session_start(Session *session, Starter *start, void *context, GError **error)
{
    if (session->has_started || session->has_finished)
        return error_set(error, ERROR_STATE, "this machine is in use already; create another");
    session->has_started = begin_run(session, start, context, error);
    if (!session->has_started)
        drop_run(session);
    return session->has_started;
}

Machine *session_machine(const Session *session)
{
    return session->run ? session->run->machine : NULL;
}

static rvsimt_status check_unfinished(const Session *session)
{
    if (session->has_finished)
        return fail(RVSIMT_ERROR_STATE, "this machine has finished; create another");
    return RVSIMT_OK;
}

rvsimt_status session_check_runnable(const Session *session)
{
    if (session->run || session->has_finished)
        return check_unfinished(session);
    return fail(RVSIMT_ERROR_STATE, session->has_started
                                        ? "the program has ended under gdb; create another machine"
                                        : "this machine has nothing to run; load something first");
}

bool session_advance(Session *session, uint64_t budget, GError **error)
{
    if (session->server && !gdb_server_serve(session->server))
        g_clear_pointer(&session->server, gdb_server_free);
    return !session->run || session->server || run_advance(session->run, budget, error);
}

rvsimt_status rvsimt_run(rvsimt_machine *machine, uint64_t budget, rvsimt_stop *stop)
{
    ENTER(session, machine);
    rvsimt_status status = stop ? struct_check(stop, "rvsimt_stop") : RVSIMT_OK;
    if (status || (status = session_check_runnable(session)))
        return status;

    g_autoptr(GError) error = NULL;
    if (!session_advance(session, budget, &error))
        return fail_with(error);

    rvsimt_stop result = {
        .state = RVSIMT_EXITED, .exit_status = session->last_status, .message = ""};
    if (session->run)
        result = run_describe_stop(session->run);
    if (stop)
        struct_write(stop, &result, sizeof result);
    return RVSIMT_OK;
}

rvsimt_status rvsimt_finish(rvsimt_machine *machine, int *exit_status)
{
    ENTER(session, machine);
    rvsimt_status status = check_unfinished(session);
    if (status)
        return status;
    session->has_finished = true;
    g_clear_pointer(&session->server, gdb_server_free);

    g_autoptr(GError) error = NULL;
    if (session->run)
        session->last_status = run_conclude(session->run, &error);
    if (exit_status)
        *exit_status = session->last_status;
    return error ? fail_with(error) : RVSIMT_OK;
}

rvsimt_status rvsimt_destroy(rvsimt_machine *machine)
{
    Session *session;
    rvsimt_status status = session_enter(machine, &session);
    if (status)
        return status;
    drop_run(session);
    caller_restore(&session->caller);
    session_free(session);
    handle_free(machine);
    return RVSIMT_OK;
}
