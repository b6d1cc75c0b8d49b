#include "emu/observe/commit_log.h"

#include <inttypes.h>

#include "emu/machine/control.h"
#include "emu/observe/commit.h"

enum { USER_MODE = 0, MACHINE_MODE = 3 };

struct CommitLog {
    Machine *machine;
    CommitObserver *commits;
    Observer observer;
    FILE *file;
    GString *text; /* the lines of one instruction */
    /* By thread, the start of a line whose result is not known yet, because the lane waits at a
     * collective or on a futex. */
    GHashTable *unfinished;
    unsigned result_register; /* of a system call */
};

/* ---- The parts of a line ---- */

static void append_hex(GString *text, const char *before, uint64_t value, unsigned bytes)
{
    char digits[2 + 2 * sizeof value] = "0x";
    for (unsigned i = 2 + 2 * bytes; i > 2; value >>= 4)
        digits[--i] = "0123456789abcdef"[value & 0xf];
    g_string_append(text, before);
    g_string_append_len(text, digits, 2 + 2 * (gssize)bytes);
}

static void append_start(const CommitLog *log, GString *text, ThreadId thread, const Commit *commit,
                         unsigned lane)
{
    char core[48];
    snprintf(core, sizeof core, "core%4" PRId64 ": %d ", thread == MAIN_THREAD ? 0 : thread,
             commit->user_mode & lane_bit(lane) ? USER_MODE : MACHINE_MODE);
    append_hex(text, core, commit->pc, log->machine->isa.xlen / 8);
    append_hex(text, " (", commit->encoding, commit->length);
    g_string_append_c(text, ')');
}

static void append_register(const CommitLog *log, unsigned number, uint64_t value)
{
    const Machine *machine = log->machine;
    unsigned bytes = machine->isa.xlen / 8;
    char name[48];
    if (number >= REGISTER_CSR0) {
        unsigned csr = number - REGISTER_CSR0;
        snprintf(name, sizeof name, " c%u_%s ", csr,
                 machine->target->debug->commits->csr_name(csr, machine->isa.xlen));
    } else if (number >= REGISTER_F0) {
        snprintf(name, sizeof name, " f%-2u ", number - REGISTER_F0);
        bytes = sizeof(double);
    } else {
        snprintf(name, sizeof name, " x%-2u ", number);
    }
    append_hex(log->text, name, value, bytes);
}

/* Spike sorts by the number within the register file, and then puts x before f before CSRs. So
 * fflags, which is CSR 1, comes after f1 but before f2. */
static unsigned rank_of(const RegisterWrite *write)
{
    static const unsigned firsts[] = {0, REGISTER_F0, REGISTER_CSR0};
    unsigned file = (write->number >= REGISTER_F0) + (write->number >= REGISTER_CSR0);
    return (write->number - firsts[file]) * G_N_ELEMENTS(firsts) + file;
}

static int compare_writes(const void *a, const void *b)
{
    return (int)rank_of(*(const RegisterWrite *const *)a) -
           (int)rank_of(*(const RegisterWrite *const *)b);
}

static void append_effects(const CommitLog *log, const Commit *commit,
                           const RegisterWrite *const *writes, unsigned lane)
{
    unsigned address_bytes = log->machine->isa.xlen / 8;
    for (unsigned i = 0; i < commit->write_count; i++) {
        if (writes[i]->lanes & lane_bit(lane))
            append_register(log, writes[i]->number, writes[i]->values[lane]);
    }
    if (commit->loading & lane_bit(lane))
        append_hex(log->text, " mem ", commit->addresses[lane], address_bytes);
    if (commit->storing & lane_bit(lane)) {
        append_hex(log->text, " mem ", commit->addresses[lane], address_bytes);
        append_hex(log->text, " ", commit->stored[lane], commit->access_size);
    }
    g_string_append_c(log->text, '\n');
}

/* ---- Lines that wait for their results ---- */

