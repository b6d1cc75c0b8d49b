#include "tools/lib/device.h"

#include "tools/lib/debug.h"
#include "tools/lib/run.h"

static Machine *start(Session *session, const MachineConfig *machine,
                      const EnvironmentConfig *environment, void *first, GError **error)
{
    static char *const no_arguments[] = {"", NULL};
    const Options *options = &session->options;
    EnvironmentConfig config = *environment;
    config.argv = no_arguments;
    config.keeps_unloaded =
        options->stats.summary || options->stats.path || options->report_path || options->check;
    Isa isa = first ? isa_of_program(first) : isa_default(options->cores ? 32 : 64);
    isa.xlen = options->image.xlen ?: options->image.usual_xlen ?: isa.xlen;
    isa.extensions = isa_default(isa.xlen).extensions;
    return start_device(machine, &config, isa, error);
}

rvsimt_status session_need_device(Session *session, const Program *first)
{
    g_autoptr(GError) error = NULL;
    if (!session->has_started && !session->has_finished &&
        !session_start(session, start, (void *)first, &error))
        return fail_with(error);
    rvsimt_status status = session_check_runnable(session);
    if (!status && !machine_is_device(session_machine(session)))
        return fail(RVSIMT_ERROR_STATE,
                    "this machine runs a program, which manages its own memory and launches; "
                    "create another for modules");
    return status;
}

rvsimt_status session_check_between_launches(const Session *session)
{
    if (machine_has_ended(session_machine(session)) || session->run->end_state != RVSIMT_RUNNING)
        return RVSIMT_OK;
    return fail(RVSIMT_ERROR_STATE,
                "the last launch has not ended; call rvsimt_run or rvsimt_drop_launch first");
}

void session_will_act(Session *session)
{
    if (session->server)
        debugger_host_will_act(gdb_server_debugger(session->server));
}
