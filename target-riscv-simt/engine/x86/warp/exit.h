/* The ways out of a compiled version. Most are never taken, so an exit's code is emitted only when
 * it first is. That code brings the Cpu up to date and leaves; a link may replace it later. */
#pragma once

#include "target-riscv-simt/engine/helpers/entry_points.h"
#include "target-riscv-simt/engine/x86/warp/runtime.h"

typedef struct Version Version;
typedef struct GatherWindow GatherWindow;

/* Guesses that have proved wrong at an instruction, and are not made again. */
enum {
    DOUBT_FIRST = 1,    /* that rs1 is affine */
    DOUBT_SECOND = 2,   /* that rs2 is; for a load, that its groups keep a pattern */
    DOUBT_RANGE = 4,    /* that a scalar stays within a range */
    DOUBT_FLOATS = 8,   /* that the floats of its fused run are ordinary */
    DOUBT_INEXACT = 16, /* that all lanes have the inexact flag already */
    DOUBT_RECIPE = 32   /* anything else that its recipe assumes */
};

typedef enum {
    EXIT_JUMP,      /* all lanes go to `target` */
    EXIT_INDIRECT,  /* ... to the address in RDX */
    EXIT_SPLIT,     /* the lanes in RDX go to `target`, and the others to `next` */
    EXIT_APART,     /* the lanes may have targets of their own: `op` must be issued */
    EXIT_EVENT,     /* `helper` must raise an event for `op` */
    EXIT_RETIRED,   /* the version is not to be used */
    EXIT_RETRY,     /* a guard has failed: the interpreter must issue `count` instructions */
    EXIT_INTERPRET, /* it may issue that many */
    EXIT_JOIN,      /* another path waits within the version */
    EXIT_HANDLED,   /* a handler has not gone on to the next operation; RDX has its budget */
} ExitKind;

struct Exit {
    ExitKind kind;
    int calls; /* see Op */
    GuestAddr pc, target, next;
    unsigned count;

    WarpRuntime *runtime;
    Version *version;
    LaneSet lanes;
    const WarpState *state;
    unsigned uncharged; /* instructions that have yet to come off the budget */
    Label jump_end, code;

    /* The rows to restore from their backups, and the state in which a failed run wrote them. */
    RegisterSet undone;
    const WarpState *undone_state;

    /* What to doubt, from `first_suspect` to `last_suspect`, if it is taken too often. */
    unsigned doubt;
    GuestAddr first_suspect, last_suspect;

    GatherWindow *window; /* that a gather has missed */
    Op *op;
    Helper *helper;

    /* For the dispatcher. */
    JumpEntry sequel; /* the code for some of the same lanes, after a step of the mechanism */
    unsigned uses, links;
    uint64_t last_use;
};

/* Emits an exit's code, and returns that. */
Label exit_prepare(Exit *exit);

/* The context in which the exit would enter a version. */
WarpState exit_context(const Exit *exit);

/* What still holds after the exit has left, for any of its lanes. */
WarpState exit_sequel_context(const Exit *exit);

/* From now on, when the exit leads to `target` without a step of the mechanism, it jumps to `code`,
 * whose context must follow from its own. */
void exit_link(Exit *exit, GuestAddr target, Label code, const WarpState *context);

/* gather.c. Moves a window to the load that the warp stands at. Fails if no one window holds it. */
bool gather_window_aim(GatherWindow *window, const Engine *engine, const Cpu *cpu);
void gather_windows_forget(WarpRuntime *runtime);
