/* A lone thread's compiled code against the interpreter. Random programs are drawn from the
 * instruction table, and run on two machines that differ only in --jit. Both are stopped at random
 * counts, and compared.
 */
#include "tests/unit/random_programs.h"
#include "tests/unit/runner.h"

enum { PROGRAMS = 300, SLICES = 150 };

static void set_register(Machine *const machines[2], unsigned number, uint64_t value)
{
    for (int i = 0; i < 2; i++)
        riscv_simt_target.debug->write_register(machines[i]->main.cpu, 0, number, value);
}

/* Fresh values keep the floats from all becoming NaNs, and the flags from all being raised. */
static void stir(Machine *const machines[2])
{
    bool singles = below(2);
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        if (registers[i])
            set_register(machines, registers[i], random_integer());
        set_register(machines, FIRST_FLOAT + registers[i], random_float(singles == !!below(12)));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++)
        set_register(machines, bases[i], random_address() & (below(2) ? UINT64_MAX : -UINT64_C(8)));
    set_register(machines, FFLAGS, 0);
    set_register(machines, FRM, below(8) ? 0 : below(8));
    GuestAddr pc = CODE + 4 * below(LENGTH), place = DATA + 8 * below(DATA_SIZE / 8);
    uint64_t stored = random_float(below(2));
    for (int i = 0; i < 2; i++) {
        memory_write(machines[i]->memory, place, &stored, sizeof stored);
        riscv_simt_target.debug->move(machines[i]->main.cpu, 0, pc, 0);
        machine_retry(machines[i]);
    }
}

/* ---- The comparison ---- */

/* All that a run can have changed, as text. */
static char *state_of(const Machine *machine, uint64_t budget_left)
{
    GString *text = g_string_new(NULL);
    describe_machine(machine, text);
    g_string_append_printf(text, "left %lu, count %lu\n", budget_left,
                           machine->main_counters.thread_instructions);
    for (unsigned number = 0; number <= INSTRET; number++) {
        uint64_t value = 0;
        riscv_simt_target.debug->read_register(machine->main.cpu, 0, number, &value);
        g_string_append_printf(text, "%u=%lx ", number, value);
    }
    return g_string_free(text, FALSE);
}

static char *run_slice(Machine *machine, uint64_t budget)
{
    machine_run(machine, &budget);
    return state_of(machine, budget);
}

/* Returns how many instructions each machine issued, or 0 if they came to differ. */
static uint64_t compare_on_program(unsigned xlen, JitMode jit)
{
    g_autoptr(GByteArray) elf = random_program(xlen, SYNCHRONOUS);
    ProgramKind kind = below(4) ? PROGRAM_RVSIMT : PROGRAM_BARE_METAL;
    g_autoptr(Machine) interpreting =
        new_machine(elf, kind, (MachineConfig){.lanes = 1, .quantum = 1, .jit = JIT_NEVER});
    g_autoptr(Machine) compiling =
        new_machine(elf, kind, (MachineConfig){.lanes = 1, .quantum = 1, .jit = jit});
    for (unsigned slice = 0; slice < SLICES; slice++) {
        if (slice == 0 || machine_has_ended(interpreting) || below(4))
            stir((Machine *[]){interpreting, compiling});
        if (!below(40))
            change_memory((Machine *[]){interpreting, compiling}, xlen);
        uint64_t budget = 1 + below(jit == JIT_HOT ? 3000 : 200);
        g_autofree char *expected = run_slice(interpreting, budget);
        g_autofree char *actual = run_slice(compiling, budget);
        if (!g_str_equal(actual, expected)) {
            CHECK_STRING(actual, expected);
            return 0;
        }
    }
    return interpreting->main_counters.warp_instructions;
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

static void code_that_is_always_compiled_matches_the_interpreter(void)
{
    compare(32, JIT_ALWAYS, PROGRAMS);
    compare(64, JIT_ALWAYS, PROGRAMS);
}

static void code_that_is_compiled_when_hot_matches_the_interpreter(void)
{
    compare(32, JIT_HOT, PROGRAMS / 4);
    compare(64, JIT_HOT, PROGRAMS / 4);
}

const CU_TestInfo unit_tests[] = {
    TEST(code_that_is_always_compiled_matches_the_interpreter),
    TEST(code_that_is_compiled_when_hot_matches_the_interpreter),
    CU_TEST_INFO_NULL,
};
