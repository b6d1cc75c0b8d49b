/* What a debugger or an observer needs of the processor, beyond what the machine does. */
#pragma once

#include "emu/cpu/probed_flow.h"
#include "emu/cpu/target.h"

/* A register, in the terms of gdb's target descriptions. */
typedef struct {
    char name[16];
    const char *feature, *type;
    unsigned bits;
    bool writable;
    /* For lldb: the ABI's name and the register's role, or NULL; and whether it has a number in
     * DWARF, and which. */
    const char *alias, *role;
    bool in_dwarf;
    unsigned dwarf_number;
    bool holds_floats;
} RegisterInfo;

/* The functional unit that the timing model charges for an instruction. */
typedef enum { UNIT_INTEGER, UNIT_MULTIPLY, UNIT_FLOAT, UNIT_DIVIDE } Unit;

/* Operands are the integer registers, then the float ones. 0 stands for none. */
enum { FIRST_FLOAT_OPERAND = 32, OPERAND_COUNT = 64 };

typedef struct {
    unsigned length;
    Unit unit;
    uint8_t writes, reads[3];
    bool is_barrier;
    bool may_make_nan; /* it is of PROBE_NAN_SOURCES */
    bool adds_offset;  /* it writes `base` plus `offset` */
    bool indirect;     /* a jump to `base` plus `offset` */
    bool jumps;        /* it is a jump or a conditional branch */
    /* It involves other lanes or the machine, so it cannot be part of a dry run. */
    bool synchronous;
    unsigned access; /* ACCESS_READ and ACCESS_WRITE; the rest is about that access */
    unsigned size, base;
    int64_t offset;
} Instruction;

typedef struct CommitTarget CommitTarget;

struct DebugTarget {
    const CommitTarget *commits;

    const char *(*architecture)(unsigned xlen);
    /* Definitions of the registers' types that gdb lacks, as XML; "" if the feature needs none. */
    const char *(*feature_types)(const char *feature);

    /* Registers are numbered from 0 without gaps, and those of one feature are neighbours. */
    bool (*register_info)(unsigned xlen, unsigned number, RegisterInfo *info);
    unsigned pc, sp, frame_pointer, return_address, thread_pointer, global_pointer, first_argument;
    /* Reading fails if the value is not known. Writing is for any writable register but the PC. */
    bool (*read_register)(const Cpu *cpu, unsigned lane, unsigned number, uint64_t *value);
    void (*write_register)(Cpu *cpu, unsigned lane, unsigned number, uint64_t value);
    /* An integer register of all the warp's lanes. */
    void (*read_row)(const Cpu *cpu, unsigned number, uint64_t values[MAX_LANES]);

    /* The path, runnable or parked, that a lane is in. No lanes if it has ended. */
    Path (*path_of)(const Cpu *cpu, unsigned lane);
    /* Moves a live lane to `pc`, as if it had returned from `returns` calls. A parked lane stays
     * parked. */
    void (*move)(Cpu *cpu, unsigned lane, GuestAddr pc, unsigned returns);
    /* Leaves this lane the only one that can run, for good. */
    void (*isolate)(Cpu *cpu, unsigned lane);

    Cpu *(*copy)(const Cpu *cpu);
    void (*restore)(Cpu *cpu, const Cpu *copy);
    /* Fills in the memory that the engine would otherwise fill when the warp first needs it. */
    void (*complete_memory)(Cpu *cpu);

    bool (*decode)(const Memory *memory, unsigned xlen, GuestAddr pc, Instruction *instruction);
    ValueFlow (*value_flow)(const Memory *memory, unsigned xlen, GuestAddr pc);
    GuestAddr (*address)(const Cpu *cpu, unsigned lane, const Instruction *instruction);
    /* Issues one instruction without calling probes or changing counters. Fails if it faults. */
    bool (*dry_run)(Engine *engine, Cpu *cpu);
    /* The lanes of `path` for which its instruction will make a NaN of operands that are none.
     * `formula`, unless NULL, gets the first one's computation, such as "0 * inf". */
    LaneMask (*nan_makers)(const Memory *memory, const Cpu *cpu, Path path, GString *formula);
};
