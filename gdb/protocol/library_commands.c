/* The list of libraries, and their files. Those come from the target's memory, so it does not
 * matter whether they were ever on a disk; and gdb can open nothing else. A library's id is also
 * its file descriptor. */
#include <inttypes.h>

#include "emu/base/text.h"
#include "gdb/protocol/stub.h"

/* The protocol has error numbers of its own. */
#define NO_SUCH_FILE "F-1,2"
#define BAD_DESCRIPTOR "F-1,9"

/* NULL if the target never has any. */
static GArray *list_libraries(GdbStub *stub)
{
    g_autoptr(GArray) libraries = g_array_new(FALSE, FALSE, sizeof(GdbLibrary));
    bool listed =
        stub->callbacks->list_libraries && stub->callbacks->list_libraries(stub->target, libraries);
    return listed ? g_steal_pointer(&libraries) : NULL;
}

bool stub_has_libraries(GdbStub *stub)
{
    g_autoptr(GArray) libraries = list_libraries(stub);
    return libraries != NULL;
}

static bool is_plain_text(const char *name)
{
    g_autofree char *printable = text_printable(name);
    return g_str_equal(name, printable);
}

/* gdb tells libraries apart by name, and asks the target only for those with absolute names. */
static char *name_of(const GdbLibrary *library)
{
    if (library->is_on_disk && g_path_is_absolute(library->path) && is_plain_text(library->path))
        return g_strdup(library->path);
    g_autofree char *base = g_path_get_basename(library->path);
    g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.", '_');
    return g_strdup_printf("/modules/%" PRIu64 "/%.200s", library->id, base);
}

Reply command_read_libraries(GdbStub *stub, Scanner *arguments)
{
    g_autoptr(GArray) libraries = list_libraries(stub);
    g_autoptr(GString) xml = g_string_new("<library-list>\n");
    for (guint i = 0; libraries && i < libraries->len; i++) {
        const GdbLibrary *library = &g_array_index(libraries, GdbLibrary, i);
        g_autofree char *path = name_of(library), *name = g_markup_escape_text(path, -1);
        g_string_append_printf(
            xml, "<library name=\"%s\"><segment address=\"0x%" PRIx64 "\"/></library>\n", name,
            library->address);
    }
    return reply_part(stub, arguments, g_string_append(xml, "</library-list>\n")->str);
}

Reply command_open_file(GdbStub *stub, Scanner *arguments)
{
    g_autoptr(GArray) libraries = list_libraries(stub);
    g_autofree char *wanted = scan_hex_string(arguments);
    uint64_t flags, mode;
    if (!libraries) /* so gdb looks for files on its own disk */
        return REPLY_WRITTEN;
    if (!wanted || !scan_text(arguments, ",") || !scan_pair(arguments, &flags, &mode))
        return REPLY_MALFORMED;
    g_string_assign(stub->reply, NO_SUCH_FILE);
    for (guint i = 0; i < libraries->len && flags == 0; i++) { /* 0 is read-only */
        const GdbLibrary *library = &g_array_index(libraries, GdbLibrary, i);
        g_autofree char *name = name_of(library);
        if (g_str_equal(name, wanted))
            g_string_printf(stub->reply, "F%" PRIx64, library->id);
    }
    return REPLY_WRITTEN;
}

Reply command_read_file(GdbStub *stub, Scanner *arguments)
{
    g_autoptr(GArray) libraries = list_libraries(stub);
    uint64_t id, size, offset;
    if (!scan_number(arguments, &id) || !scan_text(arguments, ",") ||
        !scan_pair(arguments, &size, &offset) || !scan_end(arguments))
        return REPLY_MALFORMED;
    g_string_assign(stub->reply, BAD_DESCRIPTOR);
    for (guint i = 0; libraries && i < libraries->len; i++) {
        const GdbLibrary *library = &g_array_index(libraries, GdbLibrary, i);
        if (library->id != id)
            continue;
        offset = MIN(offset, library->size);
        size =
            MIN(MIN(size, library->size - offset), GDB_PACKET_SIZE / 2 - 16); /* escaped, it fits */
        g_string_printf(stub->reply, "F%" PRIx64 ";", size);
        g_string_append_len(stub->reply, library->bytes + offset, (gssize)size);
    }
    return REPLY_WRITTEN;
}

Reply command_close_file(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    g_string_assign(stub->reply, "F0");
    return REPLY_WRITTEN;
}
