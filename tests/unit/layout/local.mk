check_PROGRAMS += tests/unit/layout/layout.test
TESTS += tests/unit/layout/layout.test

tests_unit_layout_layout_test_SOURCES = \
	tests/unit/layout/arrays.c \
	tests/unit/layout/chain.c \
	tests/unit/layout/cover.c \
	tests/unit/layout/expressions.c \
	tests/unit/layout/script.c \
	tests/unit/layout/script.h \
	tests/unit/layout/search.c \
	tests/unit/layout/symbolic.c \
	tests/unit/layout/views.c
tests_unit_layout_layout_test_LDADD = libtensorlayout.la tests/libsupport.la
