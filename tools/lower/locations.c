/* Debug information for variables that have no fixed address. LLVM describes a global variable only
 * if its description hangs on one that is emitted, and starts the location with that address. */
#include "tools/lower/passes.h"

Value new_anchor(Module module)
{
    Value anchor = LLVMAddGlobal(module, I8, "");
    LLVMSetInitializer(anchor, LLVMConstNull(I8));
    LLVMSetLinkage(anchor, LLVMPrivateLinkage);
    return anchor;
}

void locate_variable(Value variable, Value anchor, const uint64_t *operations, size_t count)
{
    enum { EXPRESSION_OPERAND = 1 };
    unsigned debug_kind = LLVMGetMDKindID("dbg", strlen("dbg"));
    size_t entry_count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &entry_count);
    LLVMGlobalClearMetadata(variable);
    LLVMDIBuilderRef describer = LLVMCreateDIBuilder(LLVMGetGlobalParent(variable));
    for (unsigned i = 0; i < entry_count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != debug_kind)
            continue;
        LLVMMetadataRef description = LLVMValueMetadataEntriesGetMetadata(entries, i);
        LLVMReplaceMDNodeOperandWith(
            LLVMMetadataAsValue(LLVMGetGlobalContext(), description), EXPRESSION_OPERAND,
            LLVMDIBuilderCreateExpression(describer, (uint64_t *)operations, count));
        LLVMGlobalSetMetadata(anchor, debug_kind, description);
    }
    LLVMDisposeDIBuilder(describer);
    LLVMDisposeValueMetadataEntries(entries);
}
