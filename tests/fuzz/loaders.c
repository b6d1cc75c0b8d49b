/* The input is a file: an ELF file or an image. It is either refused with a message, or can be
 * loaded, analysed and described: as a program, and as a module. */
#include "emu/diagnostics/diagnostics.h"
#include "emu/env/device.h"
#include "emu/env/start.h"
#include "tests/fuzz/fuzz.h"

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
    char *module;
    gsize size;
    if (!g_file_get_contents(MODULE_SEED, &module, &size, NULL))
        g_error("cannot read " MODULE_SEED);
    g_ptr_array_add(seeds, g_bytes_new_take(module, size));
}
