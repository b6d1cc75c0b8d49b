/* HTIF's system calls. They are Linux's, but that a path is followed by its length. */
#include <errno.h>
#include <fcntl.h>

#include "emu/base/abi.h"
#include "emu/env/bare/htif.h"
#include "emu/env/syscalls.h"
#include "emu/host/resources.h"
#include "emu/machine/machine.h"

enum {
    HTIF_LINKAT = 37,
    HTIF_RENAMEAT = 38,
    HTIF_FACCESSAT = 48,
    HTIF_PREAD = 67,
    HTIF_PWRITE = 68,
    HTIF_READLINKAT = 78,
    HTIF_STATX = 291,
    HTIF_LSTAT = 1039,
    HTIF_GETMAINVARS = 2011,
};

static Syscall as_linux_call(const HtifCall *call)
{
    const uint64_t *a = call->args;
    switch (call->number) {
    case RVSIMT_SYS_MKDIRAT:
    case RVSIMT_SYS_UNLINKAT:
    case RVSIMT_SYS_OPENAT:
    case RVSIMT_SYS_NEWFSTATAT:
    case HTIF_FACCESSAT:
    case HTIF_READLINKAT:
    case HTIF_STATX:
        return (Syscall){call->number, {a[0], a[1], a[3], a[4], a[5]}};
    case HTIF_LINKAT:
        return (Syscall){call->number, {a[0], a[1], a[3], a[4], a[6]}};
    case HTIF_RENAMEAT:
        return (Syscall){RVSIMT_SYS_RENAMEAT2, {a[0], a[1], a[3], a[4], 0}};
    case HTIF_LSTAT:
        return (Syscall){RVSIMT_SYS_NEWFSTATAT,
                         {(uint64_t)AT_FDCWD, a[0], a[2], AT_SYMLINK_NOFOLLOW}};
    case HTIF_PREAD:
    case HTIF_PWRITE: /* on RV32, Linux takes the offset in two halves */
        return (Syscall){call->number, {a[0], a[1], a[2], a[3], a[3] >> 32}};
    default:
        return (Syscall){call->number, {a[0], a[1], a[2], a[3], a[4], a[5]}};
    }
}

/* Stores 64-bit words with argc, argv and an empty environment, and after them the strings. */
static int64_t get_main_variables(Machine *machine, GuestAddr buffer, uint64_t limit)
{
    char *const *argv = machine->host->argv;
    uint64_t argc = g_strv_length((char **)argv);
    size_t table_size = (argc + 3) * sizeof(uint64_t);
    g_autofree uint64_t *table = g_malloc0(table_size);
    g_autoptr(GString) bytes = g_string_new(NULL);
    table[0] = argc;
    for (uint64_t i = 0; i < argc; i++) {
        table[1 + i] = buffer + table_size + bytes->len;
        g_string_append_len(bytes, argv[i], (gssize)strlen(argv[i]) + 1);
    }
    g_string_prepend_len(bytes, (const char *)table, (gssize)table_size);
    if (bytes->len > limit)
        return -ENOMEM;
    return memory_write(machine->memory, buffer, bytes->str, bytes->len) ? 0 : -EFAULT;
}

int64_t htif_call(Machine *machine, const HtifCall *call)
{
    if (call->number == HTIF_GETMAINVARS)
        return get_main_variables(machine, call->args[0], call->args[1]);
    Syscall translated = as_linux_call(call);
    return host_syscall(machine->host, MAIN_THREAD, &translated);
}
