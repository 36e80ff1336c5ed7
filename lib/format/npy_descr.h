/* The `descr` of a .npy header: NumPy's spellings of element types. */
#ifndef LIB_FORMAT_NPY_DESCR_H
#define LIB_FORMAT_NPY_DESCR_H

#include <tensorlayout/dtype.h>

enum { NPY_DESCR_SIZE = sizeof "<c16" };

/* `stated` is as for tl_npy_read. */
bool npy_descr_read(tl_context *cx, const char *descr, const tl_dtype *stated, tl_dtype *dtype,
                    bool *big_endian);

bool npy_descr_write(tl_context *cx, tl_dtype dtype, char descr[NPY_DESCR_SIZE]);

#endif
