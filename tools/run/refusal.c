#include "tools/run/refusal.h"

#include <stdarg.h>
#include <stdio.h>

int refuse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("rvsimt: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    return STATUS_REFUSED;
}
