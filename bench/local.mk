# make bench [ROWS='transfer published ...'] [SEED=N]
#
# The rows below time the daemon over HTTP. "copy" times the library alone, and any other word
# is one of its rows: see bench/copy --help.

include bench/copy.mk
include bench/layout.mk
include bench/gpu.mk

service_rows = transfer small stored-copy json append memory
ROWS = copy $(service_rows) $(layout_rows)
chosen_service_rows = $(filter $(service_rows),$(ROWS))
chosen_layout_rows = $(filter $(layout_rows),$(ROWS))
chosen_copy_rows = $(filter-out $(service_rows) $(layout_rows),$(ROWS))

bench: all bench/copy bench/layout
	$(if $(chosen_copy_rows),bench/copy $(SEED:%=--seed=%) $(filter-out copy,$(chosen_copy_rows)))
	$(if $(chosen_service_rows),python3 -B $(top_srcdir)/bench/service.py $(SEED:%=--seed=%) \
		./tensord $(chosen_service_rows))
	$(if $(chosen_layout_rows),$(PYTHON) -B $(top_srcdir)/bench/layout.py $(SEED:%=--seed=%) \
		./tensord bench/layout $(chosen_layout_rows))

.PHONY: bench
EXTRA_DIST += bench/servers.py bench/service.py
