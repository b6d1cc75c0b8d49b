/* Compiled warps against the interpreter. Random programs run on two machines that differ only in
 * --jit. Both are stopped at random counts, and compared.
 *
 * Each register of a program has a usual pattern across the lanes, on which the compiler comes to
 * rely. Now and then it gets another, so that every guard fails somewhere. */
#include "tests/unit/random_programs.h"
#include "tests/unit/runner.h"

enum { PROGRAMS = 120, SLICES = 120, STACK_SIZE = 256, ENTRIES = 3 };

typedef enum { UNIFORM, AFFINE, NEARLY_AFFINE, SCATTERED, ON_STACKS, PATTERNS } Pattern;

typedef struct {
    Machine *machines[2];
    unsigned xlen, lanes, threads;
    GuestAddr entries[ENTRIES];
    struct {
        Pattern pattern;
        int64_t stride;
    } usual[REGISTER_COUNT];
    bool singles;
    unsigned oddness; /* one value in so many is unusual */
} Trial;

static Cpu *cpu_of(const Machine *machine)
{
    return machine->residency.warps->cpu;
}

static GuestAddr stack_of(const Machine *machine, unsigned lane)
{
    return stacks_bottom(&machine->memory->stacks, 0, lane);
}

static void set_register(const Trial *trial, unsigned lane, unsigned number, uint64_t value)
{
    for (int i = 0; i < 2; i++)
        riscv_simt_target.debug->write_register(cpu_of(trial->machines[i]), lane, number, value);
}

/* ---- Fresh values ---- */

static void fill_integer(const Trial *trial, unsigned reg, bool is_base)
{
    Pattern pattern = below(trial->oddness) ? trial->usual[reg].pattern : below(PATTERNS);
    uint64_t first = is_base ? random_address() : below(2) ? random_integer() : below(40);
    unsigned odd_lane = below(trial->threads);
    uint64_t offset = below(trial->oddness) ? 16 + 8 * below(STACK_SIZE / 8 - 8) : below(300) - 16;
    if (is_base && below(trial->oddness))
        first = DATA + 16 + 8 * below(48);
    for (unsigned lane = 0; lane < trial->threads; lane++) {
        uint64_t value = first + (pattern == UNIFORM ? 0 : lane * trial->usual[reg].stride);
        if (pattern == SCATTERED || (pattern == NEARLY_AFFINE && lane == odd_lane && !below(4)))
            value = is_base ? DATA + 16 + 8 * below(100) : random_integer();
        if (pattern == ON_STACKS)
            value = stack_of(trial->machines[0], lane) + offset;
        set_register(trial, lane, reg, value);
    }
}

/* Small whole numbers often give exact results, and the others seldom do. */
static uint64_t ordinary_float(bool is_single, bool is_whole)
{
    union {
        double wide;
        float single;
        uint64_t bits;
    } value = {.wide = is_whole ? 1.0 + below(8) : (1 + below(1 << 20)) / 77777.0};
    if (is_single)
        value.single = (float)value.wide;
    return is_single ? value.bits | 0xffffffff00000000 : value.bits;
}

static void fill_float(const Trial *trial, unsigned reg)
{
    bool is_single = trial->singles == !!below(4 * trial->oddness), is_whole = below(4);
    unsigned odd_lane = below(trial->oddness * trial->threads);
    for (unsigned lane = 0; lane < trial->threads; lane++)
        set_register(trial, lane, FIRST_FLOAT + reg,
                     lane == odd_lane ? random_float(is_single == !!below(8))
                                      : ordinary_float(is_single, is_whole || below(16)));
}

static void launch_again(const Trial *trial)
{
    LaunchRequest request = {.entry = PICK(trial->entries),
                             .grid = {1, 1, 1},
                             .block = {trial->threads, 1, 1},
                             .stack_size = STACK_SIZE};
    GuestAddr place = DATA + 8 * below(DATA_SIZE / 8);
    uint64_t stored = random_float(below(2));
    for (int i = 0; i < 2; i++) {
        Machine *machine = trial->machines[i];
        machine_retry(machine);
        launch_drop(machine);
        machine_launch(machine, &request);
        residency_admit(machine);
        memory_write(machine->memory, place, &stored, sizeof stored);
    }
}

static void stir(const Trial *trial)
{
    launch_again(trial);
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        if (registers[i])
            fill_integer(trial, registers[i], false);
        fill_float(trial, registers[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++)
        fill_integer(trial, bases[i], true);
    for (unsigned lane = below(2) ? 0 : trial->threads; lane < trial->threads; lane++)
        set_register(trial, lane, FFLAGS, 1);
    if (!below(trial->oddness))
        set_register(trial, below(trial->threads), FRM, below(8));
}

/* ---- The comparison ---- */

static void describe_lane(const Machine *machine, unsigned lane, GString *text)
{
    const DebugTarget *debug = riscv_simt_target.debug;
    uint64_t values[INSTRET + 1] = {0}, stack[STACK_SIZE / 8];
    for (unsigned number = 0; number <= FRM; number++)
        debug->read_register(cpu_of(machine), lane, number, &values[number]);
    values[INSTRET] = debug->path_of(cpu_of(machine), lane).lanes;
    memory_read(machine->memory, stack_of(machine, lane), stack, sizeof stack);
    g_string_append_len(text, (const char *)values, sizeof values);
    g_string_append_len(text, (const char *)stack, sizeof stack);
}

/* Says where two lanes' descriptions differ. */
static bool lanes_agree(const Trial *trial, unsigned lane)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GString) actual = g_string_new(NULL);
    describe_lane(trial->machines[0], lane, expected);
    describe_lane(trial->machines[1], lane, actual);
    const uint64_t *words[] = {(void *)expected->str, (void *)actual->str};
    for (size_t i = 0; i < expected->len / 8; i++) {
        if (words[0][i] != words[1][i])
            printf("RV%u, lane %u of %u: word %zu is %lx, not %lx\n", trial->xlen, lane,
                   trial->threads, i, words[1][i], words[0][i]);
    }
    return g_string_equal(expected, actual);
}

