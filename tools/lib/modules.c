/* Loading and unloading modules, and finding their symbols. */
#include <inttypes.h>

#include "tools/lib/debug.h"
#include "tools/lib/device.h"
#include "tools/lib/run.h"

static void will_change_modules(Session *session)
{
    session_drop_launch(session);
    if (session->server)
        debugger_host_will_change_modules(gdb_server_debugger(session->server));
}

static void unload(Session *session, const Module *module)
{
    will_change_modules(session);
    device_unload(session_machine(session), module);
}

static bool run_constructors(Session *session, const Module *module, GError **error)
{
    DeviceLaunch launch;
    for (unsigned i = 0; device_constructor(session_machine(session), module, i, &launch); i++) {
        if (!session_launch(session, &launch, NULL))
            return error_set(error, ERROR_PROGRAM,
                             "a constructor of %s cannot be launched; build the module again",
                             module->program->path);
        if (!session_advance(session, RVSIMT_UNLIMITED, error))
            return false;
        rvsimt_stop stop = run_describe_stop(session->run);
        if (stop.state != RVSIMT_IDLE) {
            g_autofree char *why =
                g_strchomp(g_strdup(*stop.message ? stop.message : "it has called exit"));
            return error_set(error, ERROR_PROGRAM, "a constructor of %s has not returned: %s",
                             module->program->path, why);
        }
    }
    return true;
}

rvsimt_status rvsimt_load_module(rvsimt_machine *machine, const rvsimt_file *given,
                                 rvsimt_module *id)
{
    ENTER(session, machine);
    rvsimt_file file;
    rvsimt_status status = struct_read(&file, sizeof file, given, "rvsimt_file");
    if (status)
        return status;
    if (!id || (!file.path && !file.bytes))
        return fail_null(id ? "path" : "module");
    *id = 0;

    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program =
        file.bytes
            ? program_module_from_bytes(file.path ?: "module", file.bytes, file.length, &error)
            : program_open_module(file.path, &error);
    if (!program)
        return fail_with(error);
    if ((status = session_need_device(session, program)) ||
        (status = session_check_between_launches(session)))
        return status;

    will_change_modules(session);
    const Module *module = device_load(session_machine(session), g_steal_pointer(&program), &error);
    if (module && !run_constructors(session, module, &error))
        unload(session, module);
    else if (module)
        *id = module->id;
    return *id ? RVSIMT_OK : fail_with(error);
}

static const Module *find_module(const Session *session, rvsimt_module id)
{
    const Machine *machine = session_machine(session);
    return machine && machine_is_device(machine) ? device_find_module(machine, id) : NULL;
}

static rvsimt_status fail_module(rvsimt_module id)
{
    return fail(RVSIMT_ERROR_HANDLE, "this machine has no module %" PRIu64 ", or has unloaded it",
                id);
}

rvsimt_status rvsimt_unload_module(rvsimt_machine *machine, rvsimt_module id)
{
    ENTER(session, machine);
    const Module *module = find_module(session, id);
    if (!module)
        return fail_module(id);
    rvsimt_status status;
    if ((status = session_check_runnable(session)) ||
        (status = session_check_between_launches(session)))
        return status;
    unload(session, module);
    return RVSIMT_OK;
}

rvsimt_status rvsimt_find_symbol(rvsimt_machine *machine, rvsimt_module id, const char *name,
                                 uint64_t *address, uint64_t *length)
{
    ENTER(session, machine);
    if (!name || !address)
        return fail_null(name ? "address" : "name");
    if (!session_machine(session))
        return session_check_runnable(session);
    const Module *module = find_module(session, id);
    if (id && !module)
        return fail_module(id);

    const GPtrArray *programs = session_machine(session)->programs;
    for (guint i = 0; i < programs->len; i++) {
        if ((!module || module->program == programs->pdata[i]) &&
            program_find_symbol(programs->pdata[i], name, address, length))
            return RVSIMT_OK;
    }
    return fail(RVSIMT_ERROR_SYMBOL,
                "there is no symbol '%.200s' in %s; the compiler drops a static one that nothing "
                "uses, and mangles a C++ one that is not extern \"C\"",
                name, module ? module->program->path : "this machine");
}
