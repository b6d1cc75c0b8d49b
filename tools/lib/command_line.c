/* What a command needs besides a machine: where its options end, its help and its version. */
#include "tools/lib/options.h"
#include "tools/lib/status.h"

const char *rvsimt_version(void)
{
    return RVSIMT_VERSION;
}

/* It is written once and kept, so that callers need not free it. */
static const char *help_text(void)
{
    static char *text;
    if (g_once_init_enter(&text))
        g_once_init_leave(&text, options_help());
    return text;
}

rvsimt_status rvsimt_scan_options(const char *const *words, size_t *count, const char **answer)
{
    if (!words || !count || !answer)
        return fail_null(!words ? "words" : !count ? "count" : "answer");
    g_autoptr(GError) error = NULL;
    Options options;
    if (!options_parse(&options, (char *const *)words, &error))
        return fail_with(error);
    *count = (size_t)(options.rest - (char *const *)words);
    *answer = options.help ? help_text() : options.version ? "rvsimt " RVSIMT_VERSION "\n" : NULL;
    return RVSIMT_OK;
}
