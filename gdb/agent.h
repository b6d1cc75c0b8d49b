/* Agent expressions: the bytecode in which gdb hands a breakpoint's condition to the target. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The thread that an expression is about. */
typedef struct {
    bool (*read_register)(const void *context, unsigned number, uint64_t *value);
    bool (*read_memory)(const void *context, uint64_t address, void *bytes, size_t size);
    const void *context;
} AgentThread;

/* Fails on code that is malformed, runs too long, divides by zero, reads what does not exist, or
 * needs gdb's float prefix or tracing. */
bool agent_evaluate(GBytes *code, const AgentThread *thread, uint64_t *result);
