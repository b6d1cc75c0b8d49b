/* Places shared variables. A kernel points gp into its block's memory, with the static variables
 * below it and the dynamic memory above. So each variable has one offset for all kernels, and those
 * that no kernel has in common overlap. */
#include <dwarf.h>

#include "emu/base/abi.h"
#include "tools/lower/passes.h"

enum { GP = 3, LEAST_ALIGNMENT = 16 };

#define DYNAMIC_SHARED "__rvsimt_dynamic_shared"

Value dynamic_shared_memory(Module module)
{
    Value memory = LLVMGetNamedGlobal(module, DYNAMIC_SHARED)
                       ?: LLVMAddGlobalInAddressSpace(module, LLVMArrayType2(I8, 0), DYNAMIC_SHARED,
                                                      SHARED_SPACE);
    LLVMSetAlignment(memory, LEAST_ALIGNMENT);
    return memory;
}

void protect_shared_variables(Module module)
{
    FOR_EACH_GLOBAL (variable, module) {
        if (address_space(variable) != SHARED_SPACE)
            continue;
        /* All extern arrays are one and the same, which the optimiser must see. */
        if (LLVMIsDeclaration(variable) && !g_str_equal(name_of(variable), DYNAMIC_SHARED)) {
            LLVMReplaceAllUsesWith(variable, dynamic_shared_memory(module));
            continue;
        }
        LLVMSetLinkage(variable, LLVMExternalLinkage);
    }
}

static Value gp_name(void)
{
    LLVMContextRef context = LLVMGetGlobalContext();
    LLVMMetadataRef name = LLVMMDStringInContext2(context, "gp", strlen("gp"));
    return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &name, 1));
}

static bool is_array(Value variable)
{
    return !LLVMIsDeclaration(variable) &&
           LLVMGetTypeKind(LLVMGlobalGetValueType(variable)) == LLVMArrayTypeKind;
}

static Value address_from_gp(Builder builder, Value variable, void *offset)
{
    Value read = intrinsic(LLVMGetGlobalParent(variable), "llvm.read_register", (Type[]){I64}, 1);
    Value gp = build_call(builder, read, (Value[]){gp_name()}, 1);
    Value address = build_offset(builder, LLVMBuildIntToPtr(builder, gp, LLVMTypeOf(variable), ""),
                                 *(int64_t *)offset);
    uint64_t size = size_of(LLVMGetGlobalParent(variable), LLVMGlobalGetValueType(variable));
    return is_array(variable) ? mark_array(builder, address, word(size)) : address;
}

static GPtrArray *kernels_using(Program *program, Value variable)
{
    GPtrArray *kernels = g_ptr_array_new();
    g_autoptr(GPtrArray) users = instructions_using(variable);
    FOR_EACH_KERNEL (kernel, program) {
        for (guint i = 0; i < users->len; i++) {
            if (g_hash_table_contains(kernel->reach, function_of(users->pdata[i]))) {
                g_ptr_array_add(kernels, kernel);
                break;
            }
        }
    }
    return kernels;
}

/* Returns the variable's offset from gp. */
static int64_t reserve(Program *program, Value variable, const GPtrArray *kernels)
{
    uint64_t size = size_of(program->module, LLVMGlobalGetValueType(variable)), depth = 0;
    /* Programs read arrays of floats as float4, and GPUs happen to align them for it. */
    uint64_t alignment =
        MAX(LLVMGetAlignment(variable), size < LEAST_ALIGNMENT ? 1 : LEAST_ALIGNMENT);
    bool is_the_librarys = strstr(name_of(variable), "__rvsimt");
    for (guint i = 0; i < kernels->len; i++)
        depth = MAX(depth, ((Export *)kernels->pdata[i])->record.shared_size);
    uint64_t gap = is_array(variable) ? RVSIMT_ARRAY_GAP : 0;
    depth = (depth + gap + size + alignment - 1) & -alignment;
    for (guint i = 0; i < kernels->len; i++) {
        ExportRecord *record = &((Export *)kernels->pdata[i])->record;
        record->shared_size = depth + gap;
        record->declared_shared_size += is_the_librarys ? 0 : size;
    }
    return -(int64_t)depth;
}

static void place(Program *program, Value variable, const GPtrArray *kernels)
{
    int64_t offset = LLVMIsDeclaration(variable) ? 0 : reserve(program, variable, kernels);
    for (guint i = 0; offset && i < kernels->len; i++)
        name_shared_variable(((Export *)kernels->pdata[i])->value, variable, (uint64_t)-offset);
    const uint64_t location[] = {FROM_ZERO, DW_OP_bregx, GP, (uint64_t)offset, DW_OP_plus};
    locate_variable(variable, new_anchor(program->module), location, G_N_ELEMENTS(location));
    replace_address(variable, address_from_gp, &offset);
    LLVMReplaceAllUsesWith(variable, LLVMGetPoison(LLVMTypeOf(variable)));
    LLVMDeleteGlobal(variable);
}

static void set_gp(Module module, Value kernel)
{
    static const char read_shared[] = "csrr $0, 0xcf8";
    Builder builder = builder_at_start(kernel);
    Type type = LLVMFunctionType(I64, NULL, 0, false);
    Value read = LLVMGetInlineAsm(type, read_shared, strlen(read_shared), "=r", strlen("=r"), false,
                                  false, LLVMInlineAsmDialectATT, false);
    Value start = LLVMBuildCall2(builder, type, read, NULL, 0, "");
    Value member = build_offset(builder, LLVMGetParam(kernel, 0),
                                offsetof(ArgumentHeader, dynamic_shared_offset));
    Value gp = LLVMBuildAdd(builder, start, LLVMBuildLoad2(builder, I64, member, ""), "");
    build_call(builder, intrinsic(module, "llvm.write_register", (Type[]){I64}, 1),
               (Value[]){gp_name(), gp}, 2);
}

void place_shared_variables(Program *program)
{
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    /* Those that several kernels have come first, where they leave no holes. Going backwards puts
     * the others at rising addresses. */
    for (guint fewest_kernels = 3; fewest_kernels-- > 0;) {
        FOR_EACH_IN (variable, LLVMGetLastGlobal(program->module), LLVMGetPreviousGlobal) {
            if (address_space(variable) != SHARED_SPACE)
                continue;
            g_autoptr(GPtrArray) kernels = kernels_using(program, variable);
            if (kernels->len < fewest_kernels)
                continue;
            place(program, variable, kernels);
            for (guint i = 0; i < kernels->len; i++)
                g_hash_table_add(users, kernels->pdata[i]);
        }
    }
    FOR_EACH_KERNEL (kernel, program) {
        if (g_hash_table_contains(users, kernel))
            set_gp(program->module, kernel->value);
    }
}
