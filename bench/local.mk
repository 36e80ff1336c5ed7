# make bench [ROWS='transfer published ...'] [SEED=N]
#
# The rows below time the daemon over HTTP, and "library" each function of the library. "copy"
# times the copy engine, and any other word is one of its rows: see bench/copy --help.

include bench/copy.mk
include bench/layout.mk
include bench/library.mk
include bench/gpu.mk

service_rows = small other-calls image transfer transposed stored-copy json formats scattered \
	memory append one-element many-arrays snapshot checkpoint reshard many-tensors \
	latency refusals library
ROWS = copy $(service_rows) $(layout_rows)
chosen_service_rows = $(filter $(service_rows),$(ROWS))
chosen_layout_rows = $(filter $(layout_rows),$(ROWS))
chosen_copy_rows = $(filter-out $(service_rows) $(layout_rows),$(ROWS))

bench: all bench/copy bench/layout bench/library
	$(if $(chosen_copy_rows),bench/copy $(SEED:%=--seed=%) $(filter-out copy,$(chosen_copy_rows)))
	$(if $(chosen_service_rows),$(PYTHON) -B $(top_srcdir)/bench/service.py $(SEED:%=--seed=%) \
		./tensord $(chosen_service_rows))
	$(if $(chosen_layout_rows),$(PYTHON) -B $(top_srcdir)/bench/layout.py $(SEED:%=--seed=%) \
		./tensord bench/layout $(chosen_layout_rows))

.PHONY: bench
EXTRA_DIST += bench/load.py bench/servers.py bench/service.py
EXTRA_DIST += bench/checkpoints.py bench/inputs.py bench/large_calls.py bench/numpy_server.py \
	bench/peers.py bench/report.py bench/requirements.txt bench/scale.py bench/small_calls.py
