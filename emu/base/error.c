#include "emu/base/error.h"

GQuark error_domain(void)
{
    return g_quark_from_static_string("rvsimt-error");
}

bool error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(error_domain(), (int)code, format, args));
    va_end(args);
    return false;
}
