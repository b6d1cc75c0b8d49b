#include "runtime.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int load_driver(Driver *driver)
{
    char name[64];
    snprintf(name, sizeof name, "libvortex-%s.so", getenv("VORTEX_DRIVER") ?: "simx");
    void *library = dlopen(name, RTLD_LAZY);
    int (*init)(Driver *) = library ? (int (*)(Driver *))dlsym(library, "vx_dev_init") : NULL;
    return init ? init(driver) : -1;
}
