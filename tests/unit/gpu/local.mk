check_PROGRAMS += tests/unit/gpu/device.test tests/unit/gpu/plans.test
TESTS += tests/unit/gpu/plans.test

gpu_fixtures = tests/unit/gpu/fixtures.c tests/unit/gpu/fixtures.h tests/unit/copy/fixtures.c

tests_unit_gpu_device_test_SOURCES = \
	$(gpu_fixtures) tests/unit/gpu/kernels.c tests/unit/gpu/transfers.c
tests_unit_gpu_device_test_LDADD = tests/libsupport.la libtensorlayout.la

# The planner is private to the library, so this links its objects.
tests_unit_gpu_plans_test_SOURCES = \
	tests/unit/gpu/plans.c tests/unit/gpu/traffic.c tests/unit/gpu/traffic.h
tests_unit_gpu_plans_test_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) \
	-DPUBLISHED_CASES='"$(abs_top_srcdir)/bench/transpose57.json"'
tests_unit_gpu_plans_test_LDADD = \
	tests/libsupport.la lib/copy/gpu/libgpu.la lib/copy/libcopy.la libtensorlayout.la \
	$(JANSSON_LIBS)

if OPENCL
TESTS += tests/unit/gpu/device.test
endif

if CUDA
check_PROGRAMS += tests/unit/gpu/failures.test
TESTS += tests/unit/gpu/failures.test
tests_unit_gpu_failures_test_SOURCES = $(gpu_fixtures) tests/unit/gpu/failures.c
tests_unit_gpu_failures_test_LDADD = \
	tests/libsupport.la tests/gpu/double/libcuda.la libtensorlayout.la
endif
