/* Builds guests/crash.c in many ways and lets it crash under QEMU. The backtrace of the state that
 * QEMU saw must name the lines that are marked in the source. */
#include "emu/debuginfo/debuginfo.h"

#include <inttypes.h>

#include "emu/loader/symbols.h"
#include "tests/unit/runner.h"

#define GCC "riscv64-unknown-elf-gcc"
#define RV32 " -march=rv32imac -mabi=ilp32 "
#define RV64 " -march=rv64imac -mabi=lp64 "
#define NO_LIBC " -nostdlib -lgcc -Wl,--no-warn-rwx-segments "
#define WITH_LIBC " --specs=picolibc.specs -mcmodel=medany -nostartfiles -fno-builtin -DWITH_LIBC "
#define SOURCES " src/crash.c start.S -o crash "

enum { STACK_BOTTOM = 0x40000000, STACK_SIZE = 0x1000 }; /* as in start.S */
enum { MAX_FRAMES = 1000 };

static void run(const char *command)
{
    int status;
    const char *argv[] = {"/bin/sh", "-c", command, NULL};
    if (!g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL) ||
        status)
        g_error("this failed: %s", command);
}

typedef struct {
    const char *recipe;
    Program *program;
    DebugInfo *info;
} Guest;

static void guest_clear(Guest *guest)
{
    debuginfo_free(guest->info);
    program_free(guest->program);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Guest, guest_clear)

static Guest guest_open(const char *path, const char *recipe)
{
    Program *program = program_open(path, NULL, NULL);
    g_assert(program);
    program_take_as(program, PROGRAM_BARE_METAL,
                    NULL); /* it has no C library, but runs under QEMU */
    DebugInfo *info = debuginfo_new(NULL);
    debuginfo_add(info, program);
    return (Guest){recipe, program, info};
}

static Guest build(const char *recipe)
{
    require_command(GCC);
    require_command("qemu-riscv32");
    run("mkdir -p src && cp \"$UNIT_GUESTS/crash.c\" src && cp \"$UNIT_GUESTS/start.S\" .");
    run(recipe);
    return guest_open("crash", recipe);
}

static GuestAddr address_of(const Guest *guest, const char *name)
{
    for (SymbolWalk walk = symbols_walk(guest->program->elf); symbols_next(&walk);) {
        if (g_str_equal(walk.name, name))
            return walk.symbol.st_value;
    }
    g_error("there is no symbol %s", name);
}

/* "file:line" for the line that is marked with the name. */
static char *marked_line(const char *file, const char *name)
{
    g_autofree char *source = read_file(file, NULL), *mark = g_strdup_printf("/* @%s */", name);
    const char *found = strstr(source, mark);
    unsigned line = 1;
    g_assert(found);
    for (const char *next = source; next < found; next++)
        line += *next == '\n';
    return g_strdup_printf("%s:%u", file, line);
}

typedef struct {
    Memory *memory;
    GuestAddr pc;
    uint64_t registers[UNWIND_REGISTERS];
} Crash;

static Crash crash(const Guest *guest, const char *how)
{
    unsigned word = guest->program->xlen / 8;
    g_autofree char *command = g_strdup_printf("qemu-riscv%u crash %s >dump", 8 * word, how);
    run(command);
    size_t size;
    g_autofree char *dump = read_file("dump", &size);
    g_assert(size == UNWIND_REGISTERS * word + STACK_SIZE);

    Crash state = {.memory = memory_new(guest->program->xlen, NULL)};
    memcpy(&state.pc, dump, word);
    for (unsigned number = 1; number < UNWIND_REGISTERS; number++)
        memcpy(&state.registers[number], dump + number * word, word);
    memory_map(state.memory, STACK_BOTTOM, STACK_SIZE, ACCESS_READ);
    memory_poke(state.memory, STACK_BOTTOM, dump + size - STACK_SIZE, STACK_SIZE);
    return state;
}

