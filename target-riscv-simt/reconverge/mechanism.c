#include "target-riscv-simt/reconverge/mechanism.h"

#include "emu/error.h"

static const Mechanism *const mechanisms[] = {&depth_pc_mechanism, &simty_mechanism};

const Mechanism *mechanism_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(mechanisms); i++) {
        if (!name || g_str_equal(name, mechanisms[i]->name))
            return mechanisms[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", mechanisms[i]->name);
    }
    error_set(error, "--reconverge: there is no mechanism '%s'; choose one of %s", name,
              names->str);
    return NULL;
}
