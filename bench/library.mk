EXTRA_PROGRAMS += bench/library
bench_library_SOURCES = bench/clock.h bench/library.c bench/library.h bench/library_elements.c \
	bench/library_layouts.c bench/library_symbols.c bench/library_text.c
bench_library_LDADD = libtensorlayout.la -lm
CLEANFILES += bench/library
EXTRA_DIST += bench/library.py
