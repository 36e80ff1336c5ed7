public_HEADERS += lib/include/tensorlayout/copy.h
libtensorlayout_la_SOURCES += \
	lib/array/element.h \
	lib/array/formats.h \
	lib/copy/copy.c \
	lib/copy/problem.c \
	lib/copy/problem.h \
	lib/copy/stretch.c \
	lib/copy/stretch.h
