/* spmd_in_phases for a harness that runs one thread at a time. */
#pragma once

#include "spmd.h"

void spmd_in_phases(phased_body *body, unsigned threads, unsigned phases)
{
    static _Alignas(16) char shared[SHARED_SIZE];
    for (unsigned first = 0; first < threads; first += BLOCK_SIZE) {
        for (unsigned phase = 0; phase < phases; phase++) {
            for (unsigned tid = first; tid < first + BLOCK_SIZE; tid++)
                body(tid, phase, shared);
        }
    }
}
