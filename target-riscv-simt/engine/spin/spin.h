/* Proves that a warp can never leave its loops, by abstract interpretation.
 *
 * A copy of the warp runs on from where it stands. When it comes back to a place, each register or
 * word that differs from the last visit becomes *unknown*, and so does whatever is computed from
 * one. A branch on an unknown value is followed both ways. The proof is complete once every way has
 * led back to a state that was already covered. It fails at anything that could end the loop or be
 * seen from outside: a system call, a barrier, a fault, an unknown address.
 *
 * So a count of attempts or a random back-off does not hide a spin, and a loop that can end is
 * never taken for one. Guest memory is only read: stores go to the copy. */
#pragma once

#include "target-riscv-simt/engine/engine.h"

/* See Target.prove_spin. */
bool prove_spin(Engine *engine, const Cpu *cpu, LaneMask paused, SpinInquiry *inquiry, Spin *spin);
