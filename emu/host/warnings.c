/* Warnings about what a guest asks for and rvsimt lacks. Each is given once. */
#include <string.h>

#include "emu/host/resources.h"

/* More than Linux has calls, but a bound for a guest that makes up numbers. */
enum { MAX_WARNINGS = 1024 };

void host_on_warning(Host *host, void (*warn)(void *context, const char *text), void *context)
{
    host->warn = warn;
    host->warn_context = context;
}

void host_warn(Host *host, const char *format, ...)
{
    if (!host->warn || g_hash_table_size(host->warnings) >= MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *text = g_strdup_printf("warning: %s\n", what);
    if (g_hash_table_add(host->warnings, text))
        host->warn(host->warn_context, text);
}

int64_t host_refuse(Host *host, int error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    host_warn(host, "%s is not supported, and returns %s", what, strerrorname_np(error));
    return -error;
}
