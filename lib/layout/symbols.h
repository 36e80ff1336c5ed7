#ifndef LIB_LAYOUT_SYMBOLS_H
#define LIB_LAYOUT_SYMBOLS_H

#include "lib/expr/polynomial.h"

#include <tensorlayout/layout.h>

symbol_set layout_symbols(const tl_layout *layout);

#endif
