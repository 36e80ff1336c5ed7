lib_LTLIBRARIES = libtensorlayout.la

libtensorlayout_la_SOURCES = lib/context.c
libtensorlayout_la_LIBADD = -lm
libtensorlayout_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 \
	-Wl,--version-script=$(top_srcdir)/lib/tensorlayout.map -Wl,-Bsymbolic-functions
EXTRA_libtensorlayout_la_DEPENDENCIES = lib/tensorlayout.map
EXTRA_DIST += lib/tensorlayout.map

include_HEADERS = lib/include/tensorlayout.h
publicdir = $(includedir)/tensorlayout
public_HEADERS = lib/include/tensorlayout/context.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/tensorlayout.pc

include lib/expr/local.mk
include lib/layout/local.mk
include lib/array/local.mk
include lib/copy/local.mk
include lib/copy/gpu/local.mk
include lib/format/local.mk
include lib/store/local.mk
