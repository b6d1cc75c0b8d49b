/* What the checker's parts share. */
#pragma once

#include "emu/observe/check/check.h"
#include "emu/observe/check/findings.h"
#include "emu/observe/check/order.h"

typedef struct {
    GuestAddr start;
    uint64_t size;
    Deed allocated, freed;
} Allocation;

struct Checker {
    Machine *machine;
    Probe access_probe, collective_probe;
    Shadow shadow;
    Order order;
    Findings findings;
    GTree *allocations; /* by their start */
    bool main_is_paused;
};

/* Something that a lane of the current warp does. */
Deed checker_deed(const Checker *checker, const char *what, unsigned lane, GuestAddr pc);

/* What a programmer would call the byte at an address. */
char *checker_name_object(const Checker *checker, GuestAddr address);

/* accesses.c */
ProbeVerdict accesses_check(void *checker, const ProbedAccess *access);

/* meetings.c */
void meetings_note_barrier(void *checker, const Block *block);
ProbeVerdict meetings_check_collective(void *checker, GuestAddr pc, LaneMask lanes);
/* allocations.c */
int64_t allocations_note(void *checker, unsigned lane, const Syscall *call);
const Allocation *allocations_near(const Checker *checker, GuestAddr address);
void allocations_blame(Checker *checker, Deed deed, GuestAddr address);

static inline ProbeVerdict checker_verdict(const Checker *checker)
{
    return checker->machine->stop.kind == STOP_NOTICE ? PROBE_STOP : PROBE_CONTINUE;
}
