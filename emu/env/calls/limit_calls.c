/* The guest's resource limits. A change either holds or is refused, and never reaches the emulator.
 * The resources have the same numbers on RISC-V, x86-64 and AArch64. */
#include "emu/env/calls/calls.h"

/* The limits that the host enforces on the emulator as a whole.
 * Of the rest, RLIMIT_NOFILE is the descriptor table's. RLIMIT_STACK bounds only growth, and the
 * stack has its full size from the start. The others bound what no guest has, such as core dumps.
 */
static const char *const fixed_limits[RLIM_NLIMITS] = {
    [RLIMIT_CPU] = "RLIMIT_CPU",         [RLIMIT_FSIZE] = "RLIMIT_FSIZE",
    [RLIMIT_DATA] = "RLIMIT_DATA",       [RLIMIT_NPROC] = "RLIMIT_NPROC",
    [RLIMIT_MEMLOCK] = "RLIMIT_MEMLOCK", [RLIMIT_AS] = "RLIMIT_AS",
};

static int64_t change_limit(Host *host, unsigned resource, struct rlimit wanted)
{
    struct rlimit *limit = &host->limits[resource];
    if (wanted.rlim_cur > wanted.rlim_max)
        return -EINVAL;
    if (fixed_limits[resource] && wanted.rlim_cur != limit->rlim_cur)
        return host_refuse(host, EPERM, "changing %s with setrlimit or prlimit",
                           fixed_limits[resource]);
    if (wanted.rlim_max > limit->rlim_max)
        return host_refuse(host, EPERM, "raising a hard limit with setrlimit or prlimit");
    *limit = wanted;
    if (resource == RLIMIT_NOFILE)
        host->descriptors.limit = (int)wanted.rlim_cur;
    return 0;
}

int64_t sys_prlimit(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    unsigned resource = (unsigned)args[1];
    struct rlimit wanted;
    if (args[2] && !copy_in(host, &wanted, args[2], sizeof wanted))
        return -EFAULT;
    if (!is_own_process(host, int_argument(args[0])))
        return host_refuse(host, ESRCH, "prlimit for another process");
    if (resource >= RLIM_NLIMITS)
        return -EINVAL;
    struct rlimit old = host->limits[resource];
    return (args[2] ? change_limit(host, resource, wanted) : 0)
               ?: (args[3] ? copy_out(host, args[3], &old, sizeof old) : 0);
}

int64_t sys_getrlimit(Host *host, ThreadId thread, const uint64_t *args)
{
    return args[1] ? sys_prlimit(host, thread, (uint64_t[]){0, args[0], 0, args[1]}) : -EFAULT;
}

int64_t sys_setrlimit(Host *host, ThreadId thread, const uint64_t *args)
{
    return args[1] ? sys_prlimit(host, thread, (uint64_t[]){0, args[0], args[1], 0}) : -EFAULT;
}
