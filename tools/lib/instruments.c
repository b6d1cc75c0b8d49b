#include "tools/lib/instruments.h"

#include <errno.h>

#include "emu/observe/check/check.h"
#include "emu/observe/commit_log.h"
#include "emu/observe/report/report.h"
#include "emu/observe/signature.h"
#include "emu/observe/stats.h"
#include "emu/observe/timing.h"
#include "emu/observe/trace.h"
#include "emu/observe/traffic_stats.h"
#include "tools/lib/run.h"

/* ---- --check ---- */

static bool wants_checker(const Options *options)
{
    return options->check;
}

static bool attach_checker(Run *run, Instrument *instrument, GError **error)
{
    return (instrument->state = checker_new(run->machine, run->options->suppress_path, error));
}

static bool report_findings(Run *run, Instrument *instrument)
{
    checker_report(instrument->state, run_say, run);
    return checker_found_errors(instrument->state);
}

static void add_findings(Instrument *instrument, json_t *statistics)
{
    checker_add_json(instrument->state, statistics);
}

static void free_checker(Instrument *instrument)
{
    checker_free(instrument->state);
}

/* ---- --trace ---- */

static bool attach_trace(Run *run, Instrument *instrument, GError **error G_GNUC_UNUSED)
{
    return (instrument->state = trace_new(run->machine, instrument->output.file));
}

static void free_trace(Instrument *instrument)
{
    trace_free(instrument->state);
}

/* ---- --log-commits ---- */

static bool attach_commit_log(Run *run, Instrument *instrument, GError **error G_GNUC_UNUSED)
{
    return (instrument->state = commit_log_new(run->machine, instrument->output.file));
}

static void free_commit_log(Instrument *instrument)
{
    commit_log_free(instrument->state);
}

/* ---- --signature ---- */

static bool attach_signature(Run *run, Instrument *instrument, GError **error)
{
    instrument->state = g_new(Signature, 1);
    return signature_find(run->machine, instrument->state, error);
}

static void write_signature(Run *run, Instrument *instrument)
{
    if (signature_write(run->machine, instrument->state, instrument->output.file))
        return;
    run_say(run, "the program has unmapped its signature; keep that memory to the end\n");
    instrument->output.failure = EFAULT;
}

static void free_signature(Instrument *instrument)
{
    g_free(instrument->state);
}

/* ---- --stats ---- */

static bool wants_summary(const Options *options)
{
    return options->stats.summary;
}

static void say_summary(Run *run, Instrument *instrument G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new(NULL);
    stats_summarize(run->machine, run->seconds, text);
    run_say(run, text->str);
}

static void write_statistics(Run *run, Instrument *instrument)
{
    json_t *statistics = stats_to_json(run->machine, run->seconds);
    for (size_t i = run->instrument_count; i--;) {
        Instrument *other = &run->instruments[i];
        if (other->kind->add_json)
            other->kind->add_json(other, statistics);
    }
    json_dumpf(statistics, instrument->output.file, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', instrument->output.file);
    json_decref(statistics);
}

/* ---- --timing ---- */

static bool wants_timing(const Options *options)
{
    return options->timing;
}

static bool attach_timing(Run *run, Instrument *instrument, GError **error G_GNUC_UNUSED)
{
    return (instrument->state = timing_new(run->machine));
}

static void say_timing(Run *run, Instrument *instrument)
{
    if (run->options->stats.path && !run->options->stats.summary)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    timing_summarize(instrument->state, text);
    run_say(run, text->str);
}

static void add_timing(Instrument *instrument, json_t *statistics)
{
    timing_add_json(instrument->state, statistics);
}

static void free_timing(Instrument *instrument)
{
    timing_free(instrument->state);
}

/* ---- --report ---- */

static bool attach_profile(Run *run, Instrument *instrument, GError **error G_GNUC_UNUSED)
{
    return (instrument->state = profile_new(run->machine));
}

static void write_report(Run *run, Instrument *instrument)
{
    g_autoptr(GString) html = g_string_new(NULL);
    report_write(html, run->machine, instrument->state);
    fputs(html->str, instrument->output.file);
    if (!run->options->stats.summary)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    traffic_summarize(profile_conclude(instrument->state), text);
    run_say(run, text->str);
}

static void add_traffic(Instrument *instrument, json_t *statistics)
{
    traffic_add_json(profile_conclude(instrument->state), statistics);
}

static void free_profile(Instrument *instrument)
{
    profile_free(instrument->state);
}

/* ---- The table ---- */

const InstrumentKind instrument_kinds[] = {
    {
        .is_wanted = wants_checker,
        .needs_order = true,
        .attach = attach_checker,
        .judge = report_findings,
        .add_json = add_findings,
        .free = free_checker,
    },
    {
        .file_option = "--trace",
        .streams = true,
        .needs_order = true,
        .attach = attach_trace,
        .free = free_trace,
    },
    {
        .file_option = "--log-commits",
        .streams = true,
        .needs_order = true,
        .attach = attach_commit_log,
        .free = free_commit_log,
    },
    {
        .file_option = "--signature",
        .attach = attach_signature,
        .conclude = write_signature,
        .free = free_signature,
    },
    {
        .is_wanted = wants_summary,
        .conclude = say_summary,
    },
    {
        .is_wanted = wants_timing,
        .needs_order = true,
        .attach = attach_timing,
        .conclude = say_timing,
        .add_json = add_timing,
        .free = free_timing,
    },
    {
        .file_option = "--stats",
        .conclude = write_statistics,
    },
    {
        .file_option = "--report",
        .needs_order = true,
        .attach = attach_profile,
        .conclude = write_report,
        .add_json = add_traffic,
        .free = free_profile,
    },
};

const size_t instrument_kind_count = G_N_ELEMENTS(instrument_kinds);
