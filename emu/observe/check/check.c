#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/observe/check/checker.h"

Action checker_action(const Checker *checker, const char *what, unsigned lane, GuestAddr pc)
{
    const Warp *warp = checker->machine->current;
    return action_in(warp->block->kernel, what, machine_thread_id(checker->machine, warp, lane),
                     pc);
}

uint64_t checker_read_register(const Checker *checker, unsigned lane, unsigned number)
{
    const Machine *machine = checker->machine;
    uint64_t value = 0;
    machine->target->debug->read_register(machine->current->cpu, lane, number, &value);
    return machine->isa.xlen == 32 ? (uint32_t)value : value;
}

bool checker_has_seen(Checker *checker)
{
    const Machine *machine = checker->machine;
    if (checker_is_replaying(checker))
        return true;
    if (checker->stopped != machine->current)
        return false;
    checker->stopped = NULL;
    return checker->stopped_at == machine->target->issued(machine->current->cpu);
}

ProbeVerdict checker_verdict(Checker *checker)
{
    const Machine *machine = checker->machine;
    if (machine->stop.kind != STOP_NOTICE)
        return PROBE_CONTINUE;
    checker->stopped = machine->current;
    checker->stopped_at = machine->target->issued(machine->current->cpu);
    return PROBE_STOP;
}

static int compare_addresses(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) -
           (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

static void note_refusal(void *context, unsigned lane, int error)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    GuestAddr pc = machine->target->active_path(machine->current->cpu).pc;
    if (!host_is_replaying(machine->host))
        findings_add(
            &checker->findings,
            (FindingReport){FINDING_REFUSED_LAUNCH,
                            {checker_action(checker, "launch", lane, pc)},
                            g_strdup_printf("(%s)", g_strerror(-error)),
                            "the kernel has not run: check the sizes, and the result of the call"});
}

static void note_hosts_finding(void *checker, const char *kind, uint64_t caller, const char *text,
                               bool is_error)
{
    findings_add_hosts(&((Checker *)checker)->findings, kind, caller, text, is_error);
}

static void add_probe(Checker *checker, Probe *probe, unsigned classes,
                      ProbeVerdict (*hit)(void *, GuestAddr, LaneMask))
{
    *probe = (Probe){.hit = hit, .context = checker, .classes = classes, .warps_only = true};
    probes_add(&checker->machine->probes, probe);
}

static bool has_lines(const Machine *machine)
{
    GuestAddr main;
    return program_find_symbol(machine->program, "main", &main, NULL) &&
           debuginfo_source_line(machine->debug_info, main).file;
}

static void watch_free(void *watch)
{
    watch_clear(watch);
    g_free(watch);
}

static void note_released(void *context, GuestAddr start, uint64_t size)
{
    Checker *checker = context;
    allocations_forget(checker, start, size);
    code_forget(&checker->code, start, size);
}

static void note_bank(void *context, GuestAddr start, uint64_t size, unsigned from, unsigned to)
{
    shadow_switch_bank(&((Checker *)context)->shadow, start, size, from, to);
}

static void add_probes(Checker *checker)
{
    Machine *machine = checker->machine;
    checker->access_probe = (Probe){.access = accesses_check,
                                    .context = checker,
                                    .classes = PROBE_LOADS | PROBE_STORES | PROBE_FENCES};
    probes_add(&machine->probes, &checker->access_probe);
    add_probe(checker, &checker->collective_probe, PROBE_COLLECTIVES,
              synchronisation_check_collective);
    add_probe(checker, &checker->barrier_probe, PROBE_BARRIERS, synchronisation_check_arrival);
    add_probe(checker, &checker->hint_probe, PROBE_HINTS, hints_note);
    checker->step_probe = (Probe){.hit = steps_note, .context = checker, .selects = steps_select};
    probes_add(&machine->probes, &checker->step_probe);
}

