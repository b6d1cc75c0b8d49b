/* Structured control flow for assembly programs. The macros nest, and make their own labels.
 *
 *     simt_if REG        lanes whose REG is zero go to the else, or the fi
 *     simt_else
 *     simt_fi
 *     simt_loop
 *     simt_while REG     lanes whose REG is zero leave the innermost loop
 *     simt_done          the others go round again
 *
 * They run under every mechanism. Like a branch, each reaches 4 KiB; the linker says if that is too
 * little. */
#ifndef SIMT_INC
#define SIMT_INC

    .set .Lsimt_made, 0      /* constructs so far, which numbers them */
    .set .Lsimt_open, 0      /* the innermost open one */
    .set .Lsimt_open_loop, 0

/* Calls a macro with a construct's number. */
    .macro __simt_with macro, number, argument
    .altmacro
    \macro %(\number), \argument
    .noaltmacro
    .endm

/* The assembler would turn a branch that is out of reach into another instruction. */
    .macro __simt_branch funct3, register, label
    .reloc ., R_RISCV_BRANCH, \label
    .insn s 0x7b, \funct3, x0, 0(\register)
    .endm

    .macro __simt_begin number, kind
    .set .Lsimt_kind_\number, \kind
    .set .Lsimt_outer_\number, .Lsimt_open
    .set .Lsimt_open, \number
    .endm

    .macro __simt_expect number, kind, message
    .if .Lsimt_kind_\number != \kind
    .error "\message"
    .endif
    .endm

    .set .Lsimt_kind_0, 0
    .set .Lsimt_outer_0, 0
    .set .Lsimt_outer_loop_0, 0

    .macro __simt_if number, register
    .noaltmacro
    __simt_begin \number, 1
    __simt_branch 3, \register, .Lsimt_else_\number
    .endm

    .macro __simt_else number, unused
    .noaltmacro
    __simt_expect \number, 1, "simt_else needs an open simt_if that has no other"
    .set .Lsimt_kind_\number, 2
    __simt_branch 4, x0, .Lsimt_fi_\number
.Lsimt_else_\number:
    .endm

    .macro __simt_fi number, unused
    .noaltmacro
    .if .Lsimt_kind_\number == 1
.Lsimt_else_\number:
    .else
    __simt_expect \number, 2, "simt_fi needs an open simt_if"
    .endif
.Lsimt_fi_\number:
    .insn r 0x0b, 5, 0x50, x0, x0, x0
    .set .Lsimt_open, .Lsimt_outer_\number
    .endm

    .macro __simt_loop number, unused
    .noaltmacro
    __simt_begin \number, 3
    .set .Lsimt_outer_loop_\number, .Lsimt_open_loop
    .set .Lsimt_open_loop, \number
    .insn r 0x0b, 5, 0x51, x0, x0, x0
.Lsimt_top_\number:
    .endm

    .macro __simt_while number, register
    .noaltmacro
    __simt_expect \number, 3, "simt_while needs an open simt_loop"
    __simt_branch 5, \register, .Lsimt_left_\number
    .endm

/* The nop gives the lanes that have left a place to wait that is no other construct's. */
    .macro __simt_done number, unused
    .noaltmacro
    __simt_expect \number, 3, "simt_done needs an open simt_loop, with every simt_if in it closed"
    __simt_branch 6, x0, .Lsimt_top_\number
.Lsimt_left_\number:
    nop
    .set .Lsimt_open, .Lsimt_outer_\number
    .set .Lsimt_open_loop, .Lsimt_outer_loop_\number
    .endm

    .macro simt_if register
    .set .Lsimt_made, .Lsimt_made + 1
    __simt_with __simt_if, .Lsimt_made, \register
    .endm

    .macro simt_else
    __simt_with __simt_else, .Lsimt_open
    .endm

    .macro simt_fi
    __simt_with __simt_fi, .Lsimt_open
    .endm

    .macro simt_loop
    .set .Lsimt_made, .Lsimt_made + 1
    __simt_with __simt_loop, .Lsimt_made
    .endm

    .macro simt_while register
    __simt_with __simt_while, .Lsimt_open_loop, \register
    .endm

    .macro simt_done
    __simt_with __simt_done, .Lsimt_open
    .endm

#endif
