/* Descriptors, their flags and their locks. Standard input is an empty pipe that stays open. */
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "observe.h"

/* By name, since the numbers differ between processors. */
static void show_flags(int fd)
{
    static const struct {
        int bits;
        const char *name;
    } known[] = {{O_WRONLY, "WRONLY"},       {O_RDWR, "RDWR"},         {O_APPEND, "APPEND"},
                 {O_NONBLOCK, "NONBLOCK"},   {O_DSYNC, "DSYNC"},       {O_SYNC, "SYNC"},
                 {O_DIRECTORY, "DIRECTORY"}, {O_NOFOLLOW, "NOFOLLOW"}, {O_NOATIME, "NOATIME"},
                 {O_PATH, "PATH"},           {O_TMPFILE, "TMPFILE"},   {O_CLOEXEC, "CLOEXEC"}};
    int flags = fcntl(fd, F_GETFL);
    printf("%d has %d flags:", fd, __builtin_popcount(flags));
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        printf("%s", (flags & known[i].bits) == known[i].bits ? known[i].name : "-");
    printf(", close-on-exec %d\n", fcntl(fd, F_GETFD));
}

static void open_flags(void)
{
    char byte;
    close(file_with("file", "data"));
    show_flags(open("file", O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NOATIME));
    show_flags(open("file", O_WRONLY | O_APPEND | O_DSYNC | O_NOCTTY));
    show_flags(open("file", O_RDWR | O_SYNC | O_NONBLOCK | 1 << 30));
    show_flags(open(".", O_RDWR | O_TMPFILE, 0600));
    int handle = open("file", O_PATH | O_WRONLY | O_TRUNC | O_CLOEXEC);
    show_flags(handle);
    show_contents("file");
    CALL(read, handle, &byte, 1);
    CALL(fcntl, handle, F_SETFL, O_APPEND);
    CALL(ioctl, handle, FIOCLEX);
    CALL(fchmod, handle, 0600);
    SHOW(open("new", O_PATH | O_CREAT, 0600));
    SHOW(open(".", O_RDONLY | O_TMPFILE, 0600));
    SHOW(open("file", O_DIRECTORY));
}

static void status_flags(void)
{
    char byte;
    int fd = open("file", O_WRONLY), copy = dup(fd);
    CALL(fcntl, fd, F_SETFL, O_APPEND | O_RDWR | O_TRUNC | O_SYNC);
    show_flags(copy);
    CALL(write, copy, "+", 1);
    CALL(fcntl, fd, F_SETFL, 0);
    CALL(pwrite64, fd, "D", 1, 0L);
    show_contents("file");

    int input = dup(STDIN_FILENO), on = 1, waiting = -1;
    CALL(fcntl, input, F_SETFL, O_NONBLOCK);
    show_flags(STDIN_FILENO);
    CALL(read, STDIN_FILENO, &byte, 1);
    CALL(read, STDIN_FILENO, &byte, 0);
    CALL(write, STDIN_FILENO, &byte, 1);
    CALL(fcntl, input, F_SETFL, 0);
    CALL(read, open("/dev/stdin", O_RDONLY | O_NONBLOCK), &byte, 1);
    show_flags(STDIN_FILENO);
    CALL(ioctl, input, FIONBIO, &on);
    show_flags(STDIN_FILENO);
    CALL(ioctl, input, FIONREAD, &waiting);
    SHOW(waiting);
    CALL(ioctl, input, TIOCGWINSZ, NULL);
    CALL(ioctl, input, TCSETS, NULL);
    CALL(ioctl, CLOSED, TCGETS, NULL);

    static char plenty[1 << 20];
    SHOW(mkfifo("fifo", 0600));
    int fifo = open("fifo", O_RDWR | O_NONBLOCK);
    CALL(read, fifo, &byte, 1);
    SHOW(write(fifo, plenty, sizeof plenty) == fcntl(fifo, F_GETPIPE_SZ));
    CALL(write, fifo, plenty, 1);
}

static void copies(void)
{
    int fd = open("file", O_RDONLY | O_CLOEXEC);
    show_flags(dup(fd));
    show_flags(fcntl(fd, F_DUPFD_CLOEXEC, 40));
    show_flags(dup3(fd, 40, 0));
    show_flags(dup3(fd, 41, O_CLOEXEC));
    CALL(fcntl, 41, F_SETFD, 2);
    CALL(ioctl, 40, FIOCLEX);
    show_flags(40);
    show_flags(41);
    CALL(dup3, fd, 42, O_APPEND);
    CALL(dup3, fd, fd, 0);
    CALL(dup3, CLOSED, 41, 0);
    CALL(dup3, fd, -1, 0);
    CALL(fcntl, fd, F_DUPFD, -1);
    CALL(fcntl, fd, F_DUPFD, 1 << 30);
    CALL(close_range, 41, ~0U, CLOSE_RANGE_CLOEXEC);
    show_flags(41);
    CALL(close_range, 41, 40, 0);
    CALL(close_range, 40, ~0U, 0);
    CALL(close, 41);

    char name[32], text[8] = "";
    lseek(fd, 2, SEEK_SET);
    sprintf(name, "/dev/fd/%d", fd);
    CALL(read, open(name, O_RDONLY), text, 4);
    puts(text);
    SHOW(open("/dev/fd/99", O_RDONLY));
    SHOW(open("/dev/stdin", O_DIRECTORY));
}

static void locks(void)
{
    int one = file_with("locked", "0123456789"), other = open("locked", O_RDWR);
    CALL(flock, one, LOCK_EX);
    CALL(flock, other, LOCK_SH | LOCK_NB);
    CALL(flock, one, LOCK_UN);
    CALL(flock, other, LOCK_SH);
    CALL(flock, one, 0);
    CALL(flock, CLOSED, LOCK_SH);

    struct flock held = {.l_type = F_WRLCK, .l_start = 2, .l_len = 3}, asked = {.l_type = F_RDLCK};
    CALL(fcntl, one, F_SETLKW, &held);
    show_status("locked");
    SHOW(truncate("locked", 9));
    CALL(fcntl, other, F_OFD_SETLK, &asked);
    CALL(fcntl, other, F_OFD_GETLK, &asked);
    printf("%d %ld %ld %d\n", asked.l_type, (long)asked.l_start, (long)asked.l_len,
           asked.l_pid == getpid());
    CALL(close, dup(one));
    CALL(fcntl, other, F_OFD_SETLKW, &held);
    CALL(fcntl, one, F_SETLK, &held);
    CALL(fcntl, one, F_GETLK, NULL);
}

int main(void)
{
    open_flags();
    status_flags();
    copies();
    locks();
    return 0;
}
