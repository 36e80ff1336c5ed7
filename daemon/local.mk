bin_PROGRAMS += tensord
tensord_SOURCES = \
	daemon/admission.c daemon/admission.h \
	daemon/call.c daemon/call.h \
	daemon/guard.c daemon/guard.h \
	daemon/hangups.c daemon/hangups.h \
	daemon/listener.c daemon/listener.h \
	daemon/machine.c daemon/machine.h \
	daemon/main.c \
	daemon/options.c daemon/options.h \
	daemon/response.c daemon/response.h \
	daemon/server.c daemon/server.h \
	daemon/workers.c daemon/workers.h
tensord_LDADD = libapi.la libstore.la libtensorlayout.la \
	$(MHD_LIBS) $(JANSSON_LIBS) $(UNISTRING_LIBS) -lm
