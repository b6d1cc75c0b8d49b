/* Reads an instruction from guest memory. It may lie across two regions. */
#include "target-riscv-simt/isa/fetch.h"

#include "target-riscv-simt/isa/encoding.h"

static bool fetch_by_halves(const Memory *memory, GuestAddr pc, uint32_t *bits)
{
    for (unsigned length = 2; length <= 4; length += 2) {
        if (!memory_allows(memory, pc, length, ACCESS_EXECUTE))
            return false;
        memory_peek(memory, pc, bits, length);
        if (is_compressed(*bits))
            break;
    }
    return true;
}

bool insn_fetch_bits(const Memory *memory, GuestAddr pc, uint32_t *bits)
{
    *bits = 0;
    const Region *region = memory_region_at(memory, pc);
    if (!region || !(region->permissions & ACCESS_EXECUTE) || region->end - pc < sizeof *bits)
        return fetch_by_halves(memory, pc, bits);
    memcpy(bits, memory->flat + pc, sizeof *bits);
    return true;
}

bool insn_fetch(const Memory *memory, GuestAddr pc, unsigned xlen, Insn *insn)
{
    uint32_t bits;
    if (!insn_fetch_bits(memory, pc, &bits))
        return false;
    *insn = insn_decode(bits, xlen);
    return true;
}
