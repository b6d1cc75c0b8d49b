/* The calls that take a file's name, and their flags. */
#include <sys/vfs.h>

#include "observe.h"

enum { HERE = AT_FDCWD, BAD_FLAG = 1 << 20 };

static void modes(void)
{
    SHOW(umask(07077));
    close(creat("private", 0666));
    CALL(mkdirat, HERE, "folder", 0777);
    CALL(mknodat, HERE, "fifo", S_IFIFO | 0666, 0);
    SHOW(umask(0));
    int fd = creat("public", 0666);
    show_status("private");
    show_status("folder");
    show_status("fifo");
    show_status("public");
    CALL(fchmod, fd, 0640);
    CALL(fchmodat, HERE, "private", 0444);
    SHOW(fchmodat(HERE, "fifo", 0606, AT_SYMLINK_NOFOLLOW));
    show_status("public");
    show_status("private");
    show_status("fifo");
    CALL(fchown, fd, getuid(), -1);
    CALL(fchownat, fd, "", -1, getgid(), AT_EMPTY_PATH);
    CALL(fchownat, HERE, "missing", -1, -1, BAD_FLAG);
    CALL(faccessat, HERE, "public", X_OK);
    CALL(faccessat, HERE, "missing", 8);
    CALL(faccessat2, fd, "", W_OK, AT_EMPTY_PATH | AT_EACCESS);
    CALL(faccessat2, HERE, "public", F_OK, BAD_FLAG);
}

static void links(void)
{
    char target[16] = "", name[32];
    close(file_with("file", "text"));
    CALL(symlinkat, "file", HERE, "link");
    CALL(symlinkat, "loop", HERE, "loop");
    CALL(symlinkat, "", HERE, "empty");
    CALL(symlinkat, "file", HERE, "link");
    CALL(readlinkat, HERE, "link", target, 3);
    CALL(readlinkat, HERE, "link", target, 0);
    CALL(readlinkat, HERE, "link", target, -1);
    CALL(readlinkat, HERE, "file", target, 8);
    CALL(readlinkat, open("loop", O_PATH | O_NOFOLLOW), "", target + 3, 8);
    puts(target);
    SHOW(open("loop", O_CREAT | O_EXCL | O_WRONLY, 0600));
    CALL(faccessat2, HERE, "loop", F_OK, AT_SYMLINK_NOFOLLOW);
    CALL(linkat, HERE, "link", HERE, "second link", 0);
    CALL(linkat, HERE, "link", HERE, "second file", AT_SYMLINK_FOLLOW);
    CALL(linkat, HERE, "link", HERE, "third", BAD_FLAG);
    show_status("second link");
    show_status("second file");

    int unnamed = open(".", O_TMPFILE | O_WRONLY, 0604);
    sprintf(name, "/proc/self/fd/%d", unnamed);
    CALL(linkat, HERE, name, HERE, "named", AT_SYMLINK_FOLLOW);
    show_status("named");
    CALL(renameat2, HERE, "named", HERE, "file", RENAME_NOREPLACE);
    CALL(renameat2, HERE, "loop/x", HERE, "file", BAD_FLAG);
    CALL(unlinkat, HERE, "loop/x", BAD_FLAG);
    CALL(unlinkat, HERE, "folder", 0);
    CALL(unlinkat, CLOSED, "", 0);
    CALL(unlinkat, CLOSED, "file", 0);
}

static void status(char *edge)
{
    struct stat found;
    struct statx more;
    struct statfs system;
    const struct timespec times[] = {{5, 6}, {7, 8}}, later[] = {{0, UTIME_OMIT}, {9, 0}};
    int fd = open("file", O_RDONLY);
    CALL(truncate, "link", 2L);
    CALL(truncate, "missing", -1L);
    CALL(truncate, "folder", 0L);
    CALL(truncate, "fifo", 0L);
    CALL(utimensat, HERE, "link", times, 0);
    CALL(utimensat, fd, NULL, later, 0);
    CALL(utimensat, HERE, "link", NULL, AT_SYMLINK_NOFOLLOW);
    CALL(utimensat, fd, NULL, later, AT_SYMLINK_NOFOLLOW);
    CALL(utimensat, HERE, NULL, later, 0);
    CALL(utimensat, HERE, "file", edge, 0);
    CALL(statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &more);
    printf("%d %d %d %d\n", (int)more.stx_size, (int)more.stx_nlink, (int)more.stx_atime.tv_nsec,
           (int)more.stx_mtime.tv_sec);
    CALL(statx, HERE, "file", BAD_FLAG, STATX_SIZE, &more);
    CALL(statx, HERE, "file", 0, STATX_SIZE, edge);
    CALL(newfstatat, HERE, "", &found, AT_EMPTY_PATH);
    SHOW(S_ISDIR(found.st_mode));
    CALL(newfstatat, fd, "", &found, 0);
    CALL(newfstatat, fd, "x", &found, 0);
    CALL(newfstatat, HERE, "/dev/stdin", &found, BAD_FLAG);
    CALL(newfstatat, HERE, "/dev/stdin", &found, 0);
    SHOW(S_ISFIFO(found.st_mode));
    CALL(statfs, "link", &system);
    printf("%lx %ld\n", (long)system.f_type, (long)system.f_namelen);
    CALL(statfs, "missing", &system);
    CALL(fstatfs, fd, edge);
}

static void working_folder(void)
{
    char name[PAGE];
    int top = open(".", O_PATH);
    CALL(chdir, "file");
    CALL(chdir, "");
    CALL(mkdirat, HERE, "shut", 0600);
    CALL(chdir, "shut");
    CALL(fchdir, top);
    CALL(chdir, "folder");
    puts(strrchr(getcwd(name, sizeof name), '/'));
    CALL(getcwd, name, 1);
    CALL(unlinkat, top, "folder", AT_REMOVEDIR);
    CALL(getcwd, name, sizeof name);
    CALL(fchdir, STDIN_FILENO);
    CALL(fchdir, CLOSED);
    CALL(fchdir, top);
    show_contents("file");
}

int main(void)
{
    modes();
    links();
    status(edge_of_memory());
    working_folder();
    return 0;
}
