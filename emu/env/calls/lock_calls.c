/* File locks. They are the host's own, so other processes see them. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "emu/env/calls/calls.h"

static bool is_same_file(int fd, int other_fd)
{
    struct stat one, other;
    return fstat(fd, &one) == 0 && fstat(other_fd, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

/* Whether the guest holds a lock on the file through another descriptor. `kinds` is a regular
 * expression for the word by which the host's fdinfo lists such a lock. */
static bool is_locked_by_guest(const Host *host, const Descriptor *file, const char *kinds)
{
    for (int number = 0; number < MAX_DESCRIPTORS; number++) {
        const Descriptor *other = descriptors_get(&host->descriptors, number);
        if (!other || other == file || !is_same_file(file->fd, other->fd))
            continue;
        g_autofree char *path = g_strdup_printf("/proc/self/fdinfo/%d", other->fd), *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && g_regex_match_simple(kinds, text, 0, 0))
            return true;
    }
    return false;
}

/* While the emulator waits in the host, no thread of the guest's can release the lock. */
static int64_t refuse_wait(Host *host, const char *call)
{
    return host_refuse(host, EDEADLK, "waiting in %s for a lock that the program itself holds",
                       call);
}

int64_t sys_flock(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const Descriptor *file = descriptor_argument(host, args[0]);
    int operation = int_argument(args[1]);
    int64_t result = guest_result(flock(file ? file->fd : -1, operation | LOCK_NB));
    if (!file || result != -EWOULDBLOCK || (operation & LOCK_NB))
        return result;
    if (!call_may_block(host))
        return wait_for(host, UNWATCHABLE, 0);
    return is_locked_by_guest(host, file, "FLOCK")
               ? refuse_wait(host, "flock")
               : BLOCKING_CALL(host->interrupted, flock(file->fd, operation));
}

static int64_t wait_for_record(Host *host, const Descriptor *file, int command, struct flock *lock)
{
    bool of_process = command == F_SETLKW;
    int64_t result = guest_result(fcntl(file->fd, of_process ? F_SETLK : F_OFD_SETLK, lock));
    if (result != -EAGAIN)
        return result;
    if (!call_may_block(host))
        return wait_for(host, UNWATCHABLE, 0);

    /* A lock that belongs to a descriptor and not to a process has no owner's id. */
    struct flock obstacle = *lock;
    fcntl(file->fd, of_process ? F_GETLK : F_OFD_GETLK, &obstacle);
    if (obstacle.l_type != F_UNLCK &&
        (obstacle.l_pid == getpid() ||
         (obstacle.l_pid == -1 && is_locked_by_guest(host, file, "OFDLCK"))))
        return refuse_wait(host, "fcntl");
    return BLOCKING_CALL(host->interrupted, fcntl(file->fd, command, lock));
}

int64_t control_record_lock(Host *host, const Descriptor *file, int command, GuestAddr lock)
{
    struct flock copy;
    G_STATIC_ASSERT(sizeof copy == 32);
    if (!copy_in(host, &copy, lock, sizeof copy))
        return -EFAULT;
    if (command == F_SETLKW || command == F_OFD_SETLKW)
        return wait_for_record(host, file, command, &copy);
    if (fcntl(file->fd, command, &copy) != 0)
        return -errno;
    return command == F_GETLK || command == F_OFD_GETLK ? copy_out(host, lock, &copy, sizeof copy)
                                                        : 0;
}
