/* Operations on a value for each lane. They add nodes to the fused run.
 *
 * In code for one lane, every element of a vector holds that lane's value. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

static unsigned part_count(const Builder *b, unsigned unit)
{
    return unit == 8 && b->lanes != FOR_ONE ? 2 : 1;
}

/* Adds a copy of the node for each part. The second part's place follows the first's. */
static Vector apply(Builder *b, Node node, unsigned unit, const Vector inputs[3])
{
    Vector result = {.unit = unit};
    for (unsigned part = 0; part < part_count(b, unit); part++) {
        for (unsigned i = 0; inputs && i < 3; i++)
            node.in[i] = inputs[i].parts[part];
        result.parts[1] = result.parts[part] = run_add(&b->run, node);
        node.place.offset += node.place.step >= VECTOR_BYTES ? VECTOR_BYTES : 0;
    }
    return result;
}

static unsigned by_unit(Vector x, unsigned on_words, unsigned on_doublewords)
{
    return x.unit == 4 ? on_words : on_doublewords;
}

Vector vector_unary(Builder *b, unsigned opcode, Vector x)
{
    return apply(b, (Node){opcode, .kind = NODE_UNARY}, x.unit, (Vector[3]){x});
}

Vector vector_binary(Builder *b, unsigned opcode, Vector x, Vector y)
{
    return apply(b, (Node){opcode, .kind = NODE_BINARY}, x.unit, (Vector[3]){x, y});
}

Vector vector_with_immediate(Builder *b, unsigned opcode, Vector x, Vector y, unsigned immediate)
{
    Node node = {opcode, y.unit ? NODE_BINARY : NODE_UNARY, .immediate = immediate,
                 .has_immediate = true};
    return apply(b, node, x.unit, (Vector[3]){x, y});
}

Vector vector_fused(Builder *b, unsigned opcode, Vector x, Vector y, Vector addend)
{
    return apply(b, (Node){opcode, .kind = NODE_FUSED}, x.unit, (Vector[3]){x, y, addend});
}

Vector vector_blend(Builder *b, Vector x, Vector y, Vector mask)
{
    Node node = {by_unit(x, VBLENDVPS, VBLENDVPD), .kind = NODE_BLEND};
    return apply(b, node, x.unit, (Vector[3]){x, y, mask});
}

Vector vector_blend_bytes(Builder *b, Vector x, Vector y, Vector mask)
{
    return apply(b, (Node){VPBLENDVB, .kind = NODE_BLEND}, x.unit, (Vector[3]){x, y, mask});
}

/* ---- Integers ---- */

Vector vector_add(Builder *b, Vector x, Vector y)
{
    return vector_binary(b, by_unit(x, VPADDD, VPADDQ), x, y);
}

Vector vector_subtract(Builder *b, Vector x, Vector y)
{
    return vector_binary(b, by_unit(x, VPSUBD, VPSUBQ), x, y);
}

Vector vector_not(Builder *b, Vector x)
{
    return vector_binary(b, VPXOR, x, vector_constant(b, -1, x.unit));
}

Vector vector_equal(Builder *b, Vector x, Vector y)
{
    return vector_binary(b, by_unit(x, VPCMPEQD, VPCMPEQQ), x, y);
}

static Vector sign_bits(Builder *b, unsigned unit)
{
    return vector_constant(b, unit == 4 ? INT32_MIN : INT64_MIN, unit);
}

Vector vector_less(Builder *b, Vector x, Vector y, bool is_signed)
{
    if (!is_signed) {
        x = vector_binary(b, VPXOR, x, sign_bits(b, x.unit));
        y = vector_binary(b, VPXOR, y, sign_bits(b, x.unit));
    }
    return vector_binary(b, by_unit(x, VPCMPGTD, VPCMPGTQ), y, x);
}

/* AVX2 has no arithmetic shift of doublewords. `sign` is where a logical one has left that bit. */
static Vector extend_sign(Builder *b, Vector x, Vector sign)
{
    return vector_subtract(b, vector_binary(b, VPXOR, x, sign), sign);
}

static Vector shift_by_constant(Builder *b, VectorShift shift, Vector x, unsigned count)
{
    Node node = {by_unit(x, VPSHIFTD_GROUP, VPSHIFTQ_GROUP), NODE_SHIFT, shift, count,
                 .has_immediate = true};
    return count ? apply(b, node, x.unit, (Vector[3]){x}) : x;
}

