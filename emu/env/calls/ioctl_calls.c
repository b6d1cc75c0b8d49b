/* ioctl. Its requests and their structures are the same on RISC-V, x86-64 and AArch64. */
#include <asm/termbits.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/env/calls/calls.h"

typedef enum { TAKES_NUMBER, TAKES_STRUCTURE, GIVES_STRUCTURE } Argument;

typedef struct {
    unsigned number;
    Argument argument;
    size_t size;
} Request;

/* The requests that go to the host. None reaches beyond the guest's own use of its terminal. */
static const Request requests[] = {
    {TCGETS, GIVES_STRUCTURE, sizeof(struct termios)},
    {TCSETS, TAKES_STRUCTURE, sizeof(struct termios)},
    {TCSETSW, TAKES_STRUCTURE, sizeof(struct termios)},
    {TCSETSF, TAKES_STRUCTURE, sizeof(struct termios)},
    {TCGETS2, GIVES_STRUCTURE, sizeof(struct termios2)},
    {TCSETS2, TAKES_STRUCTURE, sizeof(struct termios2)},
    {TCSETSW2, TAKES_STRUCTURE, sizeof(struct termios2)},
    {TCSETSF2, TAKES_STRUCTURE, sizeof(struct termios2)},
    {TCSBRK, TAKES_NUMBER, 0},
    {TCSBRKP, TAKES_NUMBER, 0},
    {TCFLSH, TAKES_NUMBER, 0},
    {TIOCGWINSZ, GIVES_STRUCTURE, sizeof(struct winsize)},
    {TCXONC, TAKES_NUMBER, 0},
    {TIOCGPTN, GIVES_STRUCTURE, sizeof(int)},
    {TIOCSPTLCK, TAKES_STRUCTURE, sizeof(int)},
    {TIOCGPGRP, GIVES_STRUCTURE, sizeof(pid_t)},
    {TIOCGSID, GIVES_STRUCTURE, sizeof(pid_t)},
    {TIOCOUTQ, GIVES_STRUCTURE, sizeof(int)},
    {FIONREAD, GIVES_STRUCTURE, sizeof(int)},
};

static int64_t ask_host(Host *host, int fd, const Request *request, uint64_t argument)
{
    struct termios2 largest = {0};
    uintptr_t passed = request->argument == TAKES_NUMBER ? argument
                       : request->argument == GIVES_STRUCTURE
                           ? (uintptr_t)&largest
                           : (uintptr_t)copy_in(host, &largest, argument, request->size);
    int64_t result = guest_result(syscall(SYS_ioctl, fd, request->number, passed));
    return result < 0 || request->argument != GIVES_STRUCTURE
               ? result
               : copy_out(host, argument, &largest, request->size);
}

static int64_t set_nonblocking(Host *host, const Descriptor *file, GuestAddr argument)
{
    int wanted, others = descriptor_flags(file) & ~O_NONBLOCK;
    if (!copy_in(host, &wanted, argument, sizeof wanted))
        return -EFAULT;
    return descriptor_set_flags(file, others | (wanted ? O_NONBLOCK : 0));
}

int64_t sys_ioctl(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Descriptor *file = descriptor_argument(host, args[0]);
    unsigned number = (unsigned)args[1];
    if (!file || (descriptor_flags(file) & O_PATH))
        return -EBADF;
    if (number == FIONBIO)
        return set_nonblocking(host, file, args[2]);
    if (number == FIOCLEX || number == FIONCLEX) {
        file->close_on_exec = number == FIOCLEX;
        return 0;
    }
    if (number == FICLONE) /* cp tries it, and then copies */
        return -EOPNOTSUPP;
    if (number == TIOCGPTPEER) /* openpty tries it, and then opens the terminal by name */
        return -EINVAL;
    /* Resizing a terminal signals its processes, so it must be one that the guest has made. */
    if (number == TIOCSWINSZ && !file->foreign && ioctl(file->fd, TIOCGPTN, &(int){0}) == 0)
        return ask_host(host, file->fd, &(Request){number, TAKES_STRUCTURE, sizeof(struct winsize)},
                        args[2]);
    for (size_t index = 0; index < G_N_ELEMENTS(requests); index++) {
        if (requests[index].number == number)
            return ask_host(host, file->fd, &requests[index], args[2]);
    }
    return host_refuse(host, ENOTTY, "ioctl request %#x", number);
}
