/* What the checker's parts share. */
#pragma once

#include "emu/observe/check/check.h"
#include "emu/observe/check/findings.h"
#include "emu/observe/check/order.h"

typedef struct {
    GuestAddr start;
    uint64_t size;
    Action allocated, freed; /* `allocated` is blank if that was the host's doing */
    uint64_t caller;         /* and then this is its call: see Machine */
} Allocation;

struct Checker {
    Machine *machine;
    Observer observer;
    Probe access_probe, collective_probe;
    Shadow shadow;
    Order order;
    Findings findings;
    GTree *allocations; /* by their start */
    bool main_is_paused;
    /* The warp that a finding has stopped before an instruction, and how many it had issued. */
    const Warp *stopped;
    uint64_t stopped_at;
};

/* Something that a lane of the current warp does. */
Action checker_action(const Checker *checker, const char *what, unsigned lane, GuestAddr pc);

/* What a programmer would call the byte at an address. */
char *checker_name_object(const Checker *checker, GuestAddr address);

/* Whether the instruction that is about to issue has been checked before: a debugger is replaying
 * it, or resumes at a finding. */
bool checker_has_seen(Checker *checker);

/* What a probe answers once it has checked an instruction. */
ProbeVerdict checker_verdict(Checker *checker);

/* accesses.c */
ProbeVerdict accesses_check(void *checker, const ProbedAccess *access);

/* synchronisation.c */
void synchronisation_note_barrier(void *checker, const Block *block);
ProbeVerdict synchronisation_check_collective(void *checker, GuestAddr pc, LaneMask lanes);

/* allocations.c */
void allocations_note(void *checker, unsigned lane, const uint64_t *args);
void allocations_note_host(void *checker, GuestAddr start, uint64_t size);
void allocations_forget(void *checker, GuestAddr start, uint64_t size);
const Allocation *allocations_near(const Checker *checker, GuestAddr address);
void allocations_blame(Checker *checker, Action action, GuestAddr address);
