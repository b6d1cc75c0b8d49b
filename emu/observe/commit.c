#include "emu/observe/commit.h"

static void issuing(void *context, const Warp *warp)
{
    const CommitObserver *commits = context;
    const Machine *machine = commits->machine;
    machine->target->debug->commits->begin(commits->recorder, machine_engine(machine, warp),
                                           warp->cpu);
}

static void issued(void *context, const Warp *warp, const Event *event)
{
    const CommitObserver *commits = context;
    const CommitTarget *target = commits->machine->target->debug->commits;
    bool exited = commits->machine->stop.kind == STOP_EXITED;
    if (event)
        commits->handler(commits->context, warp,
                         target->finish(commits->recorder, warp->cpu, event, exited));
    else
        target->cancel(commits->recorder, warp->cpu);
}

CommitObserver *commit_observer_new(const Machine *machine, CommitHandler *handler, void *context)
{
    CommitObserver *commits = g_new(CommitObserver, 1);
    *commits = (CommitObserver){
        .observer = {.issuing = issuing, .issued = issued, .context = commits},
        .machine = machine,
        .recorder = machine->target->debug->commits->recorder_new(),
        .handler = handler,
        .context = context,
    };
    return commits;
}

void commit_observer_free(CommitObserver *commits)
{
    g_free(commits->recorder);
    g_free(commits);
}
