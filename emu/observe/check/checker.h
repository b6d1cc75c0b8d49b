/* What the checker's parts share. */
#pragma once

#include "emu/cpu/debug_target.h"
#include "emu/observe/check/check.h"
#include "emu/observe/check/findings.h"
#include "emu/observe/check/shadow.h"

typedef struct {
    GuestAddr start;
    uint64_t size;
    uint64_t lead, gap; /* the unused bytes before it, and after it */
    bool starts_unset;
    Action allocated, freed; /* `allocated` is blank if that was the host's doing */
    unsigned forbidden;      /* to kernels: ACCESS_READ or ACCESS_WRITE */
    uint64_t caller;         /* and then this is its call: see Machine */
} Allocation;

/* What the checker keeps of a resident warp, or of the main thread. */
typedef struct {
    uint64_t launch, number;
    LaneMask paused;      /* in the runtime's allocator */
    LaneMask just_fenced; /* lanes with no access since the fence at fence_pc */
    GuestAddr fence_pc, maybe_atomic_pc;
    LaneMask collecting;  /* lanes that were last seen at a collective */
    GuestAddr barrier_pc; /* in a block's first warp: where a thread came to this barrier first */
    ThreadId first_at_barrier;
    unsigned unordered_spaces; /* likewise: a bit for each Space that this barrier leaves out */
    struct {
        GuestAddr pc;
        LaneMask members;
        unsigned source; /* of a shuffle; else its own lane */
    } collectives[MAX_LANES];
    struct {
        GuestAddr bottom, top, sp; /* the last as it was last seen */
    } stacks[MAX_LANES];
    bool has_used_stacks; /* it or an earlier warp in its place */
    WarpOrder order;
} Watch;

/* What is known of an instruction that accesses memory. */
typedef struct {
    GuestAddr pc;
    AccessIdiom idiom;
    bool is_in_library;
    bool only_orders; /* it is a Linux library's own affair */
    /* The static variable that it last used, and where thread 0 would have been in that. */
    GuestAddr variable_start, variable_end, origin;
    uint64_t launch;
} Site;

enum { RECENT_SITES = 4096 };

struct Checker {
    Machine *machine;
    Observer observer;
    Probe access_probe, collective_probe, barrier_probe, hint_probe;
    Shadow shadow;
    Order order;
    Findings findings;
    GTree *allocations; /* by their start */
    Watch main;
    GPtrArray *watches; /* by index among the resident warps */
    uint64_t launches;
    Site sites[RECENT_SITES];
    uint64_t code_version; /* that they belong to */
    /* The warp that a finding has stopped before an instruction, and how many it had issued. */
    const Warp *stopped;
    uint64_t stopped_at;
};

/* An instruction's accesses, while they are checked. */
typedef struct {
    Checker *checker;
    const ProbedAccess *access;
    Site *site;
    Watch *watch;
    bool is_main, reads, writes;
    LaneMask atomic;
    LaneMask companions; /* lanes that load from the same address, and are not checked one by one */
    uint32_t blamed_pc;  /* see Record.site */
} Visit;

/* ---- check.c ---- */

/* Something that a lane of the current warp does. */
Action checker_action(const Checker *checker, const char *what, unsigned lane, GuestAddr pc);

/* What a programmer would call the byte at an address. */
char *checker_name_object(const Checker *checker, GuestAddr address);

/* Of a lane of the current warp. */
uint64_t checker_read_register(const Checker *checker, unsigned lane, unsigned number);

/* Whether the instruction that is about to issue has been checked before: a debugger is replaying
 * it, or resumes at a finding. */
bool checker_has_seen(Checker *checker);

/* What a probe answers once it has checked an instruction. */
ProbeVerdict checker_verdict(Checker *checker);

/* ---- watches.c ---- */

Watch *watch_of(Checker *checker, const Warp *warp);
void watches_begin_launch(void *checker);
void watches_end_orders(Checker *checker);

/* Notes how these lanes of the current warp have moved their stack pointers. */
void watch_follow_stacks(Checker *checker, Watch *watch, LaneMask lanes);

/* ---- accesses.c ---- */

ProbeVerdict accesses_check(void *checker, const ProbedAccess *access);
Action visit_action(const Visit *v, unsigned lane);

/* ---- races.c ---- */

void races_check(const Visit *v, unsigned lane, ShadowPage *page, GuestAddr address, unsigned size);

/* For plain accesses of the page's cell size. Returns the lanes that are left, from the first whose
 * bytes are elsewhere, reach past `end`, or have marks. */
LaneMask races_check_plain(const Visit *v, LaneMask lanes, ShadowPage *page, GuestAddr end);

/* ---- objects.c ---- */

/* Makes the page if need be. NULL if the guest has no memory there. */
ShadowPage *objects_page(Checker *checker, GuestAddr address);
void objects_note_host_write(void *checker, GuestAddr start, uint64_t size);
void objects_mark(Checker *checker, GuestAddr start, uint64_t size, Mark kind, bool on);

/* Each reports what is wrong with an access. */
void objects_blame_bounds(const Visit *v, unsigned lane, GuestAddr address);
void objects_blame_unset(const Visit *v, unsigned lane);
void objects_check_statics(const Visit *v, LaneMask lanes);
void objects_report(const Visit *v, unsigned lane, FindingKind kind, const char *remedy);

/* ---- hints.c ---- */

ProbeVerdict hints_note(void *checker, GuestAddr pc, LaneMask lanes);

/* ---- synchronisation.c ---- */

/* Call this before these lanes do anything. If they were waiting at a collective, it is complete.
 */
void synchronisation_resume(Checker *checker, Watch *watch, LaneMask lanes);
void synchronisation_note_clone(void *checker, unsigned lane, const Warp *childs_warp,
                                unsigned childs_lane);
void synchronisation_note_exit(void *checker, unsigned lane, GuestAddr word);
void synchronisation_note_barrier(void *checker, const Block *block);
ProbeVerdict synchronisation_check_arrival(void *checker, GuestAddr pc, LaneMask lanes);
ProbeVerdict synchronisation_check_collective(void *checker, GuestAddr pc, LaneMask lanes);

/* ---- allocations.c ---- */

void allocations_note(void *checker, unsigned lane, const uint64_t *args);
void allocations_note_host(void *checker, GuestAddr start, uint64_t size, bool is_shared);
void allocations_restrict(void *checker, GuestAddr start, unsigned forbidden);
void allocations_forget(void *checker, GuestAddr start, uint64_t size);

/* Gives a new page the marks of the allocations on it. */
void allocations_mark_page(Checker *checker, GuestAddr start);
const Allocation *allocations_near(const Checker *checker, GuestAddr address);
void allocations_blame(Checker *checker, Action action, GuestAddr address);
