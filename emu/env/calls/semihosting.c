/* Arm's semihosting calls, as RISC-V has adopted them, in terms of the system calls. */
#include "emu/env/calls/semihosting.h"

#include <fcntl.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "emu/base/abi.h"
#include "emu/env/calls/calls.h"

enum { APPLICATION_EXIT = 0x20026, FIELDS = 4 };

/* The sizes of the buffers in picolibc's start-up code. */
enum { PICOLIBC_LINE_SIZE = 1024, PICOLIBC_ARGV_SIZE = 64 };

/* How many fields an operation's parameter block has. */
static unsigned field_count(uint64_t operation)
{
    static const uint8_t counts[] = {
        [SEMI_OPEN] = 3,    [SEMI_CLOSE] = 1,  [SEMI_WRITE] = 3,  [SEMI_READ] = 3,
        [SEMI_ISERROR] = 1, [SEMI_ISTTY] = 1,  [SEMI_SEEK] = 2,   [SEMI_FLEN] = 1,
        [SEMI_TMPNAM] = 3,  [SEMI_REMOVE] = 2, [SEMI_RENAME] = 4, [SEMI_GET_CMDLINE] = 2,
        [SEMI_HEAPINFO] = 1};
    return operation < G_N_ELEMENTS(counts) ? counts[operation] : 0;
}

static bool read_fields(const Host *host, GuestAddr block, uint64_t *fields, size_t count)
{
    size_t size = host->xlen / 8;
    for (size_t i = 0; i < count; i++) {
        fields[i] = 0;
        if (!memory_read(host->memory, block + i * size, &fields[i], size))
            return false;
    }
    return true;
}

void semihosting_tell_user(const Host *host, const char *text)
{
    if (host->warn && !host_is_replaying(host))
        host->warn(host->warn_context, text);
}

Syscall semihosting_as_syscall(const Host *host, uint64_t operation, uint64_t parameter)
{
    uint64_t fields[] = {parameter, 0};
    if (operation != SEMI_EXIT && operation != SEMI_EXIT_EXTENDED)
        return (Syscall){SEMIHOSTING_CALL, {operation, parameter}};
    if (operation == SEMI_EXIT_EXTENDED || host->xlen == 64)
        read_fields(host, parameter, fields, G_N_ELEMENTS(fields));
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
        return mode < 2 ? descriptors_add_text(&host->descriptors, features) : -EACCES;
    return sys_openat(host, thread, (uint64_t[]){(uint64_t)AT_FDCWD, name, open_flags(mode), 0666});
}

/* A handle is never 0, even if the program has closed its standard input. */
static int64_t as_handle(Host *host, ThreadId thread, int64_t descriptor)
{
    if (descriptor != 0)
        return descriptor;
    int64_t handle = sys_dup(host, thread, (uint64_t[]){0});
    sys_close(host, thread, (uint64_t[]){0});
    return handle;
}

static int64_t status_of(int64_t result)
{
    return MIN(result, 0);
}

static int64_t write_string(Host *host, ThreadId thread, GuestAddr start)
{
    g_autofree char *text = memory_read_string(host->memory, start, MAX_TRANSFER);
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
    if (fstat(file->fd, &status) != 0)
        return -errno;
    return long_argument(host, (uint64_t)status.st_size) == status.st_size ? status.st_size
                                                                           : -EOVERFLOW;
}

static int64_t copy_out_string(Host *host, GuestAddr buffer, uint64_t size, const char *text)
{
    return strlen(text) < size ? copy_out(host, buffer, text, strlen(text) + 1) : -E2BIG;
}

/* It lies in the working folder, where no other user can have put a link of that name. */
static int64_t name_temporary_file(Host *host, GuestAddr buffer, uint64_t id, uint64_t size)
{
    g_autofree char *name = g_strdup_printf("./rvsimt-%d-%" PRIu64 ".tmp", (int)getpid(), id);
    return id <= UINT8_MAX ? copy_out_string(host, buffer, size, name) : -EINVAL;
}

