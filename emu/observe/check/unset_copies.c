/* A copy of bytes that nothing has written counts as unwritten too. */
#include "emu/observe/check/checker.h"

void unset_copies_note_load(const Visit *v, unsigned lane, unsigned unset_bytes)
{
    const ValueFlow *flow = &v->step->flow;
    if (!flow->copier)
        return;
    UnsetCopy *copy = &v->watch->copies[flow->data];
    if (copy->copier != flow->copier || !(v->watch->copying >> flow->data & 1))
        *copy = (UnsetCopy){.copier = flow->copier};
    v->watch->copying |= (uint64_t)1 << flow->data;
    FOR_EACH_LANE (each, lane_bit(lane) | v->companions)
        copy->bytes[each] = (uint8_t)unset_bytes;
}

/* What the host writes there would not be seen. */
static bool is_shared_with_host(const Checker *checker, GuestAddr address)
{
    const Allocation *block = allocations_holding(checker, address);
    return block && block->is_shared;
}

void unset_copies_note_store(const Visit *v, LaneMask lanes)
{
    const ProbedAccess *access = v->access;
    UnsetCopy *copy = &v->watch->copies[v->step->flow.data];
    uint8_t left = 0;
    if (copy->copier != access->pc)
        return;
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr address = access->addresses[lane];
        FOR_EACH_LANE (byte, copy->bytes[lane] && !is_shared_with_host(v->checker, address)
                                 ? copy->bytes[lane]
                                 : 0)
            objects_mark(v->checker, address + byte, 1, MARK_UNSET, true);
    }
    FOR_EACH_LANE (lane, access->lanes)
        copy->bytes[lane] = 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        left |= copy->bytes[lane];
    v->watch->copying &= ~((uint64_t)!left << v->step->flow.data);
}
