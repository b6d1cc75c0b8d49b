#include "emu/env/calls/coherence.h"

#include "emu/base/abi.h"

/* Linux's numbers for the calls on files that do not name one by their first argument. */
enum { TRUNCATE = 45, SENDFILE = 71, SYNC = 81, COPY_FILE_RANGE = 285 };

static int file_of(const Host *host, const Syscall *call)
{
    if (call->number == TRUNCATE || call->number == SENDFILE || call->number == SYNC ||
        call->number == COPY_FILE_RANGE || call->number == SEMIHOSTING_CALL)
        return ANY_FILE;
    const Descriptor *descriptor = descriptors_get(&host->descriptors, int_argument(call->args[0]));
    return descriptor ? descriptor->fd : NO_FILE;
}

int64_t call_beside_mappings(Host *host, SyscallHandler *handler, ThreadId thread,
                             const Syscall *call)
{
    if (!heap_maps_files(host->heap) || call->number == RVSIMT_SYS_PUTC)
        return call_through_journal(host, handler, thread, call->args);
    if (heap_missed_file_end(host->heap)) /* what the guest has worked out since must not get out */
        return -EFAULT;
    heap_store_files(host->heap, file_of(host, call));
    int64_t result = call_through_journal(host, handler, thread, call->args);
    heap_load_files(host->heap, file_of(host, call));
    return result;
}
