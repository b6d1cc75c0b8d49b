#include "emu/debuginfo/unwinder.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "emu/debuginfo/prologue.h"
#include "emu/debuginfo/symbol_table.h"

#define SAVE_ROUTINE "__riscv_save_"
#define RESTORE_ROUTINE "__riscv_restore_"

struct Unwinder {
    const Program *program;
    const DebugTarget *debug;
    const GArray *symbols;
    Dwarf_CFI *debug_frame, *eh_frame; /* either may be NULL */
};

Unwinder *unwinder_new(const Program *program, const DebugTarget *debug, Dwarf *dwarf,
                       const GArray *symbols)
{
    Unwinder *unwinder = g_new(Unwinder, 1);
    *unwinder =
        (Unwinder){program, debug, symbols, dwarf_getcfi(dwarf), dwarf_getcfi_elf(program->elf)};
    return unwinder;
}

void unwinder_free(Unwinder *unwinder)
{
    if (!unwinder)
        return;
    dwarf_cfi_end(unwinder->eh_frame); /* debug_frame belongs to the Dwarf */
    g_free(unwinder);
}

/* The rules for finding the caller of the code at `site`, to be freed with free(); or NULL. */
static Dwarf_Frame *find_rules(const Unwinder *unwinder, GuestAddr site)
{
    Dwarf_Frame *rules;
    site -= unwinder->program->load_bias;
    if (dwarf_cfi_addrframe(unwinder->debug_frame, site, &rules) == 0 ||
        dwarf_cfi_addrframe(unwinder->eh_frame, site, &rules) == 0)
        return rules;
    return NULL;
}

static bool get_register(const FrameState *frame, Dwarf_Word number, uint64_t *value)
{
    if (number >= UNWIND_REGISTERS || !(frame->known >> number & 1))
        return false;
    *value = frame->registers[number];
    return true;
}

static void set_register(FrameState *frame, unsigned number, uint64_t value)
{
    frame->registers[number] = value;
    frame->known |= 1u << number;
}

/* Steps by the rules */

typedef struct {
    const Memory *memory;
    unsigned xlen;
    Dwarf_Frame *rules;
    const FrameState *callee;
    GuestAddr cfa; /* the caller's sp */
} Step;

static uint64_t wrap(const Step *step, uint64_t value)
{
    return step->xlen == 32 ? (uint32_t)value : value;
}

/* RISC-V compilers give the frame's address as a register plus an offset, never otherwise. */
static bool find_frame_address(Step *step)
{
    Dwarf_Op *ops;
    size_t count;
    uint64_t base;
    if (dwarf_frame_cfa(step->rules, &ops, &count) != 0 || count != 1 ||
        ops[0].atom != DW_OP_bregx || !get_register(step->callee, ops[0].number, &base))
        return false;
    step->cfa = wrap(step, base + ops[0].number2);
    return true;
}

/* The caller's value of a register: unchanged, in another register, or saved in the frame. */
static bool recover_register(const Step *step, int number, uint64_t *value)
{
    Dwarf_Op storage[3], *ops;
    size_t count;
    if (dwarf_frame_register(step->rules, number, storage, &ops, &count) != 0)
        return false;
    if (count == 0)
        return !ops && get_register(step->callee, (Dwarf_Word)number, value);
    if (count == 1 && ops[0].atom == DW_OP_regx)
        return get_register(step->callee, ops[0].number, value);

    bool has_offset = count == 2 && ops[1].atom == DW_OP_plus_uconst;
    if (ops[0].atom != DW_OP_call_frame_cfa || (count > 1 && !has_offset))
        return false;
    GuestAddr slot = wrap(step, step->cfa + (has_offset ? ops[1].number : 0));
    *value = 0;
    return memory_peek(step->memory, slot, value, step->xlen / 8);
}

static bool step_by_rules(Step step, FrameState *caller)
{
    *caller = (FrameState){.is_caller = true};
    if (!find_frame_address(&step) ||
        !recover_register(&step, dwarf_frame_info(step.rules, NULL, NULL, NULL), &caller->pc))
        return false;
    /* The caller's ra stays unknown: the call overwrote it, whatever the rules say. */
    for (unsigned number = REGISTER_SP + 1; number < UNWIND_REGISTERS; number++) {
        uint64_t value;
        if (recover_register(&step, (int)number, &value))
            set_register(caller, number, value);
    }
    set_register(caller, REGISTER_SP, step.cfa);
    return true;
}

/* Steps without rules */

static FrameState return_through(const FrameState *frame, unsigned link_register)
{
    FrameState caller = *frame;
    caller.pc = frame->registers[link_register];
    caller.is_caller = true;
    if (link_register == REGISTER_RA)
        caller.known &= ~(1u << REGISTER_RA);
    return caller;
}

