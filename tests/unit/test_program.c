/* The files here are put together by hand, to get layouts and damage that no linker would give. */
#include "emu/env/main_stack.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/runner.h"

enum { READ_WRITE = ACCESS_READ | ACCESS_WRITE, READ_EXECUTE = ACCESS_READ | ACCESS_EXECUTE };
enum { TEXT = 0x10000, DATA = 0x20000 };

typedef struct {
    Elf32_Ehdr header;
    Elf32_Phdr segments[5];
    struct {
        Elf32_Nhdr header;
        char owner[8];
        uint32_t version;
    } note;
    char code[8], data[8];
    Elf32_Sym symbols[2];
    char names[20];
    Elf32_Shdr sections[3];
} Image;

#define IN_IMAGE(field) offsetof(Image, field)

static Elf32_Phdr segment(uint32_t address, uint32_t size, uint32_t offset, uint32_t flags)
{
    return (Elf32_Phdr){PT_LOAD, offset, address, address, offset ? 8 : 0, size, flags, 1};
}

static Image bare_image(void)
{
    return (Image){
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_EXEC,
                   .e_machine = EM_RISCV,
                   .e_version = EV_CURRENT,
                   .e_entry = TEXT,
                   .e_ehsize = sizeof(Elf32_Ehdr),
                   .e_phoff = IN_IMAGE(segments),
                   .e_phentsize = sizeof(Elf32_Phdr),
                   .e_phnum = 5,
                   .e_shoff = IN_IMAGE(sections),
                   .e_shentsize = sizeof(Elf32_Shdr),
                   .e_shnum = 3},
        .segments = {segment(TEXT, 8, IN_IMAGE(code), PF_R | PF_X),
                     segment(DATA, 24, IN_IMAGE(data), PF_R | PF_W)},
        .note = {{7, 4, 1}, "rvsimt", 1},
        .code = "code...",
        .data = "data...",
        .symbols[1] = {.st_name = 1, .st_value = DATA + 0x800, .st_shndx = SHN_ABS},
        .names = "\0__global_pointer$",
        .sections[1] = {.sh_type = SHT_SYMTAB,
                        .sh_offset = IN_IMAGE(symbols),
                        .sh_size = 2 * sizeof(Elf32_Sym),
                        .sh_link = 2},
        .sections[2] = {.sh_type = SHT_STRTAB, .sh_offset = IN_IMAGE(names), .sh_size = 20},
    };
}

static Image noted_image(void)
{
    Image image = bare_image();
    image.segments[4] =
        (Elf32_Phdr){.p_type = PT_NOTE, .p_offset = IN_IMAGE(note), .p_filesz = sizeof image.note};
    return image;
}

typedef struct {
    Program *program;
    Memory *memory;
    GError *error;
} Loaded;

