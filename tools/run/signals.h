/* The signals that ask the command to end. */
#pragma once

#include <rvsimt.h>

/* From now on they interrupt this machine, so that the run ends with its message and its files. */
void signals_install(rvsimt_machine *machine);
