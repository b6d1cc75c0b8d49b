/* Both 16-bit formats, against a search of all their values for the nearest. */
#include <algorithm>
#include <cmath>
#include <cuda_bf16.h>
#include <vector>

#include "expect.h"

enum { COUNT = 1 << 14 };
enum Mode { NEAREST, ZERO, DOWN, UP, MODES };

/* The sizes of a format's values, by their bits. The last stands for infinity. */
static std::vector<long double> all_sizes(int fraction)
{
    std::vector<long double> sizes;
    int bias = (1 << (14 - fraction)) - 1, unit = 1 << fraction;
    for (int bits = 0; bits <= 0x7fff / unit * unit; bits++)
        sizes.push_back(ldexpl(bits % unit + (bits < unit ? 0 : unit),
                               std::max(bits / unit, 1) - bias - fraction));
    return sizes;
}

static unsigned model(const std::vector<long double> &sizes, __float128 value, Mode mode)
{
    __float128 size = value < 0 ? -value : value;
    unsigned last = sizes.size() - 1;
    unsigned below = std::min<unsigned>(
                         std::upper_bound(sizes.begin(), sizes.end(), size) - sizes.begin(), last) -
                     1;
    __float128 middle = ((__float128)sizes[below] + sizes[below + 1]) / 2;
    bool goes_up = mode == NEAREST ? size > middle || (size == middle && below % 2)
                                   : mode == (value < 0 ? DOWN : UP) && size > sizes[below];
    return (value < 0) << 15 | (below + goes_up);
}

#define CHECK_FORMAT(Type, name, fraction)                                                         \
    {                                                                                              \
        auto sizes = all_sizes(fraction);                                                          \
        auto value_of = [&](unsigned bits) {                                                       \
            return sizes[bits & 0x7fff] * (bits >> 15 ? -1 : 1);                                   \
        };                                                                                         \
        auto *operands = managed<unsigned short[3]>(COUNT);                                        \
        auto *results = managed<Type[8]>(COUNT);                                                   \
        float *xs = managed<float>(2 * COUNT), *widened = xs + COUNT;                              \
        for (int i = 0; i < COUNT; i++) {                                                          \
            unsigned near = mix(i) % (sizes.size() - 2) + 1;                                       \
            xs[i] = (sizes[near] + (sizes[near + 1] - sizes[near]) * (i % 5) / 4.0) *              \
                    (i & 1 ? -1 : 1);                                                              \
            xs[i] = std::isinf(xs[i]) ? 1e-42f : xs[i];                                            \
            operands[i][0] = near;                                                                 \
            operands[i][1] = sizes.size() / 2 + mix(~i) % 600 - 300;                               \
            operands[i][2] =                                                                       \
                std::clamp<int>(near + mix(i + 1) % 900 - 450, 1, sizes.size() - 2) | 0x8000;      \
        }                                                                                          \
        on_device(COUNT / 256, 256, [=] __device__(int i) {                                        \
            Type a = __ushort_as_##name(operands[i][0]), b = __ushort_as_##name(operands[i][1]);   \
            Type c = __ushort_as_##name(operands[i][2]);                                           \
            Type all[] = {__float2##name(xs[i]),                                                   \
                          __float2##name##_rz(xs[i]),                                              \
                          __float2##name##_rd(xs[i]),                                              \
                          __float2##name##_ru(xs[i]),                                              \
                          a + c,                                                                   \
                          a * b,                                                                   \
                          a / b,                                                                   \
                          __hfma(a, b, c)};                                                        \
            memcpy(results[i], all, sizeof all);                                                   \
            widened[i] = c;                                                                        \
        });                                                                                        \
        for (int i = 0; i < COUNT; i++) {                                                          \
            __float128 a = value_of(operands[i][0]), b = value_of(operands[i][1]),                 \
                       c = value_of(operands[i][2]);                                               \
            const __float128 exact[] = {                                                           \
                xs[i], xs[i], xs[i], xs[i], a + c, a * b, a / b, a * b + c};                       \
            for (int k = 0; k < 8; k++)                                                            \
                EXPECT(__##name##_as_ushort(results[i][k]) ==                                      \
                       model(sizes, exact[k], k < MODES ? Mode(k) : NEAREST));                     \
            EXPECT(widened[i] == c && (float)__ushort_as_##name(operands[i][2]) == c);             \
            EXPECT(__##name##_as_ushort(xs[i]) == model(sizes, xs[i], NEAREST));                   \
        }                                                                                          \
    }

int main()
{
    CHECK_FORMAT(__half, half, 10)
    CHECK_FORMAT(__nv_bfloat16, bfloat16, 7)

    half2 *sum = managed<half2>(1);
    on_device(1, 64, [=] __device__(int i) {
        atomicAdd(sum, __floats2half2_rn(1, i));
        EXPECT(__hisnan(__float2half(NAN)) && __hisinf(__float2half(-1e9f)) == -1);
        EXPECT(__half_as_ushort(__float2half_rz(1e9f)) == 0x7bff &&
               __half2int_rd(half(-0.5f)) == -1);
        EXPECT(__low2float(__shfl_xor_sync(~0u, __float2half2_rn(i), 1)) == (i ^ 1));
    });
    EXPECT(__low2float(*sum) == 64 && __high2float(*sum) == 63 * 32);
    return failures;
}
