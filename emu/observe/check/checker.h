/* What the checker's parts share. */
#pragma once

#include "emu/cpu/debug_target.h"
#include "emu/debuginfo/locals.h"
#include "emu/debuginfo/symbol_uses.h"
#include "emu/observe/check/check.h"
#include "emu/observe/check/findings.h"
#include "emu/observe/check/shadow.h"

typedef struct {
    GuestAddr start;
    uint64_t size;
    uint64_t lead, gap;           /* the unused bytes before it, and after it */
    bool starts_unset, is_shared; /* the latter with the host */
    Action allocated, freed;      /* `allocated` is blank if that was the host's doing */
    unsigned forbidden;           /* to kernels: ACCESS_READ or ACCESS_WRITE */
    uint64_t caller;              /* and then this is its call: see Machine */
} Allocation;

typedef struct {
    LaneMask lanes; /* that have yet to return from it */
    GuestAddr pc, return_address;
    int64_t sp;    /* from the top of each lane's stack */
    bool is_users; /* and not a library's */
} TailCall;

/* When a warp has more, the latest gives way. */
enum { MAX_TAIL_CALLS = 32 };

/* The unwritten bytes that each lane has loaded into a register, on their way to a store. */
typedef struct {
    GuestAddr copier;
    uint8_t bytes[MAX_LANES];
} UnsetCopy;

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
    unsigned tail_call_count;
    uint64_t copying; /* a bit for each UnsetCopy that is valid */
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
    Origins registers[ORIGIN_REGISTERS];
    TailCall tail_calls[MAX_TAIL_CALLS];
    UnsetCopy copies[OPERAND_COUNT];
} Watch;

/* What is known of an instruction that accesses memory. */
typedef struct {
    GuestAddr pc;
    AccessIdiom idiom;
    bool is_in_library;
    bool only_orders;     /* it is a Linux library's own affair */
    bool may_end_barrier; /* see ends_barrier */
    /* The static variable that it last used, and where thread 0 would have been in that. */
    GuestAddr variable_start, variable_end, origin;
    uint64_t launch;
} Site;

enum { RECENT_SITES = 4096, RECENT_OBJECTS = 61 };

/* Where in a frame an instruction's access has landed; see bounds.c. */
typedef struct {
    const GArray *frame;
    const LocalVariable *variable; /* may be NULL */
    int64_t nominal, place;
    Action action;
    bool has_missed;
    bool is_excused; /* a temporary has the place of the variable that it seems to miss */
} Sighting;

/* What an instruction does to pointers. */
typedef struct {
    GuestAddr pc;
    ValueFlow flow;
    SymbolUse symbol;    /* the variable whose address it makes, if that has a size */
    bool may_be_address; /* a constant that it makes */
    bool knows_frame_offset;
    GArray *shared;       /* see locals_shared */
    GArray *frame;        /* its function's; see locals_frame */
    int64_t frame_offset; /* from sp */
    Sighting sighting;
    GuestAddr last_target; /* of a jump */
    bool was_tail_call, is_users;
} Step;

/* What has been read of a program. */
typedef struct {
    const Program *program;
    GuestAddr start;
    SymbolUses uses;
    Locals *locals;
} Listing;

typedef struct {
    GPtrArray *listings;
    GHashTable *steps;  /* by PC */
    GHashTable *frames; /* all that an Origin may refer to */
    uint64_t version;   /* of the memory, that the steps belong to */
    Step *recent[RECENT_SITES];
} Code;

