#pragma once

#include "target-riscv-simt/engine.h"

/* See Target.forecast. */
bool forecast_warp(Engine *engine, const Cpu *cpu, LaneMask asleep, uint64_t steps,
                   Forecast *forecast);
