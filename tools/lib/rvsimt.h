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

/* Messages use its words. It also chooses the default of --reconverge. */
typedef enum { RVSIMT_LANGUAGE_SIMT, RVSIMT_LANGUAGE_CUDA, RVSIMT_LANGUAGE_OPENCL } rvsimt_language;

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
    rvsimt_language language; /* of a device's kernels */
    /* Gets `context` and a number from rvsimt_note_caller, when a message wants to say where the
     * host launched or allocated. Returns a place such as "app.cu:12", or NULL. */
    const char *(*name_caller)(void *context, uint64_t caller);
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
    const char *path;  /* with `bytes`, only a name for messages */
    const void *bytes; /* NULL to read the file */
    size_t length;
} rvsimt_file;

/* A program runs from its entry point, as under the command. Both lists end with NULL. Without
 * `arguments`, argv holds only the path; without `environment`, there are no variables. */
rvsimt_status rvsimt_load_program(rvsimt_machine *machine, const rvsimt_file *file,
                                  const char *const *arguments, const char *const *environment);

/* ---- Modules ---- */

/* A machine without a program is a device: it holds modules, whose kernels the host launches. It
 * has the XLEN of --xlen, else that of its first module, or 64 if an allocation comes before that.
 */
typedef uint64_t rvsimt_module;

/* Takes what `rvsimt-cc --module` builds, and runs its constructors. */
rvsimt_status rvsimt_load_module(rvsimt_machine *machine, const rvsimt_file *file,
                                 rvsimt_module *module);

/* Also frees what the module's kernels have got from malloc. */
rvsimt_status rvsimt_unload_module(rvsimt_machine *machine, rvsimt_module module);

/* A `module` of 0 stands for the program, or for the earliest module that has the symbol. `length`
 * may be NULL. */
rvsimt_status rvsimt_find_symbol(rvsimt_machine *machine, rvsimt_module module, const char *name,
                                 uint64_t *address, uint64_t *length);

/* ---- Memory ---- */

/* A device's buffer starts as zeros, at a multiple of 256. */
rvsimt_status rvsimt_allocate(rvsimt_machine *machine, uint64_t length, uint64_t *address);

/* The host reaches this buffer through *pointer too. On RV64, that equals *address. */
rvsimt_status rvsimt_allocate_shared(rvsimt_machine *machine, uint64_t length, uint64_t *address,
                                     void **pointer);

rvsimt_status rvsimt_free(rvsimt_machine *machine, uint64_t address);

/* These copy all of the range or nothing. They reach any memory of a device or a program, even
 * constants and code. */
rvsimt_status rvsimt_read(rvsimt_machine *machine, uint64_t address, void *bytes, size_t length);
rvsimt_status rvsimt_write(rvsimt_machine *machine, uint64_t address, const void *bytes,
                           size_t length);

/* ---- Launches ---- */

typedef struct {
    size_t size;
    uint64_t kernel;            /* the address of a module's function that takes one pointer */
    uint32_t grid[3], block[3]; /* a y or z of 0 stands for 1 */
    uint32_t shared_size;       /* bytes per block; 0 for 64 KiB */
    uint32_t stack_size;        /* bytes per thread; 0 for 16 KiB */
    /* The kernel's pointer leads to a copy of these bytes. It is NULL if there are none. */
    const void *arguments;
    size_t arguments_length;
} rvsimt_launch_config;

/* Starts a launch, which rvsimt_run carries out. If the last one has faulted, exited or got stuck,
 * it is dropped first, as it is by loading or unloading a module. */
rvsimt_status rvsimt_launch(rvsimt_machine *machine, const rvsimt_launch_config *launch);

/* Ends the launch wherever its threads are. Memory keeps what they have written. */
rvsimt_status rvsimt_drop_launch(rvsimt_machine *machine);

/* Later launches and allocations are put down to this caller, such as a return address. */
rvsimt_status rvsimt_note_caller(rvsimt_machine *machine, uint64_t caller);

typedef struct {
    uint64_t first, last;
} rvsimt_launch_range;

/* Gives the next launch a number of the host's choosing. To --check, it may run at the same time as
 * the earlier launches whose numbers are in these ranges. With no range, it forgets them all. */
rvsimt_status rvsimt_note_order(rvsimt_machine *machine, uint64_t number,
                                const rvsimt_launch_range *concurrent, size_t count);

/* Tells --check that the host reads or writes `rows` rows of `width` bytes, `pitch` apart, in the
 * place of the launch that rvsimt_note_order has just described. One copy may take several calls.
 * Numbers must then rise from one launch or copy to the next. */
