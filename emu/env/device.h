/* A device is a machine without a program. A host loads modules into it, allocates its memory and
 * launches its kernels, and each launch ends in STOP_IDLE. start_device makes one. */
#pragma once

#include "emu/machine/machine.h"

typedef struct {
    uint64_t id; /* above 0, and never used again */
    Program *program;
    GuestAddr kernel_return;
    GuestAddr constructors, constructors_end; /* an array of pointers */
    GuestAddr locks, locks_end;               /* the guest runtime's */
} Module;

bool machine_is_device(const Machine *machine);

/* ---- device/launches.c ---- */

typedef struct {
    GuestAddr kernel;
    uint32_t grid[3], block[3];
    uint32_t shared_size, stack_size; /* 0 for the defaults of simt_launch */
    const void *arguments;            /* the kernel gets a pointer to a copy */
    size_t arguments_size;
} DeviceLaunch;

/* Drops the last launch, if that has not ended, and starts this one. */
bool device_launch(Machine *machine, const DeviceLaunch *launch, GError **error);

/* Makes the device idle. Memory keeps what the launch has written. */
void device_drop_launch(Machine *machine);

/* ---- device/modules.c ---- */

/* These two drop the last launch, if that has not ended. Loading takes the program over, even if
 * it fails; the caller then launches the constructors. Unloading also frees what the module's
 * kernels have allocated. */
const Module *device_load(Machine *machine, Program *program, GError **error);
void device_unload(Machine *machine, const Module *module);

/* An array of Module, in the order of loading. */
const GPtrArray *device_modules(const Machine *machine);
const Module *device_find_module(const Machine *machine, uint64_t id);

/* Describes the launch of a module's index-th constructor. False if it has no more. */
bool device_constructor(const Machine *machine, const Module *module, unsigned index,
                        DeviceLaunch *launch);

/* ---- device/buffers.c ---- */

enum { BUFFER_ALIGNMENT = 256 };

/* Returns a buffer of zeros, or 0. With `pointer`, the host can reach the same bytes through
 * *pointer, which on RV64 equals the buffer's address. */
GuestAddr device_allocate(Machine *machine, uint64_t size, void **pointer, GError **error);
bool device_free(Machine *machine, GuestAddr buffer, GError **error);

/* Whether the host can change guest memory without a call. */
bool device_shares_memory(const Machine *machine);
