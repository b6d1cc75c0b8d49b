#include "emu/observe/signature.h"

#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/loader/symbols.h"

static bool find_symbol(const Program *program, const char *name, GuestAddr *address,
                        GError **error)
{
    for (SymbolWalk walk = symbols_walk(program->elf); symbols_next(&walk);) {
        if (g_str_equal(walk.name, name)) {
            *address = walk.symbol.st_value + program->load_bias;
            return true;
        }
    }
    return error_set(error, ERROR_SYMBOL,
                     "--signature: %s has no symbol %s; put the labels begin_signature and "
                     "end_signature around the results, and do not strip the program",
                     program->path, name);
}

static bool is_mapped(const Machine *machine, const Signature *signature)
{
    return signature->begin <= signature->end &&
           memory_allows(machine->memory, signature->begin, signature->end - signature->begin, 0);
}

bool signature_find(const Machine *machine, Signature *signature, GError **error)
{
    if (!machine->program)
        return error_set(error, ERROR_OPTION,
                         "--signature is for programs; use rvsimt_read on a device");
    if (!find_symbol(machine->program, "begin_signature", &signature->begin, error) ||
        !find_symbol(machine->program, "end_signature", &signature->end, error))
        return false;
    return is_mapped(machine, signature) ||
           error_set(error, ERROR_SYMBOL,
                     "--signature: 0x%" PRIx64 " to 0x%" PRIx64 " is not a range of the program's "
                     "memory; put begin_signature before end_signature, in one section",
                     signature->begin, signature->end);
}

/* Like Spike, this fills a last word that is incomplete with zeros. */
bool signature_write(const Machine *machine, const Signature *signature, FILE *file)
{
    if (!is_mapped(machine, signature))
        return false;
    for (GuestAddr at = signature->begin; at < signature->end; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memory_peek(machine->memory, at, &word, MIN(sizeof word, signature->end - at));
        fprintf(file, "%08" PRIx32 "\n", word);
    }
    return true;
}
