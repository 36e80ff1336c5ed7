# One Makefile builds everything. Each folder adds its part in a local.mk.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/lib/include
AM_CFLAGS = -std=gnu11 -pthread $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes $(SANITIZERS)
AM_CXXFLAGS = -std=c++17 -fno-exceptions $(WARNINGS) $(SANITIZERS)
AM_LDFLAGS = -pthread $(SANITIZERS)

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LTLIBRARIES =
CLEANFILES =
TESTS =
EXTRA_DIST = .dockerignore CHANGELOG.md Dockerfile LICENSE bootstrap debian deploy docs

include lib/local.mk
include api/local.mk
include daemon/local.mk
include systemd/local.mk
include tests/local.mk
include bench/local.mk
include examples/local.mk
