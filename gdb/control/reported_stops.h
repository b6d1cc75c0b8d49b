/* What gdb has been told of lanes that have yet to issue, so that it hears of nothing twice. */
#pragma once

#include "gdb/control/points.h"
#include "gdb/control/preview.h"

typedef struct {
    GArray *pcs;      /* where gdb has seen the thread: its real PC, then those of its previews */
    bool told;        /* else it has only been waived: */
    bool waived;      /* a mate has stood for it at a breakpoint */
    bool watch_told;  /* gdb knows of the access at the real PC */
    Preview *preview; /* shown at the last of `pcs`, or NULL */
} Entry;

typedef struct {
    GHashTable *entries; /* by thread */
    GArray *stores;      /* of PreviewStore, oldest first */
} Ledger;

void ledger_init(Ledger *ledger);
void ledger_clear(Ledger *ledger);
void ledger_reset(Ledger *ledger);

Entry *ledger_find(const Ledger *ledger, GdbThread thread);

/* The entry of a thread whose real lane is at `pc`; a new one if it had none for that. */
Entry *ledger_open(Ledger *ledger, GdbThread thread, GuestAddr pc);
void ledger_forget(Ledger *ledger, GdbThread thread);

/* The real lanes are shown again. */
void ledger_hide_previews_but(Ledger *ledger, GdbThread kept);

/* Takes out of a hit the lanes that gdb needs no report of. */
void ledger_strike(const Ledger *ledger, Hit *hit);

/* These lanes issue the instruction. `first` is lane 0's id. */
void ledger_pass(Ledger *ledger, GdbThread first, Path path);

/* Adds the addresses at which ledger_pass is due to a set. */
void ledger_cover(const Ledger *ledger, GHashTable *addresses);

/* Forgets the threads for which `is_at` denies the real PC that their entry holds. */
void ledger_prune(Ledger *ledger, bool (*is_at)(void *context, GdbThread thread, GuestAddr pc),
                  void *context);
