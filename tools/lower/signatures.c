/* What clGetKernelInfo and its kin tell of a kernel, from the notes that clang hangs on it. */
#include "tools/lower/passes.h"

/* Empty if the kernel has no such note. */
static GPtrArray *read_note(Value kernel, const char *name)
{
    GPtrArray *parts = g_ptr_array_new();
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) !=
            LLVMGetMDKindID(name, (unsigned)strlen(name)))
            continue;
        Value note = LLVMMetadataAsValue(LLVMGetGlobalContext(),
                                         LLVMValueMetadataEntriesGetMetadata(entries, i));
        g_ptr_array_set_size(parts, (gint)LLVMGetMDNodeNumOperands(note));
        LLVMGetMDNodeOperands(note, (Value *)parts->pdata);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return parts;
}

static uint64_t number_in(Value kernel, const char *note, guint index)
{
    g_autoptr(GPtrArray) parts = read_note(kernel, note);
    return index < parts->len ? LLVMConstIntGetZExtValue(parts->pdata[index]) : 0;
}

static GVariant *text_in(Value kernel, const char *note, guint index)
{
    unsigned length = 0;
    g_autoptr(GPtrArray) parts = read_note(kernel, note);
    const char *text = index < parts->len ? LLVMGetMDString(parts->pdata[index], &length) : NULL;
    return g_variant_new_take_string(g_strndup(text ?: "", length));
}

static void append_sizes(GString *attributes, Value kernel, const char *name)
{
    if (number_in(kernel, name, 0))
        g_string_append_printf(
            attributes, "%s(%u,%u,%u) ", name, (unsigned)number_in(kernel, name, 0),
            (unsigned)number_in(kernel, name, 1), (unsigned)number_in(kernel, name, 2));
}

static const char *scalar_name(Type type)
{
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return type == LLVMDoubleType() ? "double" : "float";
    unsigned bits = LLVMGetIntTypeWidth(type);
    return bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
}

/* The note has a value of the type, and says whether that is signed. */
static void append_type_hint(GString *attributes, Value kernel)
{
    g_autoptr(GPtrArray) hint = read_note(kernel, "vec_type_hint");
    if (!hint->len)
        return;
    Type type = LLVMTypeOf(hint->pdata[0]);
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    Type scalar = is_vector ? LLVMGetElementType(type) : type;
    bool is_unsigned = LLVMGetTypeKind(scalar) == LLVMIntegerTypeKind && LLVMIsNull(hint->pdata[1]);
    g_string_append_printf(attributes, "vec_type_hint(%s%s%.0u)", is_unsigned ? "u" : "",
                           scalar_name(scalar), is_vector ? LLVMGetVectorSize(type) : 0);
}

char *signature_of(Value kernel)
{
    static const char required[] = "reqd_work_group_size";
    if (!LLVMGetNamedMetadata(LLVMGetGlobalParent(kernel), "opencl.ocl.version",
                              strlen("opencl.ocl.version")))
        return NULL;
    g_autoptr(GString) attributes = g_string_new(NULL);
    append_sizes(attributes, kernel, required);
    append_sizes(attributes, kernel, "work_group_size_hint");
    append_type_hint(attributes, kernel);

    GVariantBuilder parameters = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(usss)"));
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        g_variant_builder_add(
            &parameters, "(u@s@s@s)", (unsigned)number_in(kernel, "kernel_arg_addr_space", i),
            text_in(kernel, "kernel_arg_name", i), text_in(kernel, "kernel_arg_type", i),
            text_in(kernel, "kernel_arg_type_qual", i));
    g_autoptr(GVariant) signature =
        g_variant_new(SIGNATURE_TYPE, g_strchomp(attributes->str), number_in(kernel, required, 0),
                      number_in(kernel, required, 1), number_in(kernel, required, 2), &parameters);
    return g_variant_print(signature, false);
}
