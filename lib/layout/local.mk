public_HEADERS += lib/include/tensorlayout/layout.h
libtensorlayout_la_SOURCES += \
	lib/layout/address.c \
	lib/layout/axes.c \
	lib/layout/facts.c \
	lib/layout/layout.c \
	lib/layout/overlap.c \
	lib/layout/reshape.c \
	lib/layout/slice.c \
	lib/layout/slice_text.c \
	lib/layout/slice_text.h \
	lib/layout/subview.c \
	lib/layout/view.h
