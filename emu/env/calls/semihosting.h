/* Semihosting, by which a program asks its debugger or emulator for input and output. */
#pragma once

#include "emu/host/host.h"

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
    SEMI_TMPNAM,
    SEMI_REMOVE,
    SEMI_RENAME,
    SEMI_CLOCK,
    SEMI_TIME,
    SEMI_SYSTEM,
    SEMI_ERRNO,
    SEMI_GET_CMDLINE = 0x15,
    SEMI_HEAPINFO,
    SEMI_EXIT = 0x18,
    SEMI_EXIT_EXTENDED = 0x20,
    SEMI_ELAPSED = 0x30,
    SEMI_TICKFREQ,
};

/* The system call that stands for a semihosting call. */
Syscall semihosting_as_syscall(const Host *host, uint64_t operation, uint64_t parameter);

/* Passes a line of text on to the user, as a warning would be. */
void semihosting_tell_user(const Host *host, const char *text);