Vector vector_shift(Builder *b, VectorShift shift, Vector x, unsigned count)
{
    if (shift != VECTOR_SRA || x.unit == 4)
        return shift_by_constant(b, shift, x, count);
    return extend_sign(b, shift_by_constant(b, VECTOR_SRL, x, count),
                       vector_constant(b, (int64_t)((uint64_t)INT64_MIN >> count), 8));
}

Vector vector_shift_each(Builder *b, VectorShift shift, Vector x, Vector counts)
{
    if (shift == VECTOR_SRA && x.unit == 4)
        return vector_binary(b, VPSRAVD, x, counts);
    unsigned opcode = (shift == VECTOR_SLL ? VPSLLVD : VPSRLVD) | by_unit(x, 0, VEX_W);
    Vector shifted = vector_binary(b, opcode, x, counts);
    if (shift != VECTOR_SRA)
        return shifted;
    return extend_sign(b, shifted, vector_binary(b, opcode, sign_bits(b, 8), counts));
}

Vector vector_extend(Builder *b, Vector x, unsigned size, bool is_signed)
{
    unsigned spare_bits = 32 - 8 * size;
    return vector_shift(b, is_signed ? VECTOR_SRA : VECTOR_SRL,
                        vector_shift(b, VECTOR_SLL, x, spare_bits), spare_bits);
}

/* ---- Changes of unit ---- */

static NodeId upper_half(Builder *b, NodeId whole)
{
    Node node = b->run.nodes[whole];
    if (b->lanes == FOR_ONE)
        return whole;
    if (node.kind == NODE_ROW) {
        node.place.offset += VECTOR_BYTES / 2;
        return run_add(&b->run, node);
    }
    return run_add(&b->run, (Node){VEXTRACTI128, NODE_EXTRACT, .immediate = 1,
                                   .has_immediate = true, .in = {whole}});
}

Vector vector_widen(Builder *b, unsigned opcode, Vector x)
{
    return vector_unary(b, opcode, (Vector){{x.parts[0], upper_half(b, x.parts[0])}, 8});
}

static Vector part_of(Vector x, unsigned part)
{
    return (Vector){{x.parts[part], x.parts[part]}, 4};
}

Vector vector_narrow_with(Builder *b, unsigned opcode, Vector x)
{
    Vector halves = vector_unary(b, opcode, x);
    return vector_with_immediate(b, VINSERTI128, part_of(halves, 0), part_of(halves, 1), 1);
}

Vector vector_resize(Builder *b, Vector x, unsigned unit)
{
    enum { EVEN_WORDS = 0x88, SWAP_MIDDLE = 0xd8 };
    if (unit >= x.unit)
        return unit == x.unit ? x : vector_widen(b, VPMOVSXDQ, x);
    const Node *node = &b->run.nodes[x.parts[0]];
    if (node->opcode == VPMOVSXDQ || node->opcode == VPMOVZXDQ)
        return (Vector){{node->in[0], node->in[0]}, 4};
    Vector mixed = vector_with_immediate(b, VSHUFPS, part_of(x, 0), part_of(x, 1), EVEN_WORDS);
    return vector_with_immediate(b, VPERMQ, mixed, (Vector){0}, SWAP_MIDDLE);
}

/* ---- Constants and scalars ---- */

static Vector read_place(Builder *b, NodeKind kind, Place place, unsigned unit)
{
    unsigned opcode = kind == NODE_ROW ? VMOVDQU : unit == 4 ? VPBROADCASTD : VPBROADCASTQ;
    return apply(b, (Node){opcode, kind, .place = place}, unit, NULL);
}

static Place in_data(int32_t offset, int32_t step)
{
    return (Place){offset, step, .base = DATA_BASE, .index = NO_REGISTER};
}

static Vector table_of(Builder *b, const void *bytes, size_t size, int32_t step, unsigned unit)
{
    int32_t offset = warp_runtime_constant(b->runtime, bytes, size);
    return read_place(b, NODE_ROW, in_data(offset, step), unit);
}

Vector vector_table(Builder *b, const void *bytes)
{
    return table_of(b, bytes, VECTOR_BYTES, 0, 4);
}

