#include "gdb/agent.h"

enum { STACK_SIZE = 256 };

typedef enum {
    AX_ADD = 0x02,
    AX_SUB,
    AX_MUL,
    AX_DIV_SIGNED,
    AX_DIV_UNSIGNED,
    AX_REM_SIGNED,
    AX_REM_UNSIGNED,
    AX_LSH,
    AX_RSH_SIGNED,
    AX_RSH_UNSIGNED,
    AX_LOG_NOT = 0x0e,
    AX_BIT_AND,
    AX_BIT_OR,
    AX_BIT_XOR,
    AX_BIT_NOT,
    AX_EQUAL,
    AX_LESS_SIGNED,
    AX_LESS_UNSIGNED,
    AX_EXT,
    AX_REF8,
    AX_REF16,
    AX_REF32,
    AX_REF64,
    AX_IF_GOTO = 0x20,
    AX_GOTO,
    AX_CONST8,
    AX_CONST16,
    AX_CONST32,
    AX_CONST64,
    AX_REG,
    AX_END,
    AX_DUP,
    AX_POP,
    AX_ZERO_EXT,
    AX_SWAP,
    AX_PICK = 0x32,
    AX_ROT,
    /* rvsimt's own, which simt_bytecode.py emits. A word holds any float as a double. */
    AX_FLOAT_FROM_SINGLE = 0x80, /* its bits */
    AX_FLOAT_FROM_SIGNED,
    AX_FLOAT_FROM_UNSIGNED,
    AX_FLOAT_TO_SIGNED,
    AX_FLOAT_ROUND, /* to a single's precision */
    AX_FLOAT_ADD,
    AX_FLOAT_SUB,
    AX_FLOAT_MUL,
    AX_FLOAT_DIV,
    AX_FLOAT_EQUAL,
    AX_FLOAT_LESS,
    AX_FLOAT_AT_MOST,
} Bytecode;

/* Bytes of the operand, and stack words taken and left. A row of zeros is no instruction. */
typedef struct {
    uint8_t operand_size, takes, leaves;
} Shape;

static const Shape shapes[UINT8_MAX + 1] = {
    [AX_ADD... AX_RSH_UNSIGNED] = {0, 2, 1},
    [AX_LOG_NOT] = {0, 1, 1},
    [AX_BIT_AND... AX_BIT_XOR] = {0, 2, 1},
    [AX_BIT_NOT] = {0, 1, 1},
    [AX_EQUAL... AX_LESS_UNSIGNED] = {0, 2, 1},
    [AX_EXT] = {1, 1, 1},
    [AX_REF8... AX_REF64] = {0, 1, 1},
    [AX_IF_GOTO] = {2, 1, 0},
    [AX_GOTO] = {2, 0, 0},
    [AX_CONST8] = {1, 0, 1},
    [AX_CONST16] = {2, 0, 1},
    [AX_CONST32] = {4, 0, 1},
    [AX_CONST64] = {8, 0, 1},
    [AX_REG] = {2, 0, 1},
    [AX_END] = {0, 1, 1},
    [AX_DUP] = {0, 1, 2},
    [AX_POP] = {0, 1, 0},
    [AX_ZERO_EXT] = {1, 1, 1},
    [AX_SWAP] = {0, 2, 2},
    [AX_PICK] = {1, 0, 1},
    [AX_ROT] = {0, 3, 3},
    [AX_FLOAT_FROM_SINGLE... AX_FLOAT_ROUND] = {0, 1, 1},
    [AX_FLOAT_ADD... AX_FLOAT_AT_MOST] = {0, 2, 1},
};

typedef struct {
    const AgentThread *thread;
    const uint8_t *code;
    size_t size, next;
    size_t depth;
    uint64_t stack[STACK_SIZE];
} Evaluation;

static bool divide(Bytecode opcode, uint64_t *a, uint64_t b)
{
    if (!b)
        return false;
    if (opcode == AX_DIV_UNSIGNED || opcode == AX_REM_UNSIGNED)
        *a = opcode == AX_DIV_UNSIGNED ? *a / b : *a % b;
    else if (b == UINT64_MAX) /* the host would trap on the most negative number */
        *a = opcode == AX_DIV_SIGNED ? -*a : 0;
    else
        *a = (uint64_t)(opcode == AX_DIV_SIGNED ? (int64_t)*a / (int64_t)b
                                                : (int64_t)*a % (int64_t)b);
    return true;
}

static uint64_t combine(Bytecode opcode, uint64_t a, uint64_t b)
{
    switch (opcode) {
    case AX_ADD:
        return a + b;
    case AX_SUB:
        return a - b;
    case AX_MUL:
        return a * b;
    case AX_LSH:
        return b < 64 ? a << b : 0;
    case AX_RSH_SIGNED:
        return (uint64_t)((int64_t)a >> MIN(b, 63));
    case AX_RSH_UNSIGNED:
        return b < 64 ? a >> b : 0;
    case AX_BIT_AND:
        return a & b;
    case AX_BIT_OR:
        return a | b;
    case AX_BIT_XOR:
        return a ^ b;
    case AX_EQUAL:
        return a == b;
    case AX_LESS_SIGNED:
        return (int64_t)a < (int64_t)b;
    default:
        return a < b;
    }
}

typedef union {
    uint64_t bits;
    double wide;
    float narrow;
} Number;

