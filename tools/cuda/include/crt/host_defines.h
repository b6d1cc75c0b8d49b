/* Programs ask for this header by name. */
#include <host_defines.h>
