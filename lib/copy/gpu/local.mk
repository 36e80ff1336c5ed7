public_HEADERS += lib/include/tensorlayout/device.h

noinst_LTLIBRARIES += lib/copy/gpu/libgpu.la
libtensorlayout_la_LIBADD += lib/copy/gpu/libgpu.la

# In the order in which OpenCL reads them.
gpu_kernel_sources = \
	lib/array/element.h \
	lib/copy/gpu/dialect.h \
	lib/array/floats.h \
	lib/copy/gpu/job.h \
	lib/copy/gpu/words.h \
	lib/copy/gpu/convert.h \
	lib/copy/gpu/transpose.h \
	lib/copy/gpu/windows.h \
	lib/copy/gpu/patches.h \
	lib/copy/gpu/kernels.h

lib_copy_gpu_libgpu_la_SOURCES = \
	$(gpu_kernel_sources) \
	lib/copy/gpu/channel.c \
	lib/copy/gpu/choice.c \
	lib/copy/gpu/copy.c \
	lib/copy/gpu/device.c \
	lib/copy/gpu/device.h \
	lib/copy/gpu/driver.c \
	lib/copy/gpu/driver.h \
	lib/copy/gpu/listed.c \
	lib/copy/gpu/memory.c \
	lib/copy/gpu/plan.c \
	lib/copy/gpu/plan.h \
	lib/copy/gpu/sample.c \
	lib/copy/gpu/sample.h \
	lib/copy/gpu/self_test.c \
	lib/copy/gpu/tiles.c \
	lib/copy/gpu/transfer.c

# Each driver's file embeds its kernels.
if OPENCL
lib_copy_gpu_libgpu_la_SOURCES += lib/copy/gpu/opencl.c
endif
if CUDA
lib_copy_gpu_libgpu_la_SOURCES += lib/copy/gpu/cuda.c
endif
AM_CPPFLAGS += $(CUDA_CPPFLAGS)

# Automake would take a literal lib/copy/gpu/cuda.lo for a rule that replaces its own.
gpu_object = lo
lib/copy/gpu/opencl.$(gpu_object): lib/copy/gpu/kernels.cl
lib/copy/gpu/cuda.$(gpu_object): lib/copy/gpu/kernels.fatbin

lib/copy/gpu/kernels.cl: $(gpu_kernel_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ >$@

# Machine code for Ampere and Hopper, and PTX that the driver compiles for later chips. The
# report says how many registers each kernel takes, and whether it spills.
lib/copy/gpu/kernels.fatbin: $(gpu_kernel_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) $(NVCCFLAGS) -x cu -fatbin -I$(top_srcdir) \
		-gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=sm_90 \
		-gencode arch=compute_80,code=compute_80 -no-compress -Xptxas -v \
		-o $@ $(top_srcdir)/lib/copy/gpu/kernels.h 2>$(@:.fatbin=.report) || \
		{ cat $(@:.fatbin=.report) >&2; exit 1; }

CLEANFILES += lib/copy/gpu/kernels.cl lib/copy/gpu/kernels.fatbin lib/copy/gpu/kernels.report
