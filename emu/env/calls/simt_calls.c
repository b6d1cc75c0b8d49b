/* rvsimt's own calls, which its guest runtime makes. emu/base/abi.h defines them. */
#include "emu/base/abi.h"
#include "emu/env/calls/calls.h"
#include "emu/machine/machine.h"

enum { MAX_REQUEST_SIZE = 4096 };

/* A newer runtime may send more, as long as it leaves zero what this version does not know. */
static int read_request(const Memory *memory, GuestAddr address, struct rvsimt_launch *request)
{
    if (!memory_read(memory, address, request, sizeof *request))
        return -EFAULT;
    if (request->size < sizeof *request || request->size > MAX_REQUEST_SIZE || request->flags ||
        request->reserved)
        return -EINVAL;
    for (uint32_t offset = sizeof *request; offset < request->size; offset++) {
        uint8_t byte;
        if (!memory_read(memory, address + offset, &byte, 1) || byte)
            return -EINVAL;
    }
    return 0;
}

static int64_t launch(const ThreadCall *call)
{
    Machine *machine = call->machine;
    struct rvsimt_launch given;
    int failure = syscall_is_from_lone_main(call)
                      ? read_request(machine->memory, call->args[0], &given)
                      : -EPERM;
    if (failure)
        return failure;
    Kernel inherited;
    machine->target->inherit(&inherited, call->warp->cpu);
    LaunchRequest request = {
        .entry = given.entry,
        .argument = given.argument,
        .return_address = given.exit,
        .global_pointer = inherited.global_pointer,
        .float_mode = inherited.float_mode,
        .grid = {given.grid[0], given.grid[1], given.grid[2]},
        .block = {given.block[0], given.block[1], given.block[2]},
        .shared_size = given.shared_size,
        .stack_size = given.stack_size,
        .tls_image = given.tls_image,
        .tls_image_size = given.tls_image_size,
        .tls_size = given.tls_size,
        .tls_alignment = given.tls_align,
    };
    return machine_launch(machine, &request);
}

int64_t sys_launch(const ThreadCall *call)
{
    int64_t result = launch(call);
    FOR_EACH_OBSERVER (observer, call->machine, launch_refused) {
        if (result < 0 && result != NO_RESULT)
            observer->launch_refused(observer->context, call->lane, (int)result);
    }
    return result;
}

/* The lanes that fail the same assertion as the first share its fault. */
int64_t sys_assert(const ThreadCall *call)
{
    enum { EXPRESSION, FILE_NAME, LINE }; /* arguments */
    CallOutcome *outcome = call->outcome;
    if (!outcome->fault.lanes) {
        outcome->fault.kind = FAULT_ASSERTION;
        outcome->assertion_file = call->args[FILE_NAME];
        outcome->assertion_line = call->args[LINE];
    }
    if (outcome->fault.kind == FAULT_ASSERTION &&
        outcome->assertion_file == call->args[FILE_NAME] &&
        outcome->assertion_line == call->args[LINE])
        outcome->fault.lanes |= lane_bit(call->lane);
    return NO_RESULT;
}

int64_t sys_check(const ThreadCall *call)
{
    int64_t result = -ENOSYS;
    FOR_EACH_OBSERVER (observer, call->machine, heap_note) {
        observer->heap_note(observer->context, call->lane, call->args);
        result = 1;
    }
    return result;
}
