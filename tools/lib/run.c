/* Sets a run up as the options say, and looks after its outputs. */
#include "tools/lib/run.h"

#include <sched.h>
#include <unistd.h>

#include "target-riscv-simt/riscv.h"

enum { TICK_MICROSECONDS = 100000 };

/* ---- Setting up ---- */

static const char *path_for(const InstrumentKind *kind, const Options *options)
{
    return kind->file_option ? options_output_path(options, kind->file_option) : NULL;
}

static bool check_spares_inputs(const Run *run, const Output *output, GError **error)
{
    g_autofree char *input = g_strdup_printf("/proc/self/fd/%d", run->session->stdio[0]);
    return output_check_spares(output, run->session->program.path, "the program", error) &&
           output_check_spares(output, run->options->suppress_path, "the file of --suppress",
                               error) &&
           (!output_replaces(output) ||
            output_check_spares(output, input, "the standard input", error));
}

/* Lists the instruments that are wanted, and opens their files. */
static bool choose_instruments(Run *run, GError **error)
{
    run->instruments = g_new0(Instrument, instrument_kind_count);
    for (size_t i = 0; i < instrument_kind_count; i++) {
        const InstrumentKind *kind = &instrument_kinds[i];
        const char *path = path_for(kind, run->options);
        if (kind->is_wanted ? !kind->is_wanted(run->options) : !path)
            continue;
        Instrument *instrument = &run->instruments[run->instrument_count++];
        instrument->kind = kind;
        if (!output_open(&instrument->output, kind->file_option, path,
                         &run->session->interrupts->fatal, error) ||
            (path && !check_spares_inputs(run, &instrument->output, error)))
            return false;
    }
    FOR_EACH_INSTRUMENT (later, run) {
        for (const Instrument *earlier = run->instruments; earlier < later; earlier++) {
            if (!output_check_distinct(&earlier->output, &later->output, error))
                return false;
        }
    }
    return true;
}

static unsigned count_jobs(const Run *run)
{
    const Options *options = run->options;
    bool needs_order = options->gdb_where || options->max_instructions != UINT64_MAX;
    FOR_EACH_INSTRUMENT (instrument, run)
        needs_order |= instrument->kind->needs_order;
    if (needs_order || options->jobs)
        return needs_order ? 1 : options->jobs;
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) ? 1 : MIN(CPU_COUNT(&usable), MAX_JOBS);
}

static Machine *new_machine(const Run *run, Starter *start, void *context, GError **error)
{
    Session *session = run->session;
    const Options *options = run->options;
    MachineConfig machine = {
        .target = &riscv_simt_target,
        .simd = options->simd,
        .jit = options->jit,
        .mechanism = options->mechanism,
        .dialect = session->dialect,
        .name_caller = session->name_caller,
        .caller_context = session->messages.context,
        .lanes = options->lanes,
        .quantum = options->timing ? 1 : options->quantum,
        .jobs = count_jobs(run),
        .adapts = options->lockstep == LOCKSTEP_AUTO && !options->mechanism &&
                  !options->shared_sp && !options->no_yield,
        .yield = !options->no_yield,
        .shared_sp = options->shared_sp,
        .blames_branches = (options->stats.summary || options->report_path) && !options->gdb_where,
        .debugged = options->gdb_where != NULL,
        .interrupted = &session->interrupts->interrupted,
    };
    EnvironmentConfig environment = {
        .isa = options->isa.xlen ? &options->isa : NULL,
        .boot_warps = options->warps,
        .vortex_cores = options->cores,
        .cpus = options->threads,
        .may_leave_lockstep =
            options->lockstep == LOCKSTEP_AUTO ||
            (options->lockstep == LOCKSTEP_NOT_GIVEN && !options->implies_lockstep),
        .mingles_threads = options->check && options->lanes == DEFAULT_LANES &&
                           options->quantum == DEFAULT_QUANTUM && !options->mechanism &&
                           !options->timing && options->lockstep != LOCKSTEP_ALWAYS,
        .stdio = {session->stdio[0], session->stdio[1], session->stdio[2]},
        .memory_cap = (uint64_t)options->memory_mib << 20,
        .sandbox = options->sandbox,
        .sysroot = options->sysroot,
        .inbox = &session->interrupts->inbox,
    };
    return start(session, &machine, &environment, context, error);
}

static void hide_progress(void *messages)
{
    messages_hide_progress(messages);
}

