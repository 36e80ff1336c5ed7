include tests/unit/gpu/local.mk

if OPENCL
TESTS += tests/gpu/oclgrind.sh
AM_TESTS_ENVIRONMENT += export TEST_OPENCL=1;
endif

if CUDA
TESTS += tests/gpu/on-double.sh tests/gpu/spills.sh
AM_TESTS_ENVIRONMENT += export CUDA_DOUBLE='$(abs_top_builddir)/tests/gpu/double/.libs';

# -rpath makes it a shared library, libcuda.so.1. It is never installed.
check_LTLIBRARIES += tests/gpu/double/libcuda.la
tests_gpu_double_libcuda_la_LDFLAGS = $(AM_LDFLAGS) -rpath /nowhere -version-info 1
tests_gpu_double_libcuda_la_CFLAGS = $(AM_CFLAGS) -fno-strict-aliasing
tests_gpu_double_libcuda_la_SOURCES = \
	tests/gpu/double/control.h \
	tests/gpu/double/devices.c \
	tests/gpu/double/double.h \
	tests/gpu/double/memory.c \
	tests/gpu/double/modules.c \
	tests/gpu/double/streams.c
endif

EXTRA_DIST += tests/gpu/oclgrind.sh tests/gpu/on-double.sh tests/gpu/spills.sh
