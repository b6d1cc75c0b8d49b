/* A machine under gdb's control, and what the parts of that control share.
 *
 * gdb believes that threads move independently, and lanes do not. docs/gdb-internals.md gives the
 * rules that bridge the gap. */
#pragma once

#include "emu/history/search.h"
#include "emu/machine/control.h"
#include "gdb/control/points.h"
#include "gdb/control/reported_stops.h"

/* gdb's id of a thread is its $tid plus this, which makes the main thread's 1. */
enum { THREAD_ID_OFFSET = 2 };

enum {
    SLICE = 1 << 16, /* instructions between looks at the connection */
    /* After each of the user's commands, the focused warp runs this long before any other does. */
    LONG_TURN = 1 << 26,
};

typedef struct {
    Warp *warp; /* NULL if the thread does not exist now */
    unsigned lane;
} Lane;

/* The read-only registers that follow the processor's. */
typedef enum {
    SIMT_TID,
    SIMT_BLOCK,
    SIMT_WARP,
    SIMT_LANE,
    SIMT_CPC,
    SIMT_EXEC,
    SIMT_ACTIVE,
    SIMT_REGISTERS,
} SimtRegister;

typedef struct {
    GdbResume request;
    bool steps_over;    /* gdb has lifted a point to get the thread past it */
    bool holding;       /* so that the step can be answered with a preview */
    bool awaiting;      /* the stepped lane's turn */
    bool single;        /* one instruction is being issued */
    bool at_branch;     /* that may split */
    bool favouring;     /* the focus has been given its long turn */
    unsigned to_retire; /* by the stepped lane */
    Hit hit;
    /* The lanes, from `passed_first` on, that the last step-over took along. */
    Path passed;
    GdbThread passed_first;
    Probe point_probe, branch_probe;
    GuestAddr resolver_sp; /* not 0 while a step is in the dynamic loader: see libraries.c */
} Forward;

typedef struct {
    Search *search; /* NULL unless one is going on */
    GdbThread stepping;
    bool steps_over;
    GHashTable *addresses;
    uint64_t origin;
    /* Where reverse-continue goes on from, and the lanes that it has yet to offer there. */
    bool has_place, waived;
    uint64_t place;
    Hit hit, found;
} Reverse;

typedef struct {
    GdbThread thread; /* whose registers gdb has written since it last resumed, */
    Cpu *before;      /* and its warp before that */
    GSList *calls;    /* innermost first */
    GHashTable *held; /* by thread: a digest of the registers that gdb may have cached */
    bool any;         /* something has been changed since the last stop */
} Edits;

/* What matters only on a device, where a host acts between launches. */
typedef struct {
    bool was_given_turn;  /* since the machine last ran */
    uint64_t last_action; /* its time in the history */
} HostState;

typedef struct {
    Observer observer;
    bool enters_launch; /* the user's command is `step` */
    bool awaits_body;   /* a launch has been caught, and its first path has yet to get to `body` */
    GuestAddr body;
    bool has_met_nan; /* since `catch nan` was set: see stray_nans.c */
} Catches;

typedef struct {
    Machine *machine;
    const DebugTarget *debug;
    History *history;
    GdbStub *stub;
    const GdbRegisters *registers;

    enum { STOPPED, FORWARD, BACKWARD, ENDED } state;
    GdbStop last;
    bool seen;          /* by the user: gdb has not just dealt with the last stop by itself */
    bool stop_reported; /* the machine's */
    int status;         /* once ENDED */
    uint64_t max_instructions;

    GdbThread focus, focus_when_listed;
    unsigned listed, checked; /* threads in the last list, and those that gdb has asked for since */
    GHashTable *revealed;     /* numbers of warps that are listed however many there are */
    Preview *ghost;           /* stands in for a thread that gdb follows, once that is gone */

    Points points;
    ReportedStops reported;
    Forward forward;
    Reverse reverse;
    Edits edits;
    HostState host;
    GArray *libraries;         /* that gdb has been told of: see libraries.c */
    uint64_t programs_version; /* the machine's, at that time */
    Catches catches;
} Inferior;

