/* What the user is told of a fault. */
#pragma once

#include "emu/machine/machine.h"

void fault_describe(GString *text, const Machine *machine, const Stop *stop);

/* The signal that a Linux process would have died of. */
int fault_signal(const Machine *machine, const Stop *stop);
