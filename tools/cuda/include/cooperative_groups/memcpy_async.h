/* Programs ask for this header by name. */
#include <bits/group-algorithms.h>
