/* The recipe for loads whose lanes lie anywhere in one region. It is quicker if each group of
 * eight lanes reads one value or neighbouring ones, as in a 2-D thread block. */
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
    load.window = engine_window_at(engine, &load, first, ACCESS_READ);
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

void gather_windows_forget(WarpRuntime *runtime)
{
    for (guint i = 0; i < runtime->gather_windows->len; i++)
        ((GatherWindow *)runtime->gather_windows->pdata[i])->flipped_size =
            (uint64_t)1 << (runtime->engine->xlen - 1);
}

enum { SCATTERED = -1 };

/* The distance between the lanes of each group: 0, the size of the load, or else SCATTERED. */
static int observe_step(const Builder *b, const Op *op)
{
    uint64_t step = cpu_integer(b->cpu, op->rs1, 1) - cpu_integer(b->cpu, op->rs1, 0);
    if (b->lanes != FOR_ALL || b->doubts & DOUBT_SECOND ||
        (step != op->size && (step || op->size < 4)))
        return SCATTERED;
    for (unsigned lane = 1; lane < b->groups * GROUP_LANES; lane++) {
        uint64_t distance =
            cpu_integer(b->cpu, op->rs1, lane) - cpu_integer(b->cpu, op->rs1, lane - 1);
        if (lane % GROUP_LANES && distance != step)
            return SCATTERED;
    }
    return (int)step;
}

static Vector keeps_step(Builder *b, Vector bases, int step)
{
    uint8_t offsets[2][VECTOR_BYTES] = {0};
    for (unsigned lane = 0; lane < GROUP_LANES; lane++)
        ((uint8_t *)offsets)[lane * b->word] = lane * step;
    Vector steps = {{vector_table(b, offsets[0]).parts[0], vector_table(b, offsets[1]).parts[0]},
                    b->word};
    Vector first = vector_unary(b, b->word == 4 ? VPBROADCASTD : VPBROADCASTQ,
                                (Vector){{bases.parts[0], bases.parts[0]}, b->word});
    return vector_equal(b, step ? vector_add(b, first, steps) : first, bases);
}

static Place addresses(const Builder *b)
{
    return (Place){offsetof(WarpData, addresses), (int32_t)b->word * GROUP_LANES, .base = DATA_BASE,
                   .index = NO_REGISTER};
}

/* Guards the addresses, and stores them. Lanes that are off get the start of the window. */
static void check_addresses(Builder *b, const GatherWindow *window, int step)
{
    int32_t at = warp_runtime_variable(b->runtime, window, sizeof *window);
#define MEMBER(name) vector_broadcast(b, at + (int32_t)offsetof(GatherWindow, name), b->word)
    Vector bases = read_vector(b, window->base, b->word), stored = bases;
    if (b->lanes == FOR_SOME)
        stored = vector_blend(b, MEMBER(start), bases, vector_active(b, b->word));
    vector_write_row(b, addresses(b), stored);
    Vector fit = vector_less(b, vector_subtract(b, bases, MEMBER(flipped_start)),
                             MEMBER(flipped_size), true);
#undef MEMBER
    flush_and_test(b, step == SCATTERED ? fit
                                        : vector_binary(b, VPAND, fit, keeps_step(b, bases, step)));
    x86_alu(b->as, ALU_CMP, 8, RDX, CPU_MEMBER(schedule.active.lanes));
    Exit *miss = retry_if(b, IF_NOT_EQUAL, step == SCATTERED ? DOUBT_RECIPE : DOUBT_SECOND);
    miss->window = (void *)((uint8_t *)b->runtime->data + at);
    g_ptr_array_add(b->runtime->gather_windows, miss->window);
}

Vector gather(Builder *b, const Op *op, bool is_signed)
{
    GatherWindow window = {.offset = (int16_t)op->immediate, .base = op->rs1, .size = op->size};
    if (!gather_window_aim(&window, b->runtime->engine, b->cpu))
        return (Vector){0};
    int step = observe_step(b, op);
    check_addresses(b, &window, step);

    unsigned broadcast = op->size == 4 ? VPBROADCASTD : VPBROADCASTQ;
    Node node = {step ? load_opcode(op->size, is_signed) : broadcast,
                 step == SCATTERED ? NODE_GATHER : NODE_GROUP_LOAD, op->size,
                 .place = addresses(b)};
    node.place.pointer = window.offset;
    Vector values = {.unit = MAX(op->size, 4)};
    values.parts[0] = values.parts[1] = run_add(&b->run, node);
    node.place.offset += node.place.step / 2;
    if (op->size == 8)
        values.parts[1] = run_add(&b->run, node);
    b->loads = true;
    return step == SCATTERED && is_signed && op->size < 4 ? vector_extend(b, values, op->size, true)
                                                          : values;
}
