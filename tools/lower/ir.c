#include "tools/lower/ir.h"

#include <stdio.h>

static Value first_from(LLVMBasicBlockRef block)
{
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

Value first_instruction(Value function)
{
    return first_from(LLVMGetFirstBasicBlock(function));
}

Value next_instruction(Value instruction)
{
    return LLVMGetNextInstruction(instruction)
               ?: first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

const char *name_of(Value value)
{
    return LLVMGetValueName2(value, &(size_t){0});
}

void set_name(Value value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

uint64_t size_of(Module module, Type type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void add_attribute(Value function, LLVMAttributeIndex index, const char *name, uint64_t value)
{
    LLVMAddAttributeAtIndex(
        function, index,
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), attribute_kind(name), value));
}

Value need_function(Module module, const char *name, Type type)
{
    return LLVMGetNamedFunction(module, name) ?: LLVMAddFunction(module, name, type);
}

/* ---- Building ---- */

static Builder the_builder(LLVMMetadataRef location)
{
    static Builder builder;
    builder = builder ?: LLVMCreateBuilder();
    LLVMSetCurrentDebugLocation2(builder, location);
    return builder;
}

Builder builder_before(Value instruction)
{
    LLVMPositionBuilderBefore(the_builder(NULL), instruction);
    return the_builder(LLVMInstructionGetDebugLoc(instruction));
}

Builder builder_at_end(LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(the_builder(NULL), block);
    return the_builder(NULL);
}

Builder builder_at_start(Value function)
{
    Value first = first_instruction(function);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(the_builder(NULL), first);
    return the_builder(NULL);
}

Value build_call(Builder builder, Value function, Value *arguments, unsigned count)
{
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count,
                          "");
}

Value build_offset(Builder builder, Value pointer, int64_t bytes)
{
    return LLVMBuildGEP2(builder, I8, pointer, (Value[]){word((uint64_t)bytes)}, 1, "");
}

Value intrinsic(Module module, const char *name, Type *types, unsigned count)
{
    return LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), types,
                                       count);
}

void replace_instruction(Value instruction, Value value)
{
    LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

/* ---- Addresses that are known only at run time ---- */

static void collect_users(Value constant, GPtrArray *found)
{
    for (LLVMUseRef use = LLVMGetFirstUse(constant); use; use = LLVMGetNextUse(use)) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            g_ptr_array_add(found, user);
        else if (!LLVMIsAGlobalValue(user))
            collect_users(user, found);
    }
}

GPtrArray *instructions_using(Value constant)
{
    GPtrArray *found = g_ptr_array_new();
    collect_users(constant, found);
    return found;
}

static Value rebuild(Builder builder, Value constant, Value *operands, unsigned count)
{
    if (!LLVMIsAConstantExpr(constant)) {
        Value aggregate = LLVMGetPoison(LLVMTypeOf(constant));
        for (unsigned i = 0; i < count; i++)
            aggregate = LLVMIsAConstantVector(constant)
                            ? LLVMBuildInsertElement(builder, aggregate, operands[i], word(i), "")
                            : LLVMBuildInsertValue(builder, aggregate, operands[i], i, "");
        return aggregate;
    }
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands[0],
                             operands + 1, count - 1, "");
    return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(constant), "")
                      : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

/* A constant cannot hold a computed address, so one that holds `global` becomes instructions. */
static Value substitute(Builder builder, Value value, Value global, Value address)
{
    if (value == global)
        return address;
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value))
        return value;
    unsigned count = (unsigned)LLVMGetNumOperands(value);
    g_autofree Value *operands = g_new(Value, count);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        operands[i] = substitute(builder, LLVMGetOperand(value, i), global, address);
        changed |= operands[i] != LLVMGetOperand(value, i);
    }
    return changed ? rebuild(builder, value, operands, count) : value;
}

static void replace_in_function(Value function, Value global, AddressMaker *make, void *context)
{
    Builder builder = builder_at_start(function);
    Value address = make(builder, global, context);
    if (!address)
        return;
    /* A phi node must have one value for a block that it lists twice. */
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH_INSTRUCTION (instruction, function) {
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            Value operand = LLVMGetOperand(instruction, i);
            if (!LLVMIsAConstant(operand))
                continue;
            if (!g_hash_table_contains(done, operand))
                g_hash_table_insert(done, operand, substitute(builder, operand, global, address));
            LLVMSetOperand(instruction, i, g_hash_table_lookup(done, operand));
        }
    }
}

void replace_address(Value global, AddressMaker *make, void *context)
{
    g_autoptr(GPtrArray) users = instructions_using(global);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < users->len; i++) {
        if (g_hash_table_add(seen, function_of(users->pdata[i])))
            replace_in_function(function_of(users->pdata[i]), global, make, context);
    }
}

/* ---- Messages ---- */

void refuse(Value where, const char *format, ...)
{
    unsigned length = 0;
    const char *file = where ? LLVMGetDebugLocFilename(where, &length) : NULL;
    if (length)
        fprintf(stderr, "%.*s:%u: ", (int)length, file, LLVMGetDebugLocLine(where));
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "error: %s\n", g_strdup_vprintf(format, arguments));
    va_end(arguments);
    exit(EXIT_FAILURE);
}

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

char *demangle(const char *name)
{
    char *plain = g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    return plain ?: g_strdup(name);
}
