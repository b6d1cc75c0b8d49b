/* The main thread's first stack. From sp upwards: argc, argv, the environment, the auxiliary
 * vector, then the strings that these point at. */
#include "emu/program.h"

#include <errno.h>
#include <string.h>

#include "emu/error.h"

enum {
    STACK_ALIGNMENT = 16,
    MAX_ARGUMENT_BYTES = MEMORY_MAIN_STACK_SIZE / 4, /* the share that Linux allows */
};

typedef struct {
    unsigned word_size;
    GuestAddr strings_start;
    GByteArray *words, *strings;
} Image;

static size_t strings_size(char *const *strings)
{
    size_t size = 0;
    for (; strings && *strings; strings++)
        size += strlen(*strings) + 1;
    return size;
}

static void add_word(Image *image, uint64_t value)
{
    g_byte_array_append(image->words, (const guint8 *)&value, image->word_size);
}

static void add_string_list(Image *image, char *const *strings)
{
    for (; strings && *strings; strings++) {
        add_word(image, image->strings_start + image->strings->len);
        g_byte_array_append(image->strings, (const guint8 *)*strings, strlen(*strings) + 1);
    }
    add_word(image, 0);
}

static void add_auxiliary_vector(Image *image, const Program *program)
{
    const uint64_t words[] = {AT_PAGESZ, GUEST_PAGE_SIZE, AT_ENTRY, program->entry, AT_NULL, 0};
    for (size_t index = 0; index < G_N_ELEMENTS(words); index++)
        add_word(image, words[index]);
}

bool program_build_stack(const Program *program, Memory *memory, char *const *argv,
                         char *const *envp, MainStack *stack, GError **error)
{
    GuestAddr top = memory_main_stack_top(memory), bottom = top - MEMORY_MAIN_STACK_SIZE;
    g_autoptr(GByteArray) words = g_byte_array_new(), strings = g_byte_array_new();
    Image image = {program->xlen / 8, top - strings_size(argv) - strings_size(envp), words,
                   strings};
    add_word(&image, g_strv_length((char **)argv));
    add_string_list(&image, argv);
    add_string_list(&image, envp);
    add_auxiliary_vector(&image, program);
    if (words->len + strings->len > MAX_ARGUMENT_BYTES)
        return error_set(error,
                         "the arguments and the environment take more than %d MiB; "
                         "pass the data in a file",
                         MAX_ARGUMENT_BYTES >> 20);

    bool in_ram = program->kind == PROGRAM_BARE_METAL;
    if (!memory_map(memory, bottom, top - bottom, in_ram ? ACCESS_ALL : ACCESS_READ | ACCESS_WRITE))
        return error_set(error, "the host refuses memory for the stack: %s", g_strerror(errno));

    GuestAddr sp = (image.strings_start - words->len) & -(GuestAddr)STACK_ALIGNMENT;
    memory_write(memory, sp, words->data, words->len);
    memory_write(memory, image.strings_start, strings->data, strings->len);
    *stack = (MainStack){.bottom = bottom, .top = top, .sp = sp, .argv = sp + image.word_size};
    return true;
}
