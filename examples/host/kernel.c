/* The device's half: y = a * x + y, with a thread for each element. */
#include <simt.h>

#include "saxpy.h"

void saxpy(const struct saxpy_arguments *arguments)
{
    unsigned i = simt_global_id();

    if (i < arguments->count) /* the last block has threads to spare */
        arguments->y[i] += arguments->a * arguments->x[i];
}
