public_HEADERS += lib/include/tensorlayout/layout.h lib/include/tensorlayout/search.h
public_HEADERS += lib/include/tensorlayout/description.h
libtensorlayout_la_SOURCES += \
	lib/layout/address.c \
	lib/layout/axes.c \
	lib/layout/cover.c \
	lib/layout/decide.c \
	lib/layout/decide.h \
	lib/layout/description.c \
	lib/layout/disjoint.c \
	lib/layout/equation.c \
	lib/layout/equation.h \
	lib/layout/facts.c \
	lib/layout/impossible.c \
	lib/layout/injective.c \
	lib/layout/layout.c \
	lib/layout/locate.c \
	lib/layout/nesting.c \
	lib/layout/nesting.h \
	lib/layout/overlap.c \
	lib/layout/part.h \
	lib/layout/pattern.c \
	lib/layout/pattern.h \
	lib/layout/rearrange.c \
	lib/layout/reshape.c \
	lib/layout/slice.c \
	lib/layout/slice_text.c \
	lib/layout/slice_text.h \
	lib/layout/solver.c \
	lib/layout/solver.h \
	lib/layout/subview.c \
	lib/layout/symbols.c \
	lib/layout/symbols.h \
	lib/layout/unbounded.c \
	lib/layout/view.h \
	lib/layout/witness.c \
	lib/layout/witness.h
