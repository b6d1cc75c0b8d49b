/* What the report's sections share. */
#pragma once

#include "emu/observe/profile.h"

typedef struct {
    GString *html;
    Machine *machine;
    GHashTable *tallies; /* see profile_conclude */
    GHashTable *sources; /* by path: an array of its lines */
} Page;

/* Like printf, but the arguments are escaped for HTML. */
void page_printf(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The text of a line of source, or NULL. */
const char *page_source_text(Page *page, SourceLine line);

double page_efficiency(const Page *page, const Tally *tally);

void page_write_timeline(Page *page, const WarpTimeline *timeline);
void page_write_listing(Page *page);
