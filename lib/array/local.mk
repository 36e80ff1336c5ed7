public_HEADERS += lib/include/tensorlayout/dtype.h
libtensorlayout_la_SOURCES += lib/array/dtype.c
