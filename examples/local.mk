check_PROGRAMS += examples/attention
examples_attention_SOURCES = examples/attention.c
examples_attention_CPPFLAGS = -I$(top_srcdir)/lib/include
examples_attention_LDADD = libtensorlayout.la

TESTS += examples/check.sh
EXTRA_DIST += examples/attention.txt examples/check.sh examples/reduce.py examples/reshard.py
