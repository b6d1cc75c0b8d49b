/* A module from rvsimt-lower, loaded into the device. */
#pragma once

#include "tools/offload/device.h"
#include "tools/offload/exports.h"

typedef struct {
    char *name;
    ExportRecord record;
    ParameterRecord *parameters;
    char *signature;
} Export;

typedef struct {
    rvsimt_module id;
    GHashTable *exports; /* of Export, by name */
} Module;

/* NULL if it fails, and then the user has been told why. */
Module *module_load(const char *name, const void *bytes, size_t size);
void module_unload(Module *module);

static inline const Export *module_find(const Module *module, const char *name)
{
    return g_hash_table_lookup(module->exports, name);
}

typedef struct {
    const ExportRecord *kernel;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_size;
    uint32_t extra_stack_size;
    uint64_t caller;
    uint8_t arguments[]; /* kernel->size bytes, of which the header is left to launch_start */
} Launch;

/* Fails with a message. */
bool launch_start(Launch *launch);
