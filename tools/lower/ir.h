/* Short forms of what every pass does with LLVM's C API. All IR lives in the global context. */
#pragma once

#include <glib.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <stdbool.h>

typedef LLVMModuleRef Module;
typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMBuilderRef Builder;

#define I8 LLVMInt8Type()
#define I32 LLVMInt32Type()
#define I64 LLVMInt64Type()
#define POINTER LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0)

/* nvptx's number for shared memory. */
enum { SHARED_SPACE = 3 };

/* The body may delete the element that it is given. */
#define FOR_EACH_IN(each, first, next)                                                             \
    for (Value each = (first), each##_next; each && (each##_next = next(each), true);              \
         each = each##_next)
#define FOR_EACH_FUNCTION(each, module)                                                            \
    FOR_EACH_IN (each, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(each, module)                                                              \
    FOR_EACH_IN (each, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_INSTRUCTION(each, function)                                                       \
    FOR_EACH_IN (each, first_instruction(function), next_instruction)

Value first_instruction(Value function);
Value next_instruction(Value instruction);

static inline Value word(uint64_t number)
{
    return LLVMConstInt(I64, number, false);
}

static inline Value function_of(Value instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static inline unsigned address_space(Value pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

const char *name_of(Value value);
void set_name(Value value, const char *name);
uint64_t size_of(Module module, Type type);

unsigned attribute_kind(const char *name);
void add_attribute(Value function, LLVMAttributeIndex index, const char *name, uint64_t value);

/* The module's function of that name, which is declared if there is none. */
Value need_function(Module module, const char *name, Type type);

/* There is one builder. These place it, and give it the instruction's source line, or none. */
Builder builder_before(Value instruction);
Builder builder_at_end(LLVMBasicBlockRef block);
Builder builder_at_start(Value function); /* after its allocas */

Value build_call(Builder builder, Value function, Value *arguments, unsigned count);
Value build_offset(Builder builder, Value pointer, int64_t bytes);
Value intrinsic(Module module, const char *name, Type *types, unsigned count);

/* Puts `value` in the place of an instruction, which is deleted. */
void replace_instruction(Value instruction, Value value);

/* The instructions that use a constant, be it through other constants. */
GPtrArray *instructions_using(Value constant);

/* Gives each function that uses a global variable an address of its own making. `make` is called
 * once per function, with the builder at its start. If it returns NULL, that function is left. */
typedef Value AddressMaker(Builder builder, Value global, void *context);
void replace_address(Value global, AddressMaker *make, void *context);

/* Ends the tool with a compiler's kind of message. `where` is an instruction, or NULL. */
G_GNUC_PRINTF(2, 3) _Noreturn void refuse(Value where, const char *format, ...);

/* For messages; the caller frees it. */
char *demangle(const char *name);
