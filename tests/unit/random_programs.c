#include "tests/unit/random_programs.h"

#include <math.h>
#include <stdio.h>

#include "target-riscv-simt/engine/compiler.h"

typedef struct {
    const char *pattern, *operands, *xlens;
} Row;

static const Row rows[] = {
#define INSN(name, pattern, operands, xlens, ...) [OP_##name] = {pattern, operands, #xlens},
#include "target-riscv-simt/isa/insns.def"
};

/* Compiled code keeps some of these in the host's registers, and the others in memory. Of the float
 * registers, 1 and 15 share the place for a copy. */
const uint8_t registers[] = {0, 1, 2, 5, 8, 10, 12, 14, 15, 16, 31}, bases[] = {9, 11, 13};

static GRand *generator;

void seed_programs(unsigned seed)
{
    if (!compiler_suits_host()) {
        puts("this host cannot run compiled code");
        exit(77); /* skipped */
    }
    generator = generator ?: g_rand_new();
    g_rand_set_seed(generator, g_str_hash(g_getenv("RVSIMT_TEST_SEED") ?: "") + seed);
}

unsigned below(unsigned limit)
{
    return (unsigned)g_rand_int_range(generator, 0, (gint32)limit);
}

static uint64_t random_bits(void)
{
    return (uint64_t)g_rand_int(generator) << 32 | g_rand_int(generator);
}

/* ---- Programs ---- */

static uint32_t with_field(uint32_t word, unsigned shift, unsigned width, uint32_t value)
{
    uint32_t mask = ((1u << width) - 1) << shift;
    return (word & ~mask) | (value << shift & mask);
}

static uint32_t with_offset(uint32_t word, char kind, uint32_t offset)
{
    if (kind == 'i')
        return with_field(word, 20, 12, offset);
    if (kind == 'o')
        return with_field(with_field(word, 7, 5, offset), 25, 7, offset >> 5);
    if (kind == 'b')
        return with_field(with_offset(word, 'o', (offset & 0x7fe) | (offset >> 11 & 1)), 31, 1,
                          offset >> 12);
    return with_field(word, 12, 20,
                      (offset >> 20 & 1) << 19 | (offset & 0x7fe) << 8 | (offset >> 11 & 1) << 8 |
                          (offset >> 12 & 0xff));
}

static uint32_t with_operand(uint32_t word, Opcode opcode, char kind, unsigned index)
{
    static const uint8_t roundings[] = {7, 7, 7, 7, 7, 0, 0, 1, 2, 3, 4};
    static const uint16_t csrs[] = {1, 1, 1, 1, 1, 1, 2, 3, 0xc02, 0xcf0};
    bool has_base = opcode_has(opcode, LOADS | STORES | JUMPS) && below(16);
    switch (g_ascii_tolower(kind)) {
    case 'd':
        return with_field(word, 7, 5, below(40) ? PICK(registers) : PICK(bases));
    case 's':
        return with_field(word, 15, 5, has_base ? PICK(bases) : PICK(registers));
    case 't':
        return with_field(word, 20, 5, PICK(registers));
    case 'r':
        return with_field(word, 27, 5, PICK(registers));
    case 'm':
        return with_field(word, 12, 3, PICK(roundings));
    case 'c':
        return with_field(word, 20, 12, PICK(csrs));
    case 'i':
    case 'o':
        return has_base || below(2) ? with_offset(word, kind, below(2) * (below(48) - 16)) : word;
    case 'b':
    case 'j':
        return with_offset(word, kind, 4 * (below(LENGTH) - index));
    default:
        return word;
    }
}

static uint32_t encode(Opcode opcode, unsigned index)
{
    uint32_t word = g_rand_int(generator);
    for (const char *kind = rows[opcode].operands; *kind; kind++)
        word = with_operand(word, opcode, *kind, index);
    unsigned bit = 32;
    for (const char *digit = rows[opcode].pattern; *digit; digit++) {
        bit -= *digit != ' ';
        if (g_ascii_isdigit(*digit))
            word = with_field(word, bit, 1, *digit == '1');
    }
    return word;
}

static Opcode random_opcode(unsigned xlen, unsigned unwanted)
{
    for (;;) {
        Opcode opcode = below(OP_ILLEGAL);
        if (!opcode_has(opcode, unwanted | MACHINE_WIDE) &&
            !g_str_equal(rows[opcode].xlens, xlen == 32 ? "RV64" : "RV32"))
            return opcode;
    }
}

/* Overwrites some instructions with an lr, and a little later an sc that mostly has its address. */
static void add_reservation(uint32_t words[LENGTH], unsigned xlen)
{
    bool is_wide = xlen == 64 && below(2);
    unsigned first = below(LENGTH - 8), last = first + 1 + below(5);
    words[first] = encode(is_wide ? OP_lr_d : OP_lr_w, first);
    for (unsigned i = first + 1; i < last && below(8); i++)
        words[i] =
            encode(PICK(((const Opcode[]){OP_addi, OP_xor, OP_sltu, OP_lui, OP_beq, OP_blt})), i);
    words[last] = encode(is_wide ? OP_sc_d : OP_sc_w, last);
    if (below(8))
        words[last] = with_field(words[last], 15, 5, words[first] >> 15);
}

