/* The divergence report: one page of HTML, without scripts, whose size does not depend on the run.
 */
#pragma once

#include "emu/observe/profile.h"

/* Concludes the profile. */
void report_write(GString *html, Machine *machine, Profile *profile);
