#include "tools/lib/status.h"

#include <string.h>

#define SAME_CODE(name) G_STATIC_ASSERT((int)RVSIMT_ERROR_##name == (int)ERROR_##name)
SAME_CODE(ARGUMENT);
SAME_CODE(OPTION);
SAME_CODE(FILE);
SAME_CODE(PROGRAM);
SAME_CODE(SYMBOL);
SAME_CODE(ADDRESS);
SAME_CODE(MEMORY);
SAME_CODE(STATE);

/* No structure will grow past this, so a larger size was left uninitialised. */
enum { MAX_STRUCT_SIZE = 1 << 16 };

static GPrivate last_message = G_PRIVATE_INIT(g_free);

const char *rvsimt_error_message(void)
{
    const char *message = g_private_get(&last_message);
    return message ?: "";
}

rvsimt_status fail(rvsimt_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_private_replace(&last_message, g_strdup_vprintf(format, args));
    va_end(args);
    return status;
}

/* The errors of other domains come from GLib's functions for files. */
rvsimt_status fail_with(const GError *error)
{
    return fail(error->domain == error_domain() ? (rvsimt_status)error->code : RVSIMT_ERROR_FILE,
                "%s", error->message);
}

rvsimt_status fail_null(const char *name)
{
    return fail(RVSIMT_ERROR_ARGUMENT, "`%s` must not be NULL", name);
}

static size_t size_of(const void *given)
{
    return *(const size_t *)given;
}

rvsimt_status struct_check(const void *given, const char *type)
{
    if (!given)
        return fail(RVSIMT_ERROR_ARGUMENT, "the pointer to the %s must not be NULL", type);
    size_t size = size_of(given);
    if (size <= sizeof size || size > MAX_STRUCT_SIZE || size % sizeof size)
        return fail(RVSIMT_ERROR_ARGUMENT, "the %s has a size of %zu; set `size` to sizeof(%s)",
                    type, size, type);
    return RVSIMT_OK;
}

rvsimt_status struct_read(void *own, size_t own_size, const void *given, const char *type)
{
    memset(own, 0, own_size);
    rvsimt_status status = struct_check(given, type);
    if (status)
        return status;
    for (size_t i = own_size; i < size_of(given); i++) {
        if (((const char *)given)[i])
            return fail(RVSIMT_ERROR_ARGUMENT,
                        "the %s sets a member that version " RVSIMT_VERSION " of the library "
                        "lacks; leave it zero, or install a newer rvsimt",
                        type);
    }
    memcpy(own, given, MIN(own_size, size_of(given)));
    return RVSIMT_OK;
}

void struct_write(void *given, const void *own, size_t own_size)
{
    size_t size = size_of(given), known = MIN(size, own_size);
    memcpy((char *)given + sizeof size, (const char *)own + sizeof size, known - sizeof size);
    memset((char *)given + known, 0, size - known);
}