static void loaded_clear(Loaded *loaded)
{
    program_free(loaded->program);
    memory_free(loaded->memory);
    g_clear_error(&loaded->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loaded, loaded_clear)

static Loaded load_file(const char *path)
{
    Loaded loaded = {0};
    loaded.program = program_open(path, NULL, &loaded.error);
    if (loaded.program) {
        loaded.memory = memory_new(loaded.program->xlen, NULL);
        program_load(loaded.program, loaded.memory, &loaded.error);
    }
    return loaded;
}

static Loaded load(const Image *image)
{
    write_file("image", image, sizeof *image);
    Loaded loaded = load_file("image");
    CU_ASSERT_PTR_NULL_FATAL(loaded.error);
    return loaded;
}

static void check_text(const Loaded *loaded, GuestAddr address, const char *expected)
{
    g_autofree char *text = memory_read_string(loaded->memory, address, 100);
    CHECK_STRING(text, expected);
}

static void check_region(const Loaded *loaded, GuestAddr start, GuestAddr end, unsigned permissions)
{
    const Region *region = memory_region_at(loaded->memory, start);
    g_assert(region);
    CHECK_EQUAL(region->start, start);
    CHECK_EQUAL(region->end, end);
    CHECK_EQUAL(region->permissions, permissions);
}

static void bare_metal_gets_all_ram_but_the_first_page(void)
{
    Image image = bare_image();
    g_auto(Loaded) loaded = load(&image);
    CHECK_EQUAL(loaded.program->kind, PROGRAM_BARE_METAL);
    CHECK_EQUAL(loaded.program->xlen, 32);
    CHECK_EQUAL(loaded.program->entry, TEXT);
    CHECK_EQUAL(loaded.program->end, DATA + 24);
    CHECK_EQUAL(loaded.program->global_pointer, DATA + 0x800);
    CHECK_EQUAL(loaded.program->code->len, 1);
    check_region(&loaded, 0x1000, memory_shared_start(loaded.memory), ACCESS_ALL);
    check_text(&loaded, TEXT, "code...");
    check_text(&loaded, DATA, "data...");
    check_text(&loaded, DATA + 8, "");
}

static void bare_metal_data_is_stored_at_its_physical_address(void)
{
    Image image = bare_image();
    image.segments[1].p_paddr = TEXT + 8;
    g_auto(Loaded) loaded = load(&image);
    check_text(&loaded, TEXT + 8, "data...");
    check_text(&loaded, DATA, "data...");
}

static void code_may_lie_at_zero_with_no_flags_and_no_symbols(void)
{
    Image image = bare_image();
    image.segments[0] = segment(0, 8, IN_IMAGE(code), 0);
    image.header.e_entry = image.header.e_shoff = image.header.e_shnum = 0;
    g_auto(Loaded) loaded = load(&image);
    CHECK_EQUAL(loaded.program->global_pointer, 0);
    CU_ASSERT(program_holds_code(loaded.program, 7) && !program_holds_code(loaded.program, 8));
    check_text(&loaded, 0, "code...");
}

static void a_noted_program_gets_only_its_pages(void)
{
    Image image = noted_image();
    image.segments[1].p_paddr = 0x30000;
    g_auto(Loaded) loaded = load(&image);
    CHECK_EQUAL(loaded.program->kind, PROGRAM_RVSIMT);
    CHECK_EQUAL(loaded.memory->regions->len, 2);
    check_region(&loaded, TEXT, TEXT + 0x1000, READ_EXECUTE);
    check_region(&loaded, DATA, DATA + 0x1000, READ_WRITE);
}

static void segments_may_be_unsorted_empty_and_share_a_page(void)
{
    Image image = noted_image();
    image.segments[0] = segment(TEXT + 0x50, 0x2000, 0, PF_R | PF_W);
    image.segments[1] = segment(TEXT + 0x23, 8, IN_IMAGE(data), PF_R | PF_W);
    image.segments[2] = segment(0xffff0000, 0, 0, PF_R);
    image.segments[3] = segment(TEXT + 6, 8, IN_IMAGE(code), PF_R | PF_X);
    image.header.e_entry = TEXT + 6;
    g_auto(Loaded) loaded = load(&image);
    check_region(&loaded, TEXT, TEXT + 0x23, READ_EXECUTE);
    check_region(&loaded, TEXT + 0x23, TEXT + 0x3000, READ_WRITE);
    check_text(&loaded, TEXT + 6, "code...");
    check_text(&loaded, TEXT + 0x23, "data...");
}

static void check_refused(const char *path, const char *cause, const char *remedy)
{
    g_auto(Loaded) loaded = load_file(path);
    const char *message = loaded.error ? loaded.error->message : NULL;
    CHECK_CONTAINS(message, path);
    CHECK_CONTAINS(message, cause);
    CHECK_CONTAINS(message, remedy);
}

static void each_wrong_kind_of_file_has_its_message(void)
{
    CHECK_EQUAL(mkdir("nest", 0700) | mkfifo("queue", 0600), 0);
    write_file("nothing", "", -1);
    write_file("kernel.c", "int main(void) {}\n", -1);
    write_file("script", "#!/bin/sh\n", -1);
    write_file("libk.a", "!<arch>\n", -1);
    write_file("picture", "\x89PNG\0", 5);
    CHECK_EQUAL(truncate("picture", (off_t)1 << 33), 0);

    check_refused("absent", "no such file", "check the path");
    check_refused("nest", "is a folder", "name a program");
    check_refused("queue", "is a pipe", "save the program");
    check_refused("/dev/null", "is a device", "save the program");
    check_refused("nothing", "is empty", "build it again");
    check_refused("kernel.c", "source code", "rvsimt-cc kernel.c -o");
    check_refused("script", "is text", "rvsimt-cc");
    check_refused("libk.a", "archive", "link it");
    check_refused("picture", "not an ELF file", "rvsimt-cc");
}

#define CHECK_REFUSED_WITH(changes, cause, remedy)                                                 \
    do {                                                                                           \
        Image image = noted_image();                                                               \
        changes;                                                                                   \
        write_file("image", &image, sizeof image);                                                 \
        check_refused("image", cause, remedy);                                                     \
    } while (0)

static void each_wrong_kind_of_elf_has_its_message(void)
{
    CHECK_REFUSED_WITH(image.header.e_type = ET_REL, "object file", "link it");
    CHECK_REFUSED_WITH(image.header.e_type = ET_CORE, "core dump", "linker");
    CHECK_REFUSED_WITH(image.header.e_machine = EM_X86_64, "x86-64", "rvsimt-cc");
    CHECK_REFUSED_WITH(image.header.e_machine = EM_MIPS, "another processor", "rvsimt-cc");
    CHECK_REFUSED_WITH((image.header.e_ident[EI_DATA] = ELFDATA2MSB, image.header.e_machine <<= 8),
                       "big-endian", "without -mbig-endian");
    CHECK_REFUSED_WITH((image.header.e_type = ET_DYN, image.header.e_entry = 0), "shared library",
                       "without -shared");
    CHECK_REFUSED_WITH(image.note.version = 1000, "version 1000", "update rvsimt");
    CHECK_REFUSED_WITH(image.header.e_ident[EI_CLASS] = 9, "corrupt", "again");
    CHECK_REFUSED_WITH(image.segments[1].p_offset = UINT32_MAX, "truncated", "again");
    CHECK_REFUSED_WITH(image.segments[1].p_memsz = 1, "corrupt", "again");
    CHECK_REFUSED_WITH(image.header.e_phnum = 0, "nothing to load", "link it");
    CHECK_REFUSED_WITH(image.header.e_entry = DATA, "entry point", "_start");
    CHECK_REFUSED_WITH(image.header.e_entry = TEXT + 1, "entry point", "_start");
    CHECK_REFUSED_WITH(image.segments[1].p_memsz = UINT32_MAX, "does not fit", "RV64");
    CHECK_REFUSED_WITH(image.segments[1].p_vaddr = 0xfffffff0, "does not fit", "link it lower");
}

static void a_file_cut_within_its_contents_is_refused(void)
{
    Image image = noted_image();
    for (size_t size = SELFMAG; size < IN_IMAGE(symbols); size++) {
        write_file("image", &image, (gssize)size);
        check_refused("image", "truncated", "again");
    }
}

static void random_damage_gives_a_program_or_an_error(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    unsigned loads = 0, refusals = 0;
    for (int round = 0; round < 4000; round++) {
        Image image = round % 2 ? noted_image() : bare_image();
        for (int hit = 0; hit < 4; hit++)
            ((uint8_t *)&image)[g_rand_int_range(random, 0, sizeof image)] =
                (uint8_t)(g_rand_boolean(random) ? g_rand_int(random) : g_rand_int(random) % 3);
        write_file("image", &image, sizeof image);
        g_auto(Loaded) loaded = load_file("image");
        refusals += loaded.error != NULL;
        loads += !loaded.error && memory_allows(loaded.memory, loaded.program->entry, 1, 0);
    }
    CHECK_EQUAL(loads + refusals, 4000);
    CU_ASSERT(loads > 500 && refusals > 500);
}

static void the_stack_has_the_layout_of_linux(void)
{
    for (unsigned size = 4; size <= 8; size += 4) {
        Program program = {.kind = PROGRAM_RVSIMT, .xlen = 8 * size};
        g_auto(Loaded) loaded = {.memory = memory_new(program.xlen, NULL)};
        MainStack stack;
        CU_ASSERT_FATAL(main_stack_build(&program, &(Isa){0}, loaded.memory,
                                         &(MainThreadSetup){(char *[]){"prog", "", NULL},
                                                            (char *[]){"A=b", NULL},
                                                            .stack_permissions = READ_WRITE},
                                         &stack, NULL));
        check_region(&loaded, stack.bottom, stack.top, READ_WRITE);
        CHECK_EQUAL(stack.sp % 16, 0);
        CHECK_EQUAL(stack.argv, stack.sp + size);

        uint64_t words[8] = {0};
        for (size_t index = 0; index < G_N_ELEMENTS(words); index++)
            memory_read(loaded.memory, stack.sp + index * size, &words[index], size);
        CHECK_EQUAL(words[0], 2);
        check_text(&loaded, words[1], "prog");
        check_text(&loaded, words[2], "");
        check_text(&loaded, words[4], "A=b");
        CHECK_EQUAL(words[3] | words[5], 0);
        CU_ASSERT(words[6] == AT_PAGESZ && words[7] == 4096);
    }
}

static void huge_arguments_are_refused(void)
{
    g_auto(Loaded) loaded = {.memory = memory_new(32, NULL)};
    g_autofree char *huge = g_strnfill(MEMORY_MAIN_STACK_SIZE, 'x');
    CU_ASSERT_FALSE_FATAL(main_stack_build(&(Program){.xlen = 32}, &(Isa){0}, loaded.memory,
                                           &(MainThreadSetup){.argv = (char *[]){huge, NULL}},
                                           &(MainStack){0}, &loaded.error));
    CHECK_CONTAINS(loaded.error->message, "arguments");
}

const CU_TestInfo unit_tests[] = {
    TEST(bare_metal_gets_all_ram_but_the_first_page),
    TEST(bare_metal_data_is_stored_at_its_physical_address),
    TEST(code_may_lie_at_zero_with_no_flags_and_no_symbols),
    TEST(a_noted_program_gets_only_its_pages),
    TEST(segments_may_be_unsorted_empty_and_share_a_page),
    TEST(each_wrong_kind_of_file_has_its_message),
    TEST(each_wrong_kind_of_elf_has_its_message),
    TEST(a_file_cut_within_its_contents_is_refused),
    TEST(random_damage_gives_a_program_or_an_error),
    TEST(the_stack_has_the_layout_of_linux),
    TEST(huge_arguments_are_refused),
    CU_TEST_INFO_NULL,
};
