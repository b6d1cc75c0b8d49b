#include "emu/loader/extensions.h"

#include <gelf.h>

#include "emu/base/error.h"

/* These extensions reuse the encodings of the compressed float loads and stores, so rvsimt would
 * run their instructions wrongly instead of finding them illegal. Zce includes Zcmp and Zcmt. */
static const char *const clashing[] = {"Zcmp", "Zcmt", "Zce", "Zclsd"};

/* The attributes hold a string such as "rv32i2p1_m2p0_zcmp1p0". */
static bool declares(const Elf_Data *attributes, const char *extension)
{
    g_autofree char *pattern = g_strdup_printf("_%s[0-9_\\0]", extension);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_match_full(regex, attributes->d_buf, (gssize)attributes->d_size, 0, 0, NULL,
                              NULL);
}

static const char *find_clash(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RISCV_ATTRIBUTES)
            continue;
        const Elf_Data *attributes = elf_rawdata(section, NULL);
        for (size_t i = 0; attributes && attributes->d_buf && i < G_N_ELEMENTS(clashing); i++) {
            if (declares(attributes, clashing[i]))
                return clashing[i];
        }
    }
    return NULL;
}

bool extensions_check(const char *path, char *file, size_t size, GError **error)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(file, size);
    const char *clash = elf ? find_clash(elf) : NULL;
    elf_end(elf);
    return !clash || error_set(error, ERROR_PROGRAM,
                               "%s is built for %s, which rvsimt lacks and would mistake for other "
                               "instructions; leave that extension out of -march",
                               path, clash);
}
