/* The names that the host may use, and the table in which a runtime finds them. */
#include "tools/lower/passes.h"

/* Holds the exports' addresses, so that the optimiser leaves them as they are. */
#define KEEPER "__rvsimt_keeper"

#define WORDS(structure) (sizeof(structure) / sizeof(uint64_t))
#define WORD_OF(member) (offsetof(ExportRecord, member) / sizeof(uint64_t))

Export *export_add(Program *program, ExportKind kind, Value value)
{
    Export *export = g_new(Export, 1);
    *export = (Export){.name = g_strdup(name_of(value)),
                       .value = value,
                       .record.kind = kind,
                       .parameters = g_array_new(FALSE, FALSE, sizeof(ParameterRecord))};
    g_ptr_array_add(program->exports, export);
    return export;
}

void export_variables(Program *program)
{
    FOR_EACH_GLOBAL (global, program->module) {
        if (!LLVMIsDeclaration(global) && LLVMIsExternallyInitialized(global) &&
            address_space(global) != SHARED_SPACE)
            export_add(program, EXPORT_VARIABLE, global)->record.size =
                size_of(program->module, LLVMGlobalGetValueType(global));
    }
}

void export_library_state(Program *program)
{
    Value heap = LLVMGetNamedGlobal(program->module, HEAP_EXPORT);
    if (heap)
        export_add(program, EXPORT_VARIABLE, heap)->record.size =
            size_of(program->module, LLVMGlobalGetValueType(heap));
}

static Value address_of(Value global)
{
    return global ? LLVMConstPtrToInt(global, I64) : word(0);
}

static Value add_constant(Module module, const char *name, Value value)
{
    Value global = LLVMAddGlobal(module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, *name ? LLVMExternalLinkage : LLVMPrivateLinkage);
    return global;
}

static Value add_text(Module module, const char *text)
{
    return text ? add_constant(module, "", LLVMConstString(text, (unsigned)strlen(text), false))
                : NULL;
}

static Value add_words(Module module, const char *name, GPtrArray *words)
{
    return add_constant(module, name, LLVMConstArray2(I64, (Value *)words->pdata, words->len));
}

static void hide(Value definition)
{
    if (LLVMIsDeclaration(definition))
        return;
    LLVMSetComdat(definition, NULL);
    if (LLVMGetLinkage(definition) != LLVMPrivateLinkage)
        LLVMSetLinkage(definition, LLVMInternalLinkage);
}

void keep_only_exports(Program *program)
{
    Module module = program->module;
    FOR_EACH_FUNCTION (function, module)
        hide(function);
    FOR_EACH_GLOBAL (global, module) {
        if (g_str_has_prefix(name_of(global), "llvm.") || g_str_equal(name_of(global), KEEPER))
            LLVMDeleteGlobal(global);
        else
            hide(global);
    }
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();
    for (guint i = 0; i < program->exports->len; i++) {
        const Export *export = program->exports->pdata[i];
        g_ptr_array_add(addresses, address_of(export->value));
        g_ptr_array_add(addresses, address_of(export->initial));
    }
    add_words(module, KEEPER, addresses);
    run_passes(module, "globaldce");
}

static void append_words(GPtrArray *words, const void *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(words, word(((const uint64_t *)numbers)[i]));
}

static void append_record(Module module, GPtrArray *table, Export *export)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    export->record.parameter_count = export->parameters->len;
    append_words(parameters, export->parameters->data,
                 export->parameters->len * WORDS(ParameterRecord));
    append_words(table, &export->record, WORDS(ExportRecord));

    Value *record = (Value *)table->pdata + table->len - WORDS(ExportRecord);
    record[WORD_OF(name)] = address_of(add_text(module, export->name));
    record[WORD_OF(signature)] = address_of(add_text(module, export->signature));
    record[WORD_OF(address)] = address_of(export->value);
    record[WORD_OF(initial)] = address_of(export->initial);
    record[WORD_OF(parameters)] = address_of(add_words(module, "", parameters));
}

void write_export_table(Program *program)
{
    g_autoptr(GPtrArray) table = g_ptr_array_new();
    for (guint i = 0; i < program->exports->len; i++)
        append_record(program->module, table, program->exports->pdata[i]);
    append_words(table, &(ExportRecord){0}, WORDS(ExportRecord));
    add_words(program->module, EXPORTS_SYMBOL, table);
    LLVMDeleteGlobal(LLVMGetNamedGlobal(program->module, KEEPER));
}
