public_HEADERS += lib/include/tensorlayout/copy.h

# The engine is a library of its own because it has flags of its own.
noinst_LTLIBRARIES += lib/copy/libcopy.la
libtensorlayout_la_LIBADD += lib/copy/libcopy.la

# Loops marked "omp simd" are vectorised at any -O level. Nothing here uses the OpenMP runtime.
# Straight-line code is not: a wide load of narrow stores waits for every store that is streaming.
COPY_CFLAGS = $(AM_CFLAGS) -fopenmp-simd -fno-trapping-math -fno-tree-slp-vectorize

lib_copy_libcopy_la_CFLAGS = $(COPY_CFLAGS)
lib_copy_libcopy_la_LIBADD =
lib_copy_libcopy_la_SOURCES = \
	lib/array/element.h \
	lib/array/floats.h \
	lib/array/formats.h \
	lib/copy/copy.c \
	lib/copy/engine.c \
	lib/copy/engine.h \
	lib/copy/pool.c \
	lib/copy/pool.h \
	lib/copy/problem.c \
	lib/copy/problem.h \
	lib/copy/stretch.c \
	lib/copy/stretch.h \
	lib/copy/cpu/body/all.h \
	lib/copy/cpu/body/bytes.h \
	lib/copy/cpu/body/convert.h \
	lib/copy/cpu/body/moves.h \
	lib/copy/cpu/body/numbers.h \
	lib/copy/cpu/body/shuffle.h \
	lib/copy/cpu/body/stream.h \
	lib/copy/cpu/body/transpose.h \
	lib/copy/cpu/cut.c \
	lib/copy/cpu/kernels.h \
	lib/copy/cpu/neon.c \
	lib/copy/cpu/panel.c \
	lib/copy/cpu/panel.h \
	lib/copy/cpu/plan.c \
	lib/copy/cpu/plan.h \
	lib/copy/cpu/portable.c \
	lib/copy/cpu/prefetch.c \
	lib/copy/cpu/prefetch.h \
	lib/copy/cpu/run.c \
	lib/copy/cpu/shuffle.c \
	lib/copy/cpu/shuffle.h \
	lib/copy/cpu/vector16.h

# Only these two files are compiled for more than the baseline. They are chosen at run time.
if X86_64
noinst_LTLIBRARIES += lib/copy/libavx2.la lib/copy/libavx512.la
lib_copy_libcopy_la_LIBADD += lib/copy/libavx2.la lib/copy/libavx512.la
lib_copy_libavx2_la_SOURCES = lib/copy/cpu/avx2.c
lib_copy_libavx2_la_CFLAGS = $(COPY_CFLAGS) -mavx2 -mf16c
lib_copy_libavx512_la_SOURCES = lib/copy/cpu/avx512.c
lib_copy_libavx512_la_CFLAGS = $(COPY_CFLAGS) -mavx512bw -mavx512dq -mavx512vl \
	-mavx512vbmi -mavx512vbmi2
endif
