/* CUB includes this whether it needs it or not. The types are left out, so a use fails by itself.
 */
#pragma once
