/* The flags of open and fcntl, which Linux numbers differently from one processor to the next. */
#pragma once

enum {
    GUEST_O_RDONLY = 0x0,
    GUEST_O_WRONLY = 0x1,
    GUEST_O_RDWR = 0x2,
    GUEST_O_CREAT = 0x40,
    GUEST_O_EXCL = 0x80,
    GUEST_O_TRUNC = 0x200,
    GUEST_O_APPEND = 0x400,
    GUEST_O_NONBLOCK = 0x800,
    GUEST_O_DSYNC = 0x1000,
    GUEST_O_ASYNC = 0x2000,
    GUEST_O_DIRECT = 0x4000,
    GUEST_O_LARGEFILE = 0x8000,
    GUEST_O_DIRECTORY = 0x10000,
    GUEST_O_NOFOLLOW = 0x20000,
    GUEST_O_NOATIME = 0x40000,
    GUEST_O_CLOEXEC = 0x80000,
    GUEST_O_SYNC = 0x100000, /* the C library's includes O_DSYNC */
    GUEST_O_PATH = 0x200000,
    GUEST_O_TMPFILE = 0x400000, /* the C library's includes O_DIRECTORY */
};

/* Both drop the bits that they do not know, as Linux does. */
int open_flags_to_host(unsigned guest_flags);
unsigned open_flags_to_guest(int host_flags);
