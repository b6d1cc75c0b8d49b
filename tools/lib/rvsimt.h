/* librvsimt: rvsimt's machine, inside a program of your own. docs/library.md is the guide.
 *
 * Machines are independent, and each may be used from any thread, by one call at a time.
 * Every structure begins with its own size, so that it can grow: set `size` to its sizeof, and
 * leave zero the members that you do not need. What you pass in is copied. */
#ifndef RVSIMT_H
#define RVSIMT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Errors ---- */

typedef enum {
    RVSIMT_OK,
    RVSIMT_ERROR_ARGUMENT, /* a null pointer, a wrong `size`, a number out of range */
    RVSIMT_ERROR_OPTION,
    RVSIMT_ERROR_FILE,    /* cannot be read or written */
    RVSIMT_ERROR_PROGRAM, /* is damaged, or not one that this machine can run */
    RVSIMT_ERROR_SYMBOL,
    RVSIMT_ERROR_ADDRESS,
    RVSIMT_ERROR_MEMORY, /* the guest's or the host's is used up */
    RVSIMT_ERROR_STATE,  /* the call does not fit what the machine is doing */
    RVSIMT_ERROR_HANDLE, /* there is no such thing, or it has been destroyed */
    RVSIMT_ERROR_BUSY    /* another call on the machine has not returned yet */
} rvsimt_status;

/* The cause and the remedy of the calling thread's last error. Valid until its next one. */
const char *rvsimt_error_message(void);

/* Such as "1.2.3". */
const char *rvsimt_version(void);

/* ---- Machines ---- */

typedef struct rvsimt_machine rvsimt_machine;

typedef struct {
    size_t size;
    const char *const *options; /* those of the rvsimt command, ended by NULL */
    /* Gets warnings, findings and summaries, as whole lines, on the thread that called the
     * library. Without it they go to stderr, after "rvsimt: ". */
    void (*message)(void *context, const char *text);
    void *context;
    /* Three descriptors for the guest's standard input, output and error, in place of the
     * process's. Keep them open while the machine lives. -1 reads as empty and drops output. */
    const int *stdio;
    /* If messages go to a terminal, a long launch shows a progress line there. */
    int shows_progress;
} rvsimt_config;

/* `config` may be NULL, for the defaults. */
rvsimt_status rvsimt_create(const rvsimt_config *config, rvsimt_machine **machine);

/* Ends the machine's work: says why a program has stopped, gives the summaries, and puts the files
 * that the options name in their places. `exit_status` may be NULL. It gets what the command would
 * end with, even if a file cannot be written. */
rvsimt_status rvsimt_finish(rvsimt_machine *machine, int *exit_status);

/* Without rvsimt_finish, no file that the options name is replaced. */
rvsimt_status rvsimt_destroy(rvsimt_machine *machine);

/* For a command whose options are rvsimt's. Checks the options at the start of `words`, which ends
 * with NULL, and counts their words. *answer becomes the text that --help, --version or --values
 * asks for, or else NULL. */
rvsimt_status rvsimt_scan_options(const char *const *words, size_t *count, const char **answer);

/* ---- Programs ---- */

typedef struct {
    size_t size;
    const char *path;
} rvsimt_file;

/* A program runs from its entry point, as under the command. Both lists end with NULL. Without
 * `arguments`, argv holds only the path; without `environment`, there are no variables. */
rvsimt_status rvsimt_load_program(rvsimt_machine *machine, const rvsimt_file *file,
                                  const char *const *arguments, const char *const *environment);

/* ---- Running ---- */

typedef enum {
    RVSIMT_RUNNING, /* the budget is spent */
    RVSIMT_IDLE,    /* there is nothing to run until the host launches a kernel */
    RVSIMT_EXITED,
    RVSIMT_FAULTED,
    RVSIMT_STUCK,      /* a deadlock, a livelock or --max-insns */
    RVSIMT_INTERRUPTED /* by rvsimt_interrupt, or because gdb has gone without detaching */
} rvsimt_state;

/* Warps are numbered through the launch, as in a trace. A program's main thread has this number. */
#define RVSIMT_MAIN_THREAD UINT64_MAX

typedef struct {
    size_t size;
    rvsimt_state state;
    int exit_status;     /* what the command would end with, but for findings of --check */
    const char *message; /* why it has stopped, or ""; valid until the next call on the machine */
    /* Of a fault: the warp, a bit for each lane that is to blame, and what they tried to access. */
    uint64_t warp, lanes, pc, address;
} rvsimt_stop;

#define RVSIMT_UNLIMITED UINT64_MAX

/* Issues at most `budget` warp instructions. A guest that faults is no error: `stop`, which may be
 * NULL, tells of it. With --gdb, the debugger decides how far the machine runs. */
rvsimt_status rvsimt_run(rvsimt_machine *machine, uint64_t budget, rvsimt_stop *stop);

/* Ends this run and all later ones, as a signal with this number ends the command. A signal handler
 * or another thread may call it at any time, so it leaves no error message. */
rvsimt_status rvsimt_interrupt(rvsimt_machine *machine, int signal_number);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
