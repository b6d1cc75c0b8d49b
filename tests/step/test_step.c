/* Single steps and lanes' registers, through the library's public header. */
#include <rvsimt.h>

#include "tests/unit/runner.h"

enum { FFLAGS = 1, FRM = 2, MTVEC = 0x305, MEPC = 0x341, MCAUSE = 0x342 };
enum { MSCRATCH = 0x340, MCYCLE = 0xb00, MCYCLEH = 0xb80, MHARTID = 0xf14 };
enum { T0 = 5, T1 = 6, A0 = 10, A2 = 12, A4 = 14 };

#define OK(call) CHECK_EQUAL(call, RVSIMT_OK)

static rvsimt_machine *machine;
static rvsimt_commit commit;
static rvsimt_stop stop;

/* ---- Helpers ---- */

static void compile(const char *source, const char *flags)
{
    g_autofree char *compiler = g_shell_quote(g_getenv("RVSIMT_CC"));
    g_autofree char *quoted = g_shell_quote(source);
    g_autofree char *command = g_strdup_printf("%s %s %s -o program", compiler, flags, quoted);
    int status = -1;
    if (!g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) || status != 0)
        g_error("%s has failed", command);
}

static void create(const char *options)
{
    g_auto(GStrv) words = g_strsplit(options, " ", 0);
    if (machine)
        OK(rvsimt_destroy(machine));
    OK(rvsimt_create(&(rvsimt_config){sizeof(rvsimt_config), .options = (const char *const *)words},
                     &machine));
    commit = (rvsimt_commit){.size = sizeof commit};
    stop = (rvsimt_stop){.size = sizeof stop};
}

static void load(const char *options)
{
    create(options);
    OK(rvsimt_load_program(machine, &(rvsimt_file){sizeof(rvsimt_file), .path = "program"}, NULL,
                           NULL));
}

/* The code starts at 0x1000, and the data at 0x2000. */
static void assemble(const char *options, const char *text)
{
    g_autofree char *source =
        g_strconcat(".option norelax; .option norvc\n"
                    ".macro end; .insn r 0x0b, 5, 0x40, x0, x0, x0; .endm\n"
                    ".macro barrier; .insn r 0x0b, 5, 0x41, x0, x0, x0; .endm\n"
                    ".macro any rd, rs; .insn r 0x0b, 5, 0x4a, \\rd, \\rs, x0; .endm\n"
                    ".globl _start; _start:\n",
                    text, "\n", NULL);
    write_file("program.s", source, -1);
    compile("program.s", "-nostdlib -Wl,-Ttext=0x1000,-Tdata=0x2000");
    load(options);
}

static void compile_mixed(const char *flags)
{
    compile(g_getenv("STEP_GUEST"), flags);
}

static void step(uint64_t warp, unsigned count)
{
    while (count--)
        OK(rvsimt_step(machine, warp, &commit, &stop));
}

static uint64_t register_of(uint64_t warp, unsigned lane, unsigned number)
{
    uint64_t value = 0;
    OK(rvsimt_read_register(machine, warp, lane, number, &value));
    return value;
}

static rvsimt_warp_info inspect(uint64_t warp)
{
    rvsimt_warp_info info = {.size = sizeof info};
    OK(rvsimt_inspect_warp(machine, warp, &info));
    return info;
}

/* The value that the last step wrote, else `otherwise`. */
static uint64_t written(unsigned lane, unsigned number, uint64_t otherwise)
{
    for (uint32_t i = 0; i < commit.write_count; i++) {
        if (commit.writes[i].number == number && (commit.writes[i].lanes >> lane & 1))
            return commit.writes[i].values[lane];
    }
    return otherwise;
}

static void check_refusal(rvsimt_status status, rvsimt_status expected, const char *message)
{
    CHECK_EQUAL(status, expected);
    CHECK_CONTAINS(rvsimt_error_message(), message);
}

/* ---- What a step tells ---- */