static void put_off_line(CommitLog *log, ThreadId thread, const Commit *commit, unsigned lane)
{
    GString *start = g_string_new(NULL);
    append_start(log, start, thread, commit, lane);
    g_hash_table_insert(log->unfinished, GSIZE_TO_POINTER(thread), g_string_free(start, FALSE));
}

/* Appends the start of the thread's unfinished line, if it has one. */
static bool resume_line(CommitLog *log, ThreadId thread)
{
    const char *start = g_hash_table_lookup(log->unfinished, GSIZE_TO_POINTER(thread));
    if (start)
        g_string_append(log->text, start);
    return g_hash_table_remove(log->unfinished, GSIZE_TO_POINTER(thread));
}

static LaneMask lanes_blocked_in_call(const Machine *machine, const Warp *warp,
                                      const Commit *commit)
{
    LaneMask blocked = 0;
    FOR_EACH_LANE (lane, commit->is_call ? commit->retired & warp->live : 0) {
        LaneActivity activity = machine_lane_activity(machine, warp, lane);
        blocked |= activity == LANE_ON_FUTEX || activity == LANE_SLEEPING ? lane_bit(lane) : 0;
    }
    return blocked;
}

/* ---- The hooks ---- */

static void flush_text(CommitLog *log)
{
    fwrite(log->text->str, 1, log->text->len, log->file);
    g_string_truncate(log->text, 0);
}

static void write_commit(void *context, const Warp *warp, const Commit *commit)
{
    CommitLog *log = context;
    const Machine *machine = log->machine;
    if (host_is_replaying(machine->host))
        return;
    const RegisterWrite *writes[MAX_REGISTER_WRITES];
    for (unsigned i = 0; i < commit->write_count; i++)
        writes[i] = &commit->writes[i];
    qsort(writes, commit->write_count, sizeof(void *), compare_writes);

    LaneMask blocked = lanes_blocked_in_call(machine, warp, commit);
    if (blocked)
        log->result_register = commit->writes->number;
    FOR_EACH_LANE (lane, commit->retired | commit->waiting | commit->released) {
        ThreadId thread = machine_thread_id(machine, warp, lane);
        if ((commit->waiting | blocked) & lane_bit(lane)) {
            put_off_line(log, thread, commit, lane);
        } else if (commit->retired & lane_bit(lane)) {
            append_start(log, log->text, thread, commit, lane);
            append_effects(log, commit, writes, lane);
        } else if (resume_line(log, thread)) {
            append_effects(log, commit, writes, lane);
        }
    }
    flush_text(log);
}

static void lane_woken(void *context, const Warp *warp, unsigned lane)
{
    CommitLog *log = context;
    const Machine *machine = log->machine;
    if (host_is_replaying(machine->host) ||
        !resume_line(log, machine_thread_id(machine, warp, lane)))
        return;
    uint64_t result = 0;
    machine->target->debug->read_register(warp->cpu, lane, log->result_register, &result);
    append_register(log, log->result_register, result);
    g_string_append_c(log->text, '\n');
    flush_text(log);
}

/* A launch that has faulted may have left lanes waiting. */
static void launch_began(void *context)
{
    CommitLog *log = context;
    if (!host_is_replaying(log->machine->host))
        g_hash_table_remove_all(log->unfinished);
}

CommitLog *commit_log_new(Machine *machine, FILE *file)
{
    CommitLog *log = g_new(CommitLog, 1);
    *log = (CommitLog){
        .machine = machine,
        .commits = commit_observer_new(machine, write_commit, log),
        .observer = {.launch_began = launch_began, .lane_woken = lane_woken, .context = log},
        .file = file,
        .text = g_string_new(NULL),
        .unfinished = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    machine_add_observer(machine, &log->commits->observer);
    machine_add_observer(machine, &log->observer);
    return log;
}

void commit_log_free(CommitLog *log)
{
    commit_observer_free(log->commits);
    g_string_free(log->text, TRUE);
    g_hash_table_unref(log->unfinished);
    g_free(log);
}
