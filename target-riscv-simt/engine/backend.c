/* Chooses among the back ends that were built, by what the host supports. */
#include "target-riscv-simt/engine/backend.h"

#include "emu/base/error.h"
#include "target-riscv-simt/backends.h"

/* The build lists its copies as BACKEND(symbol, simd), narrowest first. */
#define BACKEND(symbol, simd) extern const Backend symbol;
BACKEND_LIST
#undef BACKEND

static const struct {
    const Backend *backend;
    const char *simd;
} backends[] = {
#define BACKEND(symbol, simd) {&(symbol), #simd},
    BACKEND_LIST};

static const char *const simd_names[] = {"avx512", "avx2", "portable"};

bool backend_host_has(const char *simd)
{
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    if (g_str_equal(simd, "avx2"))
        return avx2;
    if (g_str_equal(simd, "avx512"))
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512cd");
#endif
    return g_str_equal(simd, "portable");
}

const Backend *backend_find(const char *simd, unsigned xlen, unsigned lanes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++) {
        const Backend *backend = backends[i].backend;
        if (g_str_equal(backends[i].simd, simd) && backend->xlen == xlen && backend->width >= lanes)
            return backend;
    }
    return NULL;
}

const char *backend_choose_simd(const char *name, GError **error)
{
    g_autoptr(GString) usable = g_string_new(NULL);
    const char *problem = "there is no back end";
    for (size_t i = 0; i < G_N_ELEMENTS(simd_names); i++) {
        const char *simd = simd_names[i];
        bool wanted = !name || g_str_equal(name, simd);
        if (backend_host_has(simd) && backend_find(simd, 32, 1)) {
            if (wanted)
                return simd;
            g_string_append_printf(usable, "%s%s", usable->len ? " or " : "", simd);
        } else if (wanted) {
            problem = backend_host_has(simd) ? "this build leaves out" : "this processor lacks";
        }
    }
    error_set(error, ERROR_OPTION, "--simd: %s '%s'; use %s", problem, name ? name : "portable",
              usable->str);
    return NULL;
}
