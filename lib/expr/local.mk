public_HEADERS += lib/include/tensorlayout/size.h
libtensorlayout_la_SOURCES += \
	lib/expr/arithmetic.c \
	lib/expr/arithmetic.h \
	lib/expr/print.c \
	lib/expr/text.c \
	lib/expr/text.h
