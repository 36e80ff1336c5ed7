# The store is private to the daemon, and reaches libtensorlayout through its public interface.
noinst_LTLIBRARIES += libstore.la
libstore_la_LIBADD = $(XXHASH_LIBS)
libstore_la_SOURCES = \
	lib/store/allocate.h \
	lib/store/append.c lib/store/append.h \
	lib/store/array.c lib/store/array.h \
	lib/store/buffer.c lib/store/buffer.h \
	lib/store/clock.h \
	lib/store/cut.c lib/store/cut.h \
	lib/store/devices.c lib/store/devices.h \
	lib/store/entry.c lib/store/entry.h \
	lib/store/group.c lib/store/group.h \
	lib/store/heap.c lib/store/heap.h \
	lib/store/locks.c \
	lib/store/memory.c lib/store/memory.h \
	lib/store/record.c lib/store/record.h \
	lib/store/restore.c lib/store/restore.h \
	lib/store/scope.h \
	lib/store/slot.h \
	lib/store/state/folder.c lib/store/state/folder.h \
	lib/store/state/load.c \
	lib/store/state/manifest.c lib/store/state/manifest.h \
	lib/store/state/save.c \
	lib/store/state/snapshot.h \
	lib/store/state/state.c lib/store/state/state.h \
	lib/store/steps.c lib/store/steps.h \
	lib/store/store.c lib/store/store.h \
	lib/store/thread.h \
	lib/store/txn.c lib/store/txn.h \
	lib/store/write.c lib/store/write.h
