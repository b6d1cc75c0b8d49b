/* A fault's message: cause and thread, a detail or remedy, a backtrace, the warp's paths. */
#include "emu/diagnostics/fault.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/diagnostics/describe.h"
#include "emu/machine/threads.h"

/* The call with which a thread failed an assertion or raised a signal. */
static Syscall last_call(const Machine *machine, const Stop *stop)
{
    Syscall call;
    machine->target->read_syscall(stop->warp->cpu, lanes_first(stop->fault.lanes), &call);
    return call;
}

static bool is_past_file_end(const Machine *machine, const Fault *fault)
{
    return (fault->kind == FAULT_LOAD || fault->kind == FAULT_STORE ||
            fault->kind == FAULT_FETCH) &&
           memory_is_past_file_end(machine->memory, fault->address, fault->size);
}

int fault_signal(const Machine *machine, const Stop *stop)
{
    return stop->fault.kind == FAULT_SIGNAL ? stop->signal
                                            : threads_signal_of_fault(machine, &stop->fault);
}

static bool is_instruction(const Machine *machine, GuestAddr address)
{
    const Program *program = machine_program_at(machine, address);
    return program && program_holds_instruction(program, address);
}

static const char *cause(const Machine *machine, const Stop *stop)
{
    switch (stop->fault.kind) {
    case FAULT_STORE:
        return is_instruction(machine, stop->fault.address) ? "write to code" : "bad address";
    case FAULT_STACK_OVERFLOW:
        return "stack overflow";
    case FAULT_MISALIGNED_ATOMIC:
        return "misaligned atomic";
    case FAULT_ILLEGAL_INSTRUCTION:
    case FAULT_BAD_ROUNDING_MODE:
        return "illegal instruction";
    case FAULT_DIVERGENCE:
        return "divergent branch";
    case FAULT_NESTING:
        return "nesting overflow or underflow";
    case FAULT_BREAKPOINT:
        return "ebreak";
    case FAULT_ASSERTION:
        return "assertion failed";
    case FAULT_SIGNAL:
        return fault_signal(machine, stop) == SIGABRT ? "abort" : "signal";
    default:
        return "bad address";
    }
}

static const char *why_bad(const Machine *machine, const Fault *fault)
{
    const Memory *memory = machine->memory;
    if (memory_allows(memory, fault->address, fault->size, 0))
        return fault->kind == FAULT_STORE ? "which is read-only" : "which is not readable";
    if (fault->address < GUEST_PAGE_SIZE)
        return "through a null pointer";
    if (stacks_span(&memory->stacks, fault->address))
        return "which lies between two threads' stacks; check the indexes into local arrays";
    return memory_allows(memory, fault->address, 1, 0) ? "which runs past the end of mapped memory"
                                                       : "where nothing is mapped";
}

static bool is_beside_shared(const Machine *machine, const Fault *fault)
{
    return fault->address - memory_shared_start(machine->memory) < MEMORY_SHARED_SPAN &&
           (!machine->program || machine->program->kind == PROGRAM_RVSIMT);
}

/* mincore fails where nothing is mapped. */
static bool is_hosts_address(const Machine *machine, GuestAddr address)
{
    return !memory_allows(machine->memory, address, 1, 0) &&
           mincore(GSIZE_TO_POINTER(address & -(uint64_t)getpagesize()), 1, &(unsigned char){0}) ==
               0;
}

static void describe_bad_access(GString *text, const Machine *machine, const Fault *fault)
{
    g_string_append_printf(text, "%u-byte %s ", fault->size,
                           fault->kind == FAULT_LOAD ? "load from" : "store to");
    describe_named_address(text, machine, fault->address);
    const Dialect *dialect = machine->config.dialect;
    if (is_beside_shared(machine, fault))
        g_string_append_printf(
            text, ", which lies outside the block's shared memory; check the index, or %s",
            dialect->for_more_shared);
    else if (dialect->for_host_pointer && is_hosts_address(machine, fault->address))
        g_string_append_printf(text, ", which is a host pointer; %s", dialect->for_host_pointer);
    else
        g_string_append_printf(text, ", %s", why_bad(machine, fault));
}

static void describe_bad_structure(GString *text, const Machine *machine, const Stop *stop)
{
    machine->target->disassemble(machine->memory, machine->isa.xlen, stop->pc, text);
    if (stop->fault.kind == FAULT_DIVERGENCE)
        g_string_append_printf(text,
                               " parts the lanes, which %s cannot follow; use the macros of "
                               "<simt.inc>, or a mechanism for ordinary binaries such as depth-pc",
                               machine->config.mechanism);
    else if (machine->config.dialect->bad_nesting)
        g_string_append_printf(text, " %s", machine->config.dialect->bad_nesting);
    else
        g_string_append(
            text,
            " would overflow the 32 levels, or lacks the simt_if or simt_loop that it belongs to; "
            "nest less deeply, and jump neither into nor out of a construct");
}

