#include "tools/lib/handles.h"

#include <stdatomic.h>

/* From its top bit down, a handle holds a tag that no real address has, a serial number that no
 * other handle has had, the index of its slot, and a zero. */
enum { SLOTS = 1 << 14, BUSY = 1, SERIAL_STEP = SLOTS * 2 };
#define TAG ((uintptr_t)0x5a << 56)

typedef struct {
    /* 0 if the slot is free, else its handle, plus BUSY during a call. Each slot has a cache line
     * to itself, so that machines on different threads do not slow each other. */
    _Alignas(64) atomic_uintptr_t state;
    Session *session;
    Interrupts interrupts;
} Slot;

static Slot slots[SLOTS];
static atomic_uintptr_t next_serial;

static Slot *slot_of(const rvsimt_machine *handle)
{
    return &slots[(uintptr_t)handle / 2 % SLOTS];
}

static bool is_well_formed(const rvsimt_machine *handle)
{
    return handle && !((uintptr_t)handle & BUSY);
}

rvsimt_machine *handle_new(Session *session)
{
    uintptr_t serial = atomic_fetch_add(&next_serial, SERIAL_STEP);
    for (uintptr_t index = 0; index < SLOTS; index++) {
        Slot *slot = &slots[index];
        uintptr_t handle = TAG + serial + index * 2;
        if (!slot->state &&
            atomic_compare_exchange_strong(&slot->state, &(uintptr_t){0}, handle | BUSY)) {
            slot->session = session;
            slot->interrupts.fatal = slot->interrupts.interrupted = 0;
            slot->interrupts.inbox.claimed = slot->interrupts.inbox.arrived = 0;
            return GSIZE_TO_POINTER(handle);
        }
    }
    return NULL;
}

rvsimt_status handle_acquire(rvsimt_machine *handle, Session **session)
{
    Slot *slot = slot_of(handle);
    uintptr_t found = (uintptr_t)handle;
    if (is_well_formed(handle)) {
        if (atomic_compare_exchange_strong(&slot->state, &found, found | BUSY)) {
            *session = slot->session;
            return RVSIMT_OK;
        }
        if (found == ((uintptr_t)handle | BUSY))
            return fail(RVSIMT_ERROR_BUSY, "another call on this machine has not returned; make "
                                           "one call at a time, and none from its callback");
    }
    return fail(RVSIMT_ERROR_HANDLE,
                "%p is not a machine; pass one that rvsimt_create has made, and that has not been "
                "destroyed",
                (void *)handle);
}

void handle_release(rvsimt_machine *handle)
{
    atomic_store_explicit(&slot_of(handle)->state, (uintptr_t)handle, memory_order_release);
}

void handle_free(rvsimt_machine *handle)
{
    slot_of(handle)->session = NULL;
    slot_of(handle)->state = 0;
}

Interrupts *handle_interrupts(rvsimt_machine *handle)
{
    return &slot_of(handle)->interrupts;
}

static rvsimt_status check_signal(const rvsimt_machine *machine, int number)
{
    if (!is_well_formed(machine) ||
        (slot_of(machine)->state & ~(uintptr_t)BUSY) != (uintptr_t)machine)
        return RVSIMT_ERROR_HANDLE;
    return number <= 0 || number > HIGHEST_SIGNAL ? RVSIMT_ERROR_ARGUMENT : RVSIMT_OK;
}

rvsimt_status rvsimt_interrupt(rvsimt_machine *machine, int signal_number)
{
    rvsimt_status status = check_signal(machine, signal_number);
    if (status)
        return status;
    slot_of(machine)->interrupts.fatal = signal_number;
    slot_of(machine)->interrupts.interrupted = 1;
    return RVSIMT_OK;
}

rvsimt_status rvsimt_offer_signal(rvsimt_machine *machine, int signal_number)
{
    rvsimt_status status = check_signal(machine, signal_number);
    SignalInbox *inbox = &slot_of(machine)->interrupts.inbox;
    if (status || !(inbox->claimed & SIGNAL_BIT(signal_number)))
        return status ?: RVSIMT_ERROR_STATE;
    inbox->arrived |= SIGNAL_BIT(signal_number);
    return RVSIMT_OK;
}
