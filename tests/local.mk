check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/test.c tests/support/test.h
tests_libsupport_la_LIBADD = $(CUNIT_LIBS)

include tests/unit/layout/local.mk
include tests/unit/copy/local.mk
include tests/unit/format/local.mk
include tests/http/local.mk
include tests/interop/local.mk
