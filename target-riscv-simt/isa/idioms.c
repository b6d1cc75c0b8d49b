#include "target-riscv-simt/isa/idioms.h"

/* How far each search goes, in instructions. */
enum { FENCE_REACH = 2, MARK_REACH = 8, USE_REACH = 16, SWAP_REACH = 32, NEIGHBOUR_REACH = 12 };
enum { PROLOGUE_BYTES = 128 };

typedef struct {
    const Memory *memory;
    unsigned xlen;
    GuestAddr pc;
    Insn own, next[SWAP_REACH];
    unsigned count; /* of those that follow, up to a call or return */
} Context;

bool fence_acquires(const Insn *fence)
{
    enum { READS = 1 << 25 | 1 << 21 }; /* in the predecessor and successor sets */
    return (fence->bits & READS) == READS;
}

bool fence_releases(const Insn *fence)
{
    enum { WRITES = 1 << 24 | 1 << 20 };
    return (fence->bits & WRITES) == WRITES;
}

bool insn_is_checkers_hint(const Insn *insn)
{
    return insn->opcode == OP_slt && insn->rd.number == REG_ZERO;
}

static bool marks_volatile(const Insn *insn)
{
    return insn->opcode == OP_slti && insn->rd.number == REG_ZERO && insn->immediate == 1;
}

static bool same_register(Register a, Register b)
{
    return a.file == b.file && a.number == b.number;
}

static bool reads_register(const Insn *insn, Register reg)
{
    return same_register(insn->rs1, reg) || same_register(insn->rs2, reg) ||
           same_register(insn->rs3, reg);
}

static bool is_marked(const Context *c)
{
    for (unsigned i = 0; i < MIN(c->count, MARK_REACH); i++) {
        if (marks_volatile(&c->next[i]))
            return true;
        if (insn_memory_use(&c->next[i]) && !register_is(c->next[i].rs1, REG_SP))
            break;
    }
    return false;
}

/* An acquiring load has its fence after it. Another kind only guesses for a compare-and-swap. */
static bool loads_atomically(const Context *c)
{
    for (unsigned i = 0; i < c->count; i++) {
        const Insn *insn = &c->next[i];
        if (insn_has(insn, EXCLUSIVE) && insn_has(insn, LOADS))
            return true;
        if (i < FENCE_REACH && insn_has(insn, ORDERS_MEMORY) && fence_acquires(insn) &&
            (!i || !insn_memory_use(insn - 1)))
            return true;
    }
    return false;
}

/* ---- Loads that do not look at their value ---- */

static const Insn *first_use(const Context *c)
{
    for (const Insn *insn = c->next; insn < c->next + MIN(c->count, USE_REACH); insn++) {
        if (reads_register(insn, c->own.rd))
            return insn;
        if (same_register(insn->rd, c->own.rd))
            break;
    }
    return NULL;
}

/* Instructions cannot be decoded backwards, so every place before it is tried. */
static bool has_neighbour(const Context *c)
{
    for (int half = -2 * NEIGHBOUR_REACH; half <= 2 * NEIGHBOUR_REACH; half++) {
        Insn other;
        if (insn_fetch(c->memory, c->pc + (GuestAddr)(2 * half), c->xlen, &other) &&
            insn_memory_use(&other) == MEMORY_LOAD && same_register(other.rs1, c->own.rs1) &&
            (other.immediate == c->own.immediate + (int32_t)insn_access_size(&c->own) ||
             c->own.immediate == other.immediate + (int32_t)insn_access_size(&other)))
            return true;
    }
    return false;
}

static bool is_stored_back(const Context *c)
{
    for (const Insn *insn = c->next; insn < c->next + MIN(c->count, USE_REACH); insn++) {
        if (insn_memory_use(insn) == MEMORY_STORE && same_register(insn->rs1, c->own.rs1) &&
            insn->immediate == c->own.immediate)
            return true;
    }
    return false;
}

static bool takes_bits(const Context *c)
{
    static const Opcode opcodes[] = {OP_and,   OP_andi,  OP_or,   OP_ori,
                                     OP_bseti, OP_bclri, OP_slli, OP_srli};
    const Insn *use = first_use(c);
    for (size_t i = 0; use && i < G_N_ELEMENTS(opcodes); i++) {
        if (use->opcode == opcodes[i])
            return true;
    }
    return false;
}

/* The first use before any branch, other than being stored. */
static const Insn *certain_use(const Context *c)
{
    for (const Insn *insn = c->next; insn < c->next + MIN(c->count, USE_REACH); insn++) {
        if (same_register(insn->rs1, c->own.rd) || same_register(insn->rs3, c->own.rd) ||
            (same_register(insn->rs2, c->own.rd) && insn_memory_use(insn) != MEMORY_STORE))
            return insn;
        if (same_register(insn->rd, c->own.rd) || insn_is_branch(insn))
            break;
    }
    return NULL;
}

