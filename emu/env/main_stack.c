#include "emu/env/main_stack.h"

#include <string.h>
#include <unistd.h>

#include "emu/base/error.h"
#include "emu/memory/space.h"

enum {
    STACK_ALIGNMENT = 16,
    MAX_ARGUMENT_BYTES = MEMORY_MAIN_STACK_SIZE / 4, /* the share that Linux allows */
};

typedef struct {
    unsigned word_size;
    GuestAddr strings_start;
    GByteArray *words, *strings;
} StackImage;

static size_t strings_size(char *const *strings)
{
    size_t size = 0;
    for (; strings && *strings; strings++)
        size += strlen(*strings) + 1;
    return size;
}

static void add_word(StackImage *image, uint64_t value)
{
    g_byte_array_append(image->words, (const guint8 *)&value, image->word_size);
}

static void add_string_list(StackImage *image, char *const *strings)
{
    for (; strings && *strings; strings++) {
        add_word(image, image->strings_start + image->strings->len);
        g_byte_array_append(image->strings, (const guint8 *)*strings, strlen(*strings) + 1);
    }
    add_word(image, 0);
}

/* The bytes that should be random are not, so that a run repeats. */
static void add_auxiliary_vector(StackImage *image, const Program *program, const Isa *isa,
                                 const Program *interpreter, GuestAddr random_bytes)
{
    const uint64_t entries[][2] = {
        {AT_PAGESZ, GUEST_PAGE_SIZE},
        {AT_ENTRY, program->entry},
        {AT_BASE, interpreter ? interpreter->load_bias : 0},
        {AT_PHDR, program->headers},
        {AT_PHENT, program->xlen == 32 ? sizeof(Elf32_Phdr) : sizeof(Elf64_Phdr)},
        {AT_PHNUM, program->header_count},
        {AT_HWCAP, isa_letters(isa)},
        {AT_CLKTCK, 100},
        {AT_UID, getuid()},
        {AT_EUID, getuid()},
        {AT_GID, getgid()},
        {AT_EGID, getgid()},
        {AT_SECURE, 0},
        {AT_RANDOM, random_bytes},
        {AT_EXECFN, image->strings_start},
        {AT_NULL, 0},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(entries); index++) {
        add_word(image, entries[index][0]);
        add_word(image, entries[index][1]);
    }
}

bool main_stack_build(const Program *program, const Isa *isa, Memory *memory,
                      const MainThreadSetup *setup, MainStack *stack, GError **error)
{
    char *const *argv = setup->argv, *const *envp = setup->envp;
    static const char random_bytes[] = "rvsimt, no dice";
    GuestAddr top = memory_main_stack_top(memory), bottom = top - MEMORY_MAIN_STACK_SIZE;
    g_autoptr(GByteArray) words = g_byte_array_new(), strings = g_byte_array_new();
    StackImage image = {program->xlen / 8,
                        top - strings_size(argv) - strings_size(envp) - sizeof random_bytes, words,
                        strings};
    add_word(&image, g_strv_length((char **)argv));
    add_string_list(&image, argv);
    add_string_list(&image, envp);
    add_auxiliary_vector(&image, program, isa, setup->interpreter, top - sizeof random_bytes);
    g_byte_array_append(strings, (const guint8 *)random_bytes, sizeof random_bytes);
    if (words->len + strings->len > MAX_ARGUMENT_BYTES)
        return error_set(error, ERROR_ARGUMENT,
                         "the arguments and the environment take more than %d MiB; "
                         "pass the data in a file",
                         MAX_ARGUMENT_BYTES >> 20);

    if (!memory_map(memory, bottom, top - bottom, setup->stack_permissions))
        return space_refuse(error, "the program's stack");

    GuestAddr sp = (image.strings_start - words->len) & -(GuestAddr)STACK_ALIGNMENT;
    memory_write(memory, sp, words->data, words->len);
    memory_write(memory, image.strings_start, strings->data, strings->len);
    *stack = (MainStack){.bottom = bottom, .top = top, .sp = sp, .argv = sp + image.word_size};
    return true;
}