static char *run_slice(Machine *machine, uint64_t budget)
{
    const Counters *counters = &machine->launch.counters;
    GString *text = g_string_new(NULL);
    machine_run(machine, &budget);
    describe_machine(machine, text);
    g_string_append_printf(text, "left %lu, counts %lu %lu, splits %lu, merges %lu", budget,
                           counters->warp_instructions, counters->thread_instructions,
                           counters->splits, counters->merges);
    return g_string_free(text, FALSE);
}

static bool slice_agrees(const Trial *trial, uint64_t budget)
{
    g_autofree char *expected = run_slice(trial->machines[0], budget);
    g_autofree char *actual = run_slice(trial->machines[1], budget);
    CHECK_STRING(actual, expected);
    bool agrees = g_str_equal(actual, expected);
    FOR_EACH_LANE (lane, trial->machines[0]->residency.warps->live)
        agrees = agrees && lanes_agree(trial, lane);
    CU_ASSERT(agrees);
    return agrees;
}

static Trial new_trial(unsigned xlen)
{
    static const uint8_t widths[] = {32, 32, 32, 32, 64, 16, 8, 5};
    static const int64_t strides[] = {1, 2, 4, 4, 4, 8, 8, -1, -4, 1 << 26, (int64_t)1 << 32};
    Trial trial = {
        .xlen = xlen, .lanes = PICK(widths), .singles = below(2), .oddness = 8u << below(6)};
    trial.threads = below(3) ? trial.lanes : below(3) ? 1 + below(trial.lanes) : 1;
    for (unsigned i = 0; i < ENTRIES; i++)
        trial.entries[i] = CODE + 4 * below(LENGTH);
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        bool is_base = memchr(bases, (int)reg, sizeof bases);
        trial.usual[reg].pattern = below(PATTERNS);
        trial.usual[reg].stride = is_base ? 1 << below(4) : PICK(strides);
    }
    return trial;
}

/* Returns how many instructions each machine issued, or 0 if they came to differ. */
static uint64_t compare_on_program(unsigned xlen, JitMode jit)
{
    static const char *const mechanisms[] = {NULL,        NULL,           "simty",
                                             "min-sp-pc", "lorie-strong", "ipdom-stack"};
    Trial trial = new_trial(xlen);
    g_autoptr(GByteArray) elf = random_program(xlen, STRUCTURED | (below(4) ? SYNCHRONOUS : 0));
    MachineConfig config = {.lanes = trial.lanes,
                            .quantum = DEFAULT_QUANTUM,
                            .mechanism = PICK(mechanisms),
                            .jit = JIT_NEVER};
    g_autoptr(Machine) interpreting = trial.machines[0] = new_machine(elf, PROGRAM_RVSIMT, config);
    config.jit = jit;
    g_autoptr(Machine) compiling = trial.machines[1] = new_machine(elf, PROGRAM_RVSIMT, config);
    for (unsigned slice = 0; slice < SLICES; slice++) {
        if (!machine_in_launch(interpreting) || machine_has_ended(interpreting) || below(8))
            stir(&trial);
        if (!below(60))
            change_memory(trial.machines, xlen);
        if (!slice_agrees(&trial, 1 + below(jit == JIT_HOT ? 3000 : below(2) ? 200 : 40)))
            return 0;
    }
    return launch_instructions(&interpreting->launch);
}

static void compare(unsigned xlen, JitMode jit, unsigned programs)
{
    seed_programs(xlen + jit);
    uint64_t total = 0, issued = 1;
    for (unsigned i = 0; i < programs && issued; i++)
        total += issued = compare_on_program(xlen, jit);
    /* Programs that faulted at once would test nothing. */
    CU_ASSERT(total > (uint64_t)programs * SLICES * 8);
}

static void warps_that_are_always_compiled_match_the_interpreter(void)
{
    compare(32, JIT_ALWAYS, PROGRAMS);
    compare(64, JIT_ALWAYS, PROGRAMS);
}

static void warps_that_are_compiled_when_hot_match_the_interpreter(void)
{
    compare(32, JIT_HOT, PROGRAMS / 4);
    compare(64, JIT_HOT, PROGRAMS / 4);
}

const CU_TestInfo unit_tests[] = {
    TEST(warps_that_are_always_compiled_match_the_interpreter),
    TEST(warps_that_are_compiled_when_hot_match_the_interpreter),
    CU_TEST_INFO_NULL,
};
