#include "target-riscv-simt/engine/x86/thread.h"

#include "target-riscv-simt/isa/insn.h"

/* With a constant `width` of 1, the loops below become a few vector instructions. */
#define SPECIALISED static inline __attribute__((always_inline))

typedef struct {
    uint32_t *restrict singles;
    uint64_t *restrict doubles;
} FloatRows;

SPECIALISED FloatRows float_rows(const Cpu *cpu, unsigned width, unsigned lane)
{
    return (FloatRows){(uint32_t *)(cpu->rows + rows_singles_offset(cpu->xlen, width)) + lane,
                       (uint64_t *)(cpu->rows + rows_doubles_offset(cpu->xlen, width)) + lane};
}

SPECIALISED void load_floats(Thread *restrict thread, const Cpu *restrict cpu, size_t width,
                             unsigned lane)
{
    FloatRows rows = float_rows(cpu, width, lane);
    _Pragma("GCC ivdep") for (size_t reg = 0; reg < REGISTER_COUNT; reg++)
    {
        uint64_t boxed = -(cpu->boxed[reg] >> lane & 1);
        thread->floats[reg] =
            ((NAN_BOX | rows.singles[reg * width]) & boxed) | (rows.doubles[reg * width] & ~boxed);
    }
    thread->fflags = cpu_flags(cpu, lane);
    thread->frm = cpu->nearest[ROUND_DYNAMIC] >> lane & 1 ? 0 : cpu_frm(cpu, lane);
}

SPECIALISED void store_floats(const Thread *restrict thread, Cpu *restrict cpu, size_t width,
                              unsigned lane)
{
    FloatRows rows = float_rows(cpu, width, lane);
    _Pragma("GCC ivdep") for (size_t reg = 0; reg < REGISTER_COUNT; reg++)
    {
        uint64_t bits = thread->floats[reg], boxed = ((bits >> 32) + 1) >> 32;
        rows.singles[reg * width] = (uint32_t)bits;
        rows.doubles[reg * width] = bits;
        cpu->boxed[reg] = (cpu->boxed[reg] & ~lane_bit(lane)) | boxed << lane;
    }
    for (unsigned flag = 0; flag < FLAG_COUNT; flag++)
        cpu->flags[flag] =
            (cpu->flags[flag] & ~lane_bit(lane)) | (LaneMask)(thread->fflags >> flag & 1) << lane;
}

/* The steps are in registers. */
SPECIALISED void copy_integers(void *to, size_t to_step, const void *from, size_t from_step,
                               size_t word)
{
    if (to_step == from_step) {
        memcpy(to, from, REGISTER_COUNT * word);
        return;
    }
    for (size_t reg = 0; reg < REGISTER_COUNT; reg++)
        memcpy((uint8_t *)to + reg * to_step * word, (const uint8_t *)from + reg * from_step * word,
               word);
}

void thread_load(Thread *thread, const Cpu *cpu, bool floats)
{
    unsigned lane = lanes_first(cpu->schedule.active.lanes), word = cpu->xlen / 8;
    if (word == 4)
        copy_integers(&thread->integers, 1, cpu->rows + lane * word, cpu->width, 4);
    else
        copy_integers(&thread->integers, 1, cpu->rows + lane * word, cpu->width, 8);
    if (floats && cpu->width == 1)
        load_floats(thread, cpu, 1, 0);
    else if (floats)
        load_floats(thread, cpu, cpu->width, lane);
    thread->calls = 0;
    thread->reservation = RESERVATION_KEPT;
    thread->wants_lease = cpu->reserving & lane_bit(lane) && cpu->reservations[lane].priority;
    thread->tls_pending = cpu->tls_pending;
    if (cpu->interleaved_size) {
        thread->stack_bottom = cpu_integer(cpu, ROW_STACK_BOTTOM, lane);
        thread->stack_size = cpu->interleaved_size;
        thread->stack_rows = cpu->stacks.rows + lane * word;
    }
}

static void store_reservation(const Thread *thread, Cpu *cpu, unsigned lane)
{
    cpu->reserving &= ~lane_bit(lane);
    if (thread->reservation == RESERVATION_MADE) {
        cpu->reserving |= lane_bit(lane);
        cpu->reservations[lane] =
            (Reservation){thread->reserved_address, .value = thread->reserved_value};
    }
}

void thread_store(const Thread *thread, Cpu *cpu, bool floats)
{
    unsigned lane = lanes_first(cpu->schedule.active.lanes), word = cpu->xlen / 8;
    if (word == 4)
        copy_integers(cpu->rows + lane * word, cpu->width, &thread->integers, 1, 4);
    else
        copy_integers(cpu->rows + lane * word, cpu->width, &thread->integers, 1, 8);
    if (thread->reservation != RESERVATION_KEPT)
        store_reservation(thread, cpu, lane);
    if (floats && cpu->width == 1)
        store_floats(thread, cpu, 1, 0);
    else if (floats)
        store_floats(thread, cpu, cpu->width, lane);
}
