/* The layout of a program from rvsimt-cc:
 *
 *     unmapped | code, constants | gap | writable code | gap | data, bss | heap ...
 *
 * A gap of a page makes the linker start a new segment, with permissions of its own. */
OUTPUT_ARCH(riscv)
ENTRY(_start)

SECTIONS
{
    . = SEGMENT_START("text-segment", 0x10000) + SIZEOF_HEADERS;

    .note.rvsimt : { KEEP(*(.note.rvsimt)) }
    .note.gnu.build-id : { *(.note.gnu.build-id) }

    /* The lowest address runs first, so the cold parts that gcc moves out of a function must lie
     * below the place where they rejoin it. The runtime is the first input but goes last, so that
     * -Ttext gives the address of the user's code. */
    .text : {
        KEEP(*(.init .text.init))
        EXCLUDE_FILE(*/runtime-*lp*.o) *(.text.unlikely .text.unlikely.*)
        INPUT_SECTION_FLAGS(!SHF_WRITE) EXCLUDE_FILE(*/runtime-*lp*.o) *(.text .text.*)
        INPUT_SECTION_FLAGS(!SHF_WRITE) *(.text .text.*)
    }
    PROVIDE(etext = .);

    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .eh_frame : { KEEP(*(.eh_frame)) }

    . = ALIGN(CONSTANT(MAXPAGESIZE)) + 2 * CONSTANT(MAXPAGESIZE);
    .writable_text : { INPUT_SECTION_FLAGS(SHF_WRITE & SHF_EXECINSTR) *(*) }
    . = ALIGN(CONSTANT(MAXPAGESIZE)) + 2 * CONSTANT(MAXPAGESIZE);

    /* The image that every thread's thread-local storage is copied from; nobody's tp points here.
     * The symbols have picolibc's names, so a script written for picolibc serves too. */
    .tdata : { *(.tdata .tdata.*) }
    .tbss : { *(.tbss .tbss.* .tcommon) }
    __tdata_source = ADDR(.tdata);
    __tdata_size = SIZEOF(.tdata);
    __tbss_offset = ABSOLUTE(ADDR(.tbss)) - ABSOLUTE(ADDR(.tdata));
    __tbss_size = SIZEOF(.tbss);
    __tls_size = __tbss_offset + __tbss_size;
    __tls_align = MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));

    .preinit_array : ALIGN(8) {
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
    }
    .init_array : ALIGN(8) {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
    }
    .fini_array : ALIGN(8) {
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        __fini_array_end = .;
    }

    .data : { *(.data .data.*) }
    .got : { *(.got.plt .got) }

    /* Small objects lie together, within reach of gp. */
    .sdata : {
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
    }
    PROVIDE(edata = .);

    PROVIDE(__bss_start = .);
    .bss : {
        /* A device clears the runtime's locks when it drops a launch. */
        . = ALIGN(4);
        __simt_locks_start = .;
        *(.sbss.__simt_locks)
        __simt_locks_end = .;
        *(.sbss .sbss.* .scommon)
        *(.bss .bss.* COMMON)
    }
    PROVIDE(_end = .);
    PROVIDE(end = .);
}
