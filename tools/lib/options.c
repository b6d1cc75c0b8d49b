/* The table of options, and its parser. The syntax is getopt_long's, less abbreviations, which a
 * new option could make ambiguous in a user's script. getopt_long itself keeps its place in global
 * variables, which belong to the program that embeds the library. */
#include "tools/lib/options.h"

#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/env/linux/process.h"
#include "emu/history/history.h"

enum { MAX_MEMORY_MIB = 1 << 20 };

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

static bool parse_isa(const Option *option G_GNUC_UNUSED, const char *text, void *field,
                      GError **error)
{
    return isa_parse(text, field, error);
}

/* The field is an enum, whose values are in the order of the option's words. */
static bool parse_choice(const Option *option, const char *text, void *field, GError **error)
{
    g_auto(GStrv) words = g_strsplit(option->values, " ", 0);
    for (unsigned i = 0; words[i]; i++) {
        if (g_str_equal(words[i], text)) {
            *(unsigned *)field = i;
            return true;
        }
    }
    g_autofree char *list = g_strjoinv(", ", words);
    return error_set(error, ERROR_OPTION, "--%s takes one of %s; not '%s'", option->name, list,
                     text);
}

static const Option *find_by_name(const char *name, size_t length)
{
    for (const Option *option = option_table; option->name; option++) {
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            return option;
    }
    return NULL;
}

static bool parse_option_name(const Option *option, const char *text, void *field, GError **error)
{
    const char *name = text + strspn(text, "-");
    *(const Option **)field = find_by_name(name, strlen(name));
    return *(const Option **)field ||
           error_set(error, ERROR_OPTION, "--%s takes an option's name, such as simd, not '%s'",
                     option->name, text);
}

#define FIELD(parser, field) .parse = (parser), .offset = offsetof(Options, field)
#define ABOUT_WARPS .is_about_warps = true
#define FLAG(field) FIELD(parse_flag, field)
#define TEXT(field) FIELD(parse_text, field)
#define OUTPUT(field) TEXT(field), .output = offsetof(Options, field)
#define COUNT(field, limit) FIELD(parse_count, field), .least = 1, .most = (limit)
#define NUMBER(field, lowest) FIELD(parse_number, field), .least = (lowest), .most = UINT64_MAX