static GArray *backtrace_of(const Guest *guest, const char *how, unsigned max_frames)
{
    Crash state = crash(guest, how);
    g_autoptr(Memory) memory = state.memory;
    return debuginfo_backtrace(guest->info, memory, state.pc, state.registers, max_frames);
}

static gboolean expand_mark(const GMatchInfo *match, GString *result, void *unused G_GNUC_UNUSED)
{
    g_autofree char *name = g_match_info_fetch(match, 1), *line = marked_line("src/crash.c", name);
    g_string_append_printf(result, "@%s", line);
    return FALSE;
}

/* The backtrace is written as "function@location " for each frame, with "inlined:" or "library:"
 * in front. It must match a regular expression in which @name stands for a marked line. */
static void check_backtrace(const Guest *guest, const char *how, const char *expected)
{
    g_autoptr(GArray) frames = backtrace_of(guest, how, MAX_FRAMES);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint index = 0; index < frames->len; index++) {
        const Frame *frame = &g_array_index(frames, Frame, index);
        g_string_append_printf(text, "%s%s%s@%s ", frame->library ? "library:" : "",
                               frame->inlined ? "inlined:" : "", frame->function, frame->location);
    }
    g_autoptr(GRegex) mark = g_regex_new("@([a-z_]+)(?= )", 0, 0, NULL);
    g_autofree char *expanded =
        g_regex_replace_eval(mark, expected, -1, 0, 0, expand_mark, NULL, NULL);
    g_autofree char *pattern = g_strdup_printf("^%s$", expanded);
    bool matches = g_regex_match_simple(pattern, text->str, 0, 0);
    if (!matches)
        printf("\n%s\n  gives %.600s\n  not   %s\n", guest->recipe, text->str, expanded);
    CU_ASSERT(matches);
}

static void check_backtraces(const char *recipe)
{
    g_auto(Guest) guest = build(recipe);
    check_backtrace(&guest, "nested",
                    "inlined:helper@helper leaf@leaf middle@middle main@main_nested ");
    check_backtrace(&guest, "jump", "0x0@0x0 jump@jump main@main_jump ");
    /* clang does not save ra in a function that cannot return. */
    check_backtrace(&guest, "last",
                    g_str_has_prefix(recipe, "clang")
                        ? "give_up@give_up last_call@last_call "
                        : "give_up@give_up last_call@last_call main@main_last ");
    check_backtrace(&guest, "kernel", "inlined:helper@helper leaf@leaf kernel@kernel ");
}

static void backtraces_at_each_xlen_and_optimisation(void)
{
    check_backtraces(GCC RV32 "-g -O0" SOURCES NO_LIBC);
    check_backtraces(GCC RV32 "-g -O2" SOURCES NO_LIBC);
    check_backtraces(GCC RV64 "-g -O0" SOURCES NO_LIBC);
    check_backtraces(GCC RV64 "-g -O2" SOURCES NO_LIBC);
}

static void backtraces_from_each_form_of_dwarf(void)
{
    check_backtraces(GCC RV32 "-gdwarf-4 -O2" SOURCES NO_LIBC);
    check_backtraces(GCC RV64 "-g -gz -O2" SOURCES NO_LIBC);
    check_backtraces(GCC RV32 "-g -O2 -fasynchronous-unwind-tables" SOURCES NO_LIBC);
    check_backtraces(GCC RV32 "-g -O2" SOURCES NO_LIBC
                              "&& riscv64-unknown-elf-objcopy -R .debug_aranges crash");
}

static void backtraces_from_clang(void)
{
    if (has_optional_command("clang"))
        check_backtraces("clang --target=riscv32" RV32
                         "-mno-relax -g -O2 -c src/crash.c && " GCC RV32
                         "crash.o start.S -o crash" NO_LIBC);
}

#define COLLECTED " -DWITH_DISCARDED -ffunction-sections -Wl,--gc-sections "