/* A progress line would garble a terminal that gdb or an instrument writes to. */
static void set_up_console(Run *run)
{
    Messages *messages = &run->session->messages;
    messages->shows_progress =
        messages->wants_progress && isatty(STDERR_FILENO) && !run->options->gdb_where;
    FOR_EACH_INSTRUMENT (instrument, run) {
        if (instrument->kind->streams) {
            output_show_early(&instrument->output);
            messages->shows_progress &= !isatty(instrument->output.fd);
        }
    }
    host_on_warning(run->machine->host, run_say, run);
    host_before_output(run->machine->host, hide_progress, messages);
}

Run *run_new(Session *session, Starter *start, void *context, GError **error)
{
    g_autoptr(Run) run = g_new(Run, 1);
    *run = (Run){.session = session,
                 .options = &session->options,
                 .allowed = session->options.max_instructions,
                 .reason = g_string_new(NULL)};
    if (!choose_instruments(run, error) ||
        !(run->machine = new_machine(run, start, context, error)))
        return NULL;
    FOR_EACH_INSTRUMENT (instrument, run) {
        if (instrument->kind->attach && !instrument->kind->attach(run, instrument, error))
            return NULL;
    }
    set_up_console(run);
    run->start_time = g_get_monotonic_time();
    return g_steal_pointer(&run);
}

void run_free(Run *run)
{
    g_clear_pointer(&run->machine, machine_free);
    g_clear_pointer(&run->stepper, stepper_free);
    FOR_EACH_INSTRUMENT (instrument, run) {
        if (instrument->state && instrument->kind->free)
            instrument->kind->free(instrument);
        output_close(&instrument->output);
    }
    g_free(run->instruments);
    g_string_free(run->reason, TRUE);
    g_free(run);
}

/* ---- While it runs ---- */

static bool flush_streams(Run *run, GError **error)
{
    bool good = true;
    FOR_EACH_INSTRUMENT (instrument, run) {
        if (instrument->kind->streams)
            good &= output_flush(&instrument->output, good ? error : NULL);
    }
    return good;
}

void run_say(void *context, const char *text)
{
    Run *run = context;
    flush_streams(run, NULL);
    host_flush(run->machine->host);
    messages_say(run->session, text);
}

bool run_poll(Run *run, bool at_once, GError **error)
{
    Messages *messages = &run->session->messages;
    Host *host = run->machine->host;
    int64_t now = g_get_monotonic_time();
    run->unpolled = 0;
    if (at_once || now >= run->next_tick) {
        run->next_tick = now + TICK_MICROSECONDS;
        host_flush(host);
        messages_show_progress(messages, run->machine);
    } else if (!machine_in_launch(run->machine)) {
        messages_hide_progress(messages);
    }
    return host_check_memory(host, error) && flush_streams(run, error) &&
           host_check_output(host, error);
}

/* ---- The end ---- */

/* After any failure, every earlier file stays. */
static bool commit_outputs(Run *run, GError **error)
{
    Host *host = run->machine->host;
    bool good = true;
    FOR_EACH_INSTRUMENT (instrument, run)
        good = good && output_flush(&instrument->output, error);
    good = good && host_check_output(host, error) && host_check_memory(host, error);
    FOR_EACH_INSTRUMENT (instrument, run) {
        if (good || !output_replaces(&instrument->output))
            good &= output_commit(&instrument->output, good ? error : NULL);
    }
    return good;
}

int run_conclude(Run *run, GError **error)
{
    rvsimt_stop stop = run_describe_stop(run);
    messages_hide_progress(&run->session->messages);
    flush_streams(run, NULL);
    host_flush_all(run->machine->host);
    FOR_EACH_INSTRUMENT (instrument, run) {
        if (instrument->kind->judge && instrument->kind->judge(run, instrument))
            stop.exit_status = stop.exit_status ?: STATUS_FINDINGS;
    }
    /* A host that launches kernels has heard of each stop from rvsimt_run, and dealt with it. */
    if (*stop.message && run->session->program.path)
        run_say(run, stop.message);

    run->seconds = (double)(g_get_monotonic_time() - run->start_time) / 1e6;
    FOR_EACH_INSTRUMENT (instrument, run) {
        if (instrument->kind->conclude)
            instrument->kind->conclude(run, instrument);
    }
    g_autoptr(GError) failure = NULL;
    if (commit_outputs(run, &failure) || run->session->interrupts->fatal)
        return stop.exit_status;
    g_propagate_error(error, g_steal_pointer(&failure));
    return STATUS_REFUSED;
}
