/* The divergence report: one page of HTML, without scripts, of bounded size. */
#pragma once

#include "emu/observe/profile.h"

/* Concludes the profile. */
void report_write(GString *html, Machine *machine, Profile *profile);
