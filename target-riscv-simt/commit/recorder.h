/* A recorder works out what an instruction did, from the warp's state before and after it. The
 * handlers know nothing of this, so a run that records nothing pays nothing. */
#pragma once

#include "emu/cpu/commit.h"
#include "target-riscv-simt/warp/cpu.h"

typedef struct {
    uint32_t bits;
    Insn insn; /* its length is 0 while the entry is unused */
} Decoded;

enum { DECODED_COUNT = 512 };

struct Recorder {
    Commit commit;
    Engine *engine;
    const Insn *insn;
    Decoded decoded[DECODED_COUNT]; /* recent instructions, by PC */
    /* The rest is the warp's state before the instruction. */
    LaneMask flags[FLAG_COUNT];
    LaneMask not_dirty;
    uint64_t missed; /* by the first active lane */
    unsigned arrival_count;
    Arrival arrivals[MAX_LANES];
};

/* rows.c: these fill in every lane up to the last of `lanes`, which is quicker than picking lanes
 * out. */
void rows_read_integers(const Cpu *cpu, unsigned row, LaneMask lanes, uint64_t *values);
void rows_read_floats(const Cpu *cpu, unsigned reg, LaneMask lanes, uint64_t *values);

/* accesses.c: for an instruction that loads or stores. `results` are the values that it has written
 * to rd, or NULL if that is x0. */
void recorder_begin_access(Recorder *recorder, const Cpu *cpu);
void recorder_finish_access(Recorder *recorder, const uint64_t *results);
