/* The host's way into guest memory. */
#include <inttypes.h>

#include "emu/machine/control.h"
#include "tools/lib/device.h"

static rvsimt_status allocate(rvsimt_machine *machine, uint64_t length, uint64_t *address,
                              void **pointer)
{
    ENTER(session, machine);
    if (!address)
        return fail_null("address");
    rvsimt_status status = session_need_device(session, NULL);
    if (status)
        return status;
    g_autoptr(GError) error = NULL;
    session_will_act(session);
    *address = device_allocate(session_machine(session), length, pointer, &error);
    return *address ? RVSIMT_OK : fail_with(error);
}

rvsimt_status rvsimt_allocate(rvsimt_machine *machine, uint64_t length, uint64_t *address)
{
    return allocate(machine, length, address, NULL);
}

rvsimt_status rvsimt_allocate_shared(rvsimt_machine *machine, uint64_t length, uint64_t *address,
                                     void **pointer)
{
    return pointer ? allocate(machine, length, address, pointer) : fail_null("pointer");
}

rvsimt_status rvsimt_free(rvsimt_machine *machine, uint64_t address)
{
    ENTER(session, machine);
    rvsimt_status status;
    if ((status = session_check_runnable(session)) || (status = session_need_device(session, NULL)))
        return status;
    g_autoptr(GError) error = NULL;
    session_will_act(session);
    return device_free(session_machine(session), address, &error) ? RVSIMT_OK : fail_with(error);
}

/* Memory can still be read once the machine has finished. */
static rvsimt_status prepare_copy(Session *session, uint64_t address, const void *bytes,
                                  size_t length)
{
    Machine *machine = session_machine(session);
    if (!machine)
        return session_check_runnable(session);
    if (length && !bytes)
        return fail_null("bytes");
    /* A warp fills in its thread-local storage only when it first needs it. */
    const Warp *warp = machine_warp_with_stack_at(machine, address);
    if (warp && warp->live)
        machine->target->debug->complete_memory(warp->cpu);
    return RVSIMT_OK;
}

static rvsimt_status fail_copy(const char *verb, uint64_t address, size_t length)
{
    return fail(RVSIMT_ERROR_ADDRESS,
                "cannot %s %zu bytes at 0x%" PRIx64 ": the guest has no such memory; check the "
                "address and the length, and that it has not been freed",
                verb, length, address);
}

rvsimt_status rvsimt_read(rvsimt_machine *machine, uint64_t address, void *bytes, size_t length)
{
    ENTER(session, machine);
    rvsimt_status status = prepare_copy(session, address, bytes, length);
    if (status || memory_peek(session_machine(session)->memory, address, bytes, length))
        return status;
    return fail_copy("read", address, length);
}

rvsimt_status rvsimt_write(rvsimt_machine *machine, uint64_t address, const void *bytes,
                           size_t length)
{
    ENTER(session, machine);
    rvsimt_status status = prepare_copy(session, address, bytes, length);
    if (status)
        return status;
    Memory *memory = session_machine(session)->memory;
    session_will_act(session);
    if (!memory_poke(memory, address, bytes, length))
        return fail_copy("write", address, length);
    memory_note_new_code(memory, address, length);
    return RVSIMT_OK;
}
