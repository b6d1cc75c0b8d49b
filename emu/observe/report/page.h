/* What the report's sections share. */
#pragma once

#include "emu/observe/profile.h"

typedef struct {
    GString *html;
    Machine *machine;
    const ProfileResults *results;
    GHashTable *sources; /* by path: an array of its lines */
} Page;

/* Like printf, but the arguments are escaped for HTML. */
void page_printf(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The text of a line of source, or NULL. */
const char *page_source_text(Page *page, SourceLine line);

double page_efficiency(const Page *page, const Tally *tally);

#define PLACE_HEADINGS "<th class=\"text\">Line</th><th class=\"text\">Source</th>"

/* Ends a row with the cells under those headings. See InstructionCost. */
void page_write_place(Page *page, GuestAddr pc, GuestAddr owner);

#define TRAFFIC_HEADINGS                                                                           \
    "<th colspan=\"2\">Global loads</th><th colspan=\"2\">Global stores</th>"                      \
    "<th colspan=\"2\">Bank conflicts</th>"
#define TRAFFIC_SUBHEADINGS                                                                        \
    "<tr><th>Sectors</th><th>Ideal</th><th>Sectors</th><th>Ideal</th>"                             \
    "<th>Loads</th><th>Stores</th></tr>\n"

/* The cells for means per access: sectors and their ideal, or else one. */
void page_write_traffic(Page *page, TrafficKind kind, const Traffic *traffic);

void page_write_kernels(Page *page);
void page_write_timelines(Page *page);
void page_write_memory(Page *page);
void page_write_listing(Page *page);
