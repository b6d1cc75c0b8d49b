/* The AVX2 instructions that compiled warps use, as opcodes for x86_vex(). They work on 256 bits,
 * unless their name ends in _128. */
#pragma once

#include "target-riscv-simt/engine/x86/assembler.h"

#define AVX(prefix, map, opcode) (VEX(PREFIX_##prefix, MAP_##map, opcode) | VEX_256)

enum {
    VMOVDQU = AVX(F3, 0F, 0x6f),
    VMOVDQU_STORE = AVX(F3, 0F, 0x7f),
    VMOVDQU_STORE_128 = VEX(PREFIX_F3, MAP_0F, 0x7f),
    VMOVD_STORE_128 = VEX(PREFIX_66, MAP_0F, 0x7e),
    VMOVQ_STORE_128 = VEX(PREFIX_66, MAP_0F, 0xd6),
    VPBROADCASTD = AVX(66, 0F38, 0x58),
    VPBROADCASTQ = AVX(66, 0F38, 0x59),
    VMOVMSKPS = AVX(NONE, 0F, 0x50),
    VMOVMSKPD = AVX(66, 0F, 0x50),

    VPMOVSXBD = AVX(66, 0F38, 0x21),
    VPMOVSXBQ = AVX(66, 0F38, 0x22),
    VPMOVSXWD = AVX(66, 0F38, 0x23),
    VPMOVSXDQ = AVX(66, 0F38, 0x25),
    VPMOVZXBD = AVX(66, 0F38, 0x31),
    VPMOVZXWD = AVX(66, 0F38, 0x33),
    VPMOVZXDQ = AVX(66, 0F38, 0x35),
    VSHUFPS = AVX(NONE, 0F, 0xc6),
    VPSHUFB = AVX(66, 0F38, 0x00),
    VPERMD = AVX(66, 0F38, 0x36),
    VPERMQ = AVX(66, 0F3A, 0x00) | VEX_W,
    VPINSRB_128 = VEX(PREFIX_66, MAP_0F3A, 0x20),
    VPINSRW_128 = VEX(PREFIX_66, MAP_0F, 0xc4),
    VPINSRD_128 = VEX(PREFIX_66, MAP_0F3A, 0x22),
    VINSERTI128 = AVX(66, 0F3A, 0x38),
    VEXTRACTI128 = AVX(66, 0F3A, 0x39),
    VBLENDVPS = AVX(66, 0F3A, 0x4a),
    VBLENDVPD = AVX(66, 0F3A, 0x4b),
    VPBLENDVB = AVX(66, 0F3A, 0x4c),

    VPAND = AVX(66, 0F, 0xdb),
    VPANDN = AVX(66, 0F, 0xdf), /* it inverts its first operand */
    VPOR = AVX(66, 0F, 0xeb),
    VPXOR = AVX(66, 0F, 0xef),
    VPADDD = AVX(66, 0F, 0xfe),
    VPADDQ = AVX(66, 0F, 0xd4),
    VPSUBD = AVX(66, 0F, 0xfa),
    VPSUBQ = AVX(66, 0F, 0xfb),
    VPMULLD = AVX(66, 0F38, 0x40),
    VPMULUDQ = AVX(66, 0F, 0xf4),
    VPCMPEQB = AVX(66, 0F, 0x74),
    VPCMPEQD = AVX(66, 0F, 0x76),
    VPCMPEQQ = AVX(66, 0F38, 0x29),
    VPCMPGTD = AVX(66, 0F, 0x66),
    VPCMPGTQ = AVX(66, 0F38, 0x37),
    /* By a constant. These take the operation in place of a register. */
    VPSHIFTD_GROUP = AVX(66, 0F, 0x72),
    VPSHIFTQ_GROUP = AVX(66, 0F, 0x73),
    /* By each lane's own count. VEX_W makes the first two work on doublewords. */
    VPSLLVD = AVX(66, 0F38, 0x47),
    VPSRLVD = AVX(66, 0F38, 0x45),
    VPSRAVD = AVX(66, 0F38, 0x46),

    /* On singles. See for_format(). */
    VSQRTPS = AVX(NONE, 0F, 0x51),
    VADDPS = AVX(NONE, 0F, 0x58),
    VMULPS = AVX(NONE, 0F, 0x59),
    VSUBPS = AVX(NONE, 0F, 0x5c),
    VMINPS = AVX(NONE, 0F, 0x5d),
    VDIVPS = AVX(NONE, 0F, 0x5e),
    VMAXPS = AVX(NONE, 0F, 0x5f),
    VCMPPS = AVX(NONE, 0F, 0xc2),
    /* These add a product to their destination. */
    VFMADDPS = AVX(66, 0F38, 0xb8),
    VFMSUBPS = AVX(66, 0F38, 0xba),
    VFNMADDPS = AVX(66, 0F38, 0xbc),
    VFNMSUBPS = AVX(66, 0F38, 0xbe),

    VROUNDPS = AVX(66, 0F3A, 0x08),
    VROUNDPD = AVX(66, 0F3A, 0x09),
    VCVTPS2PD = AVX(NONE, 0F, 0x5a),
    VCVTPD2PS = AVX(66, 0F, 0x5a),
    VCVTDQ2PS = AVX(NONE, 0F, 0x5b),
    VCVTTPS2DQ = AVX(F3, 0F, 0x5b),
    VCVTDQ2PD = AVX(F3, 0F, 0xe6),
    VCVTTPD2DQ = AVX(66, 0F, 0xe6),
};

typedef enum { VECTOR_SRL = 2, VECTOR_SRA = 4, VECTOR_SLL = 6 } VectorShift;

/* An operation on singles, or with a `unit` of 8 the same on doubles. */
static inline unsigned for_format(unsigned opcode, unsigned unit)
{
    bool is_fused = (opcode >> 8 & 3) == MAP_0F38;
    return unit == 4 ? opcode : opcode | (is_fused ? VEX_W : VEX(PREFIX_66, 0, 0));
}