const Option option_table[] = {
    {"isa", " STRING", "leave out the extensions that STRING, such as rv32imac, does not name",
     FIELD(parse_isa, isa)},
    {"lanes", " N", "threads per warp, 1 to 64 (32)", COUNT(lanes, MAX_LANES), ABOUT_WARPS},
    {"warps", " N", "boot mode: start N full warps at the ELF entry", COUNT(warps, INT32_MAX),
     ABOUT_WARPS},
    {"cores", " N", "Vortex's cores, which have --warps warps each (1)",
     COUNT(cores, MAX_RESIDENT_BLOCKS), ABOUT_WARPS},
    {"reconverge", " NAME", "", TEXT(mechanism), .takes_mechanism = true, ABOUT_WARPS},
    {"shared-sp", "", "lanes run together only at equal stack depth", FLAG(shared_sp), ABOUT_WARPS},
    {"no-yield", "", "report the livelock that lockstep hardware would have", FLAG(no_yield),
     ABOUT_WARPS},
    {"quantum", " N", "warp instructions per turn; 1 is Simty's order (16384)", NUMBER(quantum, 1),
     ABOUT_WARPS},
    {"lockstep", " WHEN", "always, or auto: threads may run apart (auto for Linux programs)",
     FIELD(parse_choice, lockstep), .values = "auto always"},

    {"jobs", " N", "host threads (all usable cores)", COUNT(jobs, MAX_JOBS), .letter = 'j'},
    {"simd", " NAME", "avx512, avx2 or portable (the best that the host has)", TEXT(simd),
     .values = "avx512 avx2 portable", ABOUT_WARPS},
    {"jit", " WHEN", "compile code for the host: hot, never or always (hot)",
     FIELD(parse_choice, jit), .values = "hot never always"},
    {"max-insns", " N", "stop after N warp instructions and say where each path is",
     NUMBER(max_instructions, 0), ABOUT_WARPS},

    {"stats", "[=FILE]", "print statistics on stderr, or write them to FILE as JSON",
     FIELD(parse_stats, stats), .output = offsetof(Options, stats.path), ABOUT_WARPS},
    {"trace", " FILE", "write a line per warp instruction; - is stderr", OUTPUT(trace_path),
     ABOUT_WARPS},
    {"log-commits", " FILE", "write Spike's commit log, a line per active lane; - is stderr",
     OUTPUT(commit_log_path), ABOUT_WARPS},
    {"signature", " FILE", "write a test's signature, for RISCOF", OUTPUT(signature_path)},
    {"report", " FILE", "write a divergence report with pictures, as HTML", OUTPUT(report_path),
     ABOUT_WARPS},
    {"timing", "", "estimate Simty's cycle count", FLAG(timing), ABOUT_WARPS},

    {"check", "", "find races and memory errors", FLAG(check), ABOUT_WARPS},
    {"suppress", " FILE", "leave out the findings of --check that FILE lists", TEXT(suppress_path)},

    {"gdb", " WHERE", "wait for a debugger on PORT, HOST:PORT, unix:PATH or stdio", TEXT(gdb_where),
     .letter = 'g', .values = "stdio", ABOUT_WARPS},
    {"history", " MIB", "memory for reverse execution under gdb (512)",
     FIELD(parse_count, history_mib), .most = HISTORY_MAX_MIB},

    {"machine", " KIND", "PROGRAM is for linux, bare metal or vortex (by its contents)",
     FIELD(parse_choice, machine), .values = "linux bare vortex"},
    {"sysroot", " DIR", "where a Linux program's loader and libraries are ($QEMU_LD_PREFIX)",
     TEXT(sysroot), .letter = 'L'},
    {"threads", " N", "CPUs that a Linux guest sees (as many as --lanes)",
     COUNT(threads, MAX_PROCESS_THREADS)},
    {"sandbox", " DIR", "the guest may open files only under DIR", TEXT(sandbox)},
    {"memory", " MIB", "the most memory that the guest may use (3/4 of the host's)",
     COUNT(memory_mib, MAX_MEMORY_MIB)},

    {"opencl", "", "PROGRAM runs on the host, with rvsimt as its OpenCL platform", FLAG(opencl)},
    {"format", " KIND", "PROGRAM is a raw, ihex, verilog or vxbin image (by name and text)",
     TEXT(image.format), .values = "raw ihex verilog vxbin"},
    {"load-address", " A", "is added to the image's addresses (0)",
     FIELD(parse_address, image.address)},
    {"entry", " A", "where the image starts (where it says, else its lowest address)",
     FIELD(parse_entry, image)},
    {"xlen", " N", "whether the image is for 32 or 64 bits (32)", FIELD(parse_xlen, image.xlen),
     .values = "32 64"},

    {"values", " OPTION", "list the words that an option takes, for scripts",
     FIELD(parse_option_name, values_of)},
    {"help", "", "print this text", FLAG(help), .letter = 'h'},
    {"version", "", "print the version", FLAG(version)},
    {0},
};

static const Option *find_by_letter(char letter)
{
    for (const Option *option = option_table; option->name; option++) {
        if (letter && option->letter == letter)
            return option;
    }
    return NULL;
}

static bool needs_value(const Option *option)
{
    return option->argument[0] == ' ';
}

bool options_takes_value(const char *word)
{
    const Option *option = g_str_has_prefix(word, "--") ? find_by_name(word + 2, strlen(word + 2))
                           : strlen(word) == 2          ? find_by_letter(word[1])
                                                        : NULL;
    return option && needs_value(option);
}

/* `option` is the one that `word` names, if any, and `value` is what that word holds for it, if
 * anything. A value that is needed and not there is the next word. */
