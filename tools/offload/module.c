#include "tools/offload/module.h"

#include "emu/base/abi.h"
#include "tools/offload/mirrors.h"

static void export_free(void *data)
{
    Export *export = data;
    g_free(export->name);
    g_free(export->parameters);
    g_free(export->signature);
    g_free(export);
}

static char *read_string(uint64_t address)
{
    GString *text = g_string_new(NULL);
    for (char next; !rvsimt_read(device.machine, address + text->len, &next, 1) && next;)
        g_string_append_c(text, next);
    return g_string_free(text, FALSE);
}

static void read_exports(Module *module, uint64_t table)
{
    for (ExportRecord record;
         !rvsimt_read(device.machine, table, &record, sizeof record) && record.name;
         table += sizeof record) {
        Export *export = g_new(Export, 1);
        *export = (Export){read_string(record.name), record,
                           g_new0(ParameterRecord, record.parameter_count),
                           read_string(record.signature)};
        rvsimt_read(device.machine, record.parameters, export->parameters,
                    record.parameter_count * sizeof(ParameterRecord));
        g_hash_table_replace(module->exports, export->name, export);
    }
}

Module *module_load(const char *name, const void *bytes, size_t size)
{
    rvsimt_file file = {sizeof file, name, bytes, size};
    rvsimt_module id;
    uint64_t table;
    if (rvsimt_load_module(device.machine, &file, &id) ||
        rvsimt_find_symbol(device.machine, id, EXPORTS_SYMBOL, &table, NULL)) {
        device_say("%s", rvsimt_error_message());
        return NULL;
    }
    Module *module = g_new(Module, 1);
    *module = (Module){id, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, export_free)};
    read_exports(module, table);
    return module;
}

void module_unload(Module *module)
{
    rvsimt_unload_module(device.machine, module->id);
    g_hash_table_unref(module->exports);
    g_free(module);
}

/* ---- Launches ---- */

/* A change of size makes the machine lay all stacks or shared memory out anew, so sizes only grow.
 */
static uint32_t at_least(uint32_t *size, uint64_t needed)
{
    while (*size < needed && *size <= INT32_MAX)
        *size *= 2;
    return *size;
}

bool launch_start(Launch *launch)
{
    /* Kernels that stray a little outside their shared memory run on GPUs. --check finds them. */
    enum { ALIGNMENT = 128, SHARED_SLACK = 1024, LIBRARY_STACK = 8192 };
    static uint32_t shared_size = RVSIMT_DEFAULT_SHARED_SIZE,
                    stack_size = RVSIMT_DEFAULT_STACK_SIZE;
    const ExportRecord *kernel = launch->kernel;
    uint64_t slack = device.is_checked ? 0 : SHARED_SLACK;
    ArgumentHeader header = {slack + ((kernel->shared_size + ALIGNMENT - 1) & -ALIGNMENT)};
    uint64_t shared = header.dynamic_shared_offset + launch->dynamic_shared_size + slack;
    memcpy(launch->arguments, &header, sizeof header);

    rvsimt_launch_config config = {
        .size = sizeof config,
        .kernel = kernel->address,
        .shared_size =
            device.is_checked ? (uint32_t)MAX(shared, 1) : at_least(&shared_size, shared),
        .stack_size =
            at_least(&stack_size, kernel->stack_size + LIBRARY_STACK + launch->extra_stack_size),
        .arguments = launch->arguments,
        .arguments_length = kernel->size,
    };
    memcpy(config.grid, launch->grid, sizeof config.grid);
    memcpy(config.block, launch->block, sizeof config.block);
    mirrors_update_device();
    rvsimt_note_caller(device.machine, launch->caller);
    if (!rvsimt_launch(device.machine, &config))
        return true;
    device_say("%s", rvsimt_error_message());
    stack_size = RVSIMT_DEFAULT_STACK_SIZE;
    return false;
}
