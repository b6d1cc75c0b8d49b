/* `disassemble XLEN`: turns lines of ADDRESS WORD, in hex, into the disassembler's text. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "target-riscv-simt/isa/insn.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    unsigned xlen = (unsigned)strtoul(argv[1], NULL, 10);
    g_autoptr(GString) text = g_string_new(NULL);
    GuestAddr pc;
    uint32_t bits;
    while (scanf("%" SCNx64 " %" SCNx32, &pc, &bits) == 2) {
        Insn insn = insn_decode(bits, xlen);
        insn_disassemble(&insn, pc, xlen, g_string_truncate(text, 0));
        puts(text->str);
    }
    return EXIT_SUCCESS;
}
