AC_INIT([tensord], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_SRCDIR([lib/include/tensorlayout.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])
AS_IF([test "$enable_shared" = no], [AC_MSG_ERROR([the daemon needs the shared library])])
AC_CANONICAL_HOST

AC_C_BIGENDIAN([AC_MSG_ERROR([tensord needs a little-endian machine])], [:], [], [:])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

PKG_CHECK_MODULES([MHD], [libmicrohttpd >= 0.9.75])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.14])
PKG_CHECK_MODULES([GNUTLS], [gnutls])
PKG_CHECK_MODULES([LIBZIP], [libzip >= 1.7])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6.19])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
AC_CHECK_HEADER([bsd/sys/tree.h], [], [AC_MSG_ERROR([libbsd's headers are missing])])
AC_CHECK_LIB([unistring], [u8_check], [AC_SUBST([UNISTRING_LIBS], [-lunistring])],
             [AC_MSG_ERROR([libunistring is missing])])

AC_SEARCH_LIBS([dlopen], [dl])
TENSORD_CUDA
TENSORD_OPENCL

PKG_CHECK_MODULES([CUNIT], [cunit])
PKG_CHECK_MODULES([CURL], [libcurl])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_ARG_ENABLE([sanitizers],
              [AS_HELP_STRING([--enable-sanitizers=LIST], [build with -fsanitize=LIST])])
AS_CASE([$enable_sanitizers],
        ['' | no], [],
        [yes], [AC_MSG_ERROR([name the sanitizers, as in --enable-sanitizers=address,undefined])],
        [SANITIZERS="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all"])
AC_SUBST([SANITIZERS])
AM_CONDITIONAL([SANITIZED], [test -n "$SANITIZERS"])

AC_CONFIG_FILES([Makefile lib/tensorlayout.pc])
AC_OUTPUT
