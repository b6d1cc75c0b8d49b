/* rvsimt_step: issues one instruction, and tells the caller what it did. */
#include "tools/lib/step.h"

#include "emu/machine/control.h"
#include "emu/observe/commit.h"
#include "tools/lib/run.h"
#include "tools/lib/warps.h"

struct Stepper {
    Machine *machine;
    CommitObserver *commits;
    const Commit *commit; /* of this step; NULL until an instruction has been issued */
    uint64_t warp;
    rvsimt_register_write writes[MAX_REGISTER_WRITES];
};

/* A trap on a failed fetch uses none of the step's budget, so the step is ended here. */
static void take_commit(void *context, const Warp *warp, const Commit *commit)
{
    Stepper *stepper = context;
    stepper->commit = commit;
    stepper->warp =
        machine_is_main(stepper->machine, warp) ? RVSIMT_MAIN_THREAD : warp_number(warp);
    machine_pause(stepper->machine);
}

static Stepper *stepper_new(Machine *machine)
{
    Stepper *stepper = g_new0(Stepper, 1);
    stepper->machine = machine;
    stepper->commits = commit_observer_new(machine, take_commit, stepper);
    return stepper;
}

void stepper_free(Stepper *stepper)
{
    commit_observer_free(stepper->commits);
    g_free(stepper);
}

static rvsimt_status refuse_waiting(const Machine *machine, const Warp *warp)
{
    static const char *const reasons[] = {
        [LANE_AT_BARRIER] = "waits at a barrier",
        [LANE_IN_COLLECTIVE] = "waits at a collective",
        [LANE_SLEEPING] = "sleeps",
        [LANE_HELD] = "waits for other threads",
        [LANE_ON_FUTEX] = "waits on a futex",
        [LANE_OFF] = "is off",
        [LANE_READY] = "waits for other lanes",
    };
    bool is_main = machine_is_main(machine, warp);
    const char *reason =
        is_main && machine_in_launch(machine)
            ? "waits for its launch"
            : reasons[machine_lane_activity(machine, warp, lanes_first(warp->live))];
    return fail(RVSIMT_ERROR_STATE, "%s %s; step another warp, or RVSIMT_NEXT_WARP",
                is_main ? "the main thread" : "this warp", reason);
}

static bool can_issue(const Machine *machine, const Warp *warp)
{
    return machine_is_main(machine, warp) != machine_in_launch(machine) &&
           machine_can_run(machine, warp);
}

/* An attempt may end early, for a message or an interrupt, or because all threads are asleep. */
static rvsimt_status issue_one(Run *run, uint64_t number)
{
    Stepper *stepper = run->stepper;
    Machine *machine = run->machine;
    while (!stepper->commit && run_state(run) == RVSIMT_RUNNING) {
        Warp *warp = NULL;
        rvsimt_status status =
            number == RVSIMT_NEXT_WARP ? RVSIMT_OK : find_live_warp(run->session, number, &warp);
        if (status)
            return status;
        machine_step(machine, warp, &stepper->commits->observer);
        g_autoptr(GError) error = NULL;
        if (!run_after_step(run, stepper->commit != NULL, &error))
            return fail_with(error);
        if (!stepper->commit && warp && warp->live && !can_issue(machine, warp) &&
            run_state(run) == RVSIMT_RUNNING)
            return refuse_waiting(machine, warp);
    }
    return RVSIMT_OK;
}

/* The result points into the stepper, so no lane's value is copied. */
static rvsimt_commit describe_commit(Stepper *stepper)
{
    const Commit *commit = stepper->commit;
    for (unsigned i = 0; i < commit->write_count; i++) {
        const RegisterWrite *write = &commit->writes[i];
        stepper->writes[i] = (rvsimt_register_write){write->number, write->lanes, write->values};
    }
    return (rvsimt_commit){
        .warp = stepper->warp,
        .pc = commit->pc,
        .encoding = commit->encoding,
        .length = commit->length,
        .lanes = commit->lanes,
        .user_mode = commit->user_mode,
        .retired = commit->retired,
        .trapped = commit->trapped,
        .waiting = commit->waiting,
        .released = commit->released,
        .writes = stepper->writes,
        .write_count = commit->write_count,
        .access_size = commit->access_size,
        .loading = commit->loading,
        .storing = commit->storing,
        .addresses = commit->addresses,
        .loaded = commit->loaded,
        .stored = commit->stored,
    };
}

rvsimt_status rvsimt_step(rvsimt_machine *machine, uint64_t warp, rvsimt_commit *commit,
                          rvsimt_stop *stop)
{
    ENTER(session, machine);
    rvsimt_status status = struct_check(commit, "rvsimt_commit");
    if (status || (stop && (status = struct_check(stop, "rvsimt_stop"))) ||
        (status = session_check_runnable(session)) || (status = check_not_debugged(session)))
        return status;

    Run *run = session->run;
    if (!run->stepper)
        run->stepper = stepper_new(run->machine);
    run->stepper->commit = NULL;
    status = issue_one(run, warp);

    rvsimt_commit done = run->stepper->commit ? describe_commit(run->stepper) : (rvsimt_commit){0};
    struct_write(commit, &done, sizeof done);
    if (stop) {
        rvsimt_stop result = run_describe_stop(run);
        struct_write(stop, &result, sizeof result);
    }
    return status;
}
