EXTRA_PROGRAMS += bench/gpu
bench_gpu_SOURCES = bench/gpu.c bench/gpu.h bench/gpu_choices.c bench/copy.h bench/copy_cases.c
bench_gpu_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) -DPUBLISHED_CASES='"transpose57.json"'
bench_gpu_LDADD = libtensorlayout.la $(JANSSON_LIBS) -lm
CLEANFILES += bench/gpu
EXTRA_DIST += bench/gpu-check.sh bench/gpu_torch.py

# A folder to take to a machine that has a GPU, its driver and the C and C++ run-time libraries.
gpu-check: bench/gpu tests/unit/gpu/device.test
	rm -rf $@ && $(MKDIR_P) $@/lib
	$(LIBTOOL) --quiet --mode=execute cp $^ $@
	for program in $^; do $(LIBTOOL) --quiet --mode=execute ldd $$program; done | \
		awk '/libtensorlayout|libcunit|libjansson/ { print $$3 }' | sort -u | xargs cp -t $@/lib
	cp $(top_srcdir)/bench/transpose57.json $(top_srcdir)/bench/gpu_torch.py $@
	cp $(top_srcdir)/bench/gpu-check.sh $@/run
	@echo "Copy $(abs_builddir)/$@ to the machine, and start its ./run"

clean-local:
	rm -rf gpu-check

.PHONY: gpu-check
