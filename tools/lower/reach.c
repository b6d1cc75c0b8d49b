/* The call graph, and what a kernel needs because of the functions that it may run. */
#include "tools/lower/passes.h"

/* The device library writes this comment into the assembly of what assumes 32 lanes. */
#define FULL_WARP_MARK "# full warp"

enum { FRAME_OVERHEAD = 256 }; /* saved registers */

typedef struct {
    GPtrArray *callees;
    uint64_t frame_size; /* an estimate, since registers are not allocated yet */
    uint64_t stack_size; /* with its callees'; 0 until that is asked for */
    bool needs_full_warps;
} Node;

typedef struct {
    GHashTable *nodes;     /* by function */
    GPtrArray *pointed_at; /* the functions that a call through a pointer may reach */
} Graph;

static bool is_pointed_at(Value function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        Value user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || LLVMGetCalledValue(user) != function)
            return true;
    }
    return false;
}

static void note_call(const Graph *graph, Node *node, Value callee)
{
    size_t length;
    if (LLVMIsAInlineAsm(callee))
        node->needs_full_warps |=
            strstr(LLVMGetInlineAsmAsmString(callee, &length), FULL_WARP_MARK) != NULL;
    else if (!LLVMIsAFunction(callee))
        g_ptr_array_extend(node->callees, graph->pointed_at, NULL, NULL);
    else if (!LLVMIsDeclaration(callee))
        g_ptr_array_add(node->callees, callee);
}

static Node *node_of(const Graph *graph, Value function)
{
    Node *node = g_hash_table_lookup(graph->nodes, function);
    if (node)
        return node;
    node = g_memdup2(&(Node){g_ptr_array_new(), .frame_size = FRAME_OVERHEAD}, sizeof *node);
    g_hash_table_insert(graph->nodes, function, node);
    FOR_EACH_INSTRUCTION (instruction, function) {
        node->frame_size++; /* for spills */
        if (LLVMIsAAllocaInst(instruction))
            node->frame_size +=
                size_of(LLVMGetGlobalParent(function), LLVMGetAllocatedType(instruction)) +
                LLVMGetAlignment(instruction);
        else if (LLVMIsACallInst(instruction))
            note_call(graph, node, LLVMGetCalledValue(instruction));
    }
    return node;
}

static uint64_t stack_size(const Graph *graph, Value function)
{
    Node *node = node_of(graph, function);
    if (node->stack_size)
        return node->stack_size;
    node->stack_size = node->frame_size; /* which ends a recursion */
    uint64_t deepest = 0;
    for (guint i = 0; i < node->callees->len; i++)
        deepest = MAX(deepest, stack_size(graph, node->callees->pdata[i]));
    return node->stack_size += deepest;
}

static void visit(const Graph *graph, Export *kernel, Value function)
{
    if (!g_hash_table_add(kernel->reach, function))
        return;
    const Node *node = node_of(graph, function);
    kernel->record.needs_full_warps |= node->needs_full_warps;
    for (guint i = 0; i < node->callees->len; i++)
        visit(graph, kernel, node->callees->pdata[i]);
}

void study_kernels(Program *program)
{
    Graph graph = {g_hash_table_new(NULL, NULL), g_ptr_array_new()};
    FOR_EACH_FUNCTION (function, program->module) {
        if (!LLVMIsDeclaration(function) && is_pointed_at(function))
            g_ptr_array_add(graph.pointed_at, function);
    }
    FOR_EACH_KERNEL (kernel, program)
        g_ptr_array_remove(graph.pointed_at, kernel->value);
    FOR_EACH_KERNEL (kernel, program) {
        kernel->reach = g_hash_table_new(NULL, NULL);
        visit(&graph, kernel, kernel->value);
        kernel->record.stack_size = stack_size(&graph, kernel->value);
    }
}
