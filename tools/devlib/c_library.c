/* printf, malloc and assert, on the guest runtime's. */
#include <stdarg.h>
#include <stddef.h>

#include "emu/base/abi.h"
#include "tools/devlib/devlib.h"

int vsnprintf(char *text, size_t size, const char *format, va_list arguments);
long write(int fd, const void *bytes, size_t size);
void *aligned_alloc(size_t alignment, size_t size);
void free(void *block);

/* CUDA's printf returns this, and not the length of the text. */
static int count_arguments(const char *format)
{
    int count = 0;
    for (; *format; format++) {
        if (*format == '%' && format[1] == '%')
            format++;
        else
            count += *format == '%';
    }
    return count;
}

/* As on a GPU, each call's text stays whole, and the lanes of one call print in their order. */
OUT_OF_LINE int __rvsimt_printf(const char *format, ...)
{
    if (!format)
        return -1;
    char usual[512];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    char *text = length < (int)sizeof usual ? usual : aligned_alloc(16, (size_t)length + 1);
    if (!text || length < 0)
        return -2;
    if (text != usual) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    write(1, text, (size_t)length);
    if (text != usual)
        free(text);
    return count_arguments(format);
}

/* Each module has a C library of its own. The runtime copies this from the first to the others, so
 * that one module may free what another has allocated. */
struct {
    void *(*allocate)(size_t alignment, size_t size);
    void (*release)(void *block);
} __rvsimt_heap = {aligned_alloc, free};

DEFINE(void *, __rvsimt_malloc, (size_t size), __rvsimt_heap.allocate(16, size))
DEFINE(void, __rvsimt_free, (void *block), __rvsimt_heap.release(block))

PRIMITIVE void __rvsimt_assert_fail(const char *expression, const char *file, unsigned line)
{
    register const char *a0 __asm__("a0") = expression, *a1 __asm__("a1") = file;
    register u64 a2 __asm__("a2") = line, a7 __asm__("a7") = RVSIMT_SYS_ASSERT;
    __asm__ volatile("ecall" : : "r"(a0), "r"(a1), "r"(a2), "r"(a7) : "memory");
    __builtin_trap();
}
