/* The steps from nvptx64 bitcode to an RV64 object file. main.c gives their order. */
#pragma once

#include <llvm-c/TargetMachine.h>

#include "tools/lower/ir.h"
#include "tools/offload/exports.h"

/* A kernel or variable that the host may name. */
typedef struct {
    char *name;
    Value value, initial;
    ExportRecord record; /* without its addresses */
    GArray *parameters;  /* of ParameterRecord */
    GHashTable *reach;   /* the functions that a kernel may run */
    char *signature;     /* NULL but for OpenCL's kernels */
} Export;

typedef struct {
    Module module;
    GPtrArray *exports;
} Program;

#define FOR_EACH_KERNEL(kernel, program)                                                           \
    for (guint kernel##_index = 0; kernel##_index < (program)->exports->len; kernel##_index++)     \
        for (Export *kernel = (program)->exports->pdata[kernel##_index];                           \
             kernel && kernel->record.kind == EXPORT_KERNEL; kernel = NULL)

/* ---- target.c ---- */

void target_initialise(void);

/* A lazy module's functions are read only when linking needs them. */
Module read_bitcode(const char *path, bool lazy);
void write_bitcode(Module module, const char *path);

/* Makes a module one for RV64. Call it again after linking others in. */
void retarget(Module module);
void link_into(Module module, Module other);
void run_passes(Module module, const char *pipeline);
void write_object(Module module, const char *path);

/* ---- exports.c ---- */

Export *export_add(Program *program, ExportKind kind, Value value);
void export_variables(Program *program);

/* The device library's variables that a runtime sets. */
void export_library_state(Program *program);

/* Hides every definition from the libraries and the linker, and drops what no export needs. */
void keep_only_exports(Program *program);
void write_export_table(Program *program);

/* ---- kernels.c ---- */

/* Makes each kernel a function of one pointer, and exports it. */
void rewrite_kernels(Program *program);

/* ---- signatures.c ---- */

/* See SIGNATURE_TYPE. NULL if the kernel is not from OpenCL. */
char *signature_of(Value kernel);

/* ---- printf.c ---- */

/* OpenCL's printf takes vectors, which no C function can. So its arguments go into an array. */
void pack_printf_arguments(Module module);

/* ---- reach.c ---- */

/* Finds what each kernel may run, and what follows from that: its stack, and its use of warps. */
void study_kernels(Program *program);

/* ---- shared.c ---- */

/* Where the memory starts whose size a launch gives. */
Value dynamic_shared_memory(Module module);

/* Keeps the optimiser from taking a shared variable for one that a single thread owns. */
void protect_shared_variables(Module module);
void place_shared_variables(Program *program);

/* ---- arithmetic.c ---- */

/* Gives the results that PTX has where C++ leaves them undefined. */
void define_arithmetic(Module module);
void remove_float_branches(Module module);

/* Of float results, where -cl-denorms-are-zero asks for it. */
void flush_subnormals(Module module);

/* Leaves conversions of `half` to the device library, since the guest's libgcc lacks them. */
void convert_halves_by_call(Module module);

/* ---- coordinates.c ---- */

/* threadIdx and its kin: for the code, and for a debugger. */
void compute_coordinates(Module module);
void describe_coordinates(Module module);

/* Defines the variable of RANGE_EXPORT, where only the host stores. */
void define_range(Program *program);

/* ---- marks.c ---- */

/* Of volatile accesses and local arrays. Shared arrays get theirs when they are placed. */
void leave_marks(Module module);

/* Returns `start`. --check knows the array of a pointer only if that is derived from the result. */
Value mark_array(Builder builder, Value start, Value size);

/* Leaves a symbol that tells --check what lies `depth` bytes below the kernel's gp. Its value is
 * the variable's size, and its name these words: __rvsimt_shared, the kernel, the depth, the
 * variable, and the stride of each dimension. */
void name_shared_variable(Value kernel, Value variable, uint64_t depth);

/* ---- managed.c ---- */

bool has_managed_variables(Module module);
void redirect_managed_on_device(Program *program);
void redirect_managed_on_host(Module module);

/* ---- libraries.c ---- */

typedef struct {
    const char *device_library, *libclc;
    const char *opencl; /* the built-ins that go before libclc's */
} Libraries;

/* Defines all that the module calls, or says what is missing. */
void link_cuda_libraries(Module module, const Libraries *libraries);
void link_opencl_libraries(Module module, const Libraries *libraries);

/* ---- ptx.c ---- */

/* Replaces inline PTX by calls of the library's functions. */
void translate_ptx(Module module, Module library);

/* ---- locations.c ---- */

/* Tells debuggers that a variable lies at the end of a DWARF expression, which starts from the
 * address of `anchor`. */
void locate_variable(Value variable, Value anchor, const uint64_t *operations, size_t count);

/* An expression that starts with this is rid of the anchor's address, and must end with an add. */
#define FROM_ZERO DW_OP_constu, 0, DW_OP_and

Value new_anchor(Module module);