struct Checker {
    Machine *machine;
    Observer observer;
    Probe access_probe, collective_probe, barrier_probe, hint_probe, step_probe;
    Shadow shadow;
    Order order;
    Findings findings;
    GTree *allocations;                      /* by their start */
    GArray *host_copies, *concurrent_copies; /* of HostCopy; the latter with the running launch */
    Watch main;
    GPtrArray *watches; /* by index among the resident warps */
    /* What watch_find last gave in this launch. */
    const Warp *last_warp;
    uint32_t last_block;
    Watch *last_watch;
    uint64_t launches;
    Site sites[RECENT_SITES];
    uint64_t code_version; /* that they belong to */
    Code code;
    bool follows_origins;     /* it needs rvsimt's runtime and compilers */
    uint32_t fixed_registers; /* a bit each for sp, gp and tp */
    Origins result;           /* room for an instruction's */
    Origin recent_objects[RECENT_OBJECTS];
    bool keeps_pointers[2]; /* below memory_program_end, and above */
    KeptPointer argument;   /* the running kernel's */
    /* The warp that a finding has stopped before an instruction, and how many it had issued. */
    const Warp *stopped;
    uint64_t stopped_at;
};

/* An instruction's accesses, while they are checked. */
typedef struct {
    Checker *checker;
    const ProbedAccess *access;
    Site *site;
    Step *step;
    Watch *watch;
    bool is_main, reads, writes;
    LaneMask atomic;
    LaneMask releasing;  /* by themselves, or with a fence that is part of the operation */
    LaneMask companions; /* lanes that load from the same address, and are not checked one by one */
    uint32_t blamed_pc;  /* see Record.site */
} Visit;

/* ---- check.c ---- */

/* Something that a lane of the current warp does. */
Action checker_action(const Checker *checker, const char *what, unsigned lane, GuestAddr pc);

/* Of a lane of the current warp. */
uint64_t checker_read_register(const Checker *checker, unsigned lane, unsigned number);

static inline bool checker_is_replaying(const Checker *checker)
{
    return checker->machine->config.debugged && host_is_replaying(checker->machine->host);
}

/* Whether the instruction that is about to issue has been checked before: a debugger is replaying
 * it, or resumes at a finding. */
bool checker_has_seen(Checker *checker);

/* What a probe answers once it has checked an instruction. */
ProbeVerdict checker_verdict(Checker *checker);

/* ---- names.c ---- */

char *names_of_place(Checker *checker, GuestAddr address);
char *names_in_allocation(const Checker *checker, const Allocation *block, GuestAddr address);

/* Appends the element that lies so many bytes further than an address in a shared variable of CUDA
 * or OpenCL, if that is known. */
bool names_of_shared(Checker *checker, GuestAddr inside, int64_t further, GString *name);

/* ---- code.c ---- */

void code_init(Code *code);
void code_clear(Code *code);
void code_forget(Code *code, GuestAddr start, uint64_t size);

/* NULL if no program is at that address. */
const Listing *code_listing(Checker *checker, GuestAddr address);
Step *code_find_step(Checker *checker, GuestAddr pc);

static inline Step *code_step(Checker *checker, GuestAddr pc)
{
    Step *step = checker->code.recent[pc / 2 % RECENT_SITES];
    return step && step->pc == pc && checker->code.version == checker->machine->memory->version
               ? step
               : code_find_step(checker, pc);
}

/* ---- steps.c ---- */

bool steps_select(void *checker, GuestAddr pc);
ProbeVerdict steps_note(void *checker, GuestAddr pc, LaneMask lanes);

/* ---- pointers.c ---- */

void pointers_begin_warp(Checker *checker, Watch *watch);
void pointers_follow(Checker *checker, Watch *watch, const Step *step, LaneMask lanes);
void pointers_note_array(Watch *watch, unsigned number, unsigned lane, GuestAddr start,
                         uint64_t size);

/* Gives a register's fresh lanes the origins that their values tell. */
void pointers_settle(Checker *checker, Watch *watch, unsigned number, LaneMask lanes);

/* ---- kept_pointers.c ---- */

void kept_pointers_begin_launch(Checker *checker);
void kept_pointers_follow(Checker *checker, Watch *watch, const Step *step,
                          const ProbedAccess *access);

/* ---- bounds.c ---- */

/* Reports and returns the lanes that miss their objects. `unjudged` gets those of unknown origin.
 */
LaneMask bounds_check(const Visit *v, LaneMask lanes, LaneMask *unjudged);

/* ---- unset_copies.c ---- */

