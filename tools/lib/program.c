/* Loading a program, which runs from its entry point as it does under the command. */
#include "tools/lib/run.h"

void program_request_clear(ProgramRequest *request)
{
    g_free(request->path);
    g_free(request->first_path);
    g_bytes_unref(request->bytes);
    g_strfreev(request->argv);
    g_strfreev(request->envp);
    *request = (ProgramRequest){0};
}

static Program *open_requested(const ProgramRequest *request, const ImageOptions *image,
                               GError **error)
{
    if (!request->bytes || !g_str_equal(request->path, request->first_path))
        return program_open(request->path, image, error);
    return program_from_bytes(request->path, g_bytes_get_data(request->bytes, NULL),
                              g_bytes_get_size(request->bytes), image, error);
}

static bool take_as_chosen(Program *program, MachineChoice choice, GError **error)
{
    static const ProgramKind kinds[] = {[MACHINE_LINUX] = PROGRAM_LINUX,
                                        [MACHINE_BARE] = PROGRAM_BARE_METAL,
                                        [MACHINE_VORTEX] = PROGRAM_BARE_METAL};
    return choice == MACHINE_NOT_GIVEN || program_take_as(program, kinds[choice], error);
}

static Machine *start_requested(Session *session, const MachineConfig *machine,
                                const EnvironmentConfig *environment, void *context G_GNUC_UNUSED,
                                GError **error)
{
    EnvironmentConfig with_arguments = *environment;
    with_arguments.argv = session->program.argv;
    with_arguments.envp = session->program.envp;
    g_autoptr(Program) program = open_requested(&session->program, &session->options.image, error);
    if (!program || !take_as_chosen(program, session->options.machine, error))
        return NULL;
    return start_program(machine, &with_arguments, g_steal_pointer(&program), error);
}

rvsimt_status rvsimt_load_program(rvsimt_machine *machine, const rvsimt_file *given,
                                  const char *const *arguments, const char *const *environment)
{
    ENTER(session, machine);
    rvsimt_file file;
    rvsimt_status status = struct_read(&file, sizeof file, given, "rvsimt_file");
    if (status)
        return status;
    file.path = file.path ?: file.bytes ? "program" : NULL;
    if (!file.path)
        return fail_null("path");
    if (session->has_started)
        return fail(RVSIMT_ERROR_STATE, "a program needs a machine to itself; create another");
    const char *only_path[] = {file.path, NULL};
    arguments = arguments && *arguments ? arguments : only_path;

    g_autoptr(GError) error = NULL;
    if (!options_check_arguments(&session->options, (char *const *)arguments, &error))
        return fail_with(error);
    session->program = (ProgramRequest){
        .path = g_strdup(file.path),
        .first_path = g_strdup(file.path),
        .bytes = file.bytes ? g_bytes_new(file.bytes, file.length) : NULL,
        .argv = g_strdupv((char **)arguments),
        .envp = environment ? g_strdupv((char **)environment) : g_new0(char *, 1),
    };
    if (session_start(session, start_requested, NULL, &error))
        return RVSIMT_OK;
    program_request_clear(&session->program);
    return fail_with(error);
}

bool program_restart(Session *session, char *const *argv, GError **error)
{
    ProgramRequest *request = &session->program;
    g_clear_pointer(&session->run, run_free);
    g_strfreev(request->argv);
    request->argv = g_strdupv((char **)argv);
    g_free(request->path);
    request->path = g_strdup(*argv[0] ? argv[0] : request->first_path);
    g_free(request->argv[0]);
    request->argv[0] = g_strdup(request->path);
    session->run = run_new(session, start_requested, NULL, error);
    return session->run;
}
