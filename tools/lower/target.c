/* Reading, linking and optimising modules, and generating RV64 code. */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "tools/lower/passes.h"

#define TRIPLE "riscv64-unknown-elf"
#define FEATURES "+m,+a,+f,+d,+c,+zba,+zbb,+zbs,+zicond"

static LLVMTargetMachineRef machine;

static void report(LLVMDiagnosticInfoRef diagnostic, void *context G_GNUC_UNUSED)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        refuse(NULL, "%s", LLVMGetDiagInfoDescription(diagnostic));
}

void target_initialise(void)
{
    /* Lanes meet again where paths join, so a join must not be copied, or moved before a branch. */
    static const char *const options[] = {
        "rvsimt-lower",           "-disable-block-placement", "-disable-tail-duplicate",
        "-disable-early-taildup", "-disable-branch-fold",     "-jump-threading-threshold=0",
    };
    LLVMInitializeRISCVTargetInfo();
    LLVMInitializeRISCVTarget();
    LLVMInitializeRISCVTargetMC();
    LLVMInitializeRISCVAsmPrinter();
    LLVMInitializeRISCVAsmParser();
    LLVMParseCommandLineOptions(G_N_ELEMENTS(options), options, "");
    LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), report, NULL);

    LLVMTargetMachineOptionsRef settings = LLVMCreateTargetMachineOptions();
    LLVMTargetMachineOptionsSetABI(settings, "lp64d");
    LLVMTargetMachineOptionsSetCPU(settings, "generic-rv64");
    LLVMTargetMachineOptionsSetFeatures(settings, FEATURES);
    LLVMTargetMachineOptionsSetRelocMode(settings, LLVMRelocStatic);
    machine =
        LLVMCreateTargetMachineWithOptions(LLVMGetTargetFromName("riscv64"), TRIPLE, settings);
}

Module read_bitcode(const char *path, bool lazy)
{
    LLVMMemoryBufferRef bytes;
    Module module;
    char *why;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &why))
        refuse(NULL, "cannot read %s: %s", path, why);
    if (lazy ? LLVMGetBitcodeModule2(bytes, &module) : LLVMParseBitcode2(bytes, &module))
        refuse(NULL, "%s is damaged; compile it again", path);
    return module;
}

void write_bitcode(Module module, const char *path)
{
    if (LLVMWriteBitcodeToFile(module, path))
        refuse(NULL, "cannot write %s", path);
}

static void set_target(Module module)
{
    LLVMSetTarget(module, TRIPLE);
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
}

void retarget(Module module)
{
    static const char *const foreign[] = {"target-cpu", "target-features", "frame-pointer"};
    set_target(module);
    FOR_EACH_FUNCTION (function, module) {
        for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
            LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, foreign[i],
                                             (unsigned)strlen(foreign[i]));
        /* --check then tells its local variables from an optimiser's spills. */
        if (LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                        attribute_kind("optnone")))
            LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (LLVMIsACallInst(instruction))
                LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
        }
    }
}

void link_into(Module module, Module other)
{
    set_target(module);
    set_target(other);
    if (LLVMLinkModules2(module, other))
        refuse(NULL, "the device code cannot be linked");
}

void run_passes(Module module, const char *pipeline)
{
    /* The lanes are the vector. */
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options);
    if (error)
        refuse(NULL, "%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void write_object(Module module, const char *path)
{
    char *why;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &why))
        refuse(NULL, "rvsimt-lower has a bug, and has made invalid code: %s", why);
    if (LLVMTargetMachineEmitToFile(machine, module, path, LLVMObjectFile, &why))
        refuse(NULL, "cannot write %s: %s", path, why);
}
