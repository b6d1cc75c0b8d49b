/* A commit is the record of what one warp instruction did to registers and memory. */
#pragma once

#include "emu/cpu/target.h"

/* Registers are numbered as in gdb: x0 to x31, the PC, f0 to f31, and then the CSRs. */
enum { REGISTER_PC = 32, REGISTER_F0 = 33, REGISTER_CSR0 = 65, CSR_NUMBERS = 4096 };

/* Lanes that have waited at different collectives may get results in any integer registers at once.
 * The rest is room for CSRs. */
enum { MAX_REGISTER_WRITES = 40 };

typedef struct {
    unsigned number;
    LaneMask lanes;
    uint64_t values[MAX_LANES];
} RegisterWrite;

/* Arrays are indexed by lane, and hold nothing of use outside their mask. Values are
 * zero-extended. */
typedef struct {
    GuestAddr pc;
    uint32_t encoding;
    unsigned length; /* 0 if the instruction could not be fetched */
    bool is_call;    /* to the system, or by semihosting */
    LaneMask lanes;  /* that issued it */
    LaneMask user_mode;

    /* What became of those lanes. One that is in none of these masks is still before the
     * instruction, as after a fault. */
    LaneMask retired;
    LaneMask trapped;
    LaneMask waiting; /* at a collective, for other lanes */
    /* Lanes that were waiting, and whose results are among these writes. */
    LaneMask released;

    /* Each register is listed at most once, and x0 never. */
    unsigned write_count;
    RegisterWrite writes[MAX_REGISTER_WRITES];

    unsigned access_size;
    LaneMask loading, storing;
    GuestAddr addresses[MAX_LANES];
    uint64_t loaded[MAX_LANES], stored[MAX_LANES];
} Commit;

/* Holds a commit, and what it must remember from before the instruction. */
typedef struct Recorder Recorder;

/* What a golden model needs of the processor. */
struct CommitTarget {
    /* Free it with g_free. */
    Recorder *(*recorder_new)(void);
    /* Call this just before the active path issues an instruction. It sets the warp's float flags
     * aside, so `finish` or `cancel` must follow. The pairs of several recorders must nest. */
    void (*begin)(Recorder *recorder, Engine *engine, Cpu *cpu);
    /* Call this once the machine has handled the event. `exited` says that the program has ended.
     * The commit is valid until the next `begin`. */
    const Commit *(*finish)(Recorder *recorder, Cpu *cpu, const Event *event, bool exited);
    /* The instruction has not been issued after all. */
    void (*cancel)(Recorder *recorder, Cpu *cpu);

    /* NULL if no such CSR exists. */
    const char *(*csr_name)(unsigned csr, unsigned xlen);
    /* These reach any CSR of the warp, whatever its privilege mode. Reading fails if it has no such
     * CSR or the value is not known, and writing also if the CSR is read-only. */
    bool (*read_csr)(const Cpu *cpu, unsigned lane, unsigned csr, uint64_t *value);
    bool (*write_csr)(Cpu *cpu, unsigned lane, unsigned csr, uint64_t value);
};
