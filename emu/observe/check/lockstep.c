/* The order on a machine whose warps run in lockstep, and meet one another as wholes. */
#include "emu/observe/check/checker.h"

/* When every block runs the same set-up code, each stores what another has stored already, perhaps
 * while that one reads it. No order of those accesses would change a result. */
LaneMask lockstep_begin_access(const Visit *v, LaneMask lanes)
{
    Checker *checker = v->checker;
    const ProbedAccess *access = v->access;
    order_meet(&checker->order, &v->watch->order, lanes_below(v->watch->order.thread_count));
    if (access->kind != PROBED_STORE || !checker->machine->current->keeps_step)
        return lanes;
    FOR_EACH_LANE (lane, lanes) {
        if (races_stores_same_value(v, lane, &(Record){0})) {
            shadow_renew(&checker->shadow, access->addresses[lane], access->size, false);
            lanes &= ~lane_bit(lane);
        }
    }
    return lanes;
}

static void pass_on(Checker *checker, WarpOrder *from, WarpOrder *to)
{
    order_meet(&checker->order, from, lanes_below(from->thread_count));
    order_fork(&checker->order, from, 0, to, 0);
    order_meet(&checker->order, to, lanes_below(to->thread_count));
}

/* Unless they are a block, the first warp learns from all the others, and then tells them. */
void lockstep_note_meeting(void *context, Warp *const *warps, unsigned count)
{
    Checker *checker = context;
    const Block *block = warps[0]->block;
    if (host_is_replaying(checker->machine->host))
        return;
    if (count == block->warp_count && warps[count - 1]->block == block) {
        synchronisation_note_barrier(checker, block);
        return;
    }
    WarpOrder *first = &watch_of(checker, warps[0])->order;
    for (unsigned i = 1; i < count; i++)
        pass_on(checker, &watch_of(checker, warps[i])->order, first);
    for (unsigned i = 1; i < count; i++)
        pass_on(checker, first, &watch_of(checker, warps[i])->order);
}
