/* Turns each piece of inline PTX into a function. A register is a 64-bit variable, and the
 * instruction op.a.b is a call of the device library's __ptx_op_a_b, whose types say how to read
 * the operands. This file knows only what is not such a call: moves, jumps, vectors and guards. */
#include <stdio.h>

#include "tools/lower/passes.h"
#include "tools/lower/ptx_parser.h"

/* Modifiers that change nothing here: hints, scopes, default rounding, and leave to be inexact. */
static const char *const ignored[] = {"aligned",  "approx", "ca",  "cg",      "const",  "cs",
                                      "cta",      "cv",     "ftz", "full",    "global", "gpu",
                                      "local",    "lu",     "nc",  "relaxed", "rn",     "sys",
                                      "volatile", "weak",   "wb",  "wt",      NULL};
static const char *const ordering[] = {"acquire", "release", "acq_rel", NULL};

enum { MAX_REGISTERS = 4096 }; /* in one asm statement */

typedef struct {
    Module module, library;
    Value site, function; /* the call of the assembly, and what takes its place */
    Builder builder;
    GHashTable *registers, *labels; /* by name */
} Translation;

/* What a statement's modifiers come to. */
typedef struct {
    GString *name; /* of the library's function */
    unsigned elements;
    bool is_shared, is_ordered;
} Opcode;

static const PtxOperand *operand_at(const PtxStatement *statement, guint index)
{
    return &g_array_index(statement->operands, PtxOperand, index);
}

static _Noreturn void refuse_statement(const Translation *t, const PtxStatement *statement)
{
    const char *operation = statement->opcode[0];
    if (g_str_has_suffix(operation, "mma") || g_str_has_suffix(operation, "matrix"))
        refuse(t->site, "the PTX instruction '%s' needs tensor cores, which rvsimt lacks",
               operation);
    refuse(t->site, "rvsimt lacks the PTX instruction '%s' with these %u operands; write it in C++",
           g_strjoinv(".", statement->opcode), statement->operands->len);
}

/* ---- Values ---- */

static Value to_bits(const Translation *t, Value value)
{
    Type type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(t->builder, value, I64, "");
    Type integer = LLVMIntType(LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(t->module), type));
    return LLVMBuildIntCast2(t->builder, LLVMBuildBitCast(t->builder, value, integer, ""), I64,
                             false, "");
}

static Value from_bits(const Translation *t, Value bits, Type type)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(t->builder, bits, type, "");
    Type integer = LLVMIntType(LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(t->module), type));
    return LLVMBuildBitCast(t->builder, LLVMBuildIntCast2(t->builder, bits, integer, false, ""),
                            type, "");
}

/* NULL if the library has no such function. */
static Value library_function(const Translation *t, const char *name)
{
    Value found = LLVMGetNamedFunction(t->library, name);
    return found ? need_function(t->module, name, LLVMGlobalGetValueType(found)) : NULL;
}

static Value declare_register(Translation *t, const char *name)
{
    LLVMBasicBlockRef block = LLVMGetInsertBlock(t->builder);
    Value variable = LLVMBuildAlloca(builder_at_start(t->function), I64, "");
    builder_at_end(block);
    g_hash_table_insert(t->registers, g_strdup(name), variable);
    return variable;
}

static Value find_register(const Translation *t, const char *name)
{
    Value variable = g_hash_table_lookup(t->registers, name);
    if (!variable)
        refuse(t->site, "inline PTX uses '%s', which the same asm statement does not declare",
               name);
    return variable;
}

static Value read_number(const Translation *t, const char *text, Type type)
{
    bool is_bit_pattern = text[0] == '0' && text[1] && strchr("fFdD", text[1]);
    if (is_bit_pattern)
        return from_bits(t, word(g_ascii_strtoull(text + 2, NULL, 16)), type);
    if (type == LLVMFloatType() || type == LLVMDoubleType())
        return LLVMConstReal(type, g_ascii_strtod(text, NULL));
    return from_bits(t, word(g_ascii_strtoull(text, NULL, 0)), type);
}