static void a_step_gives_each_lanes_writes(void)
{
    assemble("--warps=2 --lanes=4", "csrr t0, mhartid; lui t1, 2; add t1, t1, t0; andi a0, t0, 1\n"
                                    "beqz a0, 1f; sb t0, 1(t1); 1: lbu a0, 0(t1); end\n"
                                    ".data; .zero 16");
    step(1, 1);
    CHECK_EQUAL(commit.warp, 1);
    CHECK_EQUAL(commit.pc, 0x1000);
    CHECK_EQUAL(commit.encoding, 0xf14022f3);
    CHECK_EQUAL(commit.length, 4);
    CHECK_EQUAL(commit.retired, 0xf);
    CHECK_EQUAL(commit.write_count, 1);
    CHECK_EQUAL(written(3, T0, 0), 7);

    step(1, 4);
    CHECK_EQUAL(inspect(1).pc, 0x1014);
    CHECK_EQUAL(inspect(1).lanes, 0xa);
    CHECK_EQUAL(register_of(1, 0, RVSIMT_PC), 0x1018);
    step(1, 1);
    CHECK_EQUAL(commit.storing, 0xa);
    CHECK_EQUAL(commit.access_size, 1);
    CHECK_EQUAL(commit.addresses[1], 0x2006);
    CHECK_EQUAL(commit.stored[1], 5);
    step(1, 1);
    CHECK_EQUAL(commit.loading, 0xf);
    CHECK_EQUAL(commit.loaded[2], 5);
    CHECK_EQUAL(inspect(0).pc, 0x1000);
}

static void a_collective_releases_the_lanes_that_waited(void)
{
    assemble("--warps=1 --lanes=2", "csrr t0, mhartid; bnez t0, 1f; any a2, t0; end\n"
                                    "1: any a4, t0; end");
    step(0, 3);
    CHECK_EQUAL(commit.waiting, 1);
    CHECK_EQUAL(commit.retired | commit.write_count, 0);
    step(0, 1);
    CHECK_EQUAL(commit.retired, 2);
    CHECK_EQUAL(commit.released, 1);
    CHECK_EQUAL(written(0, A2, 0), 1);
    CHECK_EQUAL(written(1, A4, 0), 1);
}

static void a_trap_is_a_step_of_its_own(void)
{
    static const uint64_t choices[] = {0, RVSIMT_NEXT_WARP};
    assemble("--warps=1 --lanes=2", "ecall; jr t1; end");
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        load("--warps=1 --lanes=2");
        for (unsigned lane = 0; lane < 2; lane++) {
            OK(rvsimt_write_register(machine, 0, lane, RVSIMT_CSR(MTVEC), 0x1004));
            OK(rvsimt_write_register(machine, 0, lane, T1, 0xfffffff0));
        }
        step(choices[i], 1);
        CHECK_EQUAL(commit.trapped, 3);
        CHECK_EQUAL(commit.retired, 0);
        CHECK_EQUAL(written(1, RVSIMT_CSR(MCAUSE), 0), 11);
        CHECK_EQUAL(written(1, RVSIMT_CSR(MEPC), 0), 0x1000);
        step(choices[i], 2);
        CHECK_EQUAL(commit.pc, 0xfffffff0);
        CHECK_EQUAL(commit.length, 0);
        CHECK_EQUAL(written(0, RVSIMT_CSR(MCAUSE), 0), 1);
        CHECK_EQUAL(inspect(0).pc, 0x1004);
    }
}

static void a_fault_writes_nothing(void)
{
    assemble("--warps=1 --lanes=2", "csrr t0, mhartid; amoadd.w t1, t0, (t0)");
    step(0, 2);
    CHECK_EQUAL(stop.state, RVSIMT_FAULTED);
    CHECK_EQUAL(stop.lanes, 2);
    CHECK_EQUAL(commit.lanes, 3);
    CHECK_EQUAL(commit.retired | commit.write_count | commit.loading | commit.storing, 0);
    CHECK_EQUAL(register_of(0, 1, T0), 1);
    step(0, 1);
    CHECK_EQUAL(stop.state, RVSIMT_FAULTED);
    CHECK_EQUAL(commit.lanes, 0);
}

