/* GOption would give `--stats PROGRAM` the program as its file, and cannot stop at the program
 * without that; getopt_long does both as wanted. */
#include "tools/lib/options.h"

#include <getopt.h>
#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/env/linux/process.h"
#include "emu/history/history.h"

enum { MAX_MEMORY_MIB = 1 << 20 };

typedef struct Option Option;

/* Stores `text`, which is NULL if none was given, in the option's field. */
typedef bool Parser(const Option *option, const char *text, void *field, GError **error);

struct Option {
    const char *name;
    const char *argument; /* as --help shows it: " N" is required and "[=N]" optional */
    const char *help;
    Parser *parse;
    size_t offset;        /* of its field in Options */
    uint64_t least, most; /* of a number */
    char letter;
};

static bool parse_flag(const Option *option G_GNUC_UNUSED, const char *text G_GNUC_UNUSED,
                       void *field, GError **error G_GNUC_UNUSED)
{
    return *(bool *)field = true;
}

static bool parse_text(const Option *option, const char *text, void *field, GError **error)
{
    *(const char **)field = text;
    bool is_path = strstr(option->argument, "FILE");
    return text[0] || error_set(error, ERROR_OPTION, "--%s needs a %s", option->name,
                                is_path ? "file name" : "value");
}

static bool parse_number(const Option *option, const char *text, void *field, GError **error)
{
    if (g_ascii_string_to_unsigned(text, 10, option->least, option->most, field, NULL))
        return true;
    if (option->most == UINT64_MAX)
        return error_set(error, ERROR_OPTION,
                         "--%s takes a whole number from %" PRIu64 " up, not '%s'", option->name,
                         option->least, text);
    return error_set(error, ERROR_OPTION,
                     "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                     option->name, option->least, option->most, text);
}

static bool parse_count(const Option *option, const char *text, void *field, GError **error)
{
    uint64_t number = 0;
    bool valid = parse_number(option, text, &number, error);
    *(unsigned *)field = (unsigned)number;
    return valid;
}

static bool parse_stats(const Option *option, const char *text, void *field, GError **error)
{
    StatsOptions *stats = field;
    stats->summary |= !text;
    return !text || parse_text(option, text, &stats->path, error);
}

static bool parse_address(const Option *option, const char *text, void *field, GError **error)
{
    bool is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    return g_ascii_string_to_unsigned(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, UINT64_MAX,
                                      field, NULL) ||
           error_set(error, ERROR_OPTION, "--%s takes an address such as 0x200, not '%s'",
                     option->name, text);
}

static bool parse_entry(const Option *option, const char *text, void *field, GError **error)
{
    ImageOptions *image = field;
    image->has_entry = true;
    return parse_address(option, text, &image->entry, error);
}

static bool parse_xlen(const Option *option G_GNUC_UNUSED, const char *text, void *field,
                       GError **error)
{
    *(unsigned *)field = g_str_equal(text, "32") ? 32 : g_str_equal(text, "64") ? 64 : 0;
    return *(unsigned *)field ||
           error_set(error, ERROR_OPTION, "--xlen takes 32 or 64, not '%s'", text);
}

#define FIELD(parser, field) .parse = (parser), .offset = offsetof(Options, field)
#define FLAG(field) FIELD(parse_flag, field)
#define TEXT(field) FIELD(parse_text, field)
#define COUNT(field, limit) FIELD(parse_count, field), .least = 1, .most = (limit)
#define NUMBER(field, lowest) FIELD(parse_number, field), .least = (lowest), .most = UINT64_MAX

static const Option table[] = {
    {"lanes", " N", "threads per warp, 1 to 64 (32)", COUNT(lanes, MAX_LANES)},
    {"warps", " N", "boot mode: start N full warps at the ELF entry", COUNT(warps, INT32_MAX)},
    {"reconverge", " NAME",
     "depth-pc (the default), simty, min-pc, min-sp-pc, takahashi,\n"
     "                     lorie-strong (the default for Linux programs), ipdom-stack;\n"
     "                     for <simt.inc> also mask-stack, activity-counter, ptpc",
     TEXT(mechanism)},
    {"shared-sp", "", "lanes run together only at equal stack depth", FLAG(shared_sp)},
    {"no-yield", "", "report the livelock that lockstep hardware would have", FLAG(no_yield)},
    {"quantum", " N", "warp instructions per turn; 1 is Simty's order (16384)", NUMBER(quantum, 1)},

    {"jobs", " N", "host threads (all usable cores)", COUNT(jobs, MAX_JOBS), .letter = 'j'},
    {"simd", " NAME", "avx512, avx2 or portable (the best that the host has)", TEXT(simd)},
    {"max-insns", " N", "stop after N warp instructions and say where each path is",
     NUMBER(max_instructions, 0)},

    {"stats", "[=FILE]", "print statistics on stderr, or write them to FILE as JSON",
     FIELD(parse_stats, stats)},
    {"trace", " FILE", "write a line per warp instruction; - is stderr", TEXT(trace_path)},
    {"report", " FILE", "write a divergence report with pictures, as HTML", TEXT(report_path)},
    {"timing", "", "estimate Simty's cycle count", FLAG(timing)},

    {"check", "", "find races and memory errors", FLAG(check)},
    {"suppress", " FILE", "leave out the findings of --check that FILE lists", TEXT(suppress_path)},

    {"gdb", " WHERE", "wait for a debugger on PORT, HOST:PORT, unix:PATH or stdio", TEXT(gdb_where),
     .letter = 'g'},
    {"history", " MIB", "memory for reverse execution under gdb (512)",
     FIELD(parse_count, history_mib), .most = HISTORY_MAX_MIB},

    {"threads", " N", "CPUs that a Linux guest sees (as many as --lanes)",
     COUNT(threads, MAX_PROCESS_THREADS)},
    {"sandbox", " DIR", "the guest may open files only under DIR", TEXT(sandbox)},
    {"memory", " MIB", "the most memory that the guest may use (3/4 of the host's)",
     COUNT(memory_mib, MAX_MEMORY_MIB)},

    {"format", " KIND", "PROGRAM is a raw, ihex or verilog image (by its name and text)",
     TEXT(image.format)},
    {"load-address", " A", "is added to the image's addresses (0)",
     FIELD(parse_address, image.address)},
    {"entry", " A", "where the image starts (where it says, else its lowest address)",
     FIELD(parse_entry, image)},
    {"xlen", " N", "whether the image is for 32 or 64 bits (32)", FIELD(parse_xlen, image.xlen)},

    {"help", "", "print this text", FLAG(help), .letter = 'h'},
    {"version", "", "print the version", FLAG(version)},
};

char *options_help(void)
{
    GString *text = g_string_new(
        "Usage: rvsimt [OPTIONS] PROGRAM [ARGS...]\n"
        "Run a RISC-V program whose threads execute in warps. Build it with rvsimt-cc.\n\n"
        "Options, which end at PROGRAM:\n");
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++) {
        const char letter[] = {option->letter ? '-' : '\0', option->letter, ',', ' ', '\0'};
        g_autofree char *usage = g_strconcat(letter, "--", option->name, option->argument, NULL);
        g_string_append_printf(text, "  %-19s%s\n", usage, option->help);
    }
    g_string_append(
        text, "\nThe exit status is the program's own, or 66 if --check found an error, 124 for a\n"
              "deadlock, a livelock or "
              "--max-insns, 125 if rvsimt cannot do as asked,\n128 + a signal for a fault.\n");
    return g_string_free(text, FALSE);
}

