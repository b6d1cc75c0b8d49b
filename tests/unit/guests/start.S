/* Runs main under Linux on a small stack at a known address. On a fault it writes the registers,
 * with pc in the place of x0, and then that stack to stdout. */
#define STACK_BOTTOM 0x40000000
#define STACK_SIZE 0x1000

#if __riscv_xlen == 32
#define WORD 4
#define LOAD lw
#define POINTER .word
#define CONTEXT_REGISTERS 160
#else
#define WORD 8
#define LOAD ld
#define POINTER .dword
#define CONTEXT_REGISTERS 176
#endif

    .macro system_call number, first=0, third=0, fourth=0
    li a0, \first
    li a2, \third
    li a3, \fourth
    li a7, \number
    ecall
    .endm

    .text
    .globl _start
_start:
    .option push
    .option norelax
    la gp, __global_pointer$ /* @start */
    .option pop
    li a1, STACK_SIZE
    li a4, -1
    li a5, 0
    system_call 222, STACK_BOTTOM, third=3, fourth=0x32 /* mmap */
    la a1, action
    system_call 134, 11, fourth=8 /* rt_sigaction for SIGSEGV */
    la a0, signal_stack
    li a1, 0
    li a7, 132 /* sigaltstack */
    ecall
    LOAD a0, 0(sp)
    addi a1, sp, WORD
    li sp, STACK_BOTTOM + STACK_SIZE
    call main
    system_call 93, 1 /* exit */

on_fault:
    addi a1, a2, CONTEXT_REGISTERS /* @on_fault */
    system_call 64, 1, third=32*WORD /* write */
    li a1, STACK_BOTTOM
    system_call 64, 1, third=STACK_SIZE
    system_call 93, 0

/* Calls a kernel as the guest runtime's stub seems to. */
    .globl __simt_run
    .type __simt_run, @function
__simt_run:
    .cfi_startproc
    .cfi_undefined ra
    jalr a0
    unimp
    .cfi_endproc
    .size __simt_run, . - __simt_run

    .data
    .balign 8
action:
    POINTER on_fault, 0x08000004, 0, 0 /* SA_ONSTACK | SA_SIGINFO */
signal_stack:
    POINTER signal_stack_bottom, 0, 0x4000

    .bss
signal_stack_bottom:
    .zero 0x4000
