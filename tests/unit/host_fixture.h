/* A Host with some guest memory, for tests that make system calls as a guest would. */
#pragma once

#include <errno.h>

#include "emu/base/abi.h"
#include "emu/env/syscalls.h"
#include "emu/host/host.h"
#include "tests/unit/runner.h"

/* The guest has readable and writable memory from BUFFER up to HEAP_START. */
enum { BAD_ADDRESS = 0x10, BUFFER = 0x10000, STRINGS = 0x200000, HEAP_START = 0x400000 };

typedef struct {
    Memory *memory;
    Host *host;
    HostConfig config;
    volatile sig_atomic_t interrupted;
    GuestAddr next_string;
} Fixture;

/* Takes over the descriptors, any of which may be -1. */
Fixture *fixture_new(unsigned xlen, int input, int output, int error);
Fixture *fixture_new_bare_metal(unsigned xlen);
void fixture_free(Fixture *fixture);

/* Makes a call whose arguments are cut to XLEN bits, as they would be in registers. */
#define CALL_AS(fixture, thread, name, ...)                                                        \
    fixture_call(fixture, thread, (Syscall){RVSIMT_SYS_##name, {__VA_ARGS__}})
#define CALL(fixture, name, ...) CALL_AS(fixture, MAIN_THREAD, name, __VA_ARGS__)

int64_t fixture_call(Fixture *fixture, ThreadId thread, Syscall call);

/* Copies a string into guest memory. */
GuestAddr fixture_string(Fixture *fixture, const char *text);

/* Interrupts the host soon, as Ctrl-C would. */
void fixture_interrupt_soon(Fixture *fixture);

/* An empty file, open for appending. */
int create_file(const char *path);

#define CHECK_FILE(path, expected)                                                                 \
    do {                                                                                           \
        g_autofree char *contents = read_file(path, NULL);                                         \
        CHECK_STRING(contents, expected);                                                          \
    } while (0)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)
