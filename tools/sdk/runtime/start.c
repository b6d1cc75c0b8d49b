/* From the entry point to main, and from main to exit. */
#include "runtime.h"
#include "stream.h"
#include "syscall.h"

#include <simt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv, char **envp);

extern Hook *const __preinit_array_start[] OPTIONAL, *const __preinit_array_end[] OPTIONAL;
extern Hook *const __init_array_start[] OPTIONAL, *const __init_array_end[] OPTIONAL;

/* The linker script gives these numbers as addresses. */
extern char __tdata_source[], __tdata_size[], __tls_size[], __tls_align[];

/* Weak so that the compiler reads it from memory: code linked high cannot form such addresses. */
__attribute__((weak)) const TlsLayout __simt_tls = {
    .image = __tdata_source,
    .image_size = (size_t)__tdata_size,
    .size = (size_t)__tls_size,
    .alignment = (size_t)__tls_align,
};

static void set_up_tls(char *space)
{
    char *tls = (char *)align_up((uintptr_t)space, __simt_tls.alignment);

    memcpy(tls, __simt_tls.image, __simt_tls.image_size);
    memset(tls + __simt_tls.image_size, 0, __simt_tls.size - __simt_tls.image_size);
    __asm__ volatile("mv tp, %0" : : "r"(tls) : "memory");
}

/* picolibc's own wants different symbols from version to version, and runs nothing without them. */
REPLACEABLE void __libc_init_array(void)
{
    for (Hook *const *hook = __preinit_array_start; hook != __preinit_array_end; hook++)
        (*hook)();
    for (Hook *const *hook = __init_array_start; hook != __init_array_end; hook++)
        (*hook)();
}

static _Noreturn void run_main_thread(char **argv)
{
    int argc = 0;

    while (argv[argc])
        argc++;
    environ = argv + argc + 1;
    __libc_init_array();
    exit(main(argc, argv, environ));
}

/* Every thread runs main. The first runs the constructors, and the last out the destructors. */
static _Noreturn void run_boot_thread(void)
{
    static unsigned finished;
    char *no_arguments[] = {NULL};

    if (simt_global_id() == 0) {
        __libc_init_array();
        __simt_in_kernel = true;
    }
    simt_barrier();

    int status = main(0, no_arguments, environ);

    if (__atomic_add_fetch(&finished, 1, __ATOMIC_ACQ_REL) == simt_global_size()) {
        __simt_lines_finish();
        __simt_in_kernel = false;
        __simt_exit_ends_thread = true;
        exit(status);
    }
    SYSCALL(EXIT, status);
    __builtin_unreachable();
}

_Noreturn void __simt_start(char **argv)
{
    set_up_tls(__builtin_alloca(__simt_tls.size + __simt_tls.alignment));
    if (argv)
        run_main_thread(argv);
    run_boot_thread();
}
