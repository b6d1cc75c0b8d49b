/* Arm's semihosting calls, as RISC-V has adopted them, in terms of the system calls. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "emu/host/abi.h"
#include "emu/host/calls.h"

enum {
    SEMI_OPEN = 0x01,
    SEMI_CLOSE,
    SEMI_WRITEC,
    SEMI_WRITE0,
    SEMI_WRITE,
    SEMI_READ,
    SEMI_READC,
    SEMI_ISERROR,
    SEMI_ISTTY,
    SEMI_SEEK,
    SEMI_FLEN = 0x0c,
    SEMI_REMOVE = 0x0e,
    SEMI_RENAME,
    SEMI_CLOCK,
    SEMI_TIME,
    SEMI_ERRNO = 0x13,
    SEMI_GET_CMDLINE = 0x15,
    SEMI_HEAPINFO,
    SEMI_EXIT = 0x18,
    SEMI_EXIT_EXTENDED = 0x20,
    SEMI_ELAPSED = 0x30,
    SEMI_TICKFREQ,
};

enum { APPLICATION_EXIT = 0x20026, MAX_STRING = 1 << 20, FIELDS = 4 };

static void read_fields(const Host *host, GuestAddr block, uint64_t fields[FIELDS])
{
    for (size_t i = 0; i < FIELDS; i++) {
        fields[i] = 0;
        memory_read(host->memory, block + i * host->xlen / 8, &fields[i], host->xlen / 8);
    }
}

Syscall host_semihosting_call(const Host *host, uint64_t operation, uint64_t parameter)
{
    uint64_t fields[FIELDS] = {parameter, 0};
    if (operation != SEMI_EXIT && operation != SEMI_EXIT_EXTENDED)
        return (Syscall){SEMIHOSTING_CALL, {operation, parameter}};
    if (operation == SEMI_EXIT_EXTENDED || host->xlen == 64)
        read_fields(host, parameter, fields);
    return (Syscall){RVSIMT_SYS_EXIT_GROUP, {fields[0] == APPLICATION_EXIT ? fields[1] : 1}};
}

/* The modes are fopen's: r, w and a, each plain and with +, each as text and binary. */
static uint64_t open_flags(uint64_t mode)
{
    static const unsigned by_letter[] = {0, GUEST_O_CREAT | GUEST_O_TRUNC,
                                         GUEST_O_CREAT | GUEST_O_APPEND};
    unsigned access = mode & 2 ? GUEST_O_RDWR : mode >= 4 ? GUEST_O_WRONLY : GUEST_O_RDONLY;
    return access | by_letter[mode / 4];
}

static int64_t open_file(Host *host, ThreadId thread, GuestAddr name, uint64_t mode)
{
    /* It has EXIT_EXTENDED, and a stderr of its own. */
    static const char features[] = "SHFB\x03";
    g_autofree char *text = memory_read_string(host->memory, name, PATH_MAX);
    if (!text || mode >= 12)
        return -EINVAL;
    if (g_str_equal(text, ":tt"))
        return descriptors_duplicate(&host->descriptors, (int)mode / 4, STDERR_FILENO + 1);
    if (g_str_equal(text, ":semihosting-features"))
        return descriptors_add_text(&host->descriptors, features);
    return sys_openat(host, thread, (uint64_t[]){(uint64_t)AT_FDCWD, name, open_flags(mode), 0666});
}

static int64_t status_of(int64_t result)
{
    return MIN(result, 0);
}

static int64_t write_string(Host *host, ThreadId thread, GuestAddr start)
{
    g_autofree char *text = memory_read_string(host->memory, start, MAX_STRING);
    return text ? status_of(sys_write(host, thread, (uint64_t[]){1, start, strlen(text)}))
                : -EFAULT;
}

