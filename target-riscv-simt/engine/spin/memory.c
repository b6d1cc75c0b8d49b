/* Loads and stores in a spin proof. Stores go to the state, and never to guest memory. */
#include "target-riscv-simt/engine/spin/search.h"

enum { WORD_SIZE = 4, NEAR_STACK = 64 << 10 };

/* In SpinInquiry.writers, for a word that more than one thread changes. */
#define SEVERAL_WRITERS ((gconstpointer)1)

/* A value that identifies a thread. A Cpu has more bytes than lanes, so no two warps' values
 * collide. */
static gconstpointer thread_token(const SpinSearch *search, unsigned lane)
{
    return (const char *)search->warp + lane;
}

static guint stored_index(const SpinSearch *search, GuestAddr word)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(search->stored, GSIZE_TO_POINTER(word)));
}

static uint64_t word_found(const SpinSearch *search, GuestAddr word)
{
    uint32_t value;
    return memory_peek(search->engine->memory, word, &value, sizeof value) ? value : UNKNOWN_WORD;
}

/* Another process or the host may write it, or the guest by way of another address. */
static bool is_shared(const SpinSearch *search, GuestAddr word)
{
    const Region *region = memory_region_at(search->engine->memory, word);
    return !search->inquiry->is_a_guess && region && region->traits & REGION_SHARED;
}

static uint64_t read_word(const SpinSearch *search, SpinState *state, unsigned lane, GuestAddr word)
{
    gconstpointer writer = g_hash_table_lookup(search->inquiry->writers, GSIZE_TO_POINTER(word));
    if ((writer && writer != thread_token(search, lane)) || is_shared(search, word))
        return UNKNOWN_WORD;
    guint index = stored_index(search, word);
    return index ? *spin_word(search, state, index - 1) : word_found(search, word);
}

static void note_writer(SpinSearch *search, unsigned lane, GuestAddr word)
{
    GHashTable *writers = search->inquiry->writers;
    gconstpointer before = g_hash_table_lookup(writers, GSIZE_TO_POINTER(word));
    if (before == thread_token(search, lane) || before == SEVERAL_WRITERS)
        return;
    g_hash_table_insert(writers, GSIZE_TO_POINTER(word),
                        (gpointer)(before ? SEVERAL_WRITERS : thread_token(search, lane)));
    search->inquiry->found_writers = true;
}

static void write_word(SpinSearch *search, SpinState *state, unsigned lane, GuestAddr word,
                       uint64_t value)
{
    if (value == UNKNOWN_WORD || value != read_word(search, state, lane, word))
        note_writer(search, lane, word);
    if (!stored_index(search, word)) {
        g_array_append_vals(search->found, &(uint64_t){word_found(search, word)}, 1);
        g_hash_table_insert(search->stored, GSIZE_TO_POINTER(word),
                            GUINT_TO_POINTER(search->found->len));
    }
    *spin_word(search, state, stored_index(search, word) - 1) = value;
}

/* An aligned access, which lies within one word or covers two. */
typedef struct {
    unsigned lane, size;
    GuestAddr address;
} LaneAccess;

typedef struct {
    uint64_t bits;
    bool is_known;
} SpinValue;

