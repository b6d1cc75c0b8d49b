/* Follows simt.ld under rvsimt-cc --module. The host may ask for any kernel or variable by name, so
 * all that the user's own objects hold is kept. simt.ld has placed those sections already, and this
 * one stays empty. */
EXTERN(__simt_kernel_return)

SECTIONS
{
    .kept : {
        KEEP(EXCLUDE_FILE(*/runtime-*lp*.o */crt0-*lp*.o *.a:*)
             *(.text .text.* .rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*
               .sbss .sbss.* .bss .bss.* COMMON))
    }
}
