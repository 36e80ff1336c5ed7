bin_PROGRAMS += tensord
tensord_SOURCES = \
	daemon/admission.c daemon/admission.h \
	daemon/call.c daemon/call.h \
	daemon/exchange.c daemon/exchange.h \
	daemon/guard.c daemon/guard.h \
	daemon/listener.c daemon/listener.h \
	daemon/log.c daemon/log.h \
	daemon/loop.c daemon/loop.h \
	daemon/machine.c daemon/machine.h \
	daemon/main.c \
	daemon/metrics.c daemon/metrics.h \
	daemon/options.c daemon/options.h \
	daemon/peers.c daemon/peers.h \
	daemon/response.c daemon/response.h \
	daemon/secret.h \
	daemon/server.c daemon/server.h \
	daemon/signals.c daemon/signals.h \
	daemon/site.h \
	daemon/tls.c daemon/tls.h \
	daemon/token.c daemon/token.h \
	daemon/workers.c daemon/workers.h
tensord_LDADD = libapi.la libstore.la libtensorlayout.la \
	$(MHD_LIBS) $(GNUTLS_LIBS) $(SYSTEMD_LIBS) $(JANSSON_LIBS) $(UNISTRING_LIBS) -lm

man1_MANS = daemon/tensord.1
daemon/tensord.1: daemon/tensord.h2m tensord
	$(AM_V_GEN)help2man --no-info --include $< --output $@ ./tensord

CLEANFILES += daemon/tensord.1
EXTRA_DIST += daemon/tensord.h2m
