# make bench [ROWS='copy transfer ...'] [SEED=N]. The row "copy" times the library alone.

include bench/copy.mk

bench_rows = $(or $(ROWS),copy transfer small stored-copy json memory)
service_rows = $(filter-out copy,$(bench_rows))

bench: all $(EXTRA_PROGRAMS)
	$(if $(filter copy,$(bench_rows)),bench/copy)
	$(if $(service_rows),python3 -B $(top_srcdir)/bench/service.py ./tensord $(service_rows) \
		$(SEED:%=--seed=%))

.PHONY: bench
EXTRA_DIST += bench/servers.py bench/service.py
