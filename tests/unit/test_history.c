/* Runs guests/eventful.c once, noting what the machine looked like at many moments, and then goes
 * back to them. */
#include "emu/env/start.h"
#include "emu/history/history.h"

#include <fcntl.h>
#include <unistd.h>

#include "emu/observe/trace.h"
#include "target-riscv-simt/riscv.h"
#include "tests/unit/runner.h"

#define ROUND(letter) "block block block " letter "\n"
#define INPUT "abc"
#define OUTPUT ROUND("a") ROUND("b") ROUND("c")

enum { MIB = 1 << 20, AMPLE = 256 * MIB, SLICE = 4999, LANES = 8, EXIT_STATUS = 3 };

typedef struct {
    uint64_t time, fingerprint;
} Moment;

typedef struct {
    Machine *machine;
    History *history;
    GArray *moments;
    char *argv[2], *envp[1];
    volatile sig_atomic_t interrupted;
    int input, output;
} Run;

static char *build_guest(unsigned xlen)
{
    char *path = g_strdup_printf("eventful%u", xlen);
    g_autofree char *source = g_build_filename(g_getenv("UNIT_GUESTS"), "eventful.c", NULL);
    const char *argv[] = {g_getenv("RVSIMT_CC"),        source, "-o", path,
                          xlen == 64 ? "--rv64" : NULL, NULL};
    int status = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
        (!g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL) ||
         status))
        g_error("cannot build %s", source);
    return path;
}

static Run *run_new(unsigned xlen, uint64_t limit)
{
    write_file("in", INPUT, -1);
    write_file("out", "", 0);
    write_file("log", "", 0);
    Run *run = g_new0(Run, 1);
    run->argv[0] = build_guest(xlen);
    run->input = open("in", O_RDONLY);
    run->output = open("out", O_WRONLY);
    MachineConfig machine = {.target = &riscv_simt_target,
                             .lanes = LANES,
                             .quantum = 500,
                             .yield = true,
                             .interrupted = &run->interrupted};
    EnvironmentConfig environment = {
        .argv = run->argv, .envp = run->envp, .stdio = {run->input, run->output, -1}};
    run->machine =
        start_program(&machine, &environment, program_open(run->argv[0], NULL, NULL), NULL);
    run->history = history_new(run->machine, limit, NULL);
    run->moments = g_array_new(FALSE, FALSE, sizeof(Moment));
    return run;
}

