check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/escapes.h tests/support/test.c tests/support/test.h
tests_libsupport_la_LIBADD = $(CUNIT_LIBS)

AM_TESTS_ENVIRONMENT = export TENSORD='$(abs_top_builddir)/tensord';

# The longest comes first, so that the others run beside it.
include tests/interop/local.mk
include tests/unit/layout/local.mk
include tests/unit/copy/local.mk
include tests/unit/format/local.mk
include tests/gpu/local.mk
include tests/api/local.mk
include tests/fuzz/local.mk
include tests/http/local.mk
include tests/lint.mk

# Each slow suite builds a copy of the sources of its own, from the folder that it is given.
slow_suites = tests/slow/real-model.sh tests/slow/neon.sh tests/slow/thread-sanitizer.sh \
	tests/slow/fuzz.sh tests/slow/container.sh tests/slow/package.sh tests/slow/fresh-debian.sh

check-full: distdir
	TEST_FULL=1 $(MAKE) $(AM_MAKEFLAGS) check
	for suite in $(slow_suites); do MAKEFLAGS= $(top_srcdir)/$$suite $(distdir) || exit; done
	rm -rf $(distdir)

installcheck-local:
	CC='$(CC) $(SANITIZERS)' CXX='$(CXX) $(SANITIZERS)' PKG_CONFIG_PATH='$(pkgconfigdir)' \
		$(top_srcdir)/tests/install/check.sh '$(prefix)'

.PHONY: check-full
CLEANFILES += debian-root.tar
EXTRA_DIST += $(slow_suites) tests/slow/debian-root.sh
EXTRA_DIST += tests/install/booted.sh tests/install/check.sh tests/install/transpose.c
