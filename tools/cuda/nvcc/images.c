/* Device code on its way into a host's object file, and out again for the device link. */
#include "tools/cuda/nvcc/steps.h"

/* Followed by a unit's name, in the object file that has linked its device code. */
#define LINKED_MARK "rvsimt has linked "

static void write_file(const char *path, const void *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                  &error))
        refuse("%s", error->message);
}

/* The link must not put gp to its usual use, since kernels point it at their shared memory. */
char *make_module(const GPtrArray *bitcode_files)
{
    char *object = scratch_file("device.o"), *module = scratch_file("device.elf");
    Command *lower = command_new(own_file("lower/rvsimt-lower"), "cuda", object,
                                 own_file("devlib/devlib.bc"), NULL);
    command_add_all(lower, bitcode_files);
    command_run(lower);
    command_run(command_new(sibling_command("rvsimt-cc"), "--rv64", "--module", "-Wl,--no-relax",
                            object, "-o", module, NULL));
    return module;
}

char *wrap_in_image(Image header, const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL) && !commands_are_dry())
        refuse("cannot read %s", path);
    header.size = size;
    g_autoptr(GString) image = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(image, bytes, (gssize)size);
    char *wrapped = scratch_file("image");
    write_file(wrapped, image->str, image->len);
    return wrapped;
}

/* ---- The device link ---- */

/* The archive that -lNAME stands for, or NULL if it is none in the folders of -L. */
static char *find_archive(const Request *request, const char *name)
{
    FOR_EACH_INPUT (input, request) {
        g_autofree char *path = g_strdup_printf("%s/lib%s.a", input->text + strlen("-L"), name);
        if (input->is_option && g_str_has_prefix(input->text, "-L") &&
            g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static GPtrArray *map_inputs(const Request *request)
{
    GPtrArray *files = g_ptr_array_new();
    FOR_EACH_INPUT (input, request) {
        const char *path = input->is_option ? NULL : input->text;
        if (input->is_option && g_str_has_prefix(input->text, "-l"))
            path = find_archive(request, input->text + strlen("-l"));
        /* A shared library has had its own device link. */
        GMappedFile *file = path && !g_regex_match_simple("\\.so[.0-9]*$", path, 0, 0)
                                ? g_mapped_file_new(path, FALSE, NULL)
                                : NULL;
        if (file)
            g_ptr_array_add(files, file);
    }
    return files;
}

static const char *search(GMappedFile *file, const char *from, const char *text)
{
    const char *start = g_mapped_file_get_contents(file),
               *end = start + g_mapped_file_get_length(file);
    return start ? memmem(from ?: start, (size_t)(end - (from ?: start)), text, strlen(text) + 1)
                 : NULL;
}

static bool is_linked(const GPtrArray *files, const char *unit)
{
    g_autofree char *mark = g_strconcat(LINKED_MARK, unit, NULL);
    for (guint i = 0; i < files->len; i++) {
        if (search(files->pdata[i], NULL, mark))
            return true;
    }
    return false;
}

typedef struct {
    GPtrArray *units, *bitcode_files;
    bool has_managed, has_unlinked;
} Gathered;

/* Images lie whole in objects and archives alike, so there is no need to parse either. */
static void gather(Gathered *gathered, const GPtrArray *files, GMappedFile *file)
{
    const char *end = g_mapped_file_get_contents(file) + g_mapped_file_get_length(file);
    for (const char *at = NULL; (at = search(file, at, IMAGE_BITCODE)) && at + sizeof(Image) <= end;
         at++) {
        Image header;
        memcpy(&header, at, sizeof header);
        char *unit =
            g_strcanon(g_strndup(header.unit, sizeof header.unit), G_CSET_a_2_z G_CSET_DIGITS, '_');
        if (header.size > (size_t)(end - at) - sizeof header ||
            g_ptr_array_find_with_equal_func(gathered->units, unit, g_str_equal, NULL))
            continue;
        char *path = scratch_file("unit.bc");
        write_file(path, at + sizeof header, header.size);
        g_ptr_array_add(gathered->units, unit);
        g_ptr_array_add(gathered->bitcode_files, path);
        gathered->has_managed |= header.has_managed;
        gathered->has_unlinked |= !is_linked(files, unit);
    }
}

/* Each unit's constructor calls a function of its own name, with one that registers its symbols. */
static void write_registration(GString *source, const Gathered *gathered, const char *image)
{
    g_string_append_printf(
        source,
        "__asm__(\".pushsection .nv_fatbin, \\\"a\\\"; .balign 8; image: .incbin \\\"%s\\\"; "
        ".popsection\");\n"
        "extern const char image[] __attribute__((visibility(\"hidden\")));\n"
        "static const void *wrapper[3] __attribute__((section(\"" IMAGE_SECTION
        "\"), aligned(8))) = {0, image};\n"
        "void *__cudaRegisterFatBinary(void *), __cudaRegisterFatBinaryEnd(void *);\n",
        g_strescape(g_strescape(image, NULL), NULL));
    for (guint i = 0; i < gathered->units->len; i++)
        g_string_append_printf(
            source,
            "__attribute__((used)) static const char mark%u[] = \"" LINKED_MARK "%s\";\n"
            "__attribute__((weak)) void __cudaRegisterLinkedBinary_%s(void (*add_symbols)(void "
            "*))\n"
            "{ void *binary = __cudaRegisterFatBinary(wrapper); add_symbols(binary); "
            "__cudaRegisterFatBinaryEnd(binary); }\n",
            i, (char *)gathered->units->pdata[i], (char *)gathered->units->pdata[i]);
}

bool link_device_code(const Request *request, const char *output, bool may_skip)
{
    Gathered gathered = {g_ptr_array_new(), g_ptr_array_new(), false, false};
    GPtrArray *files = map_inputs(request);
    for (guint i = 0; i < files->len; i++)
        gather(&gathered, files, files->pdata[i]);
    if (may_skip && !gathered.has_unlinked)
        return false;

    g_autoptr(GString) source = g_string_new(NULL);
    Image header = {IMAGE_MODULE, .name = "device-link", .has_managed = gathered.has_managed};
    if (gathered.units->len)
        write_registration(source, &gathered,
                           wrap_in_image(header, make_module(gathered.bitcode_files)));
    char *path = scratch_file("registration.c");
    write_file(path, source->str, source->len);
    command_run(command_new("gcc", "-fPIC", "-c", path, "-o", output, NULL));
    return true;
}