static void discarded_code_does_not_shadow_what_stays(void)
{
    check_backtraces(GCC RV32 "-g -O2 -Wl,-Ttext=0x2000" COLLECTED SOURCES NO_LIBC);
    check_backtraces(GCC RV32 "-g -O0 -mno-relax -Wl,-Ttext=0x2000" COLLECTED SOURCES NO_LIBC);

    g_auto(Guest) guest =
        build(GCC RV32 "-g -O2 -Wl,-Ttext=0" COLLECTED "start.S src/crash.c -o crash" NO_LIBC);
    g_autofree char *start = marked_line("start.S", "start");
    CHECK_STRING(debuginfo_location(guest.info, address_of(&guest, "_start")), start);
    CHECK_STRING(debuginfo_function(guest.info, address_of(&guest, "main")), "main");
    CHECK_CONTAINS(debuginfo_location(guest.info, address_of(&guest, "main")), "src/crash.c:1");
}

static void discarded_code_that_keeps_its_size_claims_no_lines(void)
{
    if (!has_optional_command("clang") || !has_optional_command("ld.lld"))
        return;
    g_auto(Guest) guest =
        build("clang --target=riscv32" RV32 "-mno-relax -g -O2 -nostdlib -fuse-ld=lld "
              "-Wl,-Ttext=0x1000,--defsym='__global_pointer$=0'" COLLECTED SOURCES);
    g_autofree char *start = marked_line("start.S", "start");
    CHECK_STRING(debuginfo_location(guest.info, address_of(&guest, "_start")), start);
    CHECK_STRING(debuginfo_location(guest.info, 0x800), "0x800");
}

static void backtraces_lead_out_of_the_c_library(void)
{
    const char *const recipes[] = {GCC RV32 "-g -O2" WITH_LIBC SOURCES,
                                   GCC RV64 "-g -O2" WITH_LIBC SOURCES};
    for (size_t index = 0; index < G_N_ELEMENTS(recipes); index++) {
        g_auto(Guest) guest = build(recipes[index]);
        check_backtrace(&guest, "qsort", "compare@compare library:qsort@\\S+ main@main_qsort ");
        check_backtrace(&guest, "memset", "library:memset@\\S+ main@main_memset ");
    }
}

static void a_stack_overflow_in_a_save_routine_is_followed_to_main(void)
{
    const char *const recipes[] = {GCC RV32 "-g -Os -msave-restore" SOURCES NO_LIBC,
                                   GCC RV64 "-g -Os -msave-restore" WITH_LIBC SOURCES};
    for (size_t index = 0; index < G_N_ELEMENTS(recipes); index++) {
        g_auto(Guest) guest = build(recipes[index]);
        check_backtrace(
            &guest, "recurse",
            "library:__riscv_save_\\S+ recurse@\\S+ (recurse@recurse ){20,}main@main_recurse ");
        check_backtrace(&guest, "e",
                        "library:__riscv_save_\\S+ recurse_lightly@\\S+ "
                        "(recurse_lightly@recurse_lightly ){250,255}main@main_lightly ");
        g_autoptr(GArray) frames = backtrace_of(&guest, "recurse", 5);
        CHECK_EQUAL(frames->len, 5);
    }
}

static void addresses_have_names_and_lines(void)
{
    g_auto(Guest) guest = build(GCC RV32 "-g -O2" SOURCES NO_LIBC);
    Crash state = crash(&guest, "nested");
    memory_free(state.memory);
    g_autofree char *helper = marked_line("src/crash.c", "helper");
    g_autofree char *on_fault = marked_line("start.S", "on_fault");
    CHECK_STRING(debuginfo_function(guest.info, state.pc), "leaf");
    CHECK_STRING(debuginfo_location(guest.info, state.pc), helper);
    CHECK_STRING(debuginfo_function(guest.info, address_of(&guest, "on_fault") + 4), "on_fault");
    CHECK_STRING(debuginfo_location(guest.info, address_of(&guest, "on_fault")), on_fault);
    CHECK_STRING(debuginfo_symbol(guest.info, address_of(&guest, "table")), "table");
    CHECK_STRING(debuginfo_symbol(guest.info, address_of(&guest, "table") + 12), "table+12");
    CHECK_STRING(debuginfo_symbol(guest.info, 0x7000000), NULL);
    CHECK_STRING(debuginfo_function(guest.info, 0x7000000), "0x7000000");
    CHECK_STRING(debuginfo_location(guest.info, 0x7000000), "0x7000000");
}