/* ---- Warps that cannot run ---- */

static void a_warp_that_cannot_run_says_why(void)
{
    assemble("--warps=2 --lanes=2", "barrier; end");
    step(0, 1);
    CHECK_EQUAL(inspect(0).lanes, 0);
    check_refusal(rvsimt_step(machine, 0, &commit, &stop), RVSIMT_ERROR_STATE, "barrier");
    step(1, 2);
    CHECK_EQUAL(inspect(1).live, 0);
    check_refusal(rvsimt_step(machine, 1, &commit, &stop), RVSIMT_ERROR_STATE, "has ended");
    check_refusal(rvsimt_step(machine, 2, &commit, &stop), RVSIMT_ERROR_ARGUMENT, "2 warps");
    check_refusal(rvsimt_step(machine, RVSIMT_MAIN_THREAD, &commit, &stop), RVSIMT_ERROR_STATE,
                  "no main thread");
    step(0, 1);
    CHECK_EQUAL(stop.state, RVSIMT_EXITED);
}

static void the_next_warp_finds_a_deadlock(void)
{
    assemble("--warps=1 --lanes=2", "csrr t0, mhartid; bnez t0, 1f; barrier; 1: any a0, t0");
    step(RVSIMT_NEXT_WARP, 5);
    CHECK_EQUAL(stop.state, RVSIMT_STUCK);
    CHECK_EQUAL(commit.lanes, 0);
}

static void steps_count_towards_the_instruction_limit(void)
{
    assemble("--warps=1 --max-insns=2", "nop; nop; nop; end");
    step(0, 3);
    CHECK_EQUAL(stop.state, RVSIMT_STUCK);
    CHECK_EQUAL(commit.lanes, 0);
}

static void bad_arguments_are_errors(void)
{
    uint64_t value;
    assemble("--warps=1 --lanes=2", "end");
    CHECK_EQUAL(rvsimt_step(NULL, 0, &commit, &stop), RVSIMT_ERROR_HANDLE);
    CHECK_EQUAL(rvsimt_step(machine, 0, NULL, &stop), RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_step(machine, 0, &(rvsimt_commit){0}, &stop), RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_inspect_warp(machine, 0, NULL), RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_read_register(machine, 0, 0, T0, NULL), RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_read_register(machine, 0, 2, T0, &value), RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_read_register(machine, RVSIMT_NEXT_WARP, 0, T0, &value),
                RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_read_register(machine, 0, 0, RVSIMT_CSR(0x100), &value),
                RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_write_register(machine, 0, 0, ~0u, 0), RVSIMT_ERROR_ARGUMENT);
    CHECK_EQUAL(rvsimt_write_register(machine, 0, 0, RVSIMT_PC, 1), RVSIMT_ERROR_ARGUMENT);
    check_refusal(rvsimt_write_register(machine, 0, 0, RVSIMT_CSR(MHARTID), 0),
                  RVSIMT_ERROR_ARGUMENT, "read-only");
    CHECK_EQUAL(inspect(0).pc, 0x1000);
}

/* ---- Registers ---- */

