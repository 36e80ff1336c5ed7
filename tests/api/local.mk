# Tests that call the service in their own process.

check_LTLIBRARIES += tests/api/libdriver.la
tests_api_libdriver_la_SOURCES = \
	tests/api/driver.c tests/api/driver.h \
	tests/api/scratch.c tests/api/scratch.h \
	tests/api/script.c tests/api/script.h
tests_api_libdriver_la_LIBADD = libapi.la libstore.la libtensorlayout.la \
	$(JANSSON_LIBS) $(UNISTRING_LIBS) -lxxhash -lm
stop_the_clock = -Wl,--wrap=clock_gettime

check_PROGRAMS += tests/api/allocation.test
TESTS += tests/api/allocation.test
tests_api_allocation_test_SOURCES = \
	tests/api/allocation.c \
	tests/api/allocation_state.c \
	tests/api/heap.c tests/api/heap.h
tests_api_allocation_test_CPPFLAGS = $(AM_CPPFLAGS) \
	-DSCENES='"$(abs_top_srcdir)/tests/api/scenes.txt"'
# Otherwise the compiler may turn the inside of one allocator into a call to another.
tests_api_allocation_test_CFLAGS = $(AM_CFLAGS) -fno-builtin
tests_api_allocation_test_LDFLAGS = $(AM_LDFLAGS) $(stop_the_clock)
tests_api_allocation_test_LDADD = tests/libsupport.la tests/api/libdriver.la

check_PROGRAMS += tests/api/contract.test
TESTS += tests/api/contract.test
tests_api_contract_test_SOURCES = tests/api/contract.c
tests_api_contract_test_CPPFLAGS = $(AM_CPPFLAGS) -DCONTRACT='"$(abs_top_srcdir)/api/openapi.json"'
tests_api_contract_test_LDADD = tests/libsupport.la $(tests_api_libdriver_la_LIBADD)

EXTRA_DIST += tests/api/scenes.txt
