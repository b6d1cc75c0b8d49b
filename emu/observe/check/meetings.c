#include "emu/observe/check/meetings.h"

#include "emu/observe/check/checker.h"

static void pass_on(Checker *checker, WarpOrder *from, WarpOrder *to)
{
    order_meet(&checker->order, from, lanes_below(from->thread_count));
    order_fork(&checker->order, from, 0, to, 0);
    order_meet(&checker->order, to, lanes_below(to->thread_count));
}

/* Unless they are a block, the first warp learns from all the others, and then tells them. */
void meetings_note(void *context, Warp *const *warps, unsigned count)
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
