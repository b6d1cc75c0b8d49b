/* A position-independent Linux program that needs no library, and reads through a null pointer. */
__asm__(".pushsection .note.ABI-tag, \"a\", @note\n"
        ".balign 4\n"
        ".long 4, 16, 1\n"
        ".asciz \"GNU\"\n"
        ".long 0, 4, 15, 0\n"
        ".popsection");

static int *volatile pointer;
static volatile int answer = 42;

static __attribute__((noinline)) int follow(void)
{
    return *pointer; /* null */
}

void _start(void)
{
    register int status __asm__("a0") = follow() + answer; /* call */
    __asm__ volatile("li a7, 93\necall" : : "r"(status));
}
