/* Real elements to and from text. A complex element is two of its component type. */
#ifndef TENSORLAYOUT_LITERAL_H
#define TENSORLAYOUT_LITERAL_H

#include <tensorlayout/dtype.h>

TL_BEGIN_DECLS

/*
 * Reads the literal at the start of [text, end): a JSON number, true, false, NaN, Infinity or
 * -Infinity. Returns where it ends, or NULL with TL_BAD_REQUEST if there is none.
 *
 * The value is rounded once, straight to `dtype`. One that the type cannot hold, such as 300 or
 * 1.5 as uint8 or 1e39 as float32, is TL_BAD_VALUE. 3.0 and 3e0 are the integer 3, true and false
 * are 1 and 0, and bool holds just those two.
 */
const char *tl_literal_parse(tl_context *cx, const char *text, const char *end, tl_dtype dtype,
                             void *element);

enum { TL_LITERAL_SIZE = 32 };

/*
 * Writes an element as JSON, with no terminator, and returns the end. `text` has room for
 * TL_LITERAL_SIZE bytes. A float has a point or an exponent, and the fewest digits that read
 * back exactly; narrow floats print as their float64 value, and NaN and the infinities as strings.
 */
char *tl_literal_print(char *text, tl_dtype dtype, const void *element);

TL_END_DECLS

#endif