bool options_takes_value(const char *word)
{
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++) {
        const char letter[] = {'-', option->letter, '\0'};
        if (g_str_has_prefix(word, "--") ? g_str_equal(word + 2, option->name)
                                         : option->letter && g_str_equal(word, letter))
            return option->argument[0] == ' ';
    }
    return false;
}

/* The table in getopt_long's terms. */
typedef struct {
    char letters[2 * G_N_ELEMENTS(table) + 3];
    struct option names[G_N_ELEMENTS(table) + 1];
} Syntax;

static int id_of(const Option *option)
{
    return option->letter ? option->letter : UCHAR_MAX + 1 + (int)(option - table);
}

static Syntax describe_syntax(void)
{
    Syntax syntax = {.letters = "+:"};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        char form = table[i].argument[0];
        int argument = form == ' ' ? required_argument : form ? optional_argument : no_argument;
        syntax.names[i] = (struct option){table[i].name, argument, NULL, id_of(&table[i])};
        const char letter[] = {table[i].letter, form ? ':' : '\0', '\0'};
        g_strlcat(syntax.letters, letter, sizeof syntax.letters);
    }
    return syntax;
}

/* getopt_long takes abbreviations, which a new option could make ambiguous in a user's script. */
static const Option *find_option(int id, const char *word)
{
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++) {
        bool spelled_out = word[1] != '-' || strcspn(word + 2, "=") == strlen(option->name);
        if (id_of(option) == id && spelled_out)
            return option;
    }
    return NULL;
}

static bool parse_options(Options *options, int argc, char **argv, GError **error)
{
    const Syntax syntax = describe_syntax();
    for (;;) {
        const char *word = argv[optind];
        int id = getopt_long(argc, argv, syntax.letters, syntax.names, NULL);
        if (id == -1)
            return true;
        if (id == ':')
            return error_set(error, ERROR_OPTION, "%s needs a value; see 'rvsimt --help'", word);
        const Option *option = find_option(id, word);
        if (!option)
            return error_set(error, ERROR_OPTION, "unknown option '%s'; see 'rvsimt --help'", word);
        if (!option->parse(option, optarg, (char *)options + option->offset, error))
            return false;
    }
}

bool options_parse(Options *options, int argc, char **argv, GError **error)
{
    *options = (Options){
        .lanes = DEFAULT_LANES,
        .quantum = DEFAULT_QUANTUM,
        .max_instructions = UINT64_MAX,
        .history_mib = HISTORY_DEFAULT_MIB,
    };
    if (!parse_options(options, argc, argv, error))
        return false;
    options->guest_argv = argv + optind;
    if (optind == argc && !options->help && !options->version)
        return error_set(
            error, ERROR_OPTION,
            "no program given; use 'rvsimt [OPTIONS] PROGRAM [ARGS...]', or see 'rvsimt --help'");
    if (options->suppress_path && !options->check)
        return error_set(error, ERROR_OPTION, "--suppress needs --check");
    if (options->warps && optind + 1 < argc)
        return error_set(error, ERROR_OPTION,
                         "boot mode has no arguments to put '%s' in; options go before the program",
                         argv[optind + 1]);
    return true;
}