/* As opposed to moving the value, or taking it apart. */
static bool computes(const Insn *insn)
{
    return insn &&
           (insn_is_branch(insn) || insn_has(insn, MULTIPLIES | DIVIDES) ||
            insn->opcode == OP_addw || insn->opcode == OP_fadd_s || insn->opcode == OP_fadd_d ||
            insn->opcode == OP_fmul_s || insn->opcode == OP_fmul_d || insn->rs3.file ||
            (insn->opcode == OP_add && insn->rs1.number != REG_ZERO));
}

static bool only_carries(const Context *c)
{
    if (register_is(c->own.rs1,
                    REG_SP)) /* an optimiser may reload what it has spilled on only one path */
        return true;
    const Insn *use = first_use(c);
    if (!use || (insn_memory_use(use) == MEMORY_STORE && !same_register(use->rs1, c->own.rd)))
        /* It may be a part of a structure, which is copied or passed. */
        return has_neighbour(c) && !computes(certain_use(c));
    /* With these, the compiler has made a choice without a branch. */
    return use->opcode == OP_czero_eqz || use->opcode == OP_czero_nez ||
           use->opcode == OP_fmv_x_w || use->opcode == OP_fmv_x_d ||
           (takes_bits(c) && is_stored_back(c));
}

/* ---- Saved registers ---- */

static bool is_kept_by_callee(Register reg, unsigned size, unsigned xlen)
{
    enum { KEPT = 3 << 8 | 0x3ff << 18 }; /* s0 to s11, or fs0 to fs11 */
    return reg.file == FILE_FLOAT ? KEPT >> reg.number & 1
                                  : (KEPT | 1 << REG_RA) >> reg.number & 1 && size == xlen / 8;
}

static bool moves_stack(const Insn *insn)
{
    return insn->opcode == OP_addi && register_is(insn->rd, REG_SP) &&
           register_is(insn->rs1, REG_SP);
}

/* Whether the code runs straight from the making of a frame to the store, which saves what the
 * register held then. */
static bool saves_after(const Context *c, GuestAddr pc)
{
    Insn insn;
    if (!insn_fetch(c->memory, pc, c->xlen, &insn) || !moves_stack(&insn) || insn.immediate >= 0)
        return false;
    while ((pc += insn.length) < c->pc) {
        if (!insn_fetch(c->memory, pc, c->xlen, &insn) || insn_has(&insn, BRANCHES | JUMPS) ||
            same_register(insn.rd, c->own.rs2))
            return false;
    }
    return pc == c->pc;
}

/* Whether the frame ends before anything uses the loaded register. */
static bool restores(const Context *c)
{
    for (const Insn *insn = c->next; insn < c->next + c->count; insn++) {
        if (moves_stack(insn))
            return insn->immediate > 0;
        if (insn_is_branch(insn) || reads_register(insn, c->own.rd))
            break;
    }
    return false;
}

static bool keeps_register(const Context *c)
{
    MemoryUse use = insn_memory_use(&c->own);
    if (use == MEMORY_ATOMIC || !register_is(c->own.rs1, REG_SP) ||
        !is_kept_by_callee(use == MEMORY_LOAD ? c->own.rd : c->own.rs2, insn_access_size(&c->own),
                           c->xlen))
        return false;
    for (unsigned back = 2; use == MEMORY_STORE && back <= PROLOGUE_BYTES; back += 2) {
        if (saves_after(c, c->pc - back))
            return true;
    }
    return use == MEMORY_LOAD && restores(c);
}

AccessIdiom access_idiom(const Memory *memory, unsigned xlen, GuestAddr pc)
{
    Context c = {memory, xlen, .pc = pc};
    if (!insn_fetch(memory, pc, xlen, &c.own))
        return (AccessIdiom){0};
    pc += c.own.length;
    for (Insn *next = c.next; c.count < SWAP_REACH && insn_fetch(memory, pc, xlen, next);
         next++, c.count++) {
        if (next->opcode == OP_jalr || insn_call_depth_change(next))
            break;
        pc += next->opcode == OP_jal ? (GuestAddr)next->immediate : next->length;
    }
    bool loads = insn_memory_use(&c.own) == MEMORY_LOAD;
    return (AccessIdiom){
        .is_atomic = loads && loads_atomically(&c),
        .is_volatile = is_marked(&c),
        .only_stores = (c.own.opcode == OP_amoswap_w || c.own.opcode == OP_amoswap_d) &&
                       c.own.rd.number == REG_ZERO,
        .keeps_register = keeps_register(&c),
        .takes_bits = loads && takes_bits(&c),
        .only_carries = loads && only_carries(&c),
    };
}
