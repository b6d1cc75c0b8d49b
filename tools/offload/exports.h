/* What rvsimt-lower tells a runtime about a module. The table lies in the module, so executables
 * store it: add to the end of a structure only together with a new EXPORTS_SYMBOL. */
#pragma once

#include <stdint.h>

/* An array of ExportRecord. It ends with one whose name is 0. */
#define EXPORTS_SYMBOL "__rvsimt_exports_1"

/* The variable that holds the functions behind malloc and free, if the module uses them. */
#define HEAP_EXPORT "__rvsimt_heap"

/* The variable that holds the Range of an OpenCL module's launch. */
#define RANGE_EXPORT "__rvsimt_range"

typedef struct {
    uint64_t offset[3], dimensions;
} Range;

/* What OpenCL tells of a kernel, as a GVariant: its attributes, the work-group size that it
 * requires or zeros, and each parameter's address space, name, type and qualifiers. */
#define SIGNATURE_TYPE "(s(ttt)a(usss))"

enum { SIGNATURE_PRIVATE, SIGNATURE_GLOBAL, SIGNATURE_CONSTANT, SIGNATURE_LOCAL };

typedef enum {
    EXPORT_KERNEL,
    EXPORT_VARIABLE,
    EXPORT_MANAGED, /* a pointer, which the runtime aims at managed memory */
} ExportKind;

typedef struct {
    uint64_t name, kind, address;
    uint64_t size;    /* of a variable, or of a kernel's arguments with their header */
    uint64_t initial; /* the address of a managed variable's first value */

    /* The rest describes a kernel. */
    uint64_t parameters, parameter_count;
    uint64_t shared_size;          /* of its static shared variables, and the library's */
    uint64_t declared_shared_size; /* without the library's */
    uint64_t stack_size;           /* that it needs unless it recurses */
    uint64_t max_threads;          /* per block; 0 if it sets no bound */
    uint64_t architecture;         /* 80 for sm_80 */
    uint64_t needs_full_warps;     /* it takes a warp to have 32 lanes */
    uint64_t signature;            /* the address of its text, if it is from OpenCL */
} ExportRecord;

typedef struct {
    uint64_t offset, size; /* within the arguments */
} ParameterRecord;

/* What a kernel gets for a __local pointer. */
typedef struct {
    uint32_t offset; /* in dynamic shared memory */
    uint32_t size;   /* only under --check, where the array has gaps */
} LocalArgument;

/* A kernel's arguments begin with this. */
typedef struct {
    /* Where dynamic shared memory starts in the block's. The static variables end there. */
    uint64_t dynamic_shared_offset;
} ArgumentHeader;