static Vector sequence(Builder *b, int64_t first, int64_t stride, unsigned unit)
{
    uint8_t bytes[MAX_LANES * sizeof first];
    size_t count = stride ? b->groups * GROUP_LANES : VECTOR_BYTES / unit;
    for (size_t lane = 0; lane < count; lane++)
        memcpy(bytes + lane * unit, &(uint64_t){(uint64_t)first + lane * (uint64_t)stride}, unit);
    return table_of(b, bytes, count * unit, stride ? (int32_t)unit * GROUP_LANES : 0, unit);
}

Vector vector_constant(Builder *b, int64_t value, unsigned unit)
{
    return sequence(b, value, 0, unit);
}

Vector vector_of_scalar(Builder *b, Affine value, unsigned unit)
{
    if (value.slot == NO_SLOT)
        return sequence(b, value.offset, value.stride, unit);
    /* A temporary slot may hold something else by the time that the run is carried out. */
    Operand own = slot_operand(b, value.slot);
    Place place = {own.offset, .base = own.base, .index = own.index, .shift = own.shift};
    if (value.slot >= FIRST_TEMPORARY || (value.offset && !value.stride)) {
        load_scalar(b, RAX, value, unit);
        place = in_data(keep_for_run(b, RAX), 0);
        value.offset = 0;
    }
    Vector base = read_place(b, NODE_BROADCAST, place, unit);
    return value.stride ? vector_add(b, base, sequence(b, value.offset, value.stride, unit)) : base;
}

Vector vector_active(Builder *b, unsigned unit)
{
    Node node = {unit == 4 ? VPMOVSXBD : VPMOVSXBQ, NODE_BROADCAST,
                 .place = in_data(offsetof(WarpData, active), GROUP_LANES)};
    Vector mask = {.unit = unit};
    for (unsigned part = 0; part < 2; part++, node.place.offset += unit == 8 ? 4 : 0)
        mask.parts[part] = run_add(&b->run, node);
    return mask;
}

Vector vector_broadcast(Builder *b, int32_t offset, unsigned unit)
{
    return read_place(b, NODE_BROADCAST, in_data(offset, 0), unit);
}

/* ---- Memory ---- */

Vector vector_read_row(Builder *b, Place row, unsigned unit)
{
    return read_place(b, b->lanes == FOR_ONE ? NODE_BROADCAST : NODE_ROW, row, unit);
}

void vector_write_row(Builder *b, Place row, Vector x)
{
    unsigned single = by_unit(x, VMOVD_STORE_128, VMOVQ_STORE_128);
    vector_store(b, b->lanes == FOR_ONE ? single : VMOVDQU_STORE, row, x);
}

void vector_update_row(Builder *b, Place row, Vector x)
{
    if (b->lanes == FOR_SOME)
        x = vector_blend(b, vector_read_row(b, row, x.unit), x, vector_active(b, x.unit));
    vector_write_row(b, row, x);
}

Place place_at_pointer(int32_t pointer, unsigned size)
{
    return (Place){.step = (int32_t)size * GROUP_LANES,
                   .is_indirect = true,
                   .base = DATA_BASE,
                   .index = NO_REGISTER,
                   .pointer = pointer};
}

unsigned load_opcode(unsigned size, bool is_signed)
{
    if (size == 1)
        return is_signed ? VPMOVSXBD : VPMOVZXBD;
    return size > 2 ? VMOVDQU : is_signed ? VPMOVSXWD : VPMOVZXWD;
}

Vector vector_load(Builder *b, unsigned opcode, Place place, unsigned unit)
{
    b->loads = true;
    return apply(b, (Node){opcode, NODE_LOAD, .place = place}, unit, NULL);
}

void vector_store(Builder *b, unsigned opcode, Place place, Vector x)
{
    apply(b, (Node){opcode, NODE_STORE, .place = place}, x.unit, (Vector[3]){x});
}

void vector_collect(Builder *b, HostRegister to, Vector x)
{
    for (unsigned part = 0; x.unit && part < part_count(b, x.unit); part++)
        run_add(&b->run, (Node){by_unit(x, VMOVMSKPS, VMOVMSKPD), NODE_COLLECT, to,
                                part * GROUP_LANES / 2, .in = {x.parts[part]}});
}
