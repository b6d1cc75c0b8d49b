/* A pointer's origin is the object that it was derived from. The checker follows it through each
 * lane's registers, so that an access can be held to that object wherever it lands. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

typedef enum {
    ORIGIN_OBJECT, /* an allocation, a static variable, or an array that a hint has marked */
    /* Some variable in a frame of gcc's. The constants that have been added to the frame's address
     * tell which. */
    ORIGIN_FRAME,
    ORIGIN_MEMBERS, /* likewise, some member of a SIMT_SHARED */
    ORIGIN_OFFSET,  /* no pointer, but a number that holds such constants */
} OriginKind;

typedef struct {
    GuestAddr start; /* of the object; or the frame's address */
    union {
        uint64_t size;
        int64_t constants;
    };
    GArray *frame;      /* of LocalVariable */
    uint32_t last_step; /* the low half of the PC that last added a constant */
    uint8_t kind;
    bool is_on_own_stack; /* then `start` counts from the top of that, and so suits all lanes */
    bool varies;          /* more than constants have been added */
    enum __attribute__((packed)) {
        CONSTANTS_GATHERING,
        CONSTANTS_STEPPING, /* it walks along in a loop, whose steps no longer count */
        CONSTANTS_FINAL,    /* another thread has got it, so it was a pointer of the source's */
    } stage;
} Origin;

typedef struct {
    LaneMask lanes;
    Origin origin;
} Share;

/* What one register holds. The lanes in none of the masks have plain numbers. */
typedef struct {
    LaneMask fresh;   /* from memory or elsewhere: the value itself has to tell */
    LaneMask unknown; /* it may be a pointer into anything, or the distance between two objects */
    LaneMask known;   /* those of the shares */
    unsigned count, room;
    Share *shares;
} Origins;

enum { ORIGIN_REGISTERS = 32 };

/* A pointer in memory whose value would not tell its origin. */
typedef struct {
    uint64_t value;
    bool is_known;
    bool is_overwritten;
    Origin origin;
} KeptPointer;

#define FOR_EACH_SHARE(share, origins)                                                             \
    for (const Share *(share) = (origins)->shares;                                                 \
         (share) && (share) < (origins)->shares + (origins)->count; (share)++)

void origins_drop_shares(Origins *origins, LaneMask lanes);

/* Leaves these lanes with numbers, but for those in the other two masks. */
static inline void origins_set(Origins *origins, LaneMask lanes, LaneMask fresh, LaneMask unknown)
{
    origins->fresh = (origins->fresh & ~lanes) | (fresh & lanes);
    origins->unknown = (origins->unknown & ~lanes) | (unknown & lanes);
    if (origins->known & lanes)
        origins_drop_shares(origins, lanes);
}

/* For lanes that have numbers. */
void origins_add(Origins *origins, LaneMask lanes, const Origin *origin);
void origins_copy(Origins *to, const Origins *from, LaneMask lanes);

/* These two put the result of an operation into `to`, which is none of the operands, and has
 * numbers in these lanes. No operand is fresh. */
void origins_offset(Origins *to, const Origins *from, LaneMask lanes, int64_t constant,
                    GuestAddr pc);
void origins_combine(Origins *to, const Origins *a, const Origins *b, LaneMask lanes,
                     bool subtracts);