static void describe_overflow(GString *text, const Machine *machine, const Stop *stop)
{
    const Warp *warp = stop->warp;
    bool is_main = machine_is_main(machine, warp);
    uint64_t size = is_main ? MEMORY_MAIN_STACK_SIZE : warp->block->kernel->sp_offset;
    g_string_append_printf(
        text, "the thread has %" PRIu64 " bytes of stack and needs at least %" PRIu64 "; ", size,
        size + stop->fault.excess);
    if (is_main || machine->launch.kind == LAUNCH_SOLE)
        g_string_append(text, "recurse less deeply, or make large arrays static");
    else
        g_string_append_printf(text, "use less, or %s", machine->config.dialect->for_more_stack);
}

static void describe_assertion(GString *text, const Machine *machine, const Stop *stop)
{
    Syscall call = last_call(machine, stop);
    describe_guest_string(text, machine, call.args[1]);
    g_string_append_printf(text, ":%d: %s", (int32_t)call.args[2],
                           machine->config.dialect->assertion_before);
    describe_guest_string(text, machine, call.args[0]);
    g_string_append(text, machine->config.dialect->assertion_after);
}

static void describe_detail(GString *text, const Machine *machine, const Stop *stop)
{
    const Fault *fault = &stop->fault;
    if (is_past_file_end(machine, fault)) {
        describe_named_address(text, machine, fault->address);
        g_string_append(text, " lies past the end of the file that is mapped there; extend the "
                              "file first, and let nobody shorten it");
        return;
    }
    switch (fault->kind) {
    case FAULT_LOAD:
    case FAULT_STORE:
        describe_bad_access(text, machine, fault);
        break;
    case FAULT_FETCH:
        g_string_append(text, "jump to ");
        describe_named_address(text, machine, fault->address);
        g_string_append(text, ", which is not code; check function pointers and return addresses");
        break;
    case FAULT_MISALIGNED_ATOMIC:
        describe_named_address(text, machine, fault->address);
        g_string_append_printf(text, " is not a multiple of %u, the size of the access",
                               fault->size);
        break;
    case FAULT_STACK_OVERFLOW:
        describe_overflow(text, machine, stop);
        break;
    case FAULT_ILLEGAL_INSTRUCTION:
        machine->target->explain_illegal(machine->memory, &machine->isa, stop->pc, text);
        break;
    case FAULT_BAD_ROUNDING_MODE:
        g_string_append(text, "frm holds no rounding mode; set it to one of 0 to 4");
        break;
    case FAULT_DIVERGENCE:
    case FAULT_NESTING:
        describe_bad_structure(text, machine, stop);
        break;
    case FAULT_BREAKPOINT:
        g_string_append(text, "a breakpoint or trap instruction; compilers emit one for "
                              "__builtin_trap and where they can see a null pointer being used");
        break;
    case FAULT_ASSERTION:
        describe_assertion(text, machine, stop);
        break;
    case FAULT_SIGNAL:
        g_string_append_printf(text, "the program raised signal %d", fault_signal(machine, stop));
        break;
    }
}

void fault_describe(GString *text, const Machine *machine, const Stop *stop)
{
    const Warp *warp = stop->warp;
    unsigned lane = lanes_first(stop->fault.lanes);
    g_string_append_printf(text, "%s in ", cause(machine, stop));
    describe_thread(text, machine, warp, lane);
    g_string_append(text, " at ");
    describe_place(text, machine, warp, lane, stop->pc);
    g_string_append(text, "\n  ");
    describe_detail(text, machine, stop);
    g_string_append_c(text, '\n');

    LaneMask others = stop->fault.lanes & ~lane_bit(lane);
    if (others) {
        g_string_append(text, "  likewise in ");
        describe_threads(text, warp, &others, 1);
        g_string_append_c(text, '\n');
    }
    describe_backtrace(text, machine, warp, lane, stop->pc);
    if (machine_is_main(machine, warp))
        return;
    describe_launch(text, machine);
    g_string_append(text, "  the warp's paths");
    if (machine->environment.has_grid)
        g_string_append_printf(text, " in %s",
                               debuginfo_function(machine->debug_info, warp->block->kernel->entry));
    g_string_append(text, ", lane 0 leftmost:\n");
    describe_paths(text, machine, warp);
}
