/* rvsimt: runs a program, and says how that ended. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "emu/diagnostics/diagnostics.h"
#include "emu/error.h"
#include "emu/observe/stats.h"
#include "emu/observe/trace.h"
#include "target-riscv-simt/riscv.h"
#include "tools/run/messages.h"
#include "tools/run/options.h"
#include "tools/run/output.h"

enum {
    STATUS_REFUSED = 125,
    SLICE = 1 << 16, /* instructions between looks at signals, outputs and the clock */
    TICK_MICROSECONDS = 100000,
};

typedef struct {
    const Options *options;
    Machine *machine;
    Output *trace, *stats;
    Messages messages;
    int64_t start_time, next_tick;
} Run;

static volatile sig_atomic_t caught_signal;

static void catch_signal(int number)
{
    caught_signal = number;
}

/* Without SA_RESTART, so that a guest's blocking call ends too. A signal that the parent ignores,
 * as under nohup, stays ignored. */
static void handle_signals(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++) {
        struct sigaction old, action = {.sa_handler = catch_signal};
        if (sigaction(stopping[i], NULL, &old) == 0 &&
            (old.sa_handler != SIG_IGN || stopping[i] != SIGHUP))
            sigaction(stopping[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* Else the next file to be opened would get rvsimt's messages. */
static void occupy_standard_descriptors(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

static void say(Run *run, const GString *text)
{
    output_flush(run->trace, NULL);
    host_flush(run->machine->host);
    messages_say(&run->messages, run->machine, text->str);
}

static void hide_progress(void *messages)
{
    messages_hide_progress(messages);
}

/* Keeps what the user sees current. Fails if an output cannot be written. */
static bool tend_outputs(Run *run)
{
    int64_t now = g_get_monotonic_time();
    if (now >= run->next_tick) {
        run->next_tick = now + TICK_MICROSECONDS;
        host_flush(run->machine->host);
        messages_show_progress(&run->messages, run->machine);
    } else if (!run->machine->launch.running) {
        messages_hide_progress(&run->messages);
    }
    return output_flush(run->trace, NULL) && host_check_output(run->machine->host, NULL);
}

/* Returns the exit status, and in `text` why the run ended unless that was the guest's doing. */
static int run_to_end(Run *run, GString *text)
{
    for (uint64_t allowed = run->options->max_instructions;;) {
        uint64_t slice = MIN(allowed, SLICE), left = slice;
        const Stop *stop = machine_run(run->machine, &left);
        allowed -= slice - left;
        if (stop->kind == STOP_EXITED)
            return stop->status;
        diagnose_stop(run->machine, stop, text);
        if (stop->kind == STOP_LOCKSTEP) {
            say(run, text);
            g_string_truncate(text, 0);
        } else if (stop->kind != STOP_NONE) {
            return diagnose_status(run->machine, stop);
        }

        if (caught_signal || !allowed) {
            if (caught_signal)
                g_string_append(text, caught_signal == SIGINT ? "interrupted\n" : "terminated\n");
            else
                g_string_append_printf(
                    text, "stopped by --max-insns after %" PRIu64 " warp instructions\n",
                    run->options->max_instructions);
            diagnose_whereabouts(run->machine, text);
            return caught_signal ? STATUS_SIGNAL_BASE + caught_signal : STATUS_STUCK;
        }
        if (!tend_outputs(run))
            return STATUS_REFUSED;
    }
}

static void report_statistics(Run *run)
{
    double seconds = (double)(g_get_monotonic_time() - run->start_time) / 1e6;
    g_autoptr(GString) text = g_string_new(NULL);
    if (run->options->stats.summary) {
        stats_summarize(run->machine, seconds, text);
        say(run, text);
    }
    if (run->stats->file) {
        stats_to_json(run->machine, seconds, g_string_truncate(text, 0));
        output_begin(run->stats);
        fputs(text->str, run->stats->file);
    }
}

static int run_and_report(Run *run, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    run->start_time = g_get_monotonic_time();
    int status = run_to_end(run, text);
    messages_hide_progress(&run->messages);
    output_flush(run->trace, NULL);
    host_flush_all(run->machine->host);
    if (text->len)
        say(run, text);
    report_statistics(run);
    if (caught_signal)
        return status;
    bool written = output_flush(run->trace, error) && output_flush(run->stats, error) &&
                   host_check_output(run->machine->host, error);
    return written ? status : STATUS_REFUSED;
}

static Machine *new_machine(const Options *options, GError **error)
{
    return machine_new(
        &(MachineConfig){
            .target = &riscv_simt_target,
            .simd = options->simd,
            .mechanism = options->mechanism,
            .lanes = options->lanes,
            .boot_warps = options->warps,
            .quantum = options->quantum,
            .yield = !options->no_yield,
            .argv = options->guest_argv,
            .envp = environ,
            .stdio = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
            .interrupted = &caught_signal,
        },
        error);
}

static int run_program(const Options *options, GError **error)
{
    g_auto(Output) trace_output = {0}, stats_output = {0};
    g_autoptr(Trace) trace = NULL;
    if (!output_open(&trace_output, "--trace", options->trace_path, error) ||
        !output_open(&stats_output, "--stats", options->stats.path, error) ||
        !output_check_distinct(&trace_output, &stats_output, error))
        return STATUS_REFUSED;
    g_autoptr(Machine) machine = new_machine(options, error);
    if (!machine)
        return STATUS_REFUSED;

    Run run = {options, machine, &trace_output, &stats_output,
               .messages.shows_progress = isatty(STDERR_FILENO)};
    host_before_output(machine->host, hide_progress, &run.messages);
    if (trace_output.file) {
        output_begin(&trace_output);
        trace = trace_new(machine, trace_output.file);
        run.messages.shows_progress &= !isatty(fileno(trace_output.file));
    }
    handle_signals();
    return run_and_report(&run, error);
}

static int print(const char *text, GError **error)
{
    if (fputs(text, stdout) >= 0 && fflush(stdout) == 0)
        return 0;
    error_set(error, "cannot write to standard output: %s", g_strerror(errno));
    return STATUS_REFUSED;
}

static int obey(int argc, char **argv, GError **error)
{
    Options options;
    if (!options_parse(&options, argc, argv, error))
        return STATUS_REFUSED;
    if (options.help) {
        g_autofree char *help = options_help();
        return print(help, error);
    }
    return options.version ? print("rvsimt " RVSIMT_VERSION "\n", error)
                           : run_program(&options, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    occupy_standard_descriptors();
    int status = obey(argc, argv, &error);
    if (error)
        fprintf(stderr, "rvsimt: %s\n", error->message);
    return status;
}