/* Fails unless the function has saved its return address. */
static bool step_by_prologue(const Unwinder *unwinder, const Memory *memory,
                             const FrameState *frame, const Symbol *function, FrameState *caller)
{
    const DebugTarget *debug = unwinder->debug;
    unsigned xlen = unwinder->program->xlen;
    if (!debug || !function)
        return false;
    Prologue prologue = prologue_read(debug, memory, xlen, function->span.start, frame->pc);
    GuestAddr cfa = frame->registers[REGISTER_SP] - (uint64_t)prologue.sp_offset;
    if (!(prologue.saved >> REGISTER_RA & 1) ||
        (prologue.has_frame_pointer && !get_register(frame, debug->frame_pointer, &cfa)))
        return false;
    *caller = *frame;
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++) {
        uint64_t value = 0;
        if (prologue.saved >> number & 1) {
            memory_peek(memory, cfa + (uint64_t)prologue.slots[number], &value, xlen / 8);
            set_register(caller, number, value);
        }
    }
    set_register(caller, REGISTER_SP, cfa);
    *caller = return_through(caller, REGISTER_RA);
    return true;
}

/* Steps that work only from the innermost frame */

static bool is_named(const Symbol *symbol, const char *prefix)
{
    return symbol && g_str_has_prefix(symbol->name, prefix);
}

/* With -msave-restore a prologue is a call, linked in t0, to a routine of libgcc's. It first lowers
 * sp, by 16 bytes if they suffice and otherwise by enough for ra and all twelve saved registers.
 * A stack overflow often strikes in the stores that follow, and picolibc's linker script
 * discards the rules for them. */
static FrameState leave_save_routine(const FrameState *frame, const Symbol *routine, unsigned xlen)
{
    uint64_t saved = g_ascii_strtoull(routine->name + strlen(SAVE_ROUTINE), NULL, 10);
    bool small = (saved + 1) * xlen / 8 <= 16;
    FrameState caller = return_through(frame, REGISTER_T0);
    if (frame->pc != routine->span.start)
        caller.registers[REGISTER_SP] += small ? 16 : xlen == 32 ? 64 : 112;
    return caller;
}

/* Code without rules, such as memset in assembly, is assumed to be a leaf function, whose ra still
 * leads to its caller. That fails if ra points into the function itself, as after a call. */
static bool leave_leaf(const Unwinder *unwinder, const FrameState *frame, const Symbol *function,
                       FrameState *caller)
{
    *caller = return_through(frame, REGISTER_RA);
    return function && !is_named(function, RESTORE_ROUTINE) &&
           symbol_table_find(unwinder->symbols, frame_site(caller)) != function;
}

static bool find_caller(const Unwinder *unwinder, const Memory *memory, const FrameState *frame,
                        FrameState *caller)
{
    const Program *program = unwinder->program;
    const Symbol *function = symbol_table_find(unwinder->symbols, frame_site(frame));
    if (!program_holds_code(program, frame_site(frame))) { /* a wild jump */
        *caller = return_through(frame, REGISTER_RA);
        return true;
    }
    if (!frame->is_caller && is_named(function, SAVE_ROUTINE)) {
        *caller = leave_save_routine(frame, function, program->xlen);
        return true;
    }
    Dwarf_Frame *rules = find_rules(unwinder, frame_site(frame));
    if (!rules)
        return step_by_prologue(unwinder, memory, frame, function, caller) ||
               (!frame->is_caller && leave_leaf(unwinder, frame, function, caller));
    bool found = step_by_rules((Step){memory, program->xlen, rules, frame, 0}, caller);
    free(rules);
    return found;
}

/* Whether a frame is the runtime's stub that kernels return to. It only looks like their caller, so
 * backtraces leave it out. Its rules say that ra is undefined. */
static bool is_thread_root(const Unwinder *unwinder, const FrameState *frame)
{
    if (!is_named(symbol_table_find(unwinder->symbols, frame_site(frame)), RUNTIME_PREFIX))
        return false;
    Dwarf_Frame *rules = find_rules(unwinder, frame_site(frame));
    if (!rules)
        return true;
    Dwarf_Op storage[3], *ops;
    size_t count;
    bool undefined =
        dwarf_frame_register(rules, REGISTER_RA, storage, &ops, &count) == 0 && count == 0 && ops;
    free(rules);
    return undefined;
}

bool unwinder_step(const Unwinder *unwinder, const Memory *memory, FrameState *frame)
{
    FrameState caller;
    if (!find_caller(unwinder, memory, frame, &caller) || is_thread_root(unwinder, &caller))
        return false;
    *frame = caller;
    return true;
}

/* The code and the offset are those of Linux's ABI for RV64. */
void unwinder_leave_handler(const Memory *memory, FrameState *frame)
{
    enum { REGISTERS_IN_FRAME = 304 };                  /* with the PC in the place of x0 */
    const uint64_t call_sigreturn = 0x0000007308b00893; /* li a7, 139; ecall */
    FrameState interrupted = {.known = UINT32_MAX};
    uint64_t code;
    if (!memory_peek(memory, frame->pc, &code, sizeof code) || code != call_sigreturn ||
        !memory_peek(memory, frame->registers[REGISTER_SP] + REGISTERS_IN_FRAME,
                     interrupted.registers, sizeof interrupted.registers))
        return;
    interrupted.pc = interrupted.registers[0];
    interrupted.registers[0] = 0;
    *frame = interrupted;
}
