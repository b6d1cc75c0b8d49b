#include "emu/host/cpu_time.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <time.h>

/* Reading the host's CPU clock takes a system call, and threads wait and wake very often. So such
 * a change is dated by the last reading, unless the guest has issued this much since. */
enum { STALE_INSTRUCTIONS = 1 << 17, RECENT_THREADS = 64 };

typedef struct {
    pid_t id;
    bool running;
    int64_t used; /* while it runs, less the current `share` */
} Thread;

struct CpuTime {
    GHashTable *threads; /* from an id to a Thread */
    unsigned running;
    int64_t share;    /* the time of a thread that has never waited */
    int64_t shared;   /* how much of the process's time has been shared out, */
    uint64_t read_at; /* and when, in instructions */
    bool is_stale;
    Thread *recent[RECENT_THREADS]; /* by id, in front of the table */
};

int64_t cpu_time_of_process(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * 1000000000 + used.tv_nsec;
}

static void share_out(CpuTime *clocks)
{
    int64_t total = cpu_time_of_process();
    if (clocks->running)
        clocks->share += (total - clocks->shared) / clocks->running;
    clocks->shared = total;
}

static Thread *find_or_add(CpuTime *clocks, pid_t id)
{
    Thread **recent = &clocks->recent[id % RECENT_THREADS];
    if (!*recent || (*recent)->id != id)
        *recent = g_hash_table_lookup(clocks->threads, GINT_TO_POINTER(id));
    if (!*recent) {
        *recent = g_memdup2(&(Thread){.id = id}, sizeof(Thread));
        g_hash_table_insert(clocks->threads, GINT_TO_POINTER(id), *recent);
    }
    return *recent;
}

static void set_activity(CpuTime *clocks, pid_t id, ThreadActivity activity)
{
    Thread *thread = find_or_add(clocks, id);
    bool running = activity == ACTIVITY_RUNNING;
    if (running != thread->running) {
        thread->running = running;
        thread->used += running ? -clocks->share : clocks->share;
        clocks->running += running ? 1 : -1;
    }
    if (activity == ACTIVITY_ENDED) {
        clocks->recent[id % RECENT_THREADS] = NULL;
        g_hash_table_remove(clocks->threads, GINT_TO_POINTER(id));
    }
}

CpuTime *cpu_time_new(pid_t first)
{
    CpuTime *clocks = g_new0(CpuTime, 1);
    clocks->is_stale = true;
    clocks->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    set_activity(clocks, first, ACTIVITY_RUNNING);
    return clocks;
}

void cpu_time_free(CpuTime *clocks)
{
    g_hash_table_unref(clocks->threads);
    g_free(clocks);
}

void cpu_time_note_host_call(CpuTime *clocks)
{
    clocks->is_stale = true;
}

void cpu_time_note(CpuTime *clocks, pid_t id, ThreadActivity activity, uint64_t instructions)
{
    if (clocks->is_stale || instructions - clocks->read_at >= STALE_INSTRUCTIONS) {
        clocks->is_stale = false;
        clocks->read_at = instructions;
        share_out(clocks);
    }
    set_activity(clocks, id, activity);
}

int64_t cpu_time_of_thread(CpuTime *clocks, pid_t id)
{
    const Thread *thread = g_hash_table_lookup(clocks->threads, GINT_TO_POINTER(id));
    if (!thread)
        return -EINVAL;
    share_out(clocks);
    return thread->used + (thread->running ? clocks->share : 0);
}
