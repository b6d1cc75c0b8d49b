/* The recipe for loads whose lanes lie anywhere in one region. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

/* The sign bits are flipped, because AVX2 compares only signed numbers. */
struct GatherWindow {
    _Alignas(VECTOR_BYTES) uint64_t start, flipped_start, flipped_size;
    int16_t offset;
    uint8_t base, size;
};

bool gather_window_aim(GatherWindow *window, const Engine *engine, const Cpu *cpu)
{
    LaneMask active = cpu->schedule.active.lanes;
    GuestAddr first = cpu_integer(cpu, window->base, lanes_first(active)) + window->offset;
    Op load = {.immediate = window->offset, .size = window->size};
    engine_move_window(engine, &load, first, ACCESS_READ);
    FOR_EACH_LANE (lane, active) {
        if (cpu_integer(cpu, window->base, lane) - load.window.start >= load.window.size)
            return false;
    }
    uint64_t sign = (uint64_t)1 << (cpu->xlen - 1);
    window->start = load.window.start;
    window->flipped_start = load.window.start ^ sign;
    window->flipped_size = load.window.size ^ sign;
    return true;
}

/* Lanes that are off load from the start of the window. */
Vector gather(Builder *b, const Op *op)
{
    GatherWindow window = {.offset = (int16_t)op->immediate, .base = op->rs1, .size = op->size};
    if (!gather_window_aim(&window, b->runtime->engine, b->cpu))
        return (Vector){0};
    int32_t at = warp_runtime_variable(b->runtime, &window, sizeof window);
#define MEMBER(name) vector_broadcast(b, at + (int32_t)offsetof(GatherWindow, name), b->word)
    Vector bases = read_vector(b, op->rs1, b->word);
    vector_write_row(b, gather_addresses(b),
                     b->lanes == FOR_ALL
                         ? bases
                         : vector_blend(b, MEMBER(start), bases, vector_active(b, b->word)));
    flush_and_test(b, vector_less(b, vector_subtract(b, bases, MEMBER(flipped_start)),
                                  MEMBER(flipped_size), true));
#undef MEMBER
    x86_alu(b->as, ALU_CMP, 8, RDX, CPU_MEMBER(schedule.active.lanes));
    retry_if(b, IF_NOT_EQUAL, DOUBT_RECIPE)->window = (void *)((uint8_t *)b->runtime->data + at);
    return vector_gather(b, window.offset, op->size);
}
