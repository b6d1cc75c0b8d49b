/* The reasons for which the processor returns to the machine. */
#pragma once

#include "emu/cpu/types.h"

typedef enum {
    FAULT_LOAD,
    FAULT_STORE,
    FAULT_FETCH,
    FAULT_STACK_OVERFLOW,
    FAULT_MISALIGNED_ATOMIC,
    FAULT_ILLEGAL_INSTRUCTION,
    FAULT_BAD_ROUNDING_MODE,
    FAULT_DIVERGENCE, /* at an ordinary branch, under a mechanism for structured code */
    FAULT_NESTING,
    FAULT_BREAKPOINT,
    FAULT_ASSERTION,
    FAULT_SIGNAL,
} FaultKind;

/* A faulting instruction counts as issued, and changes nothing in any lane. */
typedef struct {
    FaultKind kind;
    LaneMask lanes;
    /* The rest is about the lowest of those lanes. */
    GuestAddr address;
    unsigned size;
    uint64_t excess; /* bytes by which a frame overflows the stack */
} Fault;

/* After SYSCALL, BARRIER and THREAD_END, the instruction has been counted but the active path is
 * still at its PC. The machine handles the event, and then calls Target.proceed to move on. */
typedef enum {
    EVENT_NONE, /* the budget is spent, or no lane can run */
    EVENT_SYSCALL,
    EVENT_SEMIHOSTING, /* like a system call, with the operation and its parameter as arguments */
    EVENT_BARRIER,
    EVENT_THREAD_END,
    /* An instruction of an environment's own extension needs that, and has moved its lanes already.
     */
    EVENT_EXTENSION,
    EVENT_FAULT,
    EVENT_PROBE,
} EventKind;

typedef struct {
    EventKind kind;
    Path path;
    GuestAddr next_pc;
    Fault fault;
} Event;
