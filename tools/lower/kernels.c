/* A launch passes one pointer. So a kernel's body moves into a function that takes one, and starts
 * by loading the parameters. Unlike a wrapper, that leaves no extra frame, and keeps the name. */
#include "tools/lower/passes.h"

enum { ARGUMENTS_ALIGNMENT = 256 };

static void copy_attributes(Value to, Value from, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
    LLVMRemoveEnumAttributeAtIndex(to, index, attribute_kind("memory"));
}

static void move_body(Value to, Value from)
{
    LLVMSetSubprogram(to, LLVMGetSubprogram(from));
    LLVMGlobalClearMetadata(from);
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

/* A thread may change a structure that it gets by value, so it has a copy. The optimiser removes
 * that where it is only read. */
static Value copy_structure(Value entry, Value source, Type type, unsigned alignment)
{
    Builder builder = builder_before(first_instruction(entry));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    Value copy = LLVMBuildAlloca(builder, type, "");
    LLVMSetAlignment(copy, alignment);
    LLVMBuildMemCpy(builder_before(LLVMGetNextInstruction(source)), copy, alignment, source,
                    alignment, word(size_of(LLVMGetGlobalParent(entry), type)));
    LLVMInstructionSetDebugLoc(LLVMGetNextInstruction(source), NULL);
    return copy;
}

/* A pointer to OpenCL's local memory comes as an offset, since each block has its own. */
static Value load_value(Builder builder, Module module, Value source, Type type)
{
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind ||
        LLVMGetPointerAddressSpace(type) != SHARED_SPACE)
        return LLVMBuildLoad2(builder, type, source, "");
    Value offset = LLVMBuildLoad2(builder, I32, source, "");
    Value size = LLVMBuildLoad2(builder, I32,
                                build_offset(builder, source, offsetof(LocalArgument, size)), "");
    return mark_array(builder,
                      LLVMBuildGEP2(builder, I8, dynamic_shared_memory(module), &offset, 1, ""),
                      LLVMBuildSExt(builder, size, I64, ""));
}

/* nvptx has one IR parameter for each in the source. */
static void load_parameter(Export *kernel, Value old, unsigned index)
{
    Module module = LLVMGetGlobalParent(old);
    Value parameter = LLVMGetParam(old, index), entry = kernel->value;
    LLVMAttributeRef by_value =
        LLVMGetEnumAttributeAtIndex(old, index + 1, attribute_kind("byval"));
    LLVMAttributeRef aligned = LLVMGetEnumAttributeAtIndex(old, index + 1, attribute_kind("align"));
    Type type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(parameter);
    uint64_t alignment = by_value && aligned
                             ? LLVMGetEnumAttributeValue(aligned)
                             : LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type);
    ParameterRecord place = {.offset = (kernel->record.size + alignment - 1) & -alignment,
                             .size = size_of(module, type)};
    g_array_append_val(kernel->parameters, place);
    kernel->record.size = place.offset + place.size;

    Builder builder = builder_at_start(entry);
    Value source = build_offset(builder, LLVMGetParam(entry, 0), (int64_t)place.offset);
    LLVMReplaceAllUsesWith(parameter, by_value ? copy_structure(entry, source, type, alignment)
                                               : load_value(builder, module, source, type));
}

static uint64_t architecture_of(Value function)
{
    unsigned length;
    LLVMAttributeRef cpu = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                         "target-cpu", strlen("target-cpu"));
    const char *name = cpu ? LLVMGetStringAttributeValue(cpu, &length) : "";
    return g_str_has_prefix(name, "sm_") ? g_ascii_strtoull(name + strlen("sm_"), NULL, 10) : 0;
}

static bool is_called(Value function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        if (LLVMIsACallInst(LLVMGetUser(use)) && LLVMGetCalledValue(LLVMGetUser(use)) == function)
            return true;
    }
    return false;
}

/* In OpenCL one kernel may call another, which then stays as it is and gets a wrapper after all. */
static Value wrap(Value body)
{
    Value wrapper = LLVMAddFunction(LLVMGetGlobalParent(body), "", LLVMGlobalGetValueType(body));
    unsigned count = LLVMCountParams(body);
    g_autofree Value *arguments = g_new(Value, count);
    LLVMGetParams(wrapper, arguments);
    for (unsigned i = 1; i <= count; i++)
        copy_attributes(wrapper, body, i);
    Builder builder = builder_at_end(LLVMAppendBasicBlock(wrapper, ""));
    build_call(builder, body, arguments, count);
    LLVMBuildRetVoid(builder);
    /* The wrapper has no debug information, and inlining would lose the body's. */
    LLVMRemoveEnumAttributeAtIndex(body, LLVMAttributeFunctionIndex,
                                   attribute_kind("alwaysinline"));
    add_attribute(body, LLVMAttributeFunctionIndex, "noinline", 0);
    set_name(body, g_strconcat(name_of(body), ".body", NULL));
    return wrapper;
}

static void rewrite_kernel(Program *program, Value old, uint64_t max_threads)
{
    Export *kernel = export_add(program, EXPORT_KERNEL, old);
    kernel->signature = signature_of(old);
    old = is_called(old) ? wrap(old) : old;
    Value entry = kernel->value = LLVMAddFunction(
        program->module, "", LLVMFunctionType(LLVMVoidType(), (Type[]){POINTER}, 1, false));
    kernel->record.max_threads = max_threads;
    kernel->record.architecture = architecture_of(old);
    kernel->record.size = sizeof(ArgumentHeader);
    copy_attributes(entry, old, LLVMAttributeFunctionIndex);
    move_body(entry, old);
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        load_parameter(kernel, old, i);
    add_attribute(entry, 1, "noalias", 0);
    add_attribute(entry, 1, "readonly", 0);
    add_attribute(entry, 1, "align", ARGUMENTS_ALIGNMENT);
    add_attribute(entry, 1, "dereferenceable", kernel->record.size);
    LLVMReplaceAllUsesWith(old, entry);
    LLVMDeleteFunction(old);
    set_name(entry, kernel->name);
}

/* Maps each function that has this note from clang to the note's number. */
static GHashTable *read_annotations(Module module, const char *key)
{
    enum { SUBJECT, KEY, NUMBER, PARTS };
    GHashTable *numbers = g_hash_table_new(NULL, NULL);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "nvvm.annotations"), length;
    g_autofree Value *notes = g_new(Value, count);
    LLVMGetNamedMetadataOperands(module, "nvvm.annotations", notes);
    for (unsigned i = 0; i < count; i++) {
        Value parts[PARTS];
        if (LLVMGetMDNodeNumOperands(notes[i]) != PARTS)
            continue;
        LLVMGetMDNodeOperands(notes[i], parts);
        const char *text = LLVMGetMDString(parts[KEY], &length);
        if (parts[SUBJECT] && length == strlen(key) && !memcmp(text, key, length))
            g_hash_table_insert(numbers, parts[SUBJECT],
                                GSIZE_TO_POINTER(LLVMConstIntGetZExtValue(parts[NUMBER])));
    }
    return numbers;
}

void rewrite_kernels(Program *program)
{
    g_autoptr(GHashTable) kernels = read_annotations(program->module, "kernel");
    g_autoptr(GHashTable) bounds = read_annotations(program->module, "maxntidx");
    FOR_EACH_FUNCTION (function, program->module) {
        if (g_hash_table_remove(kernels, function) && !LLVMIsDeclaration(function))
            rewrite_kernel(program, function,
                           GPOINTER_TO_SIZE(g_hash_table_lookup(bounds, function)));
    }
}
