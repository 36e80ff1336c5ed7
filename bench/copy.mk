EXTRA_PROGRAMS += bench/copy
bench_copy_SOURCES = bench/copy.c bench/copy.h bench/copy_cases.c bench/copy_timing.c
bench_copy_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) \
	-DPUBLISHED_CASES='"$(abs_top_srcdir)/bench/transpose57.json"'
bench_copy_LDADD = libtensorlayout.la $(JANSSON_LIBS) -lm
CLEANFILES += bench/copy
EXTRA_DIST += bench/copy_peers.py bench/copy_plot.py bench/transpose57.json
