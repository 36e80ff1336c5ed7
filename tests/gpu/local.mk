include tests/unit/gpu/local.mk

if OPENCL
# Oclgrind watches the kernels, which a sanitizer leaves as they are.
if !SANITIZED
TESTS += tests/gpu/oclgrind.sh
endif
AM_TESTS_ENVIRONMENT += export TEST_OPENCL=1;

# ASan misreads the thread-local storage of a library that is loaded late, and then may crash.
# It also frees a thread's signal stack as its own, after PoCL's compiler has replaced that.
AM_TESTS_ENVIRONMENT += \
	export ASAN_OPTIONS="intercept_tls_get_addr=0:use_sigaltstack=0:$$ASAN_OPTIONS" \
	LSAN_OPTIONS="suppressions=$(abs_top_srcdir)/tests/gpu/leaks.supp:$$LSAN_OPTIONS";
endif

if CUDA
TESTS += tests/gpu/on-double.sh tests/gpu/spills.sh
AM_TESTS_ENVIRONMENT += export CUDA_DOUBLE='$(abs_top_builddir)/tests/gpu/double/.libs';

check_PROGRAMS += tests/http/devices.test
TESTS += tests/http/devices.test
tests_http_devices_test_SOURCES = tests/http/devices.c
tests_http_devices_test_LDADD = tests/http/libharness.la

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

EXTRA_DIST += tests/gpu/leaks.supp tests/gpu/oclgrind.sh tests/gpu/on-double.sh tests/gpu/spills.sh
