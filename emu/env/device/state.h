/* What the parts of the device environment share.
 *
 * The lowest addresses are left for executables, which cannot move. Movable modules and the pages
 * shared with the host come above them, and on RV64 the break begins above the modules. */
#pragma once

#include "emu/base/error.h"
#include "emu/env/device.h"
#include "emu/env/start.h"
#include "emu/host/heap/heap.h"

#define MOVABLE_START ((GuestAddr)256 << 20)
#define LUI_REACH ((GuestAddr)2 << 30)

/* For a device whose host manages memory by itself, and whose code has no runtime of rvsimt's. A
 * module only gives names to code that is there already. */
typedef struct {
    bool (*check_module)(const Machine *machine, const Program *program, GError **error);
    bool (*launch)(Machine *machine, const DeviceLaunch *launch, GError **error);
} RawDevice;

typedef struct {
    const RawDevice *raw; /* NULL for the usual kind */
    GPtrArray *modules;
    /* Unloaded modules whose code and names are kept for the reports at the end of the run. */
    GPtrArray *unloaded;
    bool keeps_unloaded;
    uint64_t last_id;
    const Module *launched; /* whose kernel runs, or ran last */

    unsigned shared_buffers;
    GuestAddr last_apart; /* see place_apart */
    GHashTable *buffers;  /* by address */
    GuestAddr arguments;  /* a buffer that every launch uses, or 0 */
    uint64_t arguments_capacity;
} Device;

static inline Device *device_of(const Machine *machine)
{
    return machine->environment.state;
}

/* device.c */
/* For an environment whose state begins with a zeroed Device. */
void device_init(Machine *machine, const EnvironmentConfig *config);
void device_clear(Device *device);
void device_become_idle(Machine *machine);
/* Sets *error to say that `size` bytes for `what` could not be had, and returns false. */
bool device_refuse_memory(const Machine *machine, const char *what, uint64_t size, GError **error);
/* Unmaps a range, and tells the observers. */
bool device_release(Machine *machine, Range range);

/* For the containers in Device. */
void module_free(void *module);
void buffer_free(void *buffer);
