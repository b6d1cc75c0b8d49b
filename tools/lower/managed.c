/* __managed__ variables, which clang lacks; the headers mark them with a section. On both sides a
 * pointer takes the variable's place, and the runtime aims the two at one managed allocation. */
#include <dwarf.h>

#include "tools/lower/passes.h"

#define MANAGED_SECTION ".data.rvsimt_managed"

static bool is_managed(Value global)
{
    return g_strcmp0(LLVMGetSection(global), MANAGED_SECTION) == 0;
}

bool has_managed_variables(Module module)
{
    FOR_EACH_GLOBAL (global, module) {
        if (is_managed(global))
            return true;
    }
    return false;
}

/* The host's registration is to name the pointer itself. */
static Value load_address(Builder builder, Value variable, void *pointer)
{
    Value function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    if (g_str_equal(name_of(function), "__cuda_register_globals"))
        return pointer;
    return LLVMBuildLoad2(builder, LLVMTypeOf(variable), pointer, "");
}

/* Such lists only keep their members from being deleted. */
static bool is_compiler_list(Value global)
{
    return g_str_has_prefix(name_of(global), "llvm.") ||
           g_str_has_prefix(name_of(global), "__clang_gpu_used_external");
}

static void check_unstored(Value variable, Value constant)
{
    for (LLVMUseRef use = LLVMGetFirstUse(constant); use; use = LLVMGetNextUse(use)) {
        Value user = LLVMGetUser(use);
        if (!LLVMIsAGlobalValue(user))
            check_unstored(variable, user);
        else if (!is_compiler_list(user))
            refuse(NULL,
                   "the address of the __managed__ variable '%s' is not a constant, and cannot "
                   "initialise '%s'; assign it in a function",
                   demangle(name_of(variable)), demangle(name_of(user)));
    }
}

/* Returns the pointer, which takes over the variable's name. */
static Value redirect(Value variable)
{
    const uint64_t location[] = {DW_OP_deref};
    g_autofree char *name = g_strdup(name_of(variable));
    Value pointer = LLVMAddGlobal(LLVMGetGlobalParent(variable), POINTER, "");
    if (!LLVMIsDeclaration(variable))
        LLVMSetInitializer(pointer, LLVMConstNull(POINTER));
    LLVMSetLinkage(pointer, LLVMGetLinkage(variable));
    LLVMSetVisibility(pointer, LLVMGetVisibility(variable));
    replace_address(variable, load_address, pointer);
    check_unstored(variable, variable);
    locate_variable(variable, pointer, location, G_N_ELEMENTS(location));
    set_name(variable, "");
    set_name(pointer, name);
    LLVMSetSection(variable, "");
    return pointer;
}

void redirect_managed_on_device(Program *program)
{
    FOR_EACH_GLOBAL (variable, program->module) {
        if (!is_managed(variable) || LLVMIsDeclaration(variable))
            continue;
        Export *export = export_add(program, EXPORT_MANAGED, redirect(variable));
        export->initial = variable;
        export->record.size = size_of(program->module, LLVMGlobalGetValueType(variable));
        LLVMSetExternallyInitialized(variable, false);
    }
}

void redirect_managed_on_host(Module module)
{
    FOR_EACH_GLOBAL (variable, module) {
        if (!is_managed(variable))
            continue;
        LLVMReplaceAllUsesWith(variable, redirect(variable));
        LLVMDeleteGlobal(variable);
    }
}
