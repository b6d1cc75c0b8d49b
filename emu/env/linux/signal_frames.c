/* What a handler finds on its stack, and the code through which it is called and returns. The
 * layout is that of Linux's arch/riscv/kernel/signal.c. */
#include <errno.h>

#include "emu/env/linux/process.h"
#include "emu/memory/space.h"

#define AUTODISARM 0x80000000u /* a flag of SignalStack */

enum { REGISTERS = 32, SMALLEST_STACK = 2048, STACK_ALIGNMENT = 16, ECALL_SIZE = 4 };

/* In DebugTarget's numbering. */
enum { SP = 2, T1 = 6, A0 = 10, A1, A2, PC = REGISTERS, F0, FCSR = F0 + REGISTERS + 2 };

/* Linux's struct ucontext. */
typedef struct {
    uint64_t flags, link;
    SignalStack stack;
    SignalSet blocked;
    uint8_t room_for_more_signals[128];
    uint64_t integers[REGISTERS]; /* with the PC in the place of x0 */
    uint64_t floats[REGISTERS];
    uint32_t fcsr;
    uint8_t room_for_quads[268];
} UserContext;

typedef struct {
    SignalInfo info;
    UserContext context;
} SignalFrame;

G_STATIC_ASSERT(sizeof(SignalFrame) == 1088);

/* A real call keeps the mechanisms' call depths right. Unwinders know a signal's frame by the two
 * instructions that it returns to. */
static const uint32_t trampoline[] = {
    0x000300e7, /* jalr t1 */
    0x08b00893, /* li a7, 139, which is rt_sigreturn */
    0x00000073, /* ecall */
};

/* In the gap above the main thread's stack. */
static GuestAddr trampoline_address(const Memory *memory)
{
    return memory_main_stack_top(memory) + MEMORY_GAP / 2;
}

bool signal_frames_init(Memory *memory, GError **error)
{
    GuestAddr address = trampoline_address(memory);
    return (memory_map(memory, address, GUEST_PAGE_SIZE, ACCESS_READ | ACCESS_EXECUTE) &&
            memory_poke(memory, address, trampoline, sizeof trampoline)) ||
           space_refuse(error, "the program's stack");
}

/* ---- A thread's registers ---- */

typedef struct {
    const DebugTarget *debug;
    Cpu *cpu;
    unsigned lane;
} Registers;

static Registers registers_of(Machine *machine, ThreadId thread)
{
    Registers registers = {.debug = machine->target->debug};
    registers.cpu = machine_find_thread(machine, thread, &registers.lane)->cpu;
    return registers;
}

static uint64_t get(Registers registers, unsigned number)
{
    uint64_t value = 0;
    registers.debug->read_register(registers.cpu, registers.lane, number, &value);
    return value;
}

static void set(Registers registers, unsigned number, uint64_t value)
{
    if (number == PC)
        registers.debug->move(registers.cpu, registers.lane, value & ~(uint64_t)1, 0);
    else
        registers.debug->write_register(registers.cpu, registers.lane, number, value);
}

/* ---- The alternate stack ---- */

static bool is_on_stack(const SignalStack *stack, GuestAddr sp)
{
    return !(stack->flags & AUTODISARM) && sp > stack->base && sp - stack->base <= stack->size;
}

SignalStack signal_stack_get(Machine *machine, ThreadId thread)
{
    SignalStack stack = process_thread(machine, thread)->signals.stack;
    if (!stack.size)
        stack.flags |= SS_DISABLE;
    else if (is_on_stack(&stack, get(registers_of(machine, thread), SP)))
        stack.flags |= SS_ONSTACK;
    return stack;
}

int signal_stack_set(Machine *machine, ThreadId thread, SignalStack stack)
{
    uint32_t mode = (uint32_t)stack.flags & ~AUTODISARM;
    if (signal_stack_get(machine, thread).flags & SS_ONSTACK)
        return -EPERM;
    if (mode > SS_DISABLE)
        return -EINVAL;
    if (mode != SS_DISABLE && stack.size < SMALLEST_STACK)
        return -ENOMEM;
    SignalStack *own = &process_thread(machine, thread)->signals.stack;
    *own = mode == SS_DISABLE ? (SignalStack){0} : stack;
    own->flags = stack.flags & AUTODISARM;
    return 0;
}

/* 0 if the frame would overflow the alternate stack. */
static GuestAddr place_frame(const SignalStack *stack, GuestAddr sp, bool wants_stack)
{
    bool is_on = is_on_stack(stack, sp);
    if (is_on && !is_on_stack(stack, sp - sizeof(SignalFrame)))
        return 0;
    if (wants_stack && stack->size && !is_on)
        sp = stack->base + stack->size;
    return (sp - sizeof(SignalFrame)) & -(GuestAddr)STACK_ALIGNMENT;
}

/* ---- Frames ---- */

bool signal_frame_push(Machine *machine, ThreadId thread, const SignalInfo *info, bool restarts)
{
    ThreadSignals *own = &process_thread(machine, thread)->signals;
    const SignalAction *action = &process_of(machine)->signals.actions[info->number];
    Registers registers = registers_of(machine, thread);
    SignalFrame frame = {*info,
                         {.stack = own->stack,
                          .blocked = own->has_own_mask_aside ? own->own_mask : own->blocked,
                          .fcsr = (uint32_t)get(registers, FCSR)}};
    UserContext *context = &frame.context;
    context->stack.flags |= own->stack.size ? 0 : SS_DISABLE;
    for (unsigned number = 0; number < REGISTERS; number++) {
        context->integers[number] = get(registers, number ?: PC);
        context->floats[number] = get(registers, F0 + number);
    }
    context->integers[0] -= restarts ? ECALL_SIZE : 0;
    GuestAddr place = place_frame(&own->stack, context->integers[SP], action->flags & SA_ONSTACK);
    if (!place || !memory_write(machine->memory, place, &frame, sizeof frame))
        return false;

    if (own->stack.flags & AUTODISARM)
        own->stack = (SignalStack){0};
    set(registers, SP, place);
    set(registers, A0, (uint64_t)info->number);
    set(registers, A1, place + offsetof(SignalFrame, info));
    set(registers, A2, place + offsetof(SignalFrame, context));
    set(registers, T1, action->handler);
    set(registers, PC, trampoline_address(machine->memory));
    return true;
}

bool signal_frame_pop(Machine *machine, ThreadId thread)
{
    Registers registers = registers_of(machine, thread);
    UserContext context;
    if (!memory_read(machine->memory, get(registers, SP) + offsetof(SignalFrame, context), &context,
                     sizeof context))
        return false;
    for (unsigned number = 0; number < REGISTERS; number++) {
        set(registers, number ?: PC, context.integers[number]);
        set(registers, F0 + number, context.floats[number]);
    }
    set(registers, FCSR, context.fcsr);
    process_thread(machine, thread)->signals.blocked = context.blocked & ~UNBLOCKABLE_SIGNALS;
    signal_stack_set(machine, thread, context.stack); /* Linux ignores its errors too */
    return true;
}
