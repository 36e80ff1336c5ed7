/* What the searches for a witness share. */
#ifndef LIB_LAYOUT_WITNESS_H
#define LIB_LAYOUT_WITNESS_H

#include "lib/layout/decide.h"
#include "lib/layout/equation.h"
#include "lib/layout/symbols.h"
#include "lib/layout/view.h"

#include <tensorlayout/search.h>

/* Like layout_at_sample, but an unbounded axis stays so. */
bool layout_for_search(tl_context *cx, const tl_layout *layout, const sample *at, tl_layout *bound);

/* Lists the sample's values for those symbols and the ones in the premises. */
void witness_set_bindings(tl_context *cx, tl_witness *witness, const sample *at,
                          symbol_set symbols);

/* Adds each axis. With a sign of -1, the unknowns are the negated index. */
void equation_add_layout(tl_context *cx, equation *eq, const tl_layout *layout, int sign);

shown show_index(const int64_t *index, int rank) __attribute__((cold));

#endif