static void run_free(Run *run)
{
    close(run->input);
    close(run->output);
    history_free(run->history);
    machine_free(run->machine);
    g_array_unref(run->moments);
    g_free(run->argv[0]);
    g_free(run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

static void mix(uint64_t *sum, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *sum = (*sum ^ *sum >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
}

static void mix_memory(uint64_t *sum, const Memory *memory, GuestAddr start, GuestAddr end)
{
    g_autofree uint64_t *words = g_malloc0(end - start + sizeof *words);
    CU_ASSERT(memory_peek(memory, start, words, end - start));
    mix(sum, &start, 1);
    mix(sum, words, (end - start) / sizeof *words);
}

static void mix_warp(uint64_t *sum, const Machine *machine, const Warp *warp)
{
    Path paths[MAX_LANES];
    for (unsigned i = machine->target->runnable_paths(warp->cpu, paths); i-- > 0;)
        mix(sum, (uint64_t[]){paths[i].pc, paths[i].lanes, warp->at_barrier}, 3);
    FOR_EACH_LANE (lane, warp->live) {
        uint64_t registers[UNWIND_REGISTERS], sp;
        machine->target->read_registers(warp->cpu, lane, registers);
        mix(sum, registers, UNWIND_REGISTERS);
        sp = registers[2];
        if (memory_allows(machine->memory, sp - 64, 128, 0))
            mix_memory(sum, machine->memory, sp - 64, sp + 64);
    }
}

/* Of what a debugger could see. The far reaches of the main stack are left out for speed. */
static uint64_t fingerprint(const Machine *machine)
{
    uint64_t sum = machine->launch.counters.thread_instructions;
    const GArray *regions = machine->memory->regions;
    for (guint i = 0; i < regions->len; i++) {
        Region region = g_array_index(regions, Region, i);
        mix_memory(&sum, machine->memory, region.end - MIN(region.end - region.start, MIB / 2),
                   region.end);
    }
    mix_warp(&sum, machine, &machine->main);
    FOR_EACH_WARP (warp, machine)
        mix_warp(&sum, machine, warp);
    return sum;
}

static void note_moment(Run *run)
{
    Moment moment = {history_now(run->history), fingerprint(run->machine)};
    g_array_append_val(run->moments, moment);
}

static void run_until(Run *run, uint64_t time)
{
    while (history_now(run->history) < time && run->machine->stop.kind <= STOP_NOTICE)
        history_run(run->history, &(uint64_t){time - history_now(run->history)});
}

/* `meddle` is called after each slice, unless it is NULL. */
static void run_to_end(Run *run, void (*meddle)(Run *run))
{
    while (run->machine->stop.kind <= STOP_NOTICE) {
        run_until(run, history_now(run->history) + SLICE);
        if (meddle)
            meddle(run);
        note_moment(run);
    }
    CHECK_EQUAL(run->machine->stop.kind, STOP_EXITED);
    CHECK_EQUAL(run->machine->stop.status, EXIT_STATUS);
}

static void check_moment(Run *run, guint index)
{
    Moment moment = g_array_index(run->moments, Moment, index);
    run_until(run, moment.time);
    CHECK_EQUAL(history_now(run->history), moment.time);
    CHECK_EQUAL(fingerprint(run->machine), moment.fingerprint);
}

static void revisit(Run *run, guint index)
{
    history_rewind(run->history, g_array_index(run->moments, Moment, index).time);
    check_moment(run, index);
}

static void replay_all(Run *run)
{
    history_rewind(run->history, 0);
    CHECK_EQUAL(history_now(run->history), 0);
    for (guint i = 0; i < run->moments->len; i++)
        check_moment(run, i);
    CU_ASSERT(!history_in_past(run->history));
}

static void check_files(Run *run)
{
    host_flush_all(run->machine->host);
    g_autofree char *output = read_file("out", NULL), *log = read_file("log", NULL);
    CHECK_STRING(output, OUTPUT);
    CHECK_STRING(log, INPUT);
}

static void a_replay_repeats_the_run_but_not_its_output(void)
{
    for (unsigned xlen = 32; xlen <= 64; xlen *= 2) {
        g_autoptr(Run) run = run_new(xlen, AMPLE);
        run_to_end(run, NULL);
        CU_ASSERT(run->moments->len > 20 && run->machine->progress.lockstep_hangs);
        replay_all(run);
        CHECK_EQUAL(run->machine->stop.kind, STOP_EXITED);
        check_files(run);
    }
}

static void mark(Run *run)
{
    if (run->moments->len % 3 == 0)
        history_mark(run->history);
}

static void moments_can_be_visited_in_any_order(void)
{
    g_autoptr(Run) run = run_new(32, AMPLE);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    run_to_end(run, mark);
    for (int visit = 0; visit < 60; visit++) {
        revisit(run, (guint)g_rand_int_range(random, 0, (gint32)run->moments->len));
        if (g_rand_boolean(random))
            history_mark(run->history);
    }
    replay_all(run);
    check_files(run);
}

static void step_back_and_forth(Run *run)
{
    uint64_t now = history_now(run->history);
    history_rewind(run->history, now - MIN(now, 2 * SLICE));
    CU_ASSERT(history_in_past(run->history));
    run_until(run, now);
}

static void a_run_goes_on_from_the_end_of_a_replay(void)
{
    g_autoptr(Run) run = run_new(64, AMPLE);
    run_to_end(run, step_back_and_forth);
    check_files(run);
}

static void a_replay_writes_no_trace(void)
{
    g_autoptr(Trace) trace = NULL;
    g_autoptr(Run) run = run_new(32, AMPLE);
    FILE *file = fopen("trace", "w");
    trace = trace_new(run->machine, file);
    run_until(run, 100);
    history_rewind(run->history, 0);
    run_until(run, 150);
    fclose(file);
    g_autofree char *text = read_file("trace", NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    CHECK_EQUAL(g_strv_length(lines) - 1, 150);
}

static GuestAddr unused_word(const Run *run)
{
    return memory_main_stack_top(run->machine->memory) - MIB / 4;
}

static void write_word(Run *run, uint64_t value)
{
    history_edit(run->history);
    memory_poke(run->machine->memory, unused_word(run), &value, sizeof value);
}

static void write_and_steer(Run *run)
{
    Scheduler *scheduler = &run->machine->scheduler;
    if (run->moments->len % 4 == 1)
        write_word(run, run->moments->len);
    else if (scheduler->turn_left)
        scheduler->turn_left += 77;
}

static void a_replay_repeats_what_the_debugger_did(void)
{
    g_autoptr(Run) run = run_new(32, AMPLE);
    run_to_end(run, write_and_steer);
    replay_all(run);
    for (guint i = run->moments->len; i-- > 0;)
        revisit(run, i);
}

static void steering_does_not_change_the_past(void)
{
    g_autoptr(Run) run = run_new(32, AMPLE);
    run_to_end(run, NULL);
    history_rewind(run->history, 0);
    for (guint i = 0; i < run->moments->len; i++) {
        run->machine->scheduler.turn_left += 77;
        check_moment(run, i);
    }
}

static void a_write_in_the_past_drops_the_future(void)
{
    g_autoptr(Run) run = run_new(32, AMPLE);
    run_to_end(run, mark);
    revisit(run, 4);
    g_array_set_size(run->moments, 4);
    uint64_t now = history_now(run->history);
    write_word(run, 42);
    CU_ASSERT(!history_in_past(run->history));
    CHECK_EQUAL(history_extent(run->history).last, now);
    run_to_end(run, NULL);
    replay_all(run);
}

static void mark_within_bound(Run *run)
{
    history_mark(run->history);
    HistoryExtent extent = history_extent(run->history);
    CU_ASSERT(extent.size <= extent.limit);
}

static void fill_within_bound(Run *run)
{
    enum { SIZE = MIB / 2 };
    uint8_t *top = run->machine->memory->flat + memory_main_stack_top(run->machine->memory);
    memset(top - 2 * MIB, (int)run->moments->len + 1, SIZE);
    mark_within_bound(run);
}

static void edit_within_bound(Run *run)
{
    history_edit(run->history);
    fill_within_bound(run);
}

static void old_snapshots_are_thinned_out(void)
{
    g_autoptr(Run) run = run_new(32, 14 * MIB);
    run_to_end(run, fill_within_bound);
    CU_ASSERT(history_extent(run->history).snapshots < run->moments->len / 2);
    replay_all(run);
}

static void the_oldest_edits_are_forgotten(void)
{
    g_autoptr(Run) run = run_new(32, 14 * MIB);
    run_to_end(run, edit_within_bound);
    HistoryExtent extent = history_extent(run->history);
    CU_ASSERT(extent.first > extent.last / 2 && extent.snapshots > 5);
    history_rewind(run->history, 0);
    CHECK_EQUAL(history_now(run->history), extent.first);
    for (guint i = run->moments->len - 5; i < run->moments->len; i++)
        check_moment(run, i);
}

static void a_program_that_outgrows_the_limit_runs_on(void)
{
    for (uint64_t limit = 0; limit <= MIB; limit += MIB / 2) {
        g_autoptr(Run) run = run_new(32, limit);
        run_to_end(run, NULL);
        check_files(run);
        CHECK_EQUAL(history_extent(run->history).snapshots, 0);
        uint64_t end = history_now(run->history);
        history_rewind(run->history, 0);
        CHECK_EQUAL(history_now(run->history), end);
    }
}

const CU_TestInfo unit_tests[] = {
    TEST(a_replay_repeats_the_run_but_not_its_output),
    TEST(moments_can_be_visited_in_any_order),
    TEST(a_run_goes_on_from_the_end_of_a_replay),
    TEST(a_replay_writes_no_trace),
    TEST(a_replay_repeats_what_the_debugger_did),
    TEST(steering_does_not_change_the_past),
    TEST(a_write_in_the_past_drops_the_future),
    TEST(old_snapshots_are_thinned_out),
    TEST(the_oldest_edits_are_forgotten),
    TEST(a_program_that_outgrows_the_limit_runs_on),
    CU_TEST_INFO_NULL,
};
