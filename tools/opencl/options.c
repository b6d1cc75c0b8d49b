/* The options of clBuildProgram, clCompileProgram and clLinkProgram. */
#include "tools/opencl/compiler.h"

#define FOR_ARITHMETIC                                                                             \
    "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",                \
        "-cl-fast-relaxed-math"

static const char *const passed_on[] = {FOR_ARITHMETIC,
                                        "-cl-single-precision-constant",
                                        "-cl-fp32-correctly-rounded-divide-sqrt",
                                        "-cl-mad-enable",
                                        "-cl-kernel-arg-info",
                                        "-cl-uniform-work-group-size",
                                        "-cl-std=CL1.0",
                                        "-cl-std=CL1.1",
                                        "-cl-std=CL1.2",
                                        "-cl-std=CL3.0",
                                        "-w",
                                        "-Werror",
                                        "-g",
                                        NULL};
static const char *const ignored[] = {"-cl-strict-aliasing", "-cl-no-subgroup-ifp", NULL};
static const char *const for_linking[] = {FOR_ARITHMETIC,
                                          "-cl-denorms-are-zero",
                                          "-cl-no-signed-zeroes",
                                          "-cl-no-subgroup-ifp",
                                          "-create-library",
                                          "-enable-link-options",
                                          NULL};

/* NULL if a quote is not closed. */
static GStrv split(const char *options)
{
    GStrv words = NULL;
    g_autofree char *text = g_strdelimit(g_strdup(options ?: ""), "\r", ' ');
    if (!*g_strstrip(text))
        return g_new0(char *, 1);
    g_shell_parse_argv(text, NULL, &words, NULL);
    return words;
}

GStrv read_compiler_options(const char *options, GString *log)
{
    g_auto(GStrv) words = split(options);
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    if (!words) {
        g_string_append(log, "error: the build options have a quote that is not closed\n");
        return NULL;
    }
    for (GStrv word = words; *word; word++) {
        bool has_value = **word == '-' && (*word)[1] && strchr("DUI", (*word)[1]);
        if (has_value && !(*word)[2] && word[1]) {
            g_strv_builder_add_many(flags, word[0], word[1], NULL);
            word++;
        } else if ((has_value && (*word)[2]) || g_strv_contains(passed_on, *word)) {
            g_strv_builder_add(flags, *word);
        } else if (g_str_equal(*word, "-cl-opt-disable")) {
            g_strv_builder_add(flags, "-O0");
        } else if (g_str_equal(*word, "-cl-denorms-are-zero")) {
            g_strv_builder_add_many(flags, "-Xclang", "-fdenormal-fp-math-f32=preserve-sign", NULL);
        } else if (!g_strv_contains(ignored, *word)) {
            g_string_append_printf(
                log, "error: rvsimt does not know the build option '%s'%s\n", *word,
                g_str_has_prefix(*word, "-cl-std") ? "; it has CL1.2 and CL3.0" : "; leave it out");
            return NULL;
        }
    }
    return g_strv_builder_end(flags);
}

bool read_linker_options(const char *options, bool *is_library)
{
    g_auto(GStrv) words = split(options);
    for (GStrv word = words; word && *word; word++) {
        if (!g_strv_contains(for_linking, *word))
            return false;
    }
    *is_library = words && g_strv_contains((const char *const *)words, "-create-library");
    return words &&
           (*is_library || !g_strv_contains((const char *const *)words, "-enable-link-options"));
}