static void the_guest_sees_written_registers(void)
{
    assemble("--warps=1 --lanes=2", "fcvt.w.d a0, f3; csrr a0, mscratch; csrr a0, mcycleh; end\n"
                                    "add a0, t0, zero; end");
    OK(rvsimt_write_register(machine, 0, 0, RVSIMT_F(3), 0x4004000000000000)); /* 2.5 */
    OK(rvsimt_write_register(machine, 0, 0, RVSIMT_CSR(FRM), 3));              /* upwards */
    OK(rvsimt_write_register(machine, 0, 0, RVSIMT_CSR(MSCRATCH), 77));
    OK(rvsimt_write_register(machine, 0, 0, RVSIMT_CSR(MCYCLEH), 9));
    OK(rvsimt_write_register(machine, 0, 1, RVSIMT_X(0), 1));
    OK(rvsimt_write_register(machine, 0, 1, T0, 42));
    OK(rvsimt_write_register(machine, 0, 1, RVSIMT_PC, 0x1010));
    static const uint64_t results[] = {3, 77, 9};
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        step(0, 1);
        CHECK_EQUAL(commit.lanes, 1);
        CHECK_EQUAL(written(0, A0, 0), results[i]);
    }
    CHECK_EQUAL(register_of(0, 0, RVSIMT_CSR(FFLAGS)), 1);
    CHECK_EQUAL(register_of(0, 0, RVSIMT_CSR(MCYCLE)), 3);
    CHECK_EQUAL(register_of(0, 1, RVSIMT_CSR(MHARTID)), 1);
    step(0, 2);
    CHECK_EQUAL(written(1, A0, 0), 42);
}

/* ---- Whole programs ---- */

enum { LANES = 8, WARPS = 4, COMPARED = RVSIMT_CSR(FRM) + 1 };

static bool is_compared(unsigned number)
{
    return number != RVSIMT_PC && number != RVSIMT_CSR(0);
}

static uint64_t memory_at(uint64_t address)
{
    uint64_t value = 0;
    OK(rvsimt_read(machine, address, &value, commit.access_size));
    return value;
}

/* Each lane must load what the lane before it has stored, and the last store must be in memory. */
static void check_accesses(void)
{
    for (unsigned lane = 0; lane < LANES; lane++) {
        unsigned next = lane + 1;
        if ((commit.loading & ~commit.storing) >> lane & 1)
            CHECK_EQUAL(commit.loaded[lane], memory_at(commit.addresses[lane]));
        if (!(commit.storing >> lane & 1))
            continue;
        while (next < LANES &&
               !(commit.storing >> next & 1 && commit.addresses[next] == commit.addresses[lane]))
            next++;
        if (next == LANES)
            CHECK_EQUAL(commit.stored[lane], memory_at(commit.addresses[lane]));
        else if (commit.loading)
            CHECK_EQUAL(commit.stored[lane], commit.loaded[next]);
    }
}

/* The registers before the step and its writes must add up to the registers after it. */
static void check_step(uint64_t warp, rvsimt_warp_info before)
{
    uint64_t old[LANES][COMPARED], now;
    for (unsigned lane = 0; lane < LANES; lane++) {
        for (unsigned number = 0; number < COMPARED && (before.live >> lane & 1); number++)
            old[lane][number] = is_compared(number) ? register_of(warp, lane, number) : 0;
    }
    step(warp, 1);
    CHECK_EQUAL(commit.pc, before.pc);
    CHECK_EQUAL(commit.lanes, before.lanes);
    check_accesses();
    for (unsigned lane = 0; lane < LANES; lane++) {
        for (unsigned number = 0; number < COMPARED && (before.live >> lane & 1); number++) {
            if (is_compared(number) &&
                rvsimt_read_register(machine, warp, lane, number, &now) == RVSIMT_OK)
                CHECK_EQUAL(now, written(lane, number, old[lane][number]));
        }
    }
}

static void commits_account_for_every_change_in_any_order(void)
{
    static const char *const builds[] = {"-O2", "--rv64 -O2"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        uint64_t released = 0;
        compile_mixed(builds[i]);
        load("--lanes=8");
        do {
            uint64_t warp = (uint64_t)g_rand_int_range(random, -1, WARPS); /* -1 is the main one */
            rvsimt_warp_info info = {.size = sizeof info};
            if (rvsimt_inspect_warp(machine, warp, &info) == RVSIMT_OK && info.lanes)
                check_step(warp, info);
            released |= commit.released;
        } while (stop.state == RVSIMT_RUNNING && !CU_get_number_of_failures());
        CHECK_EQUAL(stop.state, RVSIMT_EXITED);
        CHECK_EQUAL(stop.exit_status, 0);
        CU_ASSERT(released != 0);
    }
}