static int64_t read_character(Host *host)
{
    const Descriptor *input = descriptors_get(&host->descriptors, 0);
    uint8_t byte;
    console_flush(host->console);
    int64_t count = input ? blocking_read(input->fd, &byte, 1, host->interrupted) : -EBADF;
    return count == 1 ? byte : count ?: -ENODATA;
}

static int64_t inspect_file(const Host *host, uint64_t operation, uint64_t handle)
{
    const Descriptor *file = descriptors_get(&host->descriptors, int_argument(handle));
    struct stat status;
    if (!file)
        return -EBADF;
    if (operation == SEMI_ISTTY)
        return isatty(file->fd);
    return fstat(file->fd, &status) ? -errno : status.st_size;
}

static int64_t write_command_line(Host *host, GuestAddr block, const uint64_t *fields)
{
    g_autofree char *line = g_strjoinv(" ", (char **)host->argv + 1);
    uint64_t length = strlen(line);
    if (length >= fields[1])
        return -E2BIG;
    return copy_out(host, fields[0], line, length + 1)
               ?: copy_out(host, block + host->xlen / 8, &length, host->xlen / 8);
}

/* Reads and writes answer with what is left over. */
static int64_t left_over(Host *host, int64_t result, uint64_t size)
{
    if (result < 0)
        host->semihosting_error = (int)-result;
    return result == -EINTR ? result : (int64_t)size - MAX(result, 0);
}

static int64_t serve(Host *host, ThreadId thread, uint64_t operation, GuestAddr block,
                     const uint64_t *f)
{
    const uint64_t here = (uint64_t)AT_FDCWD, unknown[FIELDS] = {0};
    int64_t microseconds = g_get_monotonic_time() - host->start_time;
    uint8_t byte = 0;
    switch (operation) {
    case SEMI_OPEN:
        return open_file(host, thread, f[0], f[1]);
    case SEMI_CLOSE:
        return sys_close(host, thread, f);
    case SEMI_WRITEC:
        memory_read(host->memory, block, &byte, 1);
        return sys_putc(host, thread, (uint64_t[]){1, byte});
    case SEMI_WRITE0:
        return write_string(host, thread, block);
    case SEMI_WRITE:
    case SEMI_READ:
        return left_over(host, (operation == SEMI_READ ? sys_read : sys_write)(host, thread, f),
                         f[2]);
    case SEMI_READC:
        return read_character(host);
    case SEMI_ISERROR:
        return long_argument(host, f[0]) < 0;
    case SEMI_ISTTY:
    case SEMI_FLEN:
        return inspect_file(host, operation, f[0]);
    case SEMI_SEEK:
        return status_of(sys_lseek(host, thread, (uint64_t[]){f[0], f[1], SEEK_SET}));
    case SEMI_REMOVE:
        return sys_unlinkat(host, thread, (uint64_t[]){here, f[0], 0});
    case SEMI_RENAME:
        return sys_renameat2(host, thread, (uint64_t[]){here, f[0], here, f[2], 0});
    case SEMI_CLOCK:
        return microseconds / 10000;
    case SEMI_TIME:
        return time(NULL);
    case SEMI_ELAPSED:
        return copy_out(host, block, &microseconds, sizeof microseconds);
    case SEMI_TICKFREQ:
        return G_USEC_PER_SEC;
    case SEMI_ERRNO:
        return host->semihosting_error;
    case SEMI_GET_CMDLINE:
        return write_command_line(host, block, f);
    case SEMI_HEAPINFO:
        return copy_out(host, f[0], unknown, (size_t)FIELDS * host->xlen / 8);
    default: /* SYSTEM is among these: a guest starts no process */
        return -ENOSYS;
    }
}

int64_t sys_semihosting(Host *host, ThreadId thread, const uint64_t *args)
{
    uint64_t fields[FIELDS];
    read_fields(host, args[1], fields);
    int64_t result = serve(host, thread, args[0], args[1], fields);
    if (result >= 0 || result == -EINTR)
        return result;
    host->semihosting_error = (int)-result;
    return -1;
}
