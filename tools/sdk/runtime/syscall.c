/* Turns Linux's error numbers into picolibc's. */
#include "syscall.h"

#include <errno.h>

enum { LARGEST_ERROR = 4095 };

static int errno_from_linux(int error)
{
    static const uint8_t differing[] = {
        [35] = EDEADLK,   [36] = ENAMETOOLONG, [37] = ENOLCK,      [38] = ENOSYS,
        [39] = ENOTEMPTY, [40] = ELOOP,        [61] = ENODATA,     [75] = EOVERFLOW,
        [84] = EILSEQ,    [95] = EOPNOTSUPP,   [104] = ECONNRESET, [110] = ETIMEDOUT,
        [116] = ESTALE,   [122] = EDQUOT,      [125] = ECANCELED,
    };

    if (error <= ERANGE) /* the numbers that every Unix shares */
        return error;
    if (error < (int)sizeof differing && differing[error])
        return differing[error];
    return EIO;
}

long __simt_check_result(long result)
{
    if (result >= 0 || result < -LARGEST_ERROR)
        return result;
    errno = errno_from_linux(-result);
    return -1;
}