/* Where the lane really is, whatever gdb is shown: see thread_pc. */
static inline GuestAddr lane_pc(const Inferior *inferior, Lane lane)
{
    return inferior->debug->path_of(lane.warp->cpu, lane.lane).pc;
}

/* inferior.c */
Inferior *inferior_new(Machine *machine, GdbStub *stub, uint64_t history_limit, GError **error);
void inferior_free(Inferior *inferior);
void inferior_report(Inferior *inferior, GdbStop stop);
void inferior_report_signal(Inferior *inferior, GdbThread thread, int signal);
/* The user has seen the last stop. */
void inferior_stop_seen(Inferior *inferior);
/* Lets the reported lane's sibling lanes pass its breakpoint unreported, or takes that back.
 * Returns how many lanes that concerns. */
unsigned inferior_waive(Inferior *inferior, bool waive);
/* Forgets what gdb was told of lanes that have moved since. */
void inferior_review_reported(Inferior *inferior);
void inferior_interrupt(Inferior *inferior);
/* Leaves the machine fit to run on without a debugger. */
void inferior_release(Inferior *inferior);

/* threads.c */
GdbThread thread_of(const Machine *machine, const Warp *warp, unsigned lane);
Lane thread_find(Machine *machine, GdbThread thread);
bool thread_issues_next(const Inferior *inferior, GdbThread thread);
/* The focus if it is one of these lanes, else the lowest. */
GdbThread thread_choose(const Inferior *inferior, GdbThread first, LaneMask lanes);
GdbThread thread_running(const Inferior *inferior);
/* What gdb is shown in the real lane's place, if anything. */
const Preview *thread_stand_in(const Inferior *inferior, GdbThread thread);
bool thread_exists(const Inferior *inferior, GdbThread thread);
GuestAddr thread_pc(const Inferior *inferior, GdbThread thread);
void thread_reveal(Inferior *inferior, GdbThread thread);
void thread_list(const Inferior *inferior, GArray *threads);
bool thread_describe(const Inferior *inferior, GdbThread thread, GString *text);
/* Keeps a copy of a live thread, to be shown at `pc`. */
void thread_keep_ghost(Inferior *inferior, GdbThread thread, GuestAddr pc);
/* Does so if the instruction at `pc`, which the thread is about to issue, may be its last. */
void thread_prepare_for_exit(Inferior *inferior, GdbThread thread, GuestAddr pc);
/* The focused thread's warp, also when the thread itself has exited. NULL if it is gone. */
Warp *thread_focused_warp(const Inferior *inferior);

/* registers.c */
GdbRegisters registers_describe(const DebugTarget *debug, unsigned xlen);
void registers_free(GdbRegisters *registers);
bool registers_read_lane(const Inferior *inferior, Lane lane, unsigned number, uint64_t *value);
bool registers_read(const Inferior *inferior, GdbThread thread, unsigned number, uint64_t *value);

/* edits.c */
void edits_init(Edits *edits);
void edits_clear(Inferior *inferior);
void edits_note_read(Inferior *inferior, GdbThread thread);
bool edits_write_register(Inferior *inferior, GdbThread thread, unsigned number, uint64_t value,
                          GError **error);
bool edits_write_memory(Inferior *inferior, GuestAddr address, const uint8_t *bytes, size_t size);
/* gdb resumes. Begins the call of a function, if its writes have set one up. */
void edits_conclude(Inferior *inferior, bool all_threads);
/* The warp as it will be when the calls are over. gdb does not read its paths again then. */
const Cpu *edits_outside_calls(const Inferior *inferior, const Warp *warp);
void edits_abandon_calls(Inferior *inferior);

