/* A system call, as the processor hands it over. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t number;
    uint64_t args[6]; /* zero-extended from XLEN */
} Syscall;

/* Who makes a call: MAIN_THREAD, or a thread's global id. */
typedef int64_t ThreadId;
#define MAIN_THREAD ((ThreadId)-1)

typedef enum { ACTIVITY_RUNNING, ACTIVITY_WAITING, ACTIVITY_ENDED } ThreadActivity;

typedef struct Host Host;
