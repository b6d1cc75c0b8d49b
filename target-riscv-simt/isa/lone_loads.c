#include "target-riscv-simt/isa/lone_loads.h"

#include <glib.h>

typedef struct {
    GuestAddr pc;
    unsigned distance;
} Visit;

static void add_visit(GArray *visits, Visit visit)
{
    for (guint i = 0; i < visits->len; i++) {
        if (g_array_index(visits, Visit, i).pc == visit.pc)
            return;
    }
    g_array_append_val(visits, visit);
}

/* A call is taken to return at once, and another lr ends the way, as it replaces the reservation.
 */
static bool may_reach_store(const Memory *memory, GuestAddr start, unsigned xlen, unsigned reach)
{
    enum { MAX_VISITS = 512 };
    g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(Visit));
    add_visit(visits, (Visit){start, 0});
    for (guint i = 0; i < visits->len && i < MAX_VISITS; i++) {
        Visit here = g_array_index(visits, Visit, i);
        Insn insn;
        if (here.distance >= reach || !insn_fetch(memory, here.pc, xlen, &insn))
            continue;
        insn = insn_as_plain(insn);
        if (insn_has(&insn, EXCLUSIVE) && insn_has(&insn, STORES))
            return true;
        if (insn_is_branch(&insn) || insn.opcode == OP_jal)
            add_visit(visits, (Visit){wrap_to_xlen(here.pc + (uint64_t)insn.immediate, xlen),
                                      here.distance + 1});
        if (!insn_has(&insn, EXCLUSIVE) &&
            (!insn_has(&insn, JUMPS) || insn_call_depth_change(&insn) > 0))
            add_visit(visits,
                      (Visit){wrap_to_xlen(here.pc + insn.length, xlen), here.distance + 1});
    }
    return visits->len > MAX_VISITS;
}

bool insn_is_lone_load(const Memory *memory, GuestAddr pc, unsigned xlen, const Insn *insn,
                       unsigned reach)
{
    enum { ORDER_SHIFT = 25, ONLY_ACQUIRE = 2 };
    return insn_has(insn, EXCLUSIVE) && insn_has(insn, LOADS) &&
           (insn->bits >> ORDER_SHIFT & 3) == ONLY_ACQUIRE &&
           !may_reach_store(memory, wrap_to_xlen(pc + insn->length, xlen), xlen, reach);
}
