public_HEADERS += lib/include/tensorlayout/literal.h
public_HEADERS += lib/include/tensorlayout/npy.h
public_HEADERS += lib/include/tensorlayout/decoder.h

AM_CPPFLAGS += $(JANSSON_CFLAGS)
libtensorlayout_la_LIBADD += $(JANSSON_LIBS)
libtensorlayout_la_SOURCES += \
	lib/format/charconv.cc lib/format/charconv.h \
	lib/format/decimal.c lib/format/decimal.h \
	lib/format/decoder.c \
	lib/format/description_json.c \
	lib/format/layout_json.c lib/format/layout_json.h \
	lib/format/literal_parse.c \
	lib/format/literal_print.c \
	lib/format/npy.c \
	lib/format/npy_descr.c lib/format/npy_descr.h \
	lib/format/python.c lib/format/python.h \
	lib/format/shortest.c lib/format/shortest.h
