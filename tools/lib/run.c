#include "tools/lib/run.h"

#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <unistd.h>

#include "emu/diagnostics/diagnostics.h"
#include "emu/env/start.h"
#include "emu/observe/report/report.h"
#include "emu/observe/stats.h"
#include "target-riscv-simt/riscv.h"
#include "tools/run/signals.h"

enum {
    SLICE = 1 << 16, /* instructions between looks at signals, outputs and the clock */
    TICK_MICROSECONDS = 100000,
    PATIENCE_MILLISECONDS = 200,
};

/* What watches a run needs it to go in one order. */
static unsigned count_jobs(const Options *options)
{
    cpu_set_t usable;
    if (options->gdb_where || options->trace_path || options->check || options->report_path ||
        options->timing || options->max_instructions != UINT64_MAX)
        return 1;
    if (options->jobs)
        return options->jobs;
    return sched_getaffinity(0, sizeof usable, &usable) ? 1 : MIN(CPU_COUNT(&usable), MAX_JOBS);
}

static Machine *new_machine(const Options *options, char *const *argv, GError **error)
{
    bool gdb_has_stdio = g_strcmp0(options->gdb_where, "stdio") == 0;
    MachineConfig machine = {
        .target = &riscv_simt_target,
        .simd = options->simd,
        .mechanism = options->mechanism,
        .lanes = options->lanes,
        .quantum = options->timing ? 1 : options->quantum,
        .jobs = count_jobs(options),
        .yield = !options->no_yield,
        .shared_sp = options->shared_sp,
        .blames_branches = (options->stats.summary || options->report_path) && !options->gdb_where,
        .debugged = options->gdb_where != NULL,
        .interrupted = &signals.interrupted,
    };
    EnvironmentConfig environment = {
        .argv = argv,
        .envp = environ,
        .boot_warps = options->warps,
        .cpus = options->threads,
        .stdio = {gdb_has_stdio ? -1 : STDIN_FILENO, gdb_has_stdio ? STDERR_FILENO : STDOUT_FILENO,
                  STDERR_FILENO},
        .memory_cap = (uint64_t)options->memory_mib << 20,
        .sandbox = options->sandbox,
    };
    Program *program = program_open(argv[0], &options->image, error);
    return program ? start_program(&machine, &environment, program, error) : NULL;
}

static bool open_output(Output *output, const char *option, const char *path,
                        const Options *options, const char *program, GError **error)
{
    return output_open(output, option, path, &signals.fatal, error) &&
           output_check_spares(output, program, "the program", error) &&
           output_check_spares(output, options->suppress_path, "the file of --suppress", error) &&
           (!output_replaces(output) ||
            output_check_spares(output, "/dev/stdin", "the standard input", error));
}

static bool open_outputs(Run *run, const char *program, GError **error)
{
    const Options *options = run->options;
    Output *trace = &run->trace_output, *stats = &run->stats_output, *report = &run->report_output;
    return open_output(trace, "--trace", options->trace_path, options, program, error) &&
           open_output(stats, "--stats", options->stats.path, options, program, error) &&
           open_output(report, "--report", options->report_path, options, program, error) &&
           output_check_distinct(trace, stats, error) &&
           output_check_distinct(trace, report, error) &&
           output_check_distinct(stats, report, error);
}

/* A reader of stderr that has stalled must not keep rvsimt from ending. */
static bool may_say(Run *run)
{
    if (signals.fatal && !run->is_mute)
        run->is_mute = !blocking_ready(STDERR_FILENO, POLLOUT, PATIENCE_MILLISECONDS);
    return !run->is_mute;
}

static void say(Run *run, const char *text)
{
    output_flush(&run->trace_output, NULL);
    host_flush(run->machine->host);
    if (may_say(run))
        messages_say(&run->messages, run->machine, text);
}

static void warn(void *run, const char *text)
{
    say(run, text);
}

static void hide_progress(void *messages)
{
    messages_hide_progress(messages);
}

Run *run_new(const Options *options, char *const *argv, GError **error)
{
    g_autoptr(Run) run = g_new0(Run, 1);
    run->options = options;
    if (!open_outputs(run, argv[0], error) || !(run->machine = new_machine(options, argv, error)))
        return NULL;
    if (options->check &&
        !(run->checker = checker_new(run->machine, options->suppress_path, error)))
        return NULL;
    run->messages.shows_progress = isatty(STDERR_FILENO) && !options->gdb_where;
    host_on_warning(run->machine->host, warn, run);
    host_before_output(run->machine->host, hide_progress, &run->messages);
    if (run->trace_output.file) {
        output_show_early(&run->trace_output);
        run->trace = trace_new(run->machine, run->trace_output.file);
        run->messages.shows_progress &= !isatty(run->trace_output.fd);
    }
    run->timing = options->timing ? timing_new(run->machine) : NULL;
    run->profile = options->report_path ? profile_new(run->machine) : NULL;
    run->start_time = g_get_monotonic_time();
    return g_steal_pointer(&run);
}

