public_HEADERS += lib/include/tensorlayout/scope.h lib/include/tensorlayout/size.h
libtensorlayout_la_SOURCES += \
	lib/expr/arithmetic.c \
	lib/expr/arithmetic.h \
	lib/expr/atom.c \
	lib/expr/division.c \
	lib/expr/parse.c \
	lib/expr/polynomial.c \
	lib/expr/polynomial.h \
	lib/expr/premise.c \
	lib/expr/print.c \
	lib/expr/prove.c \
	lib/expr/range.c \
	lib/expr/range.h \
	lib/expr/sample.c \
	lib/expr/sample.h \
	lib/expr/scope.c \
	lib/expr/scope.h \
	lib/expr/substitute.c \
	lib/expr/substitute.h \
	lib/expr/text.c \
	lib/expr/text.h \
	lib/expr/work.h
