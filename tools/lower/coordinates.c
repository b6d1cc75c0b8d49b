/* threadIdx, blockIdx, blockDim and gridDim. The headers declare them as variables, as CUDA has
 * them, and no memory holds them. */
#include <dwarf.h>

#include "emu/base/abi.h"
#include "tools/lower/passes.h"

enum { AXES = 3, UNSIGNED_BITS = 32 };

/* In the order of the debugger's window. */
static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};

/* The optimiser removes the copy, and the axes that are not read. */
static Value make_local_copy(Builder builder, Value variable, void *context G_GNUC_UNUSED)
{
    g_autofree char *filler = g_strconcat("__rvsimt_get_", name_of(variable), NULL);
    Value copy = LLVMBuildAlloca(builder, LLVMArrayType2(I32, AXES), "");
    Type type = LLVMFunctionType(LLVMVoidType(), (Type[]){POINTER}, 1, false);
    build_call(builder, need_function(LLVMGetGlobalParent(variable), filler, type), &copy, 1);
    return LLVMBuildPointerCast(builder, copy, LLVMTypeOf(variable), "");
}

void compute_coordinates(Module module)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Value variable = LLVMGetNamedGlobal(module, names[i]);
        if (!variable || !LLVMIsDeclaration(variable))
            continue;
        replace_address(variable, make_local_copy, NULL);
        LLVMReplaceAllUsesWith(variable, LLVMGetPoison(LLVMTypeOf(variable)));
        LLVMDeleteGlobal(variable);
    }
}

void define_range(Program *program)
{
    Value range =
        LLVMGetNamedGlobal(program->module, RANGE_EXPORT)
            ?: LLVMAddGlobal(program->module, LLVMArrayType2(I8, sizeof(Range)), RANGE_EXPORT);
    LLVMSetInitializer(range, LLVMConstNull(LLVMGlobalGetValueType(range)));
    LLVMSetExternallyInitialized(range, true);
    LLVMSetGlobalConstant(range, true);
    LLVMSetSection(range, ".data");
    export_add(program, EXPORT_VARIABLE, range);
}

#define TEXT(string) string, strlen(string)

static LLVMMetadataRef describe_triple(LLVMDIBuilderRef describer, LLVMMetadataRef file)
{
    LLVMMetadataRef members[AXES];
    LLVMMetadataRef number = LLVMDIBuilderCreateBasicType(describer, TEXT("unsigned int"),
                                                          UNSIGNED_BITS, DW_ATE_unsigned, 0);
    for (unsigned axis = 0; axis < AXES; axis++)
        members[axis] =
            LLVMDIBuilderCreateMemberType(describer, file, &"xyz"[axis], 1, file, 0, UNSIGNED_BITS,
                                          0, axis * UNSIGNED_BITS, 0, number);
    return LLVMDIBuilderCreateStructType(describer, file, TEXT(""), file, 0, AXES * UNSIGNED_BITS,
                                         0, 0, NULL, members, AXES, 0, NULL, TEXT(""));
}

/* The stub answers reads of the window for the thread that gdb has selected. */
void describe_coordinates(Module module)
{
    LLVMDIBuilderRef describer = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(describer, TEXT("<coordinates>"), TEXT(""));
    LLVMMetadataRef unit = LLVMDIBuilderCreateCompileUnit(
        describer, LLVMDWARFSourceLanguageC11, file, TEXT("rvsimt-lower"), false, TEXT(""), 0,
        TEXT(""), LLVMDWARFEmissionFull, 0, false, false, TEXT(""), TEXT(""));
    LLVMMetadataRef type = describe_triple(describer, file);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        uint64_t location[] = {FROM_ZERO, DW_OP_constu,
                               RVSIMT_COORDINATE_WINDOW + i * AXES * sizeof(uint32_t), DW_OP_plus};
        LLVMMetadataRef description = LLVMDIBuilderCreateGlobalVariableExpression(
            describer, unit, TEXT(names[i]), TEXT(""), file, 0, type, false,
            LLVMDIBuilderCreateExpression(describer, location, G_N_ELEMENTS(location)), NULL, 0);
        LLVMGlobalSetMetadata(new_anchor(module), LLVMGetMDKindID(TEXT("dbg")), description);
    }
    Value range = LLVMGetNamedGlobal(module, RANGE_EXPORT);
    if (range) /* so that gdb finds the one of the current module */
        LLVMGlobalSetMetadata(range, LLVMGetMDKindID(TEXT("dbg")),
                              LLVMDIBuilderCreateGlobalVariableExpression(
                                  describer, unit, TEXT(RANGE_EXPORT), TEXT(""), file, 0, type,
                                  false, LLVMDIBuilderCreateExpression(describer, NULL, 0), NULL,
                                  0));
    LLVMDIBuilderFinalize(describer);
    LLVMDisposeDIBuilder(describer);
}