/* A program draws on few opcodes, so that its instructions often feed their own kind. */
GByteArray *random_program(unsigned xlen, unsigned unwanted)
{
    Opcode palette[24] = {below(2) ? OP_csrrw : OP_csrrs, OP_lw, OP_sb, OP_beq};
    for (size_t i = below(2) ? 4 : below(2); i < G_N_ELEMENTS(palette); i++)
        palette[i] = random_opcode(xlen, unwanted);
    /* Neighbouring rows are of a kind, so this gives long runs of integers or of one format. */
    Opcode centre = below(2) ? palette[G_N_ELEMENTS(palette) - 1] : OP_ILLEGAL;
    for (size_t i = 4; i < G_N_ELEMENTS(palette) && centre != OP_ILLEGAL; i++) {
        while (abs((int)palette[i] - (int)centre) > 14)
            palette[i] = random_opcode(xlen, unwanted);
    }
    uint32_t words[LENGTH];
    for (unsigned i = 0; i < LENGTH; i++)
        words[i] = encode(i + 1 < LENGTH ? PICK(palette) : OP_jal, i);
    for (unsigned count = below(4) ? 0 : 4; count; count--)
        add_reservation(words, xlen);
    g_autoptr(GByteArray) code =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)words, sizeof words);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(ImagePiece));
    g_array_append_vals(pieces, &(ImagePiece){CODE, code}, 1);
    return image_write_elf(xlen, CODE, pieces);
}

/* ---- Values ---- */

uint64_t random_integer(void)
{
    static const int64_t edges[] = {0, INT32_MIN, INT32_MAX, UINT32_MAX, INT64_MIN, 32, 64};
    return below(2) ? (uint64_t)PICK(edges) + below(3) - 1
                    : (uint64_t)((int64_t)random_bits() >> below(64));
}

uint64_t random_float(bool is_single)
{
    static const double edges[] = {0,      1,      0.5,      2.5,       0x1p31,    0x1p31 - 0.5,
                                   0x1p32, 0x1p63, 0x1p127,  0x1p-126,  0x1p-149,  0x1p32 - 0.5,
                                   NAN,    0x1p64, INFINITY, 0x1p-1022, 0x1p-1074, 0x1p1023};
    union {
        double wide;
        float single;
        uint64_t bits;
    } value = {.wide = (below(3) ? g_rand_double_range(generator, 0, 100) : PICK(edges)) *
                       (below(3) ? 1 : -1)};
    if (is_single)
        value.single = (float)value.wide;
    value.bits = below(16) ? value.bits + (below(4) ? 0 : (uint64_t)below(3) - 1) : random_bits();
    return is_single ? value.bits | 0xffffffff00000000 : value.bits;
}

uint64_t random_address(void)
{
    static const int edges[] = {0, DATA_SIZE, DATA_SIZE + CONSTANTS_SIZE};
    if (!below(20))
        return CODE + 4 * below(LENGTH);
    return DATA + (below(6) ? 16 + below(DATA_SIZE - 64) : PICK(edges) + below(32) - 24);
}

/* ---- Machines ---- */

Machine *new_machine(const GByteArray *elf, ProgramKind kind, MachineConfig config)
{
    static const volatile sig_atomic_t never;
    static char *argv[] = {"random", NULL};
    config.target = &riscv_simt_target;
    config.interrupted = &never;
    EnvironmentConfig environment = {.argv = argv, .envp = argv + 1, .stdio = {-1, -1, -1}};
    Program *program = program_from_bytes(argv[0], elf->data, elf->len, NULL, NULL);
    program->kind = kind;
    Machine *machine = start_program(&config, &environment, program, NULL);
    memory_map(machine->memory, CODE, sizeof(uint32_t[LENGTH]), ACCESS_READ | ACCESS_EXECUTE);
    memory_unmap(machine->memory, CODE + sizeof(uint32_t[LENGTH]), DATA);
    memory_map(machine->memory, DATA, DATA_SIZE, ACCESS_READ | ACCESS_WRITE);
    memory_map(machine->memory, DATA + DATA_SIZE, CONSTANTS_SIZE, ACCESS_READ);
    return machine;
}

void change_memory(Machine *const machines[2], unsigned xlen)
{
    unsigned permissions = below(3) ? ACCESS_READ | ACCESS_WRITE : ACCESS_READ;
    unsigned index = below(LENGTH - 1);
    uint32_t word = encode(random_opcode(xlen, SYNCHRONOUS), index);
    for (int i = 0; i < 2; i++) {
        memory_map(machines[i]->memory, DATA, DATA_SIZE, permissions);
        memory_poke(machines[i]->memory, CODE + 4 * index, &word, sizeof word);
        machines[i]->memory->version++; /* as fence.i does */
    }
}

void describe_machine(const Machine *machine, GString *text)
{
    const Stop *stop = &machine->stop;
    uint8_t data[DATA_SIZE];
    memory_read(machine->memory, DATA, data, sizeof data);
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, data, sizeof data);
    g_string_append_printf(text, "stop %d, fault %d at %lx in %lx, data %s\n", stop->kind,
                           stop->fault.kind, stop->fault.address, stop->fault.lanes, digest);
}
