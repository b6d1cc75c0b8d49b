/* The timers that send a Linux program signals. They are looked at between turns. */
#pragma once

#include "emu/env/syscalls.h"

typedef struct {
    GArray *all;    /* setitimer's three, and then those of timer_create, by id */
    unsigned armed; /* how many of them will expire */
} Timers;

void timers_init(Timers *timers);
void timers_clear(Timers *timers);

/* Sends the signals that are due. */
void timers_expire(Machine *machine);

/* No timer expires before this time, by host_nanoseconds, unless the program runs. */
uint64_t timers_next_deadline(const Machine *machine);

/* A timer's signal has been delivered, for timer_getoverrun to tell. */
void timers_note_delivery(Machine *machine, int32_t id, int32_t overrun);

ThreadHandler sys_setitimer, sys_getitimer, sys_timer_create, sys_timer_settime, sys_timer_gettime,
    sys_timer_getoverrun, sys_timer_delete;
