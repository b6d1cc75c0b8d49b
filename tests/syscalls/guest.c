/* guest CASE: what depends on rvsimt, or on the process at the other end. */
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <termios.h>

#include "observe.h"

/* Says that it is ready, and waits for the test to answer. */
static void pause_for_test(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
}

static void refusals(void)
{
    int one = file_with("file", ""), other = open("file", O_RDWR);
    struct flock lock = {.l_type = F_WRLCK};
    flock(one, LOCK_EX);
    fcntl(one, F_OFD_SETLK, &lock);
    for (int twice = 0; twice < 2; twice++) {
        SHOW(fcntl(one, F_SETFL, O_ASYNC));
        SHOW(fcntl(one, F_SETLEASE, F_RDLCK));
        SHOW(ioctl(one, TIOCEXCL));
        SHOW(flock(other, LOCK_EX));
        SHOW(fcntl(other, F_OFD_SETLKW, &lock));
        SHOW(mknod("null", S_IFCHR | 0600, makedev(1, 3)));
        SHOW(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, 1}));
        SHOW(setrlimit(RLIMIT_NOFILE, &(struct rlimit){9999, 9999}));
        CALL(inotify_init1, 0);
    }
}

static void own_state(void)
{
    umask(0777);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    printf("%d\n", getpid());
}

static void fill_output(void)
{
    static char plenty[1 << 20];
    long total = 0;
    fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    for (long count; (count = write(STDOUT_FILENO, plenty, sizeof plenty)) > 0;)
        total += count;
    fprintf(stderr, "%ld %s\n", total, strerrorname_np(errno));
}

static void hold_locks(void)
{
    int fd = open("file", O_RDWR);
    pause_for_test();
    SHOW(flock(fd, LOCK_EX));
    SHOW(lockf(fd, F_LOCK, 0));
    pause_for_test();
}

static void terminal(void)
{
    struct termios settings;
    struct winsize size;
    tcgetattr(STDIN_FILENO, &settings);
    settings.c_lflag &= ~ECHO;
    tcsetattr(STDIN_FILENO, TCSADRAIN, &settings);
    ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
    printf("%d %d %s\n", size.ws_row, size.ws_col, ttyname(STDIN_FILENO));
}

/* Standard input is the file ../outside, and `out` is a link to it. */
static void change_outside(void)
{
    struct statx status;
    const char *const names[] = {"../outside", "out", "/dev/stdin"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        SHOW(chmod(names[i], 0777));
        SHOW(chown(names[i], -1, -1));
        SHOW(truncate(names[i], 0));
        SHOW(utimensat(AT_FDCWD, names[i], NULL, 0));
        SHOW(linkat(AT_FDCWD, names[i], AT_FDCWD, "inside", AT_SYMLINK_FOLLOW));
        SHOW(open(names[i], O_RDONLY | O_TRUNC));
        SHOW(setxattr(names[i], "user.x", "", 0, 0));
        SHOW(removexattr(names[i], "user.x"));
    }
    SHOW(fchmod(STDIN_FILENO, 0777));
    SHOW(fchmod(open("/dev/stdin", O_RDONLY), 0777));
    SHOW(fchownat(STDIN_FILENO, "", -1, -1, AT_EMPTY_PATH));
    SHOW(futimens(STDIN_FILENO, NULL));
    SHOW(fsetxattr(STDIN_FILENO, "user.x", "", 0, 0));
    SHOW(lsetxattr("../outside", "user.x", "", 0, 0));
    SHOW(getxattr("out", "user.x", NULL, 0));
    SHOW(listxattr("../outside", NULL, 0));
    SHOW(statx(AT_FDCWD, "out", 0, STATX_SIZE, &status));
    SHOW(open("..", O_TMPFILE | O_RDWR, 0600));
    SHOW(open("..", O_PATH));
    SHOW(mkfifo("../fifo", 0600));
    SHOW(symlink("x", "../link"));
    SHOW(link("out", "../link"));
}

static void make_links(void)
{
    SHOW(symlink("down/there", "down"));
    SHOW(symlink("../outside", "up"));
}

static void probe_hardware(void)
{
    enum { HWPROBE = 258, WHICH_CPUS = 1 };
    long pairs[][2] = {{3, -1}, {4, -1}, {8, -1}, {1000, -1}}, vector[] = {4, 1 << 2};
    unsigned long cpus = 0;
    printf("%ld", syscall(HWPROBE, pairs, 4, 0, NULL, 0));
    for (int i = 0; i < 4; i++)
        printf(" %ld=%lx", pairs[i][0], pairs[i][1]);
    printf("\n%ld", syscall(HWPROBE, pairs, 1, sizeof cpus, &cpus, 0));
    syscall(HWPROBE, pairs, 2, sizeof cpus, &cpus, WHICH_CPUS);
    printf(" %lx", cpus);
    syscall(HWPROBE, vector, 1, sizeof cpus, &cpus, WHICH_CPUS);
    printf(" %lx\n", cpus);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"refusals", refusals},       {"own_state", own_state},
                 {"fill_output", fill_output}, {"hold_locks", hold_locks},
                 {"terminal", terminal},       {"change_outside", change_outside},
                 {"make_links", make_links},   {"probe_hardware", probe_hardware}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc > 1 && !strcmp(argv[1], cases[i].name)) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