static Value read_operand(const Translation *t, const char *text, Type type)
{
    if (*text == '!' && (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || text[1] == '!'))
        refuse(t->site, "inline PTX has '%s', but only a predicate can be negated, and once", text);
    if (*text == '!')
        return LLVMBuildNot(t->builder, read_operand(t, text + 1, type), "");
    if (*text == '-' || g_ascii_isdigit(*text))
        return read_number(t, text, type);
    g_autofree char *special = g_strdelimit(g_strconcat("__ptx_", text, NULL), "%.", '_');
    Value reader = *text == '%' ? library_function(t, special) : NULL;
    return from_bits(t,
                     reader ? to_bits(t, build_call(t->builder, reader, NULL, 0))
                            : LLVMBuildLoad2(t->builder, I64, find_register(t, text), ""),
                     type);
}

static void write_operand(const Translation *t, const char *name, Value value)
{
    if (!g_str_equal(name, "_"))
        LLVMBuildStore(t->builder, to_bits(t, value), find_register(t, name));
}

/* In the shared state space, an address counts from the start of the block's memory. */
static Value read_address(const Translation *t, const PtxOperand *operand, bool is_shared,
                          uint64_t offset)
{
    Value sum = word(offset);
    for (GStrv part = operand->parts; *part; part++)
        sum = LLVMBuildAdd(t->builder, sum, read_operand(t, *part, I64), "");
    if (!is_shared)
        return from_bits(t, sum, POINTER);
    sum = from_bits(t, sum, I32);
    return build_call(t->builder, library_function(t, "__ptx_cvta_shared_u64"), &sum, 1);
}

/* ---- Instructions ---- */

static Opcode read_opcode(const PtxStatement *statement)
{
    Opcode opcode = {g_string_new("__ptx"), .elements = 1};
    bool is_conversion = g_str_equal(statement->opcode[0], "cvta");
    for (GStrv part = statement->opcode; *part; part++) {
        if (g_str_has_prefix(*part, "shared") && !is_conversion)
            opcode.is_shared = true;
        else if (g_strv_contains(ordering, *part))
            opcode.is_ordered = true;
        else if (g_str_equal(*part, "v2") || g_str_equal(*part, "v4"))
            opcode.elements = (unsigned)g_ascii_digit_value((*part)[1]);
        else if (!g_strv_contains(ignored, *part) && !strstr(*part, "::"))
            g_string_append_printf(opcode.name, "_%s", *part);
    }
    return opcode;
}

/* Of the type that ends an opcode, such as u32. */
static unsigned type_bits(const PtxStatement *statement)
{
    const char *type = statement->opcode[g_strv_length(statement->opcode) - 1];
    return *type ? (unsigned)g_ascii_strtoull(type + 1, NULL, 10) : 0;
}

/* A vector access is one call for each element. */
static void call_for_element(Translation *t, const PtxStatement *statement, const Opcode *opcode,
                             unsigned element)
{
    Value function = library_function(t, opcode->name->str);
    if (!function)
        refuse_statement(t, statement);
    guint results = LLVMGetReturnType(LLVMGlobalGetValueType(function)) != LLVMVoidType();
    unsigned count = LLVMCountParams(function), addresses = 0;
    if (statement->operands->len != results + count)
        refuse_statement(t, statement);
    for (guint i = 0; i < statement->operands->len; i++) {
        const PtxOperand *operand = operand_at(statement, i);
        if (operand->kind == OPERAND_VECTOR && g_strv_length(operand->parts) != opcode->elements)
            refuse_statement(t, statement);
    }

    g_autofree Value *arguments = g_new(Value, count);
    for (unsigned i = 0; i < count; i++) {
        const PtxOperand *operand = operand_at(statement, results + i);
        const char *text = operand->parts[operand->kind == OPERAND_VECTOR ? element : 0];
        if (operand->kind == OPERAND_ADDRESS && LLVMTypeOf(LLVMGetParam(function, i)) != POINTER)
            refuse_statement(t, statement);
        arguments[i] = operand->kind == OPERAND_ADDRESS
                           ? read_address(t, operand, opcode->is_shared && !addresses++,
                                          element * type_bits(statement) / 8)
                           : read_operand(t, text, LLVMTypeOf(LLVMGetParam(function, i)));
    }
    Value result = build_call(t->builder, function, arguments, count);
    if (!results)
        return;
    const PtxOperand *target = operand_at(statement, 0);
    write_operand(t, target->parts[target->kind == OPERAND_VECTOR ? element : 0], result);
    if (target->kind != OPERAND_PAIR)
        return;
    g_autofree char *name = g_strconcat(opcode->name->str, "_predicate", NULL);
    if (!(function = library_function(t, name)))
        refuse_statement(t, statement);
    write_operand(t, target->parts[1], build_call(t->builder, function, arguments, count));
}