static bool points_to_placeholder(const Host *host, GuestAddr pointer)
{
    static const char placeholder[] = "program-name";
    uint64_t address;
    g_autofree char *text = read_fields(host, pointer, &address, 1)
                                ? memory_read_string(host->memory, address, strlen(placeholder))
                                : NULL;
    return g_strcmp0(text, placeholder) == 0;
}

/* Before 1.8.3, picolibc makes up argv[0] and takes the whole line for arguments. It has done so by
 * the time of the call, and its argv lies next to the buffer. */
static bool caller_has_name(const Host *host, GuestAddr buffer, uint64_t size)
{
    return points_to_placeholder(host, buffer + size) ||
           points_to_placeholder(host, buffer - PICOLIBC_ARGV_SIZE * host->xlen / 8);
}

/* The line has no quotes: start-up code splits it at spaces. */
static const char *command_line_problem(const Host *host, const char *line, uint64_t size)
{
    if (strlen(line) >= size)
        return "warning: the arguments are too long for the program's buffer, so it gets none\n";
    if (size == PICOLIBC_LINE_SIZE && g_strv_length((char **)host->argv) >= PICOLIBC_ARGV_SIZE)
        return "warning: picolibc's start-up code drops the arguments after the 62nd\n";
    for (char *const *argument = host->argv + 1; *argument; argument++) {
        if (!**argument || strchr(*argument, ' '))
            return "warning: semihosting cannot pass an argument that is empty or has spaces\n";
    }
    return NULL;
}

static char *make_command_line(const Host *host, bool with_name)
{
    GString *line = g_string_new(NULL);
    if (with_name) {
        g_autofree char *name = g_path_get_basename(host->argv[0]);
        g_string_append(line, g_strdelimit(name, " ", '_'));
    }
    for (char *const *argument = host->argv + 1; *argument; argument++)
        g_string_append_printf(line, "%s%s", line->len ? " " : "", *argument);
    return g_string_free(line, FALSE);
}

static int64_t write_command_line(Host *host, GuestAddr block, GuestAddr buffer, uint64_t size)
{
    g_autofree char *line = make_command_line(host, !caller_has_name(host, buffer, size));
    const char *problem = command_line_problem(host, line, size);
    if (problem)
        semihosting_tell_user(host, problem);
    return copy_out_string(host, buffer, size, line)
               ?: copy_out(host, block + host->xlen / 8, &(uint64_t){strlen(line)}, host->xlen / 8);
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
        return as_handle(host, thread, open_file(host, thread, f[0], f[1]));
    case SEMI_CLOSE:
        return sys_close(host, thread, f);
    case SEMI_WRITEC:
        return memory_read(host->memory, block, &byte, 1)
                   ? sys_putc(host, thread, (uint64_t[]){1, byte})
                   : -EFAULT;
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
    case SEMI_TMPNAM:
        return name_temporary_file(host, f[0], f[1], f[2]);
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
        return write_command_line(host, block, f[0], f[1]);
    case SEMI_HEAPINFO: /* picolibc passes a block of zeros, rather than a pointer to one */
        return f[0] ? copy_out(host, f[0], unknown, (size_t)FIELDS * host->xlen / 8) : 0;
    case SEMI_SYSTEM:
        return host_refuse(host, ENOSYS, "semihosting's SYSTEM");
    default:
        return host_refuse(host, ENOSYS, "semihosting operation 0x%" PRIx64, operation);
    }
}

int64_t sys_semihosting(Host *host, ThreadId thread, const uint64_t *args)
{
    uint64_t fields[FIELDS] = {0};
    int64_t result = read_fields(host, args[1], fields, field_count(args[0]))
                         ? serve(host, thread, args[0], args[1], fields)
                         : -EFAULT;
    if (result >= 0 || result == -EINTR)
        return result;
    host->semihosting_error = (int)-result;
    return -1;
}