void unset_copies_note_load(const Visit *v, unsigned lane, unsigned unset_bytes);
void unset_copies_note_store(const Visit *v, LaneMask lanes);

/* ---- host_copies.c ---- */

/* Finds the copies that may run beside the launch or copy that begins. */
void host_copies_choose(Checker *checker);
void host_copies_note(void *checker, HostCopy copy);
void host_copies_check_access(const Visit *v, LaneMask lanes);

/* ---- calls.c ---- */

bool calls_is_tail_call(const Checker *checker, GuestAddr pc, GuestAddr target);
void calls_note_call(Checker *checker, Watch *watch, LaneMask lanes);
void calls_note_jump(Checker *checker, Watch *watch, Step *step, LaneMask lanes);

/* An address within the user's call that will return to this one. */
GuestAddr calls_site(const Watch *watch, unsigned lane, GuestAddr return_address);
Backtracer calls_backtrace;

/* ---- watches.c ---- */

void watch_clear(Watch *watch);

Watch *watch_find(Checker *checker, const Warp *warp);

static inline Watch *watch_of(Checker *checker, const Warp *warp)
{
    return warp == checker->last_warp && warp->block->id == checker->last_block
               ? checker->last_watch
               : watch_find(checker, warp);
}

void watches_begin_launch(void *checker);
void watches_end_orders(Checker *checker);

/* Keeps the clocks' memory within bounds. */
void watches_tidy_orders(Checker *checker);

/* Notes how these lanes of the current warp have moved their stack pointers. */
void watch_follow_stacks(Checker *checker, Watch *watch, LaneMask lanes);

/* These convert between the two forms of an origin on the lane's own stack. */
static inline Origin watch_relative_origin(const Watch *watch, unsigned lane, Origin origin)
{
    origin.is_on_own_stack = origin.kind != ORIGIN_OFFSET &&
                             origin.start > watch->stacks[lane].bottom &&
                             origin.start <= watch->stacks[lane].top;
    origin.start -= origin.is_on_own_stack ? watch->stacks[lane].top : 0;
    return origin;
}

static inline Origin watch_absolute_origin(const Watch *watch, unsigned lane, Origin origin)
{
    origin.start += origin.is_on_own_stack ? watch->stacks[lane].top : 0;
    origin.is_on_own_stack = false;
    return origin;
}

/* ---- accesses.c ---- */

/* The C library, or a load of a bit-field, may read the rest of an aligned word that begins within
 * an object. An atomic operation on a byte takes a whole word. */
static inline bool visit_may_overhang(const Visit *v)
{
    return v->access->kind > PROBED_STORE ||
           (!v->writes && (v->site->is_in_library || v->site->idiom.takes_bits));
}

ProbeVerdict accesses_check(void *checker, const ProbedAccess *access);
Action visit_action(const Visit *v, unsigned lane);

/* ---- races.c ---- */

/* `near` is a PC in the same 4 GiB. */
Action races_past_action(const Checker *checker, const Record *record, Deed deed, GuestAddr near);

/* As memory holds, or as `other` is about to store in the same instruction. */
bool races_stores_same_value(const Visit *v, unsigned lane, const Record *other);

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
bool objects_blame_unset(const Visit *v, unsigned lane); /* unless it only carries the value */
void objects_check_statics(const Visit *v, LaneMask lanes);
void objects_report(const Visit *v, unsigned lane, FindingKind kind, const char *remedy);

/* ---- hints.c ---- */

ProbeVerdict hints_note(void *checker, GuestAddr pc, LaneMask lanes);

/* ---- lockstep.c ---- */

/* Orders the warp's earlier accesses before this one. Returns the lanes that need checking. */
LaneMask lockstep_begin_access(const Visit *v, LaneMask lanes);
void lockstep_note_meeting(void *checker, Warp *const *warps, unsigned count);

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
const Allocation *allocations_holding(const Checker *checker, GuestAddr address);

/* `block` may be NULL. */
void allocations_blame(Checker *checker, Action action, const Allocation *block, GuestAddr address);
