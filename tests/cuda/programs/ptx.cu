/* Inline PTX, against the PTX manual's definitions written in C++. */
#include "expect.h"

typedef unsigned long long u64;

__device__ void integers(unsigned a, unsigned b, unsigned c)
{
    unsigned r, low, high;
    u64 wide;
    asm("bfe.u32 %0, %1, %2, 5;" : "=r"(r) : "r"(a), "r"(b % 40));
    EXPECT(r == ((u64)a >> b % 40 & 31));
    asm("bfe.s32 %0, %1, 8, 8;" : "=r"(r) : "r"(a));
    EXPECT((int)r == (signed char)(a >> 8));
    asm("bfi.b32 %0, %1, %2, 4, 8;" : "=r"(r) : "r"(a), "r"(b));
    EXPECT(r == ((b & ~0xff0) | (a << 4 & 0xff0)));
    asm("lop3.b32 %0, %1, %2, %3, %4;"
        : "=r"(r)
        : "r"(a), "r"(b), "r"(c), "n"((0xf0 & 0xcc) ^ 0xaa));
    EXPECT(r == ((a & b) ^ c));
    asm("prmt.b32 %0, %1, %2, 0x8417;" : "=r"(r) : "r"(a), "r"(b));
    EXPECT(r == (b >> 24 | (a & 0xff00) | (b & 255) << 16 | (a & 128 ? 0xff000000 : 0)));
    asm("bfind.u32 %0, %1;" : "=r"(r) : "r"(a >> b % 32));
    EXPECT((int)r == 31 - __clz(a >> b % 32));
    asm("mul.wide.s32 %0, %1, -3;" : "=l"(wide) : "r"(a));
    EXPECT((long long)wide == (int)a * -3ll);
    asm("mad.hi.u32 %0, %1, %2, %0;" : "+r"(r = c) : "r"(a), "r"(b));
    EXPECT(r == (unsigned)((u64)a * b >> 32) + c);
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(wide));
    EXPECT(((u64)high << 32 | low) == wide);

    asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(low) : "r"(a), "r"(b));
    asm volatile("addc.u32 %0, %1, 0;" : "=r"(high) : "r"(c));
    EXPECT(((u64)high << 32 | low) == ((u64)c << 32 | a) + b);
    asm("sub.cc.u32 %0, %2, %3; subc.u32 %1, %4, 0;"
        : "=r"(low), "=r"(high)
        : "r"(a), "r"(b), "r"(c));
    EXPECT(((u64)high << 32 | low) == ((u64)c << 32 | a) - b);

    r = 0;
    for (int shift = 0; shift < 32; shift += 8)
        r += abs((int)(a >> shift & 255) - (int)(b >> shift & 255));
    EXPECT(__vsadu4(a, b) == r);
    EXPECT((short)__vaddss2(a, b) == max(min((short)a + (short)b, 32767), -32768));
    EXPECT((__vcmpgts4(a, b) & 255) == ((signed char)a > (signed char)b ? 255 : 0));
}

__device__ void control(unsigned n)
{
    unsigned sum, lane, below;
    asm("{ .reg .u32 i<2>; .reg .pred p; // a comment\n"
        "  mov.u32 i0, %1; mov.u32 %0, 0;\n"
        "again%=: setp.eq.u32 p, i0, 0; @p bra done%=;\n"
        "  add.u32 %0, %0, i0; sub.u32 i0, i0, 1; @!p bra.uni again%=;\n"
        "done%=: }"
        : "=r"(sum)
        : "r"(n));
    EXPECT(sum == n * (n + 1) / 2);
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;" : "=r"(lane), "=r"(below));
    EXPECT(lane == threadIdx.x % 32 && below == (1u << lane) - 1);
    asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0, -1; selp.u32 %0, %0, 99, p; }"
                 : "=r"(sum)
                 : "r"(lane));
    EXPECT(sum == (lane < 2 ? 99 : lane - 2));
}

__device__ void floats_and_memory(float4 *global, float x)
{
    __shared__ float4 row[64];
    float4 v;
    int whole;
    unsigned place = __cvta_generic_to_shared(&row[threadIdx.x]);
    asm volatile("st.shared.v4.f32 [%0], {%1, 0f40000000, 0.5, %1};"
                 :
                 : "r"(place), "f"(x)
                 : "memory");
    *global = row[threadIdx.x];
    asm volatile("ld.global.nc.L2::128B.v2.f32 {%0, %1}, [%2+8];"
                 : "=f"(v.z), "=f"(v.w)
                 : "l"(global)
                 : "memory");
    asm volatile("atom.global.add.f32 %0, [%1], %2;"
                 : "=f"(v.x)
                 : "l"(global), "f"(1.0f)
                 : "memory");
    EXPECT(v.x == x && global->x == x + 1 && global->y == 2 && v.z == 0.5f && v.w == x);
    asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(whole) : "f"(-x - 0.5f));
    EXPECT(whole == -x - 1);
    asm("add.rp.f32 %0, %1, 0f00000001;" : "=f"(v.x) : "f"(x));
    EXPECT(v.x == nextafterf(x, INFINITY));
}

int main()
{
    float4 *rows = managed<float4>(256);
    on_device(4, 64, [=] __device__(int i) {
        integers(mix(i), mix(i + 1000), mix(i + 2000));
        control(i % 7);
        floats_and_memory(&rows[i], i);
    });
    return failures;
}
