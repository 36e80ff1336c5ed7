check_PROGRAMS += tests/unit/format.test
TESTS += tests/unit/format.test
tests_unit_format_test_SOURCES = \
	tests/unit/format/decoder.c \
	tests/unit/format/literal_float.c \
	tests/unit/format/literal_text.c \
	tests/unit/format/literals.c tests/unit/format/literals.h \
	tests/unit/format/npy.c
tests_unit_format_test_LDADD = tests/libsupport.la libtensorlayout.la -lm
