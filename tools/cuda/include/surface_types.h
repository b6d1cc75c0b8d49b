/* Programs ask for this header by name. */
#include <texture_types.h>
