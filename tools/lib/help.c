/* What a command needs besides a machine: where its options end, and the answers to the options
 * that only ask for a text. */
#include "emu/env/environments.h"
#include "target-riscv-simt/riscv.h"
#include "tools/lib/options.h"
#include "tools/lib/status.h"

enum { HELP_COLUMN = 21, HELP_WIDTH = 88 };

const char *rvsimt_version(void)
{
    return RVSIMT_VERSION;
}

static const char *note_on_mechanism(size_t index, const char *name)
{
    if (index == 0)
        return " (the default)";
    return g_str_equal(name, linux_environment.default_mechanism)
               ? " (the default for Linux programs)"
               : "";
}

/* Appends to a list on the last line of `text`, or goes on in the help's column of a new line. */
static void append_mechanisms(GString *text, bool structured)
{
    const MechanismInfo *mechanism;
    for (size_t i = 0, listed = 0; (mechanism = riscv_simt_mechanism(i)); i++) {
        if (mechanism->is_structured != structured)
            continue;
        g_autofree char *item =
            g_strconcat(mechanism->name, note_on_mechanism(i, mechanism->name), NULL);
        size_t column = strlen(strrchr(text->str, '\n') + 1);
        if (listed++ && column + strlen(", ") + strlen(item) > HELP_WIDTH)
            g_string_append_printf(text, ",\n%*s", HELP_COLUMN, "");
        else if (listed > 1)
            g_string_append(text, ", ");
        g_string_append(text, item);
    }
}

static void append_option(GString *text, const Option *option)
{
    const char letter[] = {option->letter ? '-' : '\0', option->letter, ',', ' ', '\0'};
    g_autofree char *usage = g_strconcat("  ", letter, "--", option->name, option->argument, NULL);
    g_string_append_printf(text, "%-*s%s", HELP_COLUMN, usage, option->help);
    if (option->takes_mechanism) {
        append_mechanisms(text, false);
        g_string_append_printf(text, ";\n%*sfor <simt.inc> also ", HELP_COLUMN, "");
        append_mechanisms(text, true);
    }
    g_string_append_c(text, '\n');
}

static void append_help(GString *text)
{
    g_string_append(text,
                    "Usage: rvsimt [OPTIONS] PROGRAM [ARGS...]\n"
                    "Run a RISC-V program whose threads execute in warps: one from rvsimt-cc or\n"
                    "rvsimt-nvcc, or one for Linux, bare metal, OpenCL or Vortex.\n\n"
                    "Options, which end at PROGRAM:\n");
    for (const Option *option = option_table; option->name; option++)
        append_option(text, option);
    g_string_append(
        text, "\nThe exit status is the program's own, or 66 if --check found an error, 124 for a\n"
              "deadlock, a livelock or --max-insns, 125 if rvsimt cannot do as asked,\n"
              "128 + a signal for a fault.\n");
}

/* A line for each value. A mechanism that needs <simt.inc> is marked by a second word. */
static void append_values(GString *text, const Option *option)
{
    const MechanismInfo *mechanism;
    for (size_t i = 0; option->takes_mechanism && (mechanism = riscv_simt_mechanism(i)); i++)
        g_string_append_printf(text, "%s%s\n", mechanism->name,
                               mechanism->is_structured ? " structured" : "");
    if (option->values) {
        g_string_append_printf(text, "%s\n", option->values);
        g_string_replace(text, " ", "\n", 0);
    }
}

/* There are few such texts, so each is kept for good, and the caller need not free it. */
static const char *answer_to(const Options *options)
{
    if (!options_ask_for_text(options))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (options->help)
        append_help(text);
    else if (options->version)
        g_string_append(text, "rvsimt " RVSIMT_VERSION "\n");
    else
        append_values(text, options->values_of);
    return g_intern_string(text->str);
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
    *answer = answer_to(&options);
    return RVSIMT_OK;
}