static bool take_option(Options *options, const Option *option, const char *word, const char *value,
                        GError **error)
{
    if (!option || (value && !option->argument[0]))
        return error_set(error, ERROR_OPTION, "unknown option '%s'; see 'rvsimt --help'", word);
    if (!value && needs_value(option)) {
        if (!*options->rest)
            return error_set(error, ERROR_OPTION, "%s needs a value; see 'rvsimt --help'", word);
        value = *options->rest++;
    }
    options->implies_lockstep |= option->is_about_warps;
    return option->parse(option, value, (char *)options + option->offset, error);
}

static bool take_name(Options *options, const char *word, GError **error)
{
    const char *name = word + 2, *end = strchrnul(name, '=');
    return take_option(options, find_by_name(name, (size_t)(end - name)), word,
                       *end ? end + 1 : NULL, error);
}

/* A word may hold several letters. What follows one that needs a value is that value. */
static bool take_letters(Options *options, const char *word, GError **error)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const Option *option = find_by_letter(*letter);
        if (option && needs_value(option))
            return take_option(options, option, word, letter[1] ? letter + 1 : NULL, error);
        if (!take_option(options, option, word, NULL, error))
            return false;
    }
    return true;
}

static bool check_together(const Options *options, GError **error)
{
    if (options->suppress_path && !options->check)
        return error_set(error, ERROR_OPTION, "--suppress needs --check");
    if (options->isa.xlen && options->image.xlen && options->isa.xlen != options->image.xlen)
        return error_set(error, ERROR_OPTION, "--isa and --xlen disagree; leave out --xlen");
    return true;
}

static bool suit_to_vortex(Options *options, GError **error)
{
    enum { LANES = 4, WARPS = 4 };
    if (options->mechanism || options->shared_sp)
        return error_set(error, ERROR_OPTION, "Vortex has its own mechanism; leave out --%s",
                         options->mechanism ? "reconverge" : "shared-sp");
    options->lanes = options->lanes ?: LANES;
    options->warps = options->warps ?: WARPS;
    options->cores = options->cores ?: 1;
    options->image.is_for_vortex = true;
    return true;
}

static bool suit_to_machine(Options *options, GError **error)
{
    options->image.usual_xlen = options->isa.xlen;
    if (options->machine == MACHINE_VORTEX)
        return suit_to_vortex(options, error);
    options->lanes = options->lanes ?: DEFAULT_LANES;
    if (options->cores || g_strcmp0(options->mechanism, "vortex") == 0)
        return error_set(error, ERROR_OPTION, "%s needs --machine vortex",
                         options->cores ? "--cores" : "the mechanism vortex");
    return true;
}

bool options_parse(Options *options, char *const *words, GError **error)
{
    *options = (Options){
        .quantum = DEFAULT_QUANTUM,
        .lockstep = LOCKSTEP_NOT_GIVEN,
        .machine = MACHINE_NOT_GIVEN,
        .max_instructions = UINT64_MAX,
        .history_mib = HISTORY_DEFAULT_MIB,
        .rest = words,
    };
    for (const char *word; (word = *options->rest) && word[0] == '-' && word[1];) {
        options->rest++;
        if (g_str_equal(word, "--"))
            break;
        if (!(word[1] == '-' ? take_name : take_letters)(options, word, error))
            return false;
    }
    return check_together(options, error) && suit_to_machine(options, error);
}

bool options_check_arguments(const Options *options, char *const *argv, GError **error)
{
    if (options->warps && argv[1])
        return error_set(error, ERROR_OPTION,
                         "boot mode has no arguments to put '%s' in; options go before the program",
                         argv[1]);
    return true;
}

static const char *output_of(const Options *options, const Option *option)
{
    return option->output ? G_STRUCT_MEMBER(const char *, options, option->output) : NULL;
}

const char *options_output_path(const Options *options, const char *option)
{
    return output_of(options, find_by_name(option + 2, strlen(option + 2)));
}

GPtrArray *options_output_paths(const Options *options)
{
    GPtrArray *paths = g_ptr_array_new();
    for (const Option *option = option_table; option->name; option++) {
        if (output_of(options, option))
            g_ptr_array_add(paths, (char *)output_of(options, option));
    }
    return paths;
}
