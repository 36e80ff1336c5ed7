# Each GPU backend is built if its tools are found. --with-NAME insists, and --without-NAME
# leaves it out. Neither adds anything to link: the drivers are loaded at run time.

# TENSORD_BACKEND(name, NAME, what it needs, commands that set have_backend=yes)
AC_DEFUN([TENSORD_BACKEND], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out the $2 backend, which needs $3])])
have_backend=no
AS_IF([test "$with_$1" != no], [$4])
AS_IF([test "$have_backend" = yes], [AC_DEFINE([WITH_$2])],
      [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs $3])])
AM_CONDITIONAL([$2], [test "$have_backend" = yes])
])

AC_DEFUN([TENSORD_OPENCL], [
TENSORD_BACKEND([opencl], [OPENCL], [the OpenCL headers],
    [AC_CHECK_HEADER([CL/cl_ext.h], [have_backend=yes])])
])

# nvcc is asked where cuda.h is, which also shows that it works and knows the chips.
AC_DEFUN([TENSORD_CUDA], [
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [its flags])
TENSORD_BACKEND([cuda], [CUDA], [nvcc 11.8 or later], [
    AC_PATH_PROG([NVCC], [nvcc], [false], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])
    AC_MSG_CHECKING([for cuda.h])
    echo '@%:@include <cuda.h>' >conftest.cu
    cuda_include=$($NVCC $NVCCFLAGS -arch=sm_90 -M conftest.cu 2>&AS_MESSAGE_LOG_FD |
        sed -n 's|^ *\(.*\)/cuda\.h.*|\1|p')
    rm -f conftest.cu
    AC_MSG_RESULT([${cuda_include:-no}])
    AS_IF([test -n "$cuda_include"],
          [have_backend=yes
           CUDA_CPPFLAGS="-idirafter $cuda_include"])])
AC_SUBST([CUDA_CPPFLAGS])
])
