#include "tools/cuda/nvcc/steps.h"

/* Not `operator<< <T>`, which is C++. */
#define LAUNCH                                                                                     \
    "(?<!operator|operator )<([ \\t]*)<([ \\t]*)<([^;]*?)>([ \\t]*)>([ \\t]*)>(?=\\s*\\()"

/* Lines and columns stay as they are. */
static char *mend(const char *text)
{
    g_autoptr(GRegex) launch = g_regex_new(LAUNCH, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(launch, text, -1, 0, "<<<\\1\\2\\3\\4\\5>>>", 0, NULL);
}

GPtrArray *mend_chevrons(const char *rule)
{
    GPtrArray *options = g_ptr_array_new();
    g_auto(GStrv) paths = NULL;
    if (!rule || !g_shell_parse_argv(rule, NULL, &paths, NULL))
        return options;
    for (GStrv path = paths + 1; *path; path++) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(*path, &text, NULL, NULL))
            continue;
        g_autofree char *mended = mend(text), *copy = scratch_file("mended");
        if (!g_str_equal(text, mended) && g_file_set_contents(copy, mended, -1, NULL))
            command_add(options, "-Xclang", "-remap-file", "-Xclang",
                        g_strjoin(";", *path, copy, NULL), NULL);
    }
    return options;
}
