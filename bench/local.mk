# make bench [ROWS='transfer published ...'] [SEED=N]
#
# The rows below time the daemon over HTTP. "copy" times the library alone, and any other word
# is one of its rows: see bench/copy --help.

include bench/copy.mk
include bench/gpu.mk

service_rows = transfer small stored-copy json append memory
ROWS = copy $(service_rows)
chosen_service_rows = $(filter $(service_rows),$(ROWS))
chosen_copy_rows = $(filter-out $(service_rows),$(ROWS))

bench: all bench/copy
	$(if $(chosen_copy_rows),bench/copy $(SEED:%=--seed=%) $(filter-out copy,$(chosen_copy_rows)))
	$(if $(chosen_service_rows),python3 -B $(top_srcdir)/bench/service.py $(SEED:%=--seed=%) \
		./tensord $(chosen_service_rows))

.PHONY: bench
EXTRA_DIST += bench/servers.py bench/service.py