rvsimt_status rvsimt_note_copy(rvsimt_machine *machine, uint64_t address, uint64_t width,
                               uint64_t rows, uint64_t pitch, int writes);

/* Tells --check how kernels may use a new buffer. Call it before writing to that. */
rvsimt_status rvsimt_note_use(rvsimt_machine *machine, uint64_t address, int may_read,
                              int may_write);

/* Adds to the findings of --check, if that is on. `kind` is one of docs/checking.md's. */
rvsimt_status rvsimt_note_finding(rvsimt_machine *machine, const char *kind, uint64_t caller,
                                  const char *text, int is_error);

/* The host is about to end with this status. gdb hears of it at rvsimt_finish. */
rvsimt_status rvsimt_note_exit(rvsimt_machine *machine, int status);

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

/* Passes a signal on to a Linux program that handles, ignores or blocks it. Otherwise it gives
 * RVSIMT_ERROR_STATE, and the default effect is the caller's to bring about. It too may be called
 * at any time. */
rvsimt_status rvsimt_offer_signal(rvsimt_machine *machine, int signal_number);

/* ---- Single steps: see docs/cosimulation.md ---- */

/* Registers are numbered as gdb numbers RISC-V's. Values are zero-extended to 64 bits, and a float
 * register holds a single NaN-boxed. In a mask of lanes, bit i is lane i. */
#define RVSIMT_X(n) (n)
#define RVSIMT_PC 32
#define RVSIMT_F(n) (33 + (n))
#define RVSIMT_CSR(n) (65 + (n))

#define RVSIMT_MAX_LANES 64

/* These come in arrays, so this structure has no size and will not grow. */
typedef struct {
    uint32_t number;
    uint64_t lanes;
    const uint64_t *values;
} rvsimt_register_write;

/* What one instruction did. Each array of values has RVSIMT_MAX_LANES elements, of which only those
 * of the lanes in its mask mean something. The arrays are valid until the machine's next step. */
typedef struct {
    size_t size;
    uint64_t warp, pc;
    uint32_t encoding, length; /* the length is 2 or 4, or 0 if the fetch has failed */
    uint64_t lanes;            /* that issued it; 0 if the machine had nothing to issue */
    uint64_t user_mode;        /* those of them that were not in machine mode */

    /* What became of those lanes. One that is in none of these masks is still before the
     * instruction, because it or another lane has faulted. */
    uint64_t retired;
    uint64_t trapped; /* into their handler; they write mstatus, mepc, mcause and mtval */
    uint64_t waiting; /* at a collective, for other lanes */
    /* Lanes that were waiting since an earlier step, and whose results are among these writes. */
    uint64_t released;

    /* Each register comes at most once, and neither x0 nor the PC does. A write to fcsr comes as
     * one to fflags and one to frm. fflags also comes whenever a flag is raised. */
    const rvsimt_register_write *writes;
    uint32_t write_count;

    /* An atomic operation both loads and stores, lowest lane first. An sc that fails does neither.
     * The memory that a system call reads or writes is not listed. */
    uint32_t access_size;
    uint64_t loading, storing;
    const uint64_t *addresses, *loaded, *stored;
} rvsimt_commit;

/* For a step: the warp, or the main thread, whose turn it would be in rvsimt_run. */
#define RVSIMT_NEXT_WARP (UINT64_MAX - 1)

/* Issues one instruction of a warp. `stop`, which may be NULL, gets the machine's state after it.
 * A warp that has ended or must wait gives RVSIMT_ERROR_STATE. */
rvsimt_status rvsimt_step(rvsimt_machine *machine, uint64_t warp, rvsimt_commit *commit,
                          rvsimt_stop *stop);

typedef struct {
    size_t size;
    uint64_t live; /* 0 once the warp has ended */
    /* Of its next instruction; both are 0 while it must wait. If those lanes spin, the step may
     * make them yield to others, unless the machine has --no-yield. */
    uint64_t pc, lanes;
} rvsimt_warp_info;

/* Naming a warp, here or in any other call, starts its block and those before it. */
rvsimt_status rvsimt_inspect_warp(rvsimt_machine *machine, uint64_t warp, rvsimt_warp_info *info);

/* The lane must be live; the main thread has lane 0. A CSR keeps only legal values, and can be
 * reached in any privilege mode. */
rvsimt_status rvsimt_read_register(rvsimt_machine *machine, uint64_t warp, unsigned lane,
                                   unsigned number, uint64_t *value);
rvsimt_status rvsimt_write_register(rvsimt_machine *machine, uint64_t warp, unsigned lane,
                                    unsigned number, uint64_t value);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
