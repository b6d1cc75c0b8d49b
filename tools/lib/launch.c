/* Launching a device's kernels. */
#include "tools/lib/device.h"
#include "tools/lib/run.h"

/* On a device --max-insns limits each launch, so that one that hangs can be dropped too. */
static void renew_allowance(Run *run)
{
    run->allowed = run->options->max_instructions;
    if (run->end_state == RVSIMT_STUCK)
        run->end_state = RVSIMT_RUNNING;
}

bool session_launch(Session *session, const DeviceLaunch *launch, GError **error)
{
    session_drop_launch(session);
    return device_launch(session_machine(session), launch, error);
}

void session_drop_launch(Session *session)
{
    session_will_act(session);
    device_drop_launch(session_machine(session));
    renew_allowance(session->run);
}

rvsimt_status rvsimt_launch(rvsimt_machine *machine, const rvsimt_launch_config *given)
{
    ENTER(session, machine);
    rvsimt_launch_config config;
    rvsimt_status status;
    if ((status = struct_read(&config, sizeof config, given, "rvsimt_launch_config")) ||
        (status = session_check_runnable(session)) ||
        (status = session_need_device(session, NULL)) ||
        (status = session_check_between_launches(session)))
        return status;
    if (config.arguments_length && !config.arguments)
        return fail_null("arguments");

    DeviceLaunch launch = {
        .kernel = config.kernel,
        .grid = {config.grid[0], config.grid[1], config.grid[2]},
        .block = {config.block[0], config.block[1], config.block[2]},
        .shared_size = config.shared_size,
        .stack_size = config.stack_size,
        .arguments = config.arguments,
        .arguments_size = config.arguments_length,
    };
    g_autoptr(GError) error = NULL;
    return session_launch(session, &launch, &error) ? RVSIMT_OK : fail_with(error);
}

rvsimt_status rvsimt_drop_launch(rvsimt_machine *machine)
{
    ENTER(session, machine);
    rvsimt_status status;
    if ((status = session_check_runnable(session)) || (status = session_need_device(session, NULL)))
        return status;
    session_drop_launch(session);
    return RVSIMT_OK;
}

rvsimt_status rvsimt_note_caller(rvsimt_machine *machine, uint64_t caller)
{
    ENTER(session, machine);
    rvsimt_status status = session_need_device(session, NULL);
    if (!status)
        session_machine(session)->caller = caller;
    return status;
}

rvsimt_status rvsimt_note_order(rvsimt_machine *machine, uint64_t number,
                                const rvsimt_launch_range *concurrent, size_t count)
{
    ENTER(session, machine);
    if (count && !concurrent)
        return fail(RVSIMT_ERROR_ARGUMENT, "`concurrent` is NULL");
    rvsimt_status status = session_need_device(session, NULL);
    if (status)
        return status;
    LaunchOrder *order = &session_machine(session)->launch_order;
    g_clear_pointer(&order->concurrent, g_array_unref);
    *order = (LaunchOrder){number, g_array_new(FALSE, FALSE, sizeof(LaunchRange))};
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(order->concurrent,
                            &(LaunchRange){concurrent[i].first, concurrent[i].last}, 1);
    return RVSIMT_OK;
}

rvsimt_status rvsimt_note_copy(rvsimt_machine *machine, uint64_t address, uint64_t width,
                               uint64_t rows, uint64_t pitch, int writes)
{
    ENTER(session, machine);
    rvsimt_status status = session_need_device(session, NULL);
    if (status || !width || !rows)
        return status;
    pitch = rows > 1 ? pitch : width;
    if (pitch < width || address + (unsigned __int128)(rows - 1) * pitch + width >
                             session_machine(session)->memory->size)
        return fail(RVSIMT_ERROR_ARGUMENT,
                    "the rows of a copy must not overlap, or leave the guest's addresses");
    const Machine *device = session_machine(session);
    HostCopy copy = {address,       width, rows, pitch, writes, device->launch_order.number,
                     device->caller};
    FOR_EACH_OBSERVER (observer, device, host_copying)
        observer->host_copying(observer->context, copy);
    return RVSIMT_OK;
}

rvsimt_status rvsimt_note_use(rvsimt_machine *machine, uint64_t address, int may_read,
                              int may_write)
{
    ENTER(session, machine);
    rvsimt_status status = session_need_device(session, NULL);
    if (status)
        return status;
    FOR_EACH_OBSERVER (observer, session_machine(session), host_restricted)
        observer->host_restricted(observer->context, address,
                                  (may_read ? 0 : ACCESS_READ) | (may_write ? 0 : ACCESS_WRITE));
    return RVSIMT_OK;
}

rvsimt_status rvsimt_note_finding(rvsimt_machine *machine, const char *kind, uint64_t caller,
                                  const char *text, int is_error)
{
    ENTER(session, machine);
    rvsimt_status status = kind && text
                               ? session_need_device(session, NULL)
                               : fail(RVSIMT_ERROR_ARGUMENT, "a finding needs a kind and a text");
    if (status)
        return status;
    FOR_EACH_OBSERVER (observer, session_machine(session), host_found)
        observer->host_found(observer->context, kind, caller, text, is_error);
    return RVSIMT_OK;
}

rvsimt_status rvsimt_note_exit(rvsimt_machine *machine, int status)
{
    ENTER(session, machine);
    session->hosts_status = status & UINT8_MAX;
    return RVSIMT_OK;
}
