/* GOption would give `--stats PROGRAM` the program as its file, and cannot stop at the program
 * without that; getopt_long does both as wanted. */
#include "tools/run/options.h"

#include <getopt.h>
#include <inttypes.h>

#include "emu/error.h"

typedef enum {
    OPTION_LANES = 256,
    OPTION_WARPS,
    OPTION_RECONVERGE,
    OPTION_NO_YIELD,
    OPTION_QUANTUM,
    OPTION_SIMD,
    OPTION_MAX_INSNS,
    OPTION_STATS,
    OPTION_TRACE,
    OPTION_VERSION,
    OPTION_HELP = 'h',
} OptionId;

static const struct {
    OptionId id;
    const char *name;
    const char *argument; /* as --help shows it: " N" is required and "[=N]" optional */
    const char *help;
} table[] = {
    {OPTION_LANES, "lanes", " N", "threads per warp, 1 to 64 (32)"},
    {OPTION_WARPS, "warps", " N", "boot mode: start N full warps at the ELF entry"},
    {OPTION_RECONVERGE, "reconverge", " NAME", "depth-pc (the default) or simty"},
    {OPTION_NO_YIELD, "no-yield", "", "report the livelock that lockstep hardware would have"},
    {OPTION_QUANTUM, "quantum", " N", "warp instructions per turn; 1 is Simty's order (16384)"},
    {OPTION_SIMD, "simd", " NAME", "avx512, avx2 or portable (the best that the host has)"},
    {OPTION_MAX_INSNS, "max-insns", " N",
     "stop after N warp instructions and say where each path is"},
    {OPTION_STATS, "stats", "[=FILE]", "print statistics on stderr, or write them to FILE as JSON"},
    {OPTION_TRACE, "trace", " FILE", "write a line per warp instruction; - is stderr"},
    {OPTION_HELP, "help", "", "print this text"},
    {OPTION_VERSION, "version", "", "print the version"},
};

char *options_help(void)
{
    GString *text = g_string_new(
        "Usage: rvsimt [OPTIONS] PROGRAM [ARGS...]\n"
        "Run a RISC-V program whose threads execute in warps. Build it with rvsimt-cc.\n\n"
        "Options, which end at PROGRAM:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autofree char *usage = g_strconcat("--", table[i].name, table[i].argument, NULL);
        g_string_append_printf(text, "  %-19s%s\n", usage, table[i].help);
    }
    g_string_append(text,
                    "\nThe exit status is the program's own, or 124 for a deadlock, a livelock or\n"
                    "--max-insns, 125 if rvsimt cannot do as asked, 128 + a signal for a fault.\n");
    return g_string_free(text, FALSE);
}

static bool parse_number(const char *option, uint64_t least, uint64_t most, uint64_t *number,
                         GError **error)
{
    if (g_ascii_string_to_unsigned(optarg, 10, least, most, number, NULL))
        return true;
    if (most == UINT64_MAX)
        return error_set(error, "--%s takes a whole number from %" PRIu64 " up, not '%s'", option,
                         least, optarg);
    return error_set(error, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                     option, least, most, optarg);
}

static bool parse_count(const char *option, unsigned most, unsigned *count, GError **error)
{
    uint64_t number = 0;
    bool valid = parse_number(option, 1, most, &number, error);
    *count = (unsigned)number;
    return valid;
}

static bool parse_path(const char *option, const char **path, GError **error)
{
    *path = optarg;
    return optarg[0] || error_set(error, "--%s needs a file name", option);
}

static bool apply(Options *options, OptionId id, const char *name, GError **error)
{
    switch (id) {
    case OPTION_LANES:
        return parse_count(name, MAX_LANES, &options->lanes, error);
    case OPTION_WARPS:
        return parse_count(name, INT32_MAX, &options->warps, error);
    case OPTION_QUANTUM:
        return parse_number(name, 1, UINT64_MAX, &options->quantum, error);
    case OPTION_MAX_INSNS:
        return parse_number(name, 0, UINT64_MAX, &options->max_instructions, error);
    case OPTION_TRACE:
        return parse_path(name, &options->trace_path, error);
    case OPTION_STATS:
        options->stats_summary |= !optarg;
        return !optarg || parse_path(name, &options->stats_path, error);
    case OPTION_RECONVERGE:
        options->mechanism = optarg;
        break;
    case OPTION_SIMD:
        options->simd = optarg;
        break;
    case OPTION_NO_YIELD:
        options->no_yield = true;
        break;
    case OPTION_HELP:
        options->help = true;
        break;
    case OPTION_VERSION:
        options->version = true;
        break;
    }
    return true;
}

static void fill_long_options(struct option *long_options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        char form = table[i].argument[0];
        int argument = form == ' ' ? required_argument : form ? optional_argument : no_argument;
        long_options[i] = (struct option){table[i].name, argument, NULL, (int)table[i].id};
    }
}

/* getopt_long takes abbreviations, which a new option could make ambiguous in a user's script. */
static bool is_spelled_out(const char *word, const char *name)
{
    return strcspn(word + 2, "=") == strlen(name);
}

bool options_parse(Options *options, int argc, char **argv, GError **error)
{
    *options = (Options){
        .lanes = DEFAULT_LANES, .quantum = DEFAULT_QUANTUM, .max_instructions = UINT64_MAX};
    struct option long_options[G_N_ELEMENTS(table) + 1] = {0};
    fill_long_options(long_options);
    for (;;) {
        const char *word = argv[optind];
        int index = -1, id = getopt_long(argc, argv, "+:h", long_options, &index);
        if (id == -1)
            break;
        if (id == ':')
            return error_set(error, "%s needs a value; see 'rvsimt --help'", word);
        if (id == '?' || (index >= 0 && !is_spelled_out(word, table[index].name)))
            return error_set(error, "unknown option '%s'; see 'rvsimt --help'", word);
        if (!apply(options, id, index >= 0 ? table[index].name : word, error))
            return false;
    }
    options->guest_argv = argv + optind;
    if (optind == argc && !options->help && !options->version)
        return error_set(
            error,
            "no program given; use 'rvsimt [OPTIONS] PROGRAM [ARGS...]', or see 'rvsimt --help'");
    if (options->warps && optind + 1 < argc)
        return error_set(error,
                         "boot mode has no arguments to put '%s' in; options go before the program",
                         argv[optind + 1]);
    return true;
}
