/* ISA strings, as the chapter on naming in the unprivileged manual defines them. */
#include "emu/cpu/isa.h"

#include <string.h>

#include "emu/base/error.h"

static const struct {
    const char *name, *brings;
} extensions[] = {
#define EXTENSION(identifier, name, brings) {name, brings},
#include "emu/cpu/extensions.def"
};

/* Names that stand for others. Those that stand for none are true of every machine. */
static const struct {
    const char *name, *meaning;
} aliases[] = {
    {"g", "i m a f d"},
    {"b", "zba zbb zbs"},
    {"rva20u64", "g c zicntr"},
    {"rva22u64", "rva20u64 b zihpm zihintpause zicbom zicboz zfhmin zkt"},
    {"zfinx", "f"},
    {"zdinx", "d"},
    {"zhinx", "zfh"},
    {"zhinxmin", "zfhmin"},
    {"e", ""},
    {"zicbop", ""},
    {"zic64b", ""},
    {"za64rs", ""},
    {"za128rs", ""},
    {"ziccamoa", ""},
    {"ziccif", ""},
    {"zicclsm", ""},
    {"ziccrse", ""},
};

#define ALWAYS_THERE                                                                               \
    (EXTENSION_BIT(I) | EXTENSION_BIT(ZICSR) | EXTENSION_BIT(ZIFENCEI) |                           \
     EXTENSION_BIT(PRIVILEGED) | EXTENSION_BIT(XSIMT))

Isa isa_default(unsigned xlen)
{
    ExtensionSet all = (EXTENSION_BIT(NONE) - 1) & ~EXTENSION_BIT(XVORTEX);
    return (Isa){.xlen = xlen, .extensions = xlen == 32 ? all : all & ~EXTENSION_BIT(ZCF)};
}

static ExtensionSet named_by_list(const char *names);

/* The extensions that a name brings, with ALWAYS_THERE. 0 if the name is unknown. */
static ExtensionSet named_by(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        if (g_ascii_strcasecmp(name, extensions[i].name) == 0)
            return extension_bit(i) | named_by_list(extensions[i].brings);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        if (g_str_equal(name, aliases[i].name))
            return named_by_list(aliases[i].meaning);
    }
    return 0;
}

static ExtensionSet named_by_list(const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    ExtensionSet set = ALWAYS_THERE;
    for (char **name = list; *name; name++)
        set |= named_by(*name);
    return set;
}

static bool add_name(Isa *isa, const char *name, const char *text, GError **error)
{
    ExtensionSet named = named_by(name);
    if (!named)
        return error_set(error, ERROR_OPTION,
                         "--isa %s: rvsimt has no extension %c%s; leave it out, and build the "
                         "program without it",
                         text, g_ascii_toupper(name[0]), name + 1);
    isa->extensions |= named;
    isa->is_embedded |= g_str_equal(name, "e");
    isa->floats_in_integers |= strstr(name, "inx") != NULL;
    isa->doubles_in_integers |= g_str_equal(name, "zdinx");
    return true;
}

/* A name is one letter, or a word that begins with z, s or x. A version may follow it. */
static bool add_names(Isa *isa, const char *names, const char *text, GError **error)
{
    g_autoptr(GRegex) regex =
        g_regex_new("\\G_?(?|(rva\\d\\du64|[zsx][a-z0-9]*[a-z])(?<![0-9]p)|([a-z]))(\\d+(p\\d+)?)?",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    for (g_regex_match(regex, names, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_match_info_fetch_pos(match, 0, NULL, &end);
        if (!add_name(isa, name, text, error))
            return false;
    }
    return !names[end] ||
           error_set(error, ERROR_OPTION, "--isa %s: '%s' is not the name of an extension", text,
                     names + end);
}

/* Some extensions are there whenever all their parts are. */
static void complete(Isa *isa)
{
    static const Extension wholes[][3] = {{EXTENSION_A, EXTENSION_ZAAMO, EXTENSION_ZALRSC},
                                          {EXTENSION_ZCF, EXTENSION_C, EXTENSION_F},
                                          {EXTENSION_ZCD, EXTENSION_C, EXTENSION_D}};
    for (size_t i = 0; i < G_N_ELEMENTS(wholes); i++) {
        if (isa_has(isa, wholes[i][1]) && isa_has(isa, wholes[i][2]))
            isa->extensions |= extension_bit(wholes[i][0]);
    }
    if (!isa->is_embedded)
        isa->extensions |= EXTENSION_BIT(UPPER_REGISTERS);
    isa->extensions &= isa_default(isa->xlen).extensions;
}

bool isa_parse(const char *text, Isa *isa, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (!g_regex_match_simple("^rv((32|64)[ieg]|a\\d\\du64)", lower, G_REGEX_RAW, 0))
        return error_set(error, ERROR_OPTION,
                         "--isa takes a string such as rv32imac, rv64gc_zba or rva22u64, not '%s'",
                         text);
    bool is_profile = g_str_has_prefix(lower, "rva");
    *isa = (Isa){.xlen = g_str_has_prefix(lower, "rv32") ? 32 : 64};
    if (!add_names(isa, is_profile ? lower : lower + strlen("rv32"), text, error))
        return false;
    complete(isa);
    return true;
}

static bool is_single_letter(Extension extension)
{
    return !extensions[extension].name[1];
}

static uint64_t letter_bit(char letter)
{
    return (uint64_t)1 << (letter - 'A');
}

uint64_t isa_letters(const Isa *isa)
{
    uint64_t letters = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        letters |= isa_has(isa, i) && is_single_letter(i) ? letter_bit(*extensions[i].name) : 0;
    if (isa->is_embedded)
        letters ^= letter_bit('I') | letter_bit('E');
    return isa->floats_in_integers ? letters & ~(letter_bit('F') | letter_bit('D')) : letters;
}

void extension_describe(Extension extension, GString *text)
{
    if (extension == EXTENSION_UPPER_REGISTERS) {
        g_string_append(text, "the registers x16 to x31");
        return;
    }
    g_string_append(text, extensions[extension].name);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions) && !is_single_letter(extension); i++) {
        if (is_single_letter(i) &&
            (named_by(extensions[i].name) & ~ALWAYS_THERE & extension_bit(extension)))
            g_string_append_printf(text, " (part of %s)", extensions[i].name);
    }
}
