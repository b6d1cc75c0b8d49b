#include "emu/observe/check/origins.h"

void origins_drop_shares(Origins *origins, LaneMask lanes)
{
    unsigned count = 0;
    origins->known &= ~lanes;
    for (unsigned i = 0; origins->known && i < origins->count; i++) {
        if (origins->shares[i].lanes &= ~lanes)
            origins->shares[count++] = origins->shares[i];
    }
    origins->count = count;
}

void origins_add(Origins *origins, LaneMask lanes, const Origin *origin)
{
    enum { SEARCHED = 4 }; /* where there are more, most lanes have an object of their own */
    if (!lanes)
        return;
    origins->known |= lanes;
    for (unsigned i = origins->count; i-- > 0 && i + SEARCHED >= origins->count;) {
        if (memcmp(&origins->shares[i].origin, origin, sizeof *origin) == 0) {
            origins->shares[i].lanes |= lanes;
            return;
        }
    }
    if (origins->count == origins->room)
        origins->shares = g_renew(Share, origins->shares, origins->room = 2 * origins->room + 1);
    origins->shares[origins->count++] = (Share){lanes, *origin};
}

void origins_copy(Origins *to, const Origins *from, LaneMask lanes)
{
    if (to == from)
        return;
    origins_set(to, lanes, from->fresh, from->unknown);
    FOR_EACH_SHARE (share, from)
        origins_add(to, share->lanes & lanes, &share->origin);
}

static Origin with_constant(Origin origin, int64_t constant)
{
    if (origin.kind != ORIGIN_OBJECT && origin.stage != CONSTANTS_FINAL)
        origin.constants = (int64_t)((uint64_t)origin.constants + (uint64_t)constant);
    return origin;
}

static Origin varied(Origin origin)
{
    origin.varies = origin.kind != ORIGIN_OBJECT;
    return origin;
}

void origins_offset(Origins *to, const Origins *from, LaneMask lanes, int64_t constant,
                    GuestAddr pc)
{
    to->unknown |= from->unknown & lanes;
    FOR_EACH_SHARE (share, from) {
        Origin origin = share->origin;
        if (origin.kind != ORIGIN_OBJECT && origin.stage != CONSTANTS_FINAL && constant) {
            bool repeats = origin.last_step == (uint32_t)pc;
            origin = repeats ? varied(origin) : with_constant(origin, constant);
            origin.stage = repeats ? CONSTANTS_STEPPING : origin.stage;
            origin.last_step = (uint32_t)pc;
        }
        origins_add(to, share->lanes & lanes, &origin);
    }
}

static void combine_pair(Origins *to, LaneMask lanes, const Origin *a, const Origin *b,
                         bool subtracts)
{
    if (b->kind != ORIGIN_OFFSET && a->kind == ORIGIN_OFFSET && !subtracts) {
        combine_pair(to, lanes, b, a, false);
    } else if (b->kind == ORIGIN_OFFSET) {
        Origin result =
            with_constant(b->varies ? varied(*a) : *a,
                          subtracts ? (int64_t) - (uint64_t)b->constants : b->constants);
        if (result.kind != ORIGIN_OBJECT)
            result.stage = MAX(a->stage, b->stage);
        origins_add(to, lanes, &result);
    } else if (!subtracts || a->kind != ORIGIN_OBJECT || a->start != b->start) {
        to->unknown |= lanes;
    }
}

void origins_combine(Origins *to, const Origins *a, const Origins *b, LaneMask lanes,
                     bool subtracts)
{
    to->unknown |= (a->unknown | b->unknown) & lanes;
    lanes &= ~(a->unknown | b->unknown);
    FOR_EACH_SHARE (share, a) {
        Origin origin = varied(share->origin);
        LaneMask paired = share->lanes & lanes & b->known;
        origins_add(to, share->lanes & lanes & ~paired, &origin);
        for (const Share *other = b->shares; paired; paired &= ~other++->lanes) {
            if (paired & other->lanes)
                combine_pair(to, paired & other->lanes, &share->origin, &other->origin, subtracts);
        }
    }
    FOR_EACH_SHARE (share, b) {
        Origin origin = varied(share->origin);
        if (!subtracts)
            origins_add(to, share->lanes & lanes & ~a->known, &origin);
        else if (origin.kind != ORIGIN_OFFSET)
            to->unknown |= share->lanes & lanes & ~a->known;
    }
}