static void translate_call(Translation *t, const PtxStatement *statement)
{
    Opcode opcode = read_opcode(statement);
    if (opcode.is_ordered)
        LLVMBuildFence(t->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    /* A load may overwrite the register that holds its address, so it works on a copy. */
    for (guint i = 0; opcode.elements > 1 && i < statement->operands->len; i++) {
        GStrv base = operand_at(statement, i)->parts;
        if (operand_at(statement, i)->kind == OPERAND_ADDRESS) {
            Value address = read_operand(t, *base, I64);
            LLVMBuildStore(t->builder, address, declare_register(t, *base = "<address>"));
        }
    }
    for (unsigned element = 0; element < opcode.elements; element++)
        call_for_element(t, statement, &opcode, element);
    if (opcode.is_ordered)
        LLVMBuildFence(t->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    g_string_free(opcode.name, TRUE);
}

/* Either side may be a vector, which is packed or unpacked. */
static void translate_move(Translation *t, const PtxStatement *statement)
{
    const char *type = statement->opcode[g_strv_length(statement->opcode) - 1];
    unsigned bits = g_str_equal(type, "pred") ? 1 : type_bits(statement);
    if (statement->operands->len != 2 || !bits || bits > 64 || statement->opcode[2])
        refuse_statement(t, statement);
    GStrv targets = operand_at(statement, 0)->parts, sources = operand_at(statement, 1)->parts;
    unsigned source_bits = MAX(bits / g_strv_length(sources), 1);
    unsigned target_bits = MAX(bits / g_strv_length(targets), 1);
    Type source_type = g_str_equal(type, "f32")   ? LLVMFloatType()
                       : g_str_equal(type, "f64") ? LLVMDoubleType()
                                                  : LLVMIntType(source_bits);
    Value whole = word(0);
    for (unsigned i = 0; sources[i]; i++) {
        Value part = to_bits(t, read_operand(t, sources[i], source_type));
        whole = LLVMBuildOr(t->builder, whole,
                            LLVMBuildShl(t->builder, part, word(i * source_bits), ""), "");
    }
    for (unsigned i = 0; targets[i]; i++) {
        Value part = LLVMBuildLShr(t->builder, whole, word(i * target_bits), "");
        write_operand(t, targets[i], from_bits(t, part, LLVMIntType(target_bits)));
    }
}

/* r<3> stands for r0, r1 and r2. */
static void translate_declaration(Translation *t, const PtxStatement *statement)
{
    if (g_strcmp0(statement->opcode[1], "reg"))
        refuse_statement(t, statement);
    for (guint i = 0; i < statement->operands->len; i++) {
        g_auto(GStrv) pieces = g_strsplit(operand_at(statement, i)->parts[0], "<", 2);
        if (!pieces[1])
            declare_register(t, pieces[0]);
        uint64_t count = pieces[1] ? g_ascii_strtoull(pieces[1], NULL, 10) : 0;
        if (count > MAX_REGISTERS || g_hash_table_size(t->registers) + count > MAX_REGISTERS)
            refuse(t->site, "inline PTX declares more than %d registers; declare fewer",
                   MAX_REGISTERS);
        for (uint64_t n = count; n-- > 0;) {
            g_autofree char *name = g_strdup_printf("%s%" G_GUINT64_FORMAT, pieces[0], n);
            declare_register(t, name);
        }
    }
}

/* ---- Control flow ---- */

static LLVMBasicBlockRef new_block(const Translation *t)
{
    return LLVMAppendBasicBlock(t->function, "");
}

static void go_on_in(const Translation *t, LLVMBasicBlockRef block)
{
    LLVMBuildBr(t->builder, block);
    builder_at_end(block);
}

static void translate_jump(Translation *t, const PtxStatement *statement)
{
    const char *label = statement->operands->len ? operand_at(statement, 0)->parts[0] : "";
    if (!g_hash_table_contains(t->labels, label))
        refuse(t->site, "inline PTX jumps to '%s', which is not in the same asm statement", label);
    LLVMBuildBr(t->builder, g_hash_table_lookup(t->labels, label));
    builder_at_end(new_block(t));
}

static void translate_statement(Translation *t, const PtxStatement *statement)
{
    const char *operation = statement->opcode[0];
    LLVMBasicBlockRef after = statement->guard ? new_block(t) : NULL;
    if (statement->label)
        go_on_in(t, g_hash_table_lookup(t->labels, statement->label));
    if (after) {
        LLVMBasicBlockRef guarded = LLVMInsertBasicBlock(after, "");
        LLVMBuildCondBr(t->builder, read_operand(t, statement->guard, LLVMInt1Type()), guarded,
                        after);
        builder_at_end(guarded);
    }
    if (operation)
        (!*operation                     ? translate_declaration
         : g_str_equal(operation, "mov") ? translate_move
         : g_str_equal(operation, "bra") ? translate_jump
                                         : translate_call)(t, statement);
    if (after)
        go_on_in(t, after);
}

/* ---- The asm statement ---- */

static Value declare_operand(Translation *t, unsigned number)
{
    g_autofree char *name = g_strdup_printf("$%u", number);
    return declare_register(t, name);
}

/* The constraints list the outputs, then the inputs, then the clobbers. An input whose constraint
 * is a number shares that output's register. Returns the outputs' registers. */
static GPtrArray *bind_operands(Translation *t, const char *constraints)
{
    GPtrArray *outputs = g_ptr_array_new();
    g_auto(GStrv) each = g_strsplit(constraints, ",", 0);
    for (unsigned i = 0; each[i] && each[i][0] != '~'; i++) {
        if (strchr(each[i], '*'))
            refuse(t->site,
                   "inline PTX takes its operands in registers; pass the address with \"l\"");
        Value variable = declare_operand(t, i);
        if (each[i][0] == '=') {
            g_ptr_array_add(outputs, variable);
            continue;
        }
        if (g_ascii_isdigit(each[i][0]))
            variable = outputs->pdata[g_ascii_strtoull(each[i], NULL, 10)];
        LLVMBuildStore(t->builder, to_bits(t, LLVMGetParam(t->function, i - outputs->len)),
                       variable);
    }
    return outputs;
}

static void return_outputs(const Translation *t, const GPtrArray *outputs)
{
    Type type = LLVMTypeOf(t->site);
    g_autofree Value *values = g_new(Value, outputs->len);
    for (guint i = 0; i < outputs->len; i++)
        values[i] = from_bits(t, LLVMBuildLoad2(t->builder, I64, outputs->pdata[i], ""),
                              outputs->len > 1 ? LLVMStructGetTypeAtIndex(type, i) : type);
    if (outputs->len > 1)
        LLVMBuildAggregateRet(t->builder, values, outputs->len);
    else
        LLVMBuildRet(t->builder, outputs->len ? values[0] : NULL);
}

static Value translate_assembly(Module module, Module library, Value site)
{
    size_t length;
    Value assembly = LLVMGetCalledValue(site);
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    const char *constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
    g_autoptr(GArray) statements = ptx_parse(text);
    if (!statements)
        refuse(site, "this inline assembly is not valid PTX: %s", text);

    g_autoptr(GHashTable) registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    Value function = LLVMAddFunction(module, "", LLVMGetInlineAsmFunctionType(assembly));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    Translation t = {module, library, site, function, .registers = registers, .labels = labels};
    t.builder = builder_at_end(new_block(&t));
    go_on_in(&t, new_block(&t));

    const PtxStatement *all = (PtxStatement *)statements->data;
    for (guint i = 0; i < statements->len; i++) {
        if (all[i].label && !g_hash_table_insert(labels, all[i].label, new_block(&t)))
            refuse(site, "inline PTX has the label '%s' twice; rename one", all[i].label);
    }
    g_autoptr(GPtrArray) outputs = bind_operands(&t, constraints);
    if (strstr(constraints, "~{memory}"))
        build_call(t.builder, library_function(&t, "__rvsimt_clobber_memory"), NULL, 0);
    for (guint i = 0; i < statements->len; i++)
        translate_statement(&t, &all[i]);
    return_outputs(&t, outputs);
    return function;
}

void translate_ptx(Module module, Module library)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_INSTRUCTION (call, function) {
            Value assembly = LLVMIsACallInst(call) ? LLVMGetCalledValue(call) : NULL;
            if (!LLVMIsAInlineAsm(assembly))
                continue;
            if (!g_hash_table_contains(done, assembly))
                g_hash_table_insert(done, assembly, translate_assembly(module, library, call));
            LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, g_hash_table_lookup(done, assembly));
            /* Carries pass between asm statements, through the library's memory. */
            LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex,
                                            attribute_kind("memory"));
        }
    }
}
