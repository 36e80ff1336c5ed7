check_PROGRAMS += tests/unit/copy/copy.test
TESTS += tests/unit/copy/copy.test
tests_unit_copy_copy_test_SOURCES = \
	tests/unit/copy/conversions.c \
	tests/unit/copy/engine.c \
	tests/unit/copy/fixtures.c \
	tests/unit/copy/fixtures.h \
	tests/unit/copy/layouts.c \
	tests/unit/copy/pieces.c
tests_unit_copy_copy_test_LDADD = tests/libsupport.la libtensorlayout.la -lm
EXTRA_DIST += tests/unit/copy/cross/CUnit/Basic.h