void run_free(Run *run)
{
    g_clear_pointer(&run->machine, machine_free);
    g_clear_pointer(&run->trace, trace_free);
    g_clear_pointer(&run->checker, checker_free);
    g_clear_pointer(&run->timing, timing_free);
    g_clear_pointer(&run->profile, profile_free);
    output_close(&run->report_output);
    output_close(&run->trace_output);
    output_close(&run->stats_output);
    g_free(run);
}

bool run_poll_outputs(Run *run, bool at_once)
{
    int64_t now = g_get_monotonic_time();
    if (at_once || now >= run->next_tick) {
        run->next_tick = now + TICK_MICROSECONDS;
        host_flush(run->machine->host);
        messages_show_progress(&run->messages, run->machine);
    } else if (!run->machine->launch.running) {
        messages_hide_progress(&run->messages);
    }
    return host_check_memory(run->machine->host, NULL) && output_flush(&run->trace_output, NULL) &&
           host_check_output(run->machine->host, NULL);
}

/* Returns the exit status, and in `text` why the run ended unless that was the guest's doing. */
static int run_machine(Run *run, GString *text)
{
    for (uint64_t allowed = run->options->max_instructions;;) {
        uint64_t slice = MIN(allowed, SLICE), left = slice;
        const Stop *stop = machine_run(run->machine, &left);
        allowed -= slice - left;
        if (stop->kind == STOP_EXITED)
            return stop->status;
        diagnose_stop(run->machine, stop, text);
        if (stop->kind == STOP_NOTICE) {
            say(run, text->str);
            g_string_truncate(text, 0);
        } else if (stop->kind != STOP_NONE) {
            return diagnose_status(run->machine, stop);
        }

        if (signals.fatal || !allowed) {
            if (signals.fatal)
                g_string_append(text, signals.fatal == SIGINT ? "interrupted\n" : "terminated\n");
            else
                g_string_append_printf(
                    text, "stopped by --max-insns after %" PRIu64 " warp instructions\n",
                    run->options->max_instructions);
            diagnose_whereabouts(run->machine, text);
            return signals.fatal ? STATUS_SIGNAL_BASE + signals.fatal : STATUS_STUCK;
        }
        signals.interrupted = 0;
        if (!run_poll_outputs(run, false))
            return STATUS_REFUSED;
    }
}

int run_to_end(Run *run, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int status = run_machine(run, text);
    return run_conclude(run, status, text->str, error);
}

static void write_statistics(Run *run, double seconds)
{
    json_t *statistics = stats_to_json(run->machine, seconds);
    if (run->timing)
        timing_add_json(run->timing, statistics);
    if (run->checker)
        checker_add_json(run->checker, statistics);
    json_dumpf(statistics, run->stats_output.file, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', run->stats_output.file);
    json_decref(statistics);
}

static void write_results(Run *run)
{
    double seconds = (double)(g_get_monotonic_time() - run->start_time) / 1e6;
    g_autoptr(GString) text = g_string_new(NULL);
    if (run->options->stats.summary) {
        stats_summarize(run->machine, seconds, text);
        say(run, text->str);
    }
    if (run->timing && (run->options->stats.summary || !run->stats_output.file)) {
        timing_summarize(run->timing, g_string_truncate(text, 0));
        say(run, text->str);
    }
    if (run->stats_output.file)
        write_statistics(run, seconds);
    if (run->profile) {
        report_write(g_string_truncate(text, 0), run->machine, run->profile);
        fputs(text->str, run->report_output.file);
    }
}

/* After any failure, every earlier file stays. */
static bool commit_outputs(Run *run, GError **error)
{
    Output *outputs[] = {&run->trace_output, &run->stats_output, &run->report_output};
    Host *host = run->machine->host;
    bool good = true;
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        good = good && output_flush(outputs[i], error);
    good = good && host_check_output(host, error) && host_check_memory(host, error);
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        if (good || !output_replaces(outputs[i]))
            good &= output_commit(outputs[i], good ? error : NULL);
    }
    return good;
}

int run_conclude(Run *run, int status, const char *text, GError **error)
{
    messages_hide_progress(&run->messages);
    output_flush(&run->trace_output, NULL);
    host_flush_all(run->machine->host);
    if (run->checker)
        checker_report(run->checker, warn, run);
    if (!status && run->checker && checker_found_errors(run->checker))
        status = STATUS_FINDINGS;
    if (*text)
        say(run, text);
    write_results(run);
    g_autoptr(GError) failure = NULL;
    if (commit_outputs(run, &failure) || signals.fatal)
        return status;
    g_propagate_error(error, g_steal_pointer(&failure));
    return STATUS_REFUSED;
}
