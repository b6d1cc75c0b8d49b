/* A copy of one thread, which can be run ahead of the real lane without changing the machine. */
#pragma once

#include "emu/cpu/debug_target.h"
#include "emu/machine/machine.h"
#include "gdb/gdbstub.h"

typedef struct {
    GdbThread thread;
    uint32_t block, warp;
    unsigned lane;
    Cpu *cpu;
    GuestAddr pc;
    bool exact; /* no instruction has been skipped */
    const Target *target;
} Preview;

/* A store that only gdb sees. */
typedef struct {
    GdbThread thread;
    GuestAddr address;
    unsigned size;
    uint8_t bytes[8];
} PreviewStore;

Preview *preview_new(const Machine *machine, GdbThread thread, Warp *warp, unsigned lane);
void preview_free(Preview *preview);

/* Runs one instruction on memory as `stores` leave it, and adds to those. An instruction that would
 * fault or involve other threads is skipped. */
void preview_step(Preview *preview, const Machine *machine, Engine *engine, GArray *stores);

/* Applies `stores` to bytes that were read from `address`. */
void preview_overlay(const GArray *stores, GuestAddr address, uint8_t *bytes, size_t size);