static void stripped_files_fall_back_to_symbols_then_addresses(void)
{
    g_auto(Guest) guest =
        build(GCC RV64 "-O2" SOURCES NO_LIBC "&& riscv64-unknown-elf-strip crash -o bare");
    g_auto(Guest) bare = guest_open("bare", "stripped");
    GuestAddr pc = address_of(&guest, "leaf") + 16;
    g_autofree char *address = g_strdup_printf("0x%" PRIx64, pc);
    CHECK_STRING(debuginfo_location(guest.info, pc), "leaf+0x10");
    CHECK_STRING(debuginfo_location(bare.info, pc), address);
    CHECK_STRING(debuginfo_function(bare.info, pc), address);
    check_backtrace(&guest, "nested", "leaf@leaf\\+0x\\w+ middle@middle\\+0x\\w+ ");
    check_backtrace(&bare, "nested", "0x\\w+@0x\\w+ ");
}

static void names_are_made_safe_to_print(void)
{
    g_auto(Guest) guest = build(GCC RV32 "-O2" SOURCES NO_LIBC "&& riscv64-unknown-elf-objcopy "
                                         "--redefine-sym 'main=größe\x1b[2J\xff' crash renamed");
    g_auto(Guest) renamed = guest_open("renamed", "renamed");
    CHECK_STRING(debuginfo_function(renamed.info, address_of(&guest, "main")),
                 "größe\\x1b[2J\\xff");
}

/* Damages some bytes of one section that is not loaded. */
static void damage(GRand *random, const Program *program, uint8_t *bytes)
{
    size_t count;
    GElf_Shdr section;
    elf_getshdrnum(program->elf, &count);
    do {
        gelf_getshdr(elf_getscn(program->elf, g_rand_int_range(random, 1, (int)count)), &section);
    } while (section.sh_flags & SHF_ALLOC || section.sh_size == 0);
    for (int hits = g_rand_int_range(random, 1, 12); hits > 0; hits--)
        bytes[section.sh_offset + g_rand_int(random) % section.sh_size] =
            (uint8_t)g_rand_int(random);
}

static void corrupt_dwarf_still_gives_a_frame(void)
{
    g_auto(Guest) guest = build(GCC RV32 "-g -O2" SOURCES NO_LIBC);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Crash state = crash(&guest, "nested");
    g_autoptr(Memory) memory = state.memory;
    for (int round = 0; round < 2000; round++) {
        g_autofree uint8_t *bytes = g_memdup2(guest.program->file_bytes, guest.program->file_size);
        damage(random, guest.program, bytes);
        write_file("damaged", bytes, (gssize)guest.program->file_size);
        g_auto(Guest) damaged = guest_open("damaged", "damaged");
        g_autoptr(GArray) frames =
            debuginfo_backtrace(damaged.info, memory, state.pc, state.registers, MAX_FRAMES);
        CU_ASSERT(frames->len > 0 && g_array_index(frames, Frame, 0).pc == state.pc);
        CU_ASSERT(g_utf8_validate(debuginfo_location(damaged.info, state.pc), -1, NULL));
    }
}

const CU_TestInfo unit_tests[] = {
    TEST(backtraces_at_each_xlen_and_optimisation),
    TEST(backtraces_from_each_form_of_dwarf),
    TEST(backtraces_from_clang),
    TEST(discarded_code_does_not_shadow_what_stays),
    TEST(discarded_code_that_keeps_its_size_claims_no_lines),
    TEST(backtraces_lead_out_of_the_c_library),
    TEST(a_stack_overflow_in_a_save_routine_is_followed_to_main),
    TEST(addresses_have_names_and_lines),
    TEST(stripped_files_fall_back_to_symbols_then_addresses),
    TEST(names_are_made_safe_to_print),
    TEST(corrupt_dwarf_still_gives_a_frame),
    CU_TEST_INFO_NULL,
};
