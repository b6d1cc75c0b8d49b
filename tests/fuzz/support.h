/* For the fuzz targets that need a machine. */
#pragma once

#include "emu/machine/machine.h"
#include "tests/fuzz/fuzz.h"

/* Writes bytes to a file without a name, and returns a path to it. Each call reuses the file. */
char *fuzz_file(const void *bytes, size_t size);

/* A boot-mode ELF file that holds these instructions at FUZZ_ENTRY. */
enum { FUZZ_ENTRY = 0x10100 };
GBytes *fuzz_elf(unsigned xlen, const void *code, size_t size);

/* A machine that can reach no file and prints nothing. `config` gives the rest. */
Machine *fuzz_machine(const char *path, MachineConfig config, unsigned boot_warps);

/* The same as a device. */
Machine *fuzz_device(MachineConfig config, Isa isa);
