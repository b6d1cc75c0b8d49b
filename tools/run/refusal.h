/* How the command ends when it cannot do as asked. */
#pragma once

enum { STATUS_REFUSED = 125 };

/* Says why on stderr, and returns STATUS_REFUSED. */
__attribute__((format(printf, 1, 2))) int refuse(const char *format, ...);
