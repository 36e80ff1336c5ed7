public_HEADERS += lib/include/tensorlayout/array.h lib/include/tensorlayout/dtype.h
libtensorlayout_la_SOURCES += lib/array/array.c lib/array/dtype.c
