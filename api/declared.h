/* Outputs that are declared with symbolic sizes, which every whole write binds afresh. */
#ifndef API_DECLARED_H
#define API_DECLARED_H

#include "api/request.h"

/* Makes an array that has its type and a symbolic layout into an unbound output, with no buffer. */
bool declared_from_layout(api_request *request, store_array *array);

/* Whether an object is a declaration of that rank. It clears the scope and renews the budget. */
bool declared_check(tl_context *cx, json_t *declared, int rank);

/*
 * Gives a declared output the layout that suits `values`, which it reshapes if they are flat.
 * Values that say nothing of the sizes, such as a scalar, leave a bound output as it is.
 */
bool declared_bind(api_request *request, store_array *output, tl_layout *values);

/* The same for the array of that name, which gets a new buffer that the caller must fill. */
bool declared_rebind(api_request *request, const char *name, tl_layout *values,
                     store_array *output);

/* Whether an array is a declared output that values of this shape would bind. Memory may fail. */
bool declared_admits(api_request *request, const store_array *output, const tl_layout *values);

/* The members shape, strides and offset, as they were declared. */
void write_declaration(text *out, const store_array *array);

#endif
