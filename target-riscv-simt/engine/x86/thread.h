/* One thread's state, in the form that its compiled code uses. It is copied out of a Cpu on
 * entering that code, and back on leaving, so the thread may be any lane of any warp. */
#pragma once

#include "target-riscv-simt/warp/cpu.h"

typedef struct {
    union {
        uint32_t words[INTEGER_ROWS];
        uint64_t doublewords[INTEGER_ROWS];
    } integers;
    uint64_t floats[REGISTER_COUNT]; /* singles are NaN-boxed */
    uint32_t fflags, frm;
    int64_t calls; /* less returns; counted only in a warp of several lanes */
    /* For an interleaved stack. `stack_rows` points at the lane's first word. */
    uint64_t stack_bottom, stack_size;
    uint8_t *stack_rows;
    bool tls_pending;
    /* What has become of its reservation. The last is a lone lr's, which has no lease. */
    enum __attribute__((packed)) {
        RESERVATION_KEPT,
        RESERVATION_ENDED,
        RESERVATION_MADE
    } reservation;
    bool wants_lease; /* an sc has failed for the lack of one */
    GuestAddr reserved_address;
    uint64_t reserved_value;
} Thread;

/* These copy the active lane. Without `floats`, they leave out the float registers and flags. */
void thread_load(Thread *thread, const Cpu *cpu, bool floats);
void thread_store(const Thread *thread, Cpu *cpu, bool floats);