static char *finish_and_read(const char *path)
{
    int status = -1;
    OK(rvsimt_finish(machine, &status));
    CHECK_EQUAL(status, 0);
    return read_file(path, NULL);
}

static void steps_and_runs_mix_without_changing_the_run(void)
{
    compile_mixed("-O2");
    load("--lanes=8 --quantum=7 --log-commits=whole");
    OK(rvsimt_run(machine, RVSIMT_UNLIMITED, &stop));
    g_autofree char *whole = finish_and_read("whole");

    load("--lanes=8 --quantum=7 --log-commits=mixed");
    while (stop.state == RVSIMT_RUNNING && !CU_get_number_of_failures()) {
        step(RVSIMT_NEXT_WARP, 5);
        OK(rvsimt_run(machine, 3, &stop));
    }
    g_autofree char *mixed = finish_and_read("mixed");
    CU_ASSERT(g_str_equal(whole, mixed));
}

static void a_step_leaves_the_host_threads_alone(void)
{
    compile_mixed("-O2");
    load("--jobs=2 --stats=stats.json");
    step(RVSIMT_MAIN_THREAD, 3);
    OK(rvsimt_run(machine, RVSIMT_UNLIMITED, &stop));
    g_autofree char *stats = finish_and_read("stats.json");
    CHECK_CONTAINS(stats, "\"jobs\": 2");
}

static void a_device_steps_until_idle_even_after_a_fault(void)
{
    write_file("kernel.c", "void kernel(int **to) { __atomic_fetch_add(*to, 1, 0); }", -1);
    compile("kernel.c", "--module -O2");
    create("--lanes=4");
    rvsimt_module module;
    uint64_t counter = 0;
    rvsimt_launch_config launch = {sizeof launch, .grid = {2}, .block = {4}, .arguments = &counter,
                                   .arguments_length = sizeof counter};
    OK(rvsimt_load_module(machine, &(rvsimt_file){sizeof(rvsimt_file), .path = "program"},
                          &module));
    OK(rvsimt_find_symbol(machine, module, "kernel", &launch.kernel, NULL));
    OK(rvsimt_launch(machine, &launch));
    step(1, 10);
    CHECK_EQUAL(stop.state, RVSIMT_FAULTED);

    OK(rvsimt_allocate(machine, sizeof(int), &counter));
    OK(rvsimt_launch(machine, &launch));
    uint64_t last = 0;
    for (uint64_t warp = 2; warp--;) {
        do {
            step(warp, 1);
            last = commit.storing ? commit.stored[3] : last;
        } while (stop.state == RVSIMT_RUNNING && inspect(warp).live);
        CHECK_EQUAL(last, warp ? 4 : 8);
    }
    CHECK_EQUAL(stop.state, RVSIMT_IDLE);
    step(RVSIMT_NEXT_WARP, 1);
    CHECK_EQUAL(commit.lanes, 0);
}

const CU_TestInfo unit_tests[] = {
    TEST(a_step_gives_each_lanes_writes),
    TEST(a_collective_releases_the_lanes_that_waited),
    TEST(a_trap_is_a_step_of_its_own),
    TEST(a_fault_writes_nothing),
    TEST(a_warp_that_cannot_run_says_why),
    TEST(the_next_warp_finds_a_deadlock),
    TEST(steps_count_towards_the_instruction_limit),
    TEST(bad_arguments_are_errors),
    TEST(the_guest_sees_written_registers),
    TEST(commits_account_for_every_change_in_any_order),
    TEST(steps_and_runs_mix_without_changing_the_run),
    TEST(a_step_leaves_the_host_threads_alone),
    TEST(a_device_steps_until_idle_even_after_a_fault),
    CU_TEST_INFO_NULL,
};