static uint64_t low_bytes(unsigned size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

static SpinValue load(const SpinSearch *search, SpinState *state, LaneAccess access)
{
    unsigned offset = access.address % WORD_SIZE;
    GuestAddr word = access.address - offset;
    uint64_t low = read_word(search, state, access.lane, word);
    uint64_t high =
        access.size > WORD_SIZE ? read_word(search, state, access.lane, word + WORD_SIZE) : 0;
    return (SpinValue){(high << 32 | low) >> 8 * offset & low_bytes(access.size),
                       low != UNKNOWN_WORD && high != UNKNOWN_WORD};
}

static void store(SpinSearch *search, SpinState *state, LaneAccess access, SpinValue value)
{
    unsigned offset = access.address % WORD_SIZE;
    GuestAddr word = access.address - offset;
    uint64_t mask = low_bytes(access.size) << 8 * offset, bits = value.bits << 8 * offset & mask;
    uint64_t rest = access.size < WORD_SIZE ? read_word(search, state, access.lane, word) : 0;
    bool is_known = value.is_known && rest != UNKNOWN_WORD;
    write_word(search, state, access.lane, word,
               is_known ? (uint32_t)((rest & ~mask) | bits) : UNKNOWN_WORD);
    if (access.size > WORD_SIZE)
        write_word(search, state, access.lane, word + WORD_SIZE,
                   is_known ? bits >> 32 : UNKNOWN_WORD);
}

static void set_loaded(SpinState *state, const Insn *insn, LaneAccess access, SpinValue value)
{
    uint64_t upper = ~low_bytes(access.size);
    bool is_negative = !insn_has(insn, ZERO_EXTENDS) && value.bits >> (8 * access.size - 1);
    if (insn->rd.file == FILE_FLOAT)
        cpu_set_float(state->cpu, insn->rd.number, access.lane, value.bits | upper);
    else if (insn->rd.number != REG_ZERO)
        cpu_set_integer(state->cpu, insn->rd.number, access.lane,
                        value.bits | (is_negative ? upper : 0));
    note_result(state, insn->rd, lane_bit(access.lane), value.is_known ? 0 : ~(LaneMask)0);
}

static bool is_store_conditional(const Insn *insn)
{
    return insn_has(insn, EXCLUSIVE) && insn_has(insn, STORES);
}

/* What an atomic instruction leaves in memory, for those that locks are made of. */
static SpinValue atomic_outcome(const Insn *insn, SpinValue old, SpinValue operand)
{
    bool is_known = old.is_known && operand.is_known;
    switch (insn->opcode) {
    case OP_amoswap_w:
    case OP_amoswap_d:
        return operand;
    case OP_amoadd_w:
    case OP_amoadd_d:
        return (SpinValue){old.bits + operand.bits, is_known};
    case OP_amoor_w:
    case OP_amoor_d:
        return (SpinValue){old.bits | operand.bits, is_known};
    case OP_amoand_w:
    case OP_amoand_d:
        return (SpinValue){old.bits & operand.bits, is_known};
    default: /* a store-conditional may fail at any time */
        return (SpinValue){old.bits,
                           is_known && is_store_conditional(insn) && old.bits == operand.bits};
    }
}

/* A poll reads a value that stays the same until some other thread changes it. */
static Clue clue_in(const SpinSearch *search, const SpinState *state, const Insn *insn,
                    LaneAccess access)
{
    if (insn_memory_use(insn) == MEMORY_ATOMIC)
        return is_store_conditional(insn) ? CLUE_IN_LOOP : CLUE_ATOMIC_POLL;
    if (cpu_stack_holds(state->cpu, access.lane, access.address) ||
        stored_index(search, access.address - access.address % WORD_SIZE) ||
        !memory_allows(search->engine->memory, access.address, access.size, ACCESS_WRITE))
        return CLUE_IN_LOOP;
    GuestAddr sp = cpu_integer(state->cpu, REG_SP, access.lane);
    return access.address - sp < NEAR_STACK ? CLUE_LOCAL_POLL : CLUE_POLL;
}

bool spin_access_memory(SpinSearch *search, SpinState *state, const Insn *insn, unsigned lane,
                        Clue *clue)
{
    const Cpu *cpu = state->cpu;
    GuestAddr address = cpu_integer(cpu, insn->rs1.number, lane) + (uint64_t)insn->immediate;
    LaneAccess access = {lane, insn_access_size(insn), wrap_to_xlen(address, cpu->xlen)};
    bool reads = insn->rd.file != FILE_NONE, writes = insn->rs2.file != FILE_NONE;
    if (access.address % access.size ||
        !memory_allows(search->engine->memory, access.address, access.size,
                       (reads ? ACCESS_READ : 0) | (writes ? ACCESS_WRITE : 0)))
        return false;

    SpinValue old = load(search, state, access);
    if (reads && old.is_known)
        *clue = MAX(*clue, clue_in(search, state, insn, access));
    if (writes) {
        SpinValue operand = {read_register(cpu, insn->rs2, lane) & low_bytes(access.size),
                             !(unknown_in(state, insn->rs2) & lane_bit(lane))};
        store(search, state, access, reads ? atomic_outcome(insn, old, operand) : operand);
    }
    if (reads)
        set_loaded(state, insn, access, is_store_conditional(insn) ? (SpinValue){0} : old);
    return true;
}
