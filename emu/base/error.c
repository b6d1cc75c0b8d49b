#include "emu/base/error.h"

bool error_set(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    GQuark domain = g_quark_from_static_string("rvsimt-error");
    g_propagate_error(error, g_error_new_valist(domain, 0, format, args));
    va_end(args);
    return false;
}
