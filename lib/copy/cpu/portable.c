/* The kernels for any processor. */
#include "lib/copy/cpu/vector16.h"

#define KERNELS portable_kernels
#define KERNELS_NAME "portable"

#include "lib/copy/cpu/body/all.h"