Checker *checker_new(Machine *machine, const char *suppressions, GError **error)
{
    if (!machine->environment.has_grid && !has_lines(machine)) {
        error_set(error, ERROR_OPTION,
                  "--check tells a Linux program's code from its libraries' by the line tables, "
                  "and %s has none for main; build it with -g",
                  machine->program->path);
        return NULL;
    }
    Checker *checker = g_new0(Checker, 1);
    checker->machine = machine;
    checker->allocations = g_tree_new_full(compare_addresses, NULL, NULL, g_free);
    checker->watches = g_ptr_array_new_with_free_func(watch_free);
    checker->follows_origins = !machine->program || machine->program->kind == PROGRAM_RVSIMT;
    const DebugTarget *debug = machine->target->debug;
    checker->fixed_registers =
        1U << debug->sp | 1U << debug->global_pointer | 1U << debug->thread_pointer;
    code_init(&checker->code);
    pointers_begin_warp(checker, &checker->main);
    checker->host_copies = g_array_new(FALSE, FALSE, sizeof(HostCopy));
    checker->concurrent_copies = g_array_new(FALSE, FALSE, sizeof(HostCopy));
    shadow_init(&checker->shadow);
    order_init(&checker->order);
    if (!findings_init(&checker->findings, machine, calls_backtrace, checker, suppressions,
                       error)) {
        checker_free(checker);
        return NULL;
    }
    add_probes(checker);
    machine->memory->on_write = objects_note_host_write;
    machine->memory->write_context = checker;
    checker->observer = (Observer){.launch_began = watches_begin_launch,
                                   .launch_refused = note_refusal,
                                   .host_found = note_hosts_finding,
                                   .thread_cloned = synchronisation_note_clone,
                                   .thread_exiting = synchronisation_note_exit,
                                   .barrier_passed = synchronisation_note_barrier,
                                   .warps_met = lockstep_note_meeting,
                                   .heap_note = allocations_note,
                                   .host_allocated = allocations_note_host,
                                   .host_restricted = allocations_restrict,
                                   .host_released = note_released,
                                   .host_copying = host_copies_note,
                                   .bank_switched = note_bank,
                                   .context = checker};
    machine_add_observer(machine, &checker->observer);
    if (machine->launch.running) /* in boot mode */
        watches_begin_launch(checker);
    if (machine->environment.has_grid)
        residency_open_shared_span(machine);
    return checker;
}

void checker_free(Checker *checker)
{
    watches_end_orders(checker);
    g_ptr_array_unref(checker->watches);
    watch_clear(&checker->main);
    g_free(checker->result.shares);
    code_clear(&checker->code);
    findings_clear(&checker->findings);
    order_clear(&checker->order);
    shadow_clear(&checker->shadow);
    g_array_unref(checker->host_copies);
    g_array_unref(checker->concurrent_copies);
    g_tree_unref(checker->allocations);
    g_free(checker);
}

bool checker_found_errors(const Checker *checker)
{
    return findings_hold_errors(&checker->findings);
}

void checker_report(const Checker *checker, void (*say)(void *context, const char *text),
                    void *context)
{
    bool has_forgotten = checker->order.has_forgotten || checker->shadow.groups.has_forgotten;
    g_autofree char *what =
        checker->machine->environment.has_grid
            ? g_strdup_printf("the races, memory accesses, barriers and collectives of %" PRIu64
                              " launch%s",
                              checker->launches, checker->launches == 1 ? "" : "es")
            : g_strdup("the races and static variables of the code that has line tables, but not "
                       "at the heap's bounds");
    g_autofree char *ending = g_strdup_printf(
        "\n  it looked at %s%s", what,
        has_forgotten ? "\n  it ran out of room and forgot some accesses, so it may have missed a "
                        "race; try a smaller input"
                      : "");
    findings_report(&checker->findings, ending, say, context);
}

void checker_add_json(const Checker *checker, json_t *statistics)
{
    json_object_set_new(statistics, "findings", findings_to_json(&checker->findings));
}
