/* The host's resources, as a guest has them: files, the console, clocks and memory. The system
 * calls that reach them are in emu/env. */
#pragma once

#include <poll.h>
#include <signal.h>

#include "emu/cpu/syscall.h"
#include "emu/memory/memory.h"

typedef struct {
    unsigned xlen;
    GuestAddr heap_start;
    char *const *argv;
    unsigned cpus;       /* that the guest sees */
    uint64_t memory_cap; /* in bytes; 0 for the default */
    const char *sandbox; /* the folder that files must lie under, or NULL */
    bool flat_ram;       /* bare metal: memory is all mapped, and stays so */
    int stdio[3];        /* the host descriptors behind the guest's 0, 1 and 2; -1 reads as empty */
    /* A blocking call gives up with -EINTR once a signal handler, installed without SA_RESTART,
     * has set this. */
    const volatile sig_atomic_t *interrupted;
} HostConfig;

typedef struct Archive Archive;
typedef struct Journal Journal;

Host *host_new(Memory *memory, const HostConfig *config, GError **error);
void host_free(Host *host);

/* Tells of a Linux program's thread that starts, waits, is woken or ends, for its CPU clock. At
 * first there is one thread, which runs, and has the process's id. */
void host_note_thread(Host *host, pid_t id, ThreadActivity activity, uint64_t instructions);

/* Fails if the guest holds more memory than its cap. A guest that has to ask for memory cannot. */
bool host_check_memory(const Host *host, GError **error);

/* Fails a call that asks for something which Linux has and rvsimt lacks: returns -error, and warns
 * once for each text. The text names the call, and the flag if that is what is missing. */
int64_t host_refuse(Host *host, int error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Gives any other warning, once for each text. */
void host_warn(Host *host, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Has `warn` called with each of those warnings, as a line of text. */
void host_on_warning(Host *host, void (*warn)(void *context, const char *text), void *context);

/* The text of a regular file of at most `most` bytes that the guest could open, or NULL. */
char *host_read_file(Host *host, const char *path, size_t most);

/* A clock that never goes back. */
uint64_t host_nanoseconds(Host *host);

/* What that clock will show when another of Linux's clocks shows `time`, or `time` from now. */
uint64_t host_deadline(Host *host, int clock, uint64_t time, bool is_absolute);

/* Sleeps for a short time at most, towards a deadline. A signal ends the sleep, and so does any of
 * these descriptors of the host's that becomes ready. */
void host_doze(Host *host, uint64_t deadline, struct pollfd *watched, size_t count);

/* From now on, what the guest learns from the world outside goes into `journal`. While that is
 * replaying, it comes from there, and the world is left alone. NULL ends this. */
void host_use_journal(Host *host, Journal *journal);
bool host_is_replaying(const Host *host);

/* The value of an integer expression that asks the world outside. A replay does not evaluate it,
 * but gets the value that it had. */
#define JOURNALED(host, expression)                                                                \
    (host_is_replaying(host) ? host_replay(host) : host_record(host, expression))
int64_t host_record(Host *host, int64_t value);
int64_t host_replay(Host *host);

/* Saves or loads what the host knows of the guest's memory. Files and output are not included. */
void host_archive(Host *host, Archive *archive);

bool host_holds_lines(const Host *host);

/* Passes on the unfinished lines of threads first to first + count - 1, which have ended. */
void host_threads_ended(Host *host, ThreadId first, unsigned count);

/* Writes out buffered output, but for kernel threads' unfinished lines. */
void host_flush(Host *host);

/* Writes out everything, as the run ends. */
void host_flush_all(Host *host);

/* Fails once some buffered output could not be written: the guest was told that it had been. */
bool host_check_output(const Host *host, GError **error);

/* Calls `hook` before any output goes to a terminal or to stderr. */
void host_before_output(Host *host, void (*hook)(void *context), void *context);

/* Whether the guest has left a line open on a terminal or on stderr, which a message would join. */
bool host_mid_line(const Host *host);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Host, host_free)