/* hits.c */
/* The lanes of the current warp that meet a point with this instruction. `access` may be NULL. */
void hits_find(Inferior *inferior, Path path, const ProbedAccess *access, Hit *hit);
/* Takes one lane out of a hit that has some, and says why that stops. */
GdbStop hits_take(Inferior *inferior, Hit *hit, bool watches_first);
/* Those of `lanes` that have no reason to stop at `pc` which `reported` lacks. */
LaneMask hits_like(const Inferior *inferior, Lane reported, GuestAddr pc, LaneMask lanes);

/* catches.c */
/* These two bracket a run forwards. */
void catches_arm(Inferior *inferior);
void catches_disarm(Inferior *inferior);
bool catches_launch_at(const Inferior *inferior, GuestAddr pc);
bool catches_stopped_for_nan(const Inferior *inferior);
/* Tells the user what has been caught, if anything, in a thread that is about to be reported. */
void catches_announce(Inferior *inferior, const Hit *hit, GdbThread thread);

/* stray_nans.c */
/* The classes of instructions that must be probed for them, beyond PROBE_NAN_SOURCES. */
unsigned stray_nans_classes(const Inferior *inferior);
LaneMask stray_nans_find(Inferior *inferior, Path path, const ProbedAccess *access);

/* launch_view.c */
/* A line on the running launch. */
void launch_view_headline(const Machine *machine, GString *text);
void launch_view_kernels(const Machine *machine, GString *text);
void launch_view_blocks(const Machine *machine, const Warp *focus, GString *text);

/* thread_locals.c */
/* A line for each: its name, an expression for its address, and " namesakes" if other things have
 * its name too. */
void thread_locals_list(const Machine *machine, GuestAddr pc, GString *text);

/* forward.c */
void forward_init(Inferior *inferior);
bool forward_resume(Inferior *inferior, const GdbResume *request);
void forward_advance(Inferior *inferior);
void forward_halt(Inferior *inferior);
void forward_favour_focus(Inferior *inferior);

/* host.c */
/* See the debugger_ functions of these names. */
void host_side_will_act(Inferior *inferior);
void host_side_will_change_modules(Inferior *inferior);
/* The launch is over, well or badly. Returns false if no host is there to go on. */
bool host_side_take_turn(Inferior *inferior);
/* Whether gdb takes the machine to be running, while it waits for the next launch. */
bool host_side_has_turn(const Inferior *inferior);
/* Whether the host has acted since the moment that the machine is at. The host cannot be taken
 * back, so that past must not be changed. */
bool host_side_has_moved_on(const Inferior *inferior);

/* libraries.c */
/* See GdbTarget.list_libraries. */
bool inferior_list_libraries(const Inferior *inferior, GArray *list);
/* Returns whether any have come or gone since the last call, so that gdb must be told. */
bool inferior_update_libraries(Inferior *inferior);
/* The thread that is being stepped has issued the instruction at `pc`. Updates Forward.resolver_sp.
 */
void inferior_follow_resolver(Inferior *inferior, GuestAddr pc);

/* warp_step.c */
/* Issues the next instruction of the focused warp, whatever points it meets, and writes its line of
 * the trace to `text`; else why it cannot. */
void warp_step(Inferior *inferior, GString *text);

/* stops.c: what becomes of the machine's own stops. */
void stops_report(Inferior *inferior);
/* Returns whether the machine can run on; else the program's end has been reported. */
bool stops_overcome(Inferior *inferior, int signal);
bool stops_concern(const Inferior *inferior, GdbThread thread);

/* reverse.c */
bool reverse_resume(Inferior *inferior, const GdbResume *request);
void reverse_advance(Inferior *inferior);
void reverse_abandon(Inferior *inferior);

/* monitor.c */
void monitor_handle(Inferior *inferior, const char *command, GString *reply);

/* ---- coordinates.c ---- */

/* False if there is no warp, or the range is not within RVSIMT_COORDINATE_WINDOW. */
bool coordinates_read(const Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size);
