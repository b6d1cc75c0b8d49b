#include "tools/lib/warps.h"

#include <inttypes.h>

#include "emu/machine/control.h"

static rvsimt_status find_launched_warp(Machine *machine, uint64_t number, Warp **warp)
{
    const Launch *launch = &machine->launch;
    if (number == RVSIMT_NEXT_WARP)
        return fail(RVSIMT_ERROR_ARGUMENT, "RVSIMT_NEXT_WARP is only for steps; name a warp");
    if (!machine_in_launch(machine))
        return fail(RVSIMT_ERROR_STATE,
                    "there is no warp %" PRIu64 " while no launch is running; go on to one",
                    number);
    uint64_t per_block = machine->residency.slots->warp_count;
    if (number >= launch->kernel.blocks * per_block)
        return fail(RVSIMT_ERROR_ARGUMENT,
                    "there is no warp %" PRIu64 "; the launch has %" PRIu64 " warps, from 0 up",
                    number, launch->kernel.blocks * per_block);
    if (!(*warp = machine_find_warp(machine, number)) &&
        number >= launch->blocks_started * per_block)
        return fail(RVSIMT_ERROR_STATE,
                    "warp %" PRIu64 " has no room to start; let earlier blocks end first", number);
    return RVSIMT_OK;
}

/* Gives NULL for a warp that has ended. */
static rvsimt_status find_warp(const Session *session, uint64_t number, Warp **warp)
{
    Machine *machine = session_machine(session);
    *warp = NULL;
    if (!machine)
        return session_check_runnable(session);
    if (number != RVSIMT_MAIN_THREAD)
        return find_launched_warp(machine, number, warp);
    if (!machine_has_main_thread(machine))
        return fail(RVSIMT_ERROR_STATE, "this machine has no main thread; name a warp");
    *warp = machine->main.live ? &machine->main : NULL;
    return RVSIMT_OK;
}

rvsimt_status find_live_warp(const Session *session, uint64_t number, Warp **warp)
{
    rvsimt_status status = find_warp(session, number, warp);
    if (status || *warp)
        return status;
    if (number == RVSIMT_MAIN_THREAD)
        return fail(RVSIMT_ERROR_STATE, "the main thread has ended, or has become lane 0 of warp 0 "
                                        "by starting threads; name a warp");
    return fail(RVSIMT_ERROR_STATE, "warp %" PRIu64 " has ended; name another", number);
}

rvsimt_status check_not_debugged(const Session *session)
{
    if (session->server)
        return fail(RVSIMT_ERROR_STATE, "gdb steers this machine; do it in gdb, or omit --gdb");
    return RVSIMT_OK;
}

rvsimt_status rvsimt_inspect_warp(rvsimt_machine *handle, uint64_t number, rvsimt_warp_info *info)
{
    ENTER(session, handle);
    Warp *warp;
    rvsimt_status status = struct_check(info, "rvsimt_warp_info");
    if (status || (status = find_warp(session, number, &warp)))
        return status;

    const Machine *machine = session_machine(session);
    rvsimt_warp_info result = {0};
    if (warp) {
        bool has_turns = machine_is_main(machine, warp) != machine_in_launch(machine);
        Path next = machine->target->active_path(warp->cpu);
        result.live = warp->live;
        result.lanes = has_turns ? next.lanes : 0;
        result.pc = result.lanes ? next.pc : 0;
    }
    struct_write(info, &result, sizeof result);
    return RVSIMT_OK;
}
