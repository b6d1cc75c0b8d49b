#include "emu/debuginfo/prologue.h"

/* A function may test for an early return before its prologue, so the scan goes this far in. */
enum { MAX_SCANNED_BYTES = 4096 };

/* Records what one sp-based instruction does to the frame. Instructions that raise sp are ignored:
 * they belong to an epilogue, and the code after that is reached with the frame still in place. */
static void note(Prologue *prologue, const DebugTarget *debug, const Instruction *instruction,
                 unsigned xlen)
{
    unsigned stored = instruction->reads[1];
    int64_t offset = prologue->sp_offset + instruction->offset;
    if (instruction->adds_offset && instruction->writes == debug->sp && instruction->offset < 0)
        prologue->sp_offset = offset;
    if (instruction->adds_offset && instruction->writes == debug->frame_pointer && !offset)
        prologue->has_frame_pointer = true;
    if (instruction->access == ACCESS_WRITE && instruction->size == xlen / 8 && offset < 0 &&
        stored < FIRST_FLOAT_OPERAND && !(prologue->saved >> stored & 1)) {
        prologue->saved |= 1u << stored;
        prologue->slots[stored] = offset;
    }
}

Prologue prologue_read(const DebugTarget *debug, const Memory *memory, unsigned xlen,
                       GuestAddr start, GuestAddr end)
{
    Prologue prologue = {0};
    Instruction instruction;
    end = MIN(end, start + MAX_SCANNED_BYTES);
    for (GuestAddr pc = start; pc < end && debug->decode(memory, xlen, pc, &instruction);
         pc += instruction.length) {
        if (instruction.base == debug->sp)
            note(&prologue, debug, &instruction, xlen);
    }
    return prologue;
}
