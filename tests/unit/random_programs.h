/* Seeded random programs, drawn from the instruction table, and values for them to work on. */
#pragma once

#include "emu/env/start.h"
#include "emu/machine/control.h"
#include "target-riscv-simt/isa/insn.h"
#include "target-riscv-simt/riscv.h"

enum { LENGTH = 96, CODE = 0x10000 };

/* The data is followed by memory that is only readable, and preceded by none. */
enum { DATA = 0x20000, DATA_SIZE = 1024, CONSTANTS_SIZE = 64 };

/* As a debugger numbers them. */
enum { FIRST_FLOAT = 33, FFLAGS = 65, FRM, INSTRET = 69 };

/* The registers that programs compute with, and those that hold their addresses. */
extern const uint8_t registers[11], bases[3];

/* Skips the test on a host that cannot run compiled code. RVSIMT_TEST_SEED varies the seed. */
void seed_programs(unsigned seed);

unsigned below(unsigned limit);
#define PICK(array) ((array)[below(G_N_ELEMENTS(array))])

uint64_t random_integer(void);
uint64_t random_float(bool is_single);
uint64_t random_address(void);

/* An ELF file. Its instructions have none of the `unwanted` properties. */
GByteArray *random_program(unsigned xlen, unsigned unwanted);

/* `config` needs no target. */
Machine *new_machine(const GByteArray *elf, ProgramKind kind, MachineConfig config);

/* Code that was compiled before must follow a change of the permissions, or of an instruction. */
void change_memory(Machine *const machines[2], unsigned xlen);

/* Appends why the machine has stopped, and a digest of its data. */
void describe_machine(const Machine *machine, GString *text);
