/* The main thread's first stack. From sp upwards: argc, argv, the environment, the auxiliary
 * vector, then the strings that these point at. */
#pragma once

#include "emu/env/environments.h"

typedef struct {
    GuestAddr bottom, top;
    GuestAddr sp;   /* at argc */
    GuestAddr argv; /* the word after it */
} MainStack;

/* Maps the main thread's stack and lays out arguments and environment on it as Linux does. */
bool main_stack_build(const Program *program, const Isa *isa, Memory *memory,
                      const MainThreadSetup *setup, MainStack *stack, GError **error);
