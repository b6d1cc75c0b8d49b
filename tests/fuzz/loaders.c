/* The input is a file: an ELF file or an image. It is either refused with a message, or can be
 * loaded, analysed and described: as a program, as a module, and as a dynamic loader and its
 * library. */
#include <fcntl.h>
#include <glib/gstdio.h>

#include "emu/diagnostics/diagnostics.h"
#include "emu/env/device.h"
#include "emu/env/start.h"
#include "emu/host/resources.h"
#include "tests/fuzz/support.h"

#define LOADER "/ld.so"

/* A position-independent program that can be its own loader, and as that maps its file as code. */
typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    uint32_t code[10];
    char interpreter[8];
} DynamicFile;

static const DynamicFile dynamic_file = {
    .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_DYN,
               .e_machine = EM_RISCV,
               .e_version = EV_CURRENT,
               .e_entry = offsetof(DynamicFile, code),
               .e_phoff = offsetof(DynamicFile, segments),
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_phentsize = sizeof(Elf64_Phdr),
               .e_phnum = 3},
    .segments = {{PT_INTERP, PF_R, offsetof(DynamicFile, interpreter), .p_filesz = sizeof LOADER},
                 {PT_LOAD, PF_R | PF_X, .p_filesz = sizeof(DynamicFile),
                  .p_memsz = sizeof(DynamicFile)},
                 {PT_GNU_STACK, .p_flags = PF_R | PF_W | PF_X}},
    .code = {0x00000513, 0x001005b7, 0x00500613, 0x00200693, 0x00300713, 0x0de00893,
             0x00000073,              /* mmap of 1 MiB of descriptor 3, private and executable */
             0x0d700893, 0x00000073}, /* munmap */
    .interpreter = LOADER,
};

static char *sysroot, *loader_path, *program_path;

static void remove_sysroot(void)
{
    g_remove(loader_path);
    g_remove(program_path);
    g_rmdir(sysroot);
}

static void make_sysroot(void)
{
    sysroot = g_dir_make_tmp(NULL, NULL);
    loader_path = g_strconcat(sysroot, LOADER, NULL);
    program_path = g_strconcat(sysroot, "/program", NULL);
    g_file_set_contents(program_path, (const char *)&dynamic_file, sizeof dynamic_file, NULL);
    g_setenv("QEMU_LD_PREFIX", sysroot, TRUE);
    atexit(remove_sysroot);
}

/* The sysroot's program stops with its library mapped, and then goes on. */
static void try_as_loader(const uint8_t *data, size_t size)
{
    enum { UNTIL_MAPPED = 7 };
    g_file_set_contents_full(loader_path, (const char *)data, (gssize)size,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_autoptr(Machine) machine = fuzz_machine(program_path, (MachineConfig){.lanes = 2}, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!machine)
        return;
    descriptors_add(&machine->host->descriptors, open(loader_path, O_RDONLY | O_CLOEXEC));
    machine_run(machine, &(uint64_t){UNTIL_MAPPED});
    for (guint i = 0; i < machine->programs->len; i++) {
        const Program *program = machine->programs->pdata[i];
        g_assert(debuginfo_location(machine->debug_info, program->entry));
        machine->target->join_of(machine->warp_engine, program->entry);
    }
    g_assert(size != sizeof dynamic_file || memcmp(data, &dynamic_file, size) != 0 ||
             machine->programs->len == 3);
    diagnose_stop(machine, machine_run(machine, &(uint64_t){100}), text);
}

static void launch_something(Machine *machine, const Module *module)
{
    DeviceLaunch launch;
    if (!device_constructor(machine, module, 0, &launch))
        return;
    launch.block[0] = 2;
    g_autoptr(GString) text = g_string_new(NULL);
    if (device_launch(machine, &launch, NULL))
        diagnose_stop(machine, machine_run(machine, &(uint64_t){100}), text);
}

static void try_as_module(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    Program *program = program_module_from_bytes("module", data, size, &error);
    MachineConfig config = {.lanes = 2, .mechanism = "ipdom-stack"};
    g_autoptr(Machine) machine = program ? fuzz_device(config, isa_of_program(program)) : NULL;
    const Module *module = machine ? device_load(machine, program, &error) : NULL;
    g_assert(module ? !error : error && *error->message);
    if (module) {
        launch_something(machine, module);
        device_unload(machine, module);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!sysroot)
        make_sysroot();
    try_as_loader(data, size);
    const char *path = fuzz_file(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = program_from_bytes(path, data, size, NULL, &error);
    g_assert(program ? !error : error && *error->message);
    g_autoptr(Machine) machine =
        program ? fuzz_machine(path, (MachineConfig){.lanes = 2, .mechanism = "ipdom-stack"}, 0)
                : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (machine)
        diagnose_whereabouts(machine, text);
    try_as_module(data, size);
    return 0;
}

void fuzz_seeds(GPtrArray *seeds)
{
    static const char *const images[] = {
        ":020000040001F9\r\n:0402000013000000E7\n:0400000500010200F4\n:00000001FF\n",
        "@80 // comment\n0000_0013 /* more */ 00000463\n@100 ffffffff\n",
        /* Pieces that overlap. */
        "@80 000020130 00000463\n@100 f0000130 00000463\n@100 ffffffff\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        g_ptr_array_add(seeds, g_bytes_new_static(images[i], strlen(images[i])));
    const uint32_t branch_over_nop[] = {0x00000463, 0x00000013, 0x00008067};
    g_ptr_array_add(seeds, fuzz_elf(32, branch_over_nop, sizeof branch_over_nop));
    g_ptr_array_add(seeds, fuzz_elf(64, branch_over_nop, sizeof branch_over_nop));
    g_ptr_array_add(seeds, g_bytes_new_static(&dynamic_file, sizeof dynamic_file));
    char *module;
    gsize size;
    if (!g_file_get_contents(MODULE_SEED, &module, &size, NULL))
        g_error("cannot read " MODULE_SEED);
    g_ptr_array_add(seeds, g_bytes_new_take(module, size));
}
