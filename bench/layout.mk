layout_rows = layout-library layout-http layout-bulk layout-hard

EXTRA_PROGRAMS += bench/layout
bench_layout_SOURCES = bench/layout.c
bench_layout_LDADD = libtensorlayout.la
CLEANFILES += bench/layout
EXTRA_DIST += bench/layout.py bench/layout_hard.py