static uint64_t word_of(double value)
{
    return (Number){.wide = value}.bits;
}

static bool convert(Bytecode opcode, uint64_t *word)
{
    Number number = {*word};
    if (opcode == AX_FLOAT_TO_SIGNED) {
        bool fits = number.wide >= -0x1p63 && number.wide < 0x1p63;
        *word = fits ? (uint64_t)(int64_t)number.wide : 0;
        return fits;
    }
    *word = word_of(opcode == AX_FLOAT_FROM_SINGLE     ? number.narrow
                    : opcode == AX_FLOAT_FROM_SIGNED   ? (double)(int64_t)number.bits
                    : opcode == AX_FLOAT_FROM_UNSIGNED ? (double)number.bits
                                                       : (float)number.wide);
    return true;
}

static uint64_t combine_floats(Bytecode opcode, double a, double b)
{
    switch (opcode) {
    case AX_FLOAT_ADD:
        return word_of(a + b);
    case AX_FLOAT_SUB:
        return word_of(a - b);
    case AX_FLOAT_MUL:
        return word_of(a * b);
    case AX_FLOAT_DIV:
        return word_of(a / b);
    case AX_FLOAT_EQUAL:
        return a == b;
    case AX_FLOAT_LESS:
        return a < b;
    default:
        return a <= b;
    }
}

static uint64_t extend(uint64_t value, uint64_t bits, bool is_signed)
{
    if (bits == 0 || bits >= 64)
        return bits ? value : 0;
    uint64_t shifted = value << (64 - bits);
    return is_signed ? (uint64_t)((int64_t)shifted >> (64 - bits)) : shifted >> (64 - bits);
}

/* The top word sinks below the other count - 1. */
static void rotate(uint64_t *words, unsigned count)
{
    uint64_t top = words[count - 1];
    memmove(words + 1, words, (count - 1) * sizeof *words);
    words[0] = top;
}

static bool load(const AgentThread *thread, uint64_t *word, size_t size)
{
    uint64_t address = *word;
    *word = 0;
    return thread->read_memory(thread->context, address, word, size);
}

/* `words` are those that the instruction takes, and make way for those that it leaves. */
static bool execute(Evaluation *e, Bytecode opcode, uint64_t operand, uint64_t *words)
{
    switch (opcode) {
    case AX_DIV_SIGNED ... AX_REM_UNSIGNED:
        return divide(opcode, words, words[1]);
    case AX_REF8 ... AX_REF64:
        return load(e->thread, words, (size_t)1 << (opcode - AX_REF8));
    case AX_REG:
        return e->thread->read_register(e->thread->context, (unsigned)operand, words);
    case AX_FLOAT_FROM_SINGLE ... AX_FLOAT_ROUND:
        return convert(opcode, words);
    case AX_FLOAT_ADD ... AX_FLOAT_AT_MOST:
        words[0] = combine_floats(opcode, (Number){words[0]}.wide, (Number){words[1]}.wide);
        break;
    case AX_LOG_NOT:
        words[0] = !words[0];
        break;
    case AX_BIT_NOT:
        words[0] = ~words[0];
        break;
    case AX_EXT:
    case AX_ZERO_EXT:
        words[0] = extend(words[0], operand, opcode == AX_EXT);
        break;
    case AX_IF_GOTO:
    case AX_GOTO:
        e->next = opcode == AX_GOTO || words[0] ? operand : e->next;
        break;
    case AX_CONST8 ... AX_CONST64:
        words[0] = operand;
        break;
    case AX_DUP:
        words[1] = words[0];
        break;
    case AX_PICK:
        if (operand >= e->depth)
            return false;
        words[0] = e->stack[e->depth - 1 - operand];
        break;
    case AX_SWAP:
    case AX_ROT:
        rotate(words, shapes[opcode].takes);
        break;
    case AX_POP:
    case AX_END:
        break;
    default:
        words[0] = combine(opcode, words[0], words[1]);
    }
    return true;
}

static bool step(Evaluation *e, Bytecode opcode)
{
    Shape shape = shapes[opcode];
    bool exists = shape.operand_size || shape.takes;
    if (!exists || shape.operand_size > e->size - e->next || shape.takes > e->depth ||
        e->depth - shape.takes + shape.leaves > STACK_SIZE)
        return false;
    uint64_t operand = 0;
    for (unsigned i = 0; i < shape.operand_size; i++)
        operand = operand << 8 | e->code[e->next++];
    if (!execute(e, opcode, operand, &e->stack[e->depth - shape.takes]))
        return false;
    e->depth = e->depth - shape.takes + shape.leaves;
    return true;
}

bool agent_evaluate(GBytes *code, const AgentThread *thread, uint64_t *result)
{
    Evaluation e; /* the stack is left uninitialised, since this runs for every lane */
    e.thread = thread;
    e.code = g_bytes_get_data(code, &e.size);
    e.next = e.depth = 0;
    /* gdb's own code never jumps backwards, so it takes fewer steps than it has bytes. */
    for (size_t steps = 0; steps < e.size && e.next < e.size; steps++) {
        Bytecode opcode = e.code[e.next++];
        if (!step(&e, opcode))
            return false;
        if (opcode == AX_END) {
            *result = e.stack[e.depth - 1];
            return true;
        }
    }
    return false;
}
