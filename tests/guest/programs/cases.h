/* For programs that hold several cases, of which the first argument names one. */
#pragma once

#include <assert.h>
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define KERNEL(name) static void name(void *arg __attribute__((unused)))

typedef struct {
    const char *name;
    void (*run)(void);
} Case;

#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

#define MAIN(...)                                                                                  \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const Case cases[] = {__VA_ARGS__};                                                 \
        for (size_t i = 0; argc > 1 && i < COUNT(cases); i++) {                                    \
            if (strcmp(argv[1], cases[i].name) == 0) {                                             \
                cases[i].run();                                                                    \
                return 0;                                                                          \
            }                                                                                      \
        }                                                                                          \
        fputs("no such case\n", stderr);                                                           \
        return 2;                                                                                  \
    }

static inline void launch(simt_kernel *kernel, void *arg, unsigned blocks, unsigned threads)
{
    int status = simt_launch(kernel, arg, blocks, threads);

    assert(status == 0);
}
