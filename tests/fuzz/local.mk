# make check replays each target's corpus. make fuzz runs the targets under libFuzzer.

check_LTLIBRARIES += tests/fuzz/libtargets.la
tests_fuzz_libtargets_la_SOURCES = \
	tests/fuzz/checkpoints.c tests/fuzz/checkpoints.h \
	tests/fuzz/expression.c \
	tests/fuzz/fuzz.c tests/fuzz/fuzz.h \
	tests/fuzz/manifest.c \
	tests/fuzz/npy.c \
	tests/fuzz/npz.c \
	tests/fuzz/pattern.c \
	tests/fuzz/query.c \
	tests/fuzz/request.c \
	tests/fuzz/safetensors.c \
	tests/fuzz/slice.c \
	tests/fuzz/views.c tests/fuzz/views.h
tests_fuzz_libtargets_la_LIBADD = tests/api/libdriver.la

check_PROGRAMS += tests/fuzz/replay.test
TESTS += tests/fuzz/replay.test
tests_fuzz_replay_test_SOURCES = tests/fuzz/replay.c
tests_fuzz_replay_test_CPPFLAGS = $(AM_CPPFLAGS) \
	-DCORPUS_DIRECTORY='"$(abs_top_srcdir)/tests/fuzz/corpus"'
tests_fuzz_replay_test_LDFLAGS = $(AM_LDFLAGS) $(stop_the_clock)
tests_fuzz_replay_test_LDADD = tests/libsupport.la tests/fuzz/libtargets.la

# This has no main function. run.sh links it with libFuzzer, in a build of its own.
check_LTLIBRARIES += tests/fuzz/libengine.la
tests_fuzz_libengine_la_SOURCES = tests/fuzz/engine.c
tests_fuzz_libengine_la_LIBADD = tests/fuzz/libtargets.la

tests/fuzz/fuzzer: tests/fuzz/libengine.la
	$(AM_V_CCLD)$(CXXLINK) -no-install $(stop_the_clock) -fsanitize=fuzzer $<

FUZZ_SECONDS ?= 60

fuzz:
	$(top_srcdir)/tests/fuzz/run.sh fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-corpus:
	$(top_srcdir)/tests/fuzz/run.sh keep $(FUZZ_TARGETS)

.PHONY: fuzz fuzz-corpus
CLEANFILES += tests/fuzz/fuzzer
EXTRA_DIST += tests/fuzz/corpus tests/fuzz/run.sh
