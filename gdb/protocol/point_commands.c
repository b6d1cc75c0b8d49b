/* Inserting and removing breakpoints and watchpoints. */
#include "gdb/protocol/stub.h"

static bool scan_point(Scanner *arguments, GdbPoint *point)
{
    uint64_t kind;
    bool valid = scan_number(arguments, &kind) && kind <= GDB_POINT_ACCESS &&
                 scan_text(arguments, ",") && scan_pair(arguments, &point->address, &point->size);
    point->kind = valid ? (GdbPointKind)kind : GDB_POINT_BREAK;
    return valid;
}

/* Each is X, a length, a comma and the bytes. gdb puts a semicolon before the first only. */
static bool scan_conditions(Scanner *arguments, GPtrArray *conditions)
{
    while (scan_text(arguments, ";X") || (conditions->len && scan_text(arguments, "X"))) {
        uint64_t size;
        if (!scan_number(arguments, &size) || !scan_text(arguments, ","))
            return false;
        GByteArray *code = g_byte_array_new();
        scan_hex_bytes(arguments, code);
        bool complete = code->len == size;
        g_ptr_array_add(conditions, g_byte_array_free_to_bytes(code));
        if (!complete)
            return false;
    }
    return scan_end(arguments);
}

Reply command_insert_point(GdbStub *stub, Scanner *arguments)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    GdbPoint point;
    if (!scan_point(arguments, &point) || !scan_conditions(arguments, conditions))
        return REPLY_MALFORMED;
    return reply_status(stub->callbacks->insert_point(stub->target, point, conditions));
}

Reply command_remove_point(GdbStub *stub, Scanner *arguments)
{
    GdbPoint point;
    if (!scan_point(arguments, &point) || !scan_end(arguments))
        return REPLY_MALFORMED;
    return reply_status(stub->callbacks->remove_point(stub->target, point));
}
