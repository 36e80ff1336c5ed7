noinst_LTLIBRARIES += libapi.la
libapi_la_SOURCES = \
	api/api.c api/api.h \
	api/append.c \
	api/arrays.c \
	api/binary.c api/binary.h \
	api/census.h \
	api/conditions.c api/conditions.h \
	api/copy.c \
	api/declared.c api/declared.h \
	api/definition.c api/definition.h \
	api/devices.c api/devices.h \
	api/digest.c api/digest.h \
	api/drawing.c api/drawing.h \
	api/encoder.c api/encoder.h \
	api/fields.c api/fields.h \
	api/filler.c api/filler.h \
	api/groups/checkpoint.c api/groups/checkpoint.h \
	api/groups/export.c \
	api/groups/groups.c api/groups/groups.h \
	api/groups/import.c \
	api/groups/metadata.c api/groups/metadata.h \
	api/groups/npz.c \
	api/groups/safetensors.c api/groups/safetensors.h \
	api/groups/safetensors_read.c \
	api/indices.c api/indices.h \
	api/json/arena.c api/json/arena.h \
	api/json/cursor.c api/json/cursor.h \
	api/json/document.c api/json/document.h \
	api/json/elements.c api/json/elements.h \
	api/json/nested.c api/json/nested.h \
	api/json/write.c api/json/write.h \
	api/layouts.c api/layouts.h \
	api/layouts_draw.c \
	api/layouts_search.c \
	api/layouts_validate.c \
	api/media.c api/media.h \
	api/members.c api/members.h \
	api/named.c api/named.h \
	api/ops.c api/ops.h \
	api/output.c api/output.h \
	api/page.c api/page.h \
	api/pages.c \
	api/picture.c api/picture.h \
	api/query.c api/query.h \
	api/read.c \
	api/reading.c api/reading.h \
	api/reply.c api/reply.h \
	api/request.h \
	api/reshape.c \
	api/restored.c api/restored.h \
	api/routes.c api/routes.h \
	api/scope.c api/scope.h \
	api/service.c \
	api/sniff.c api/sniff.h \
	api/status.c \
	api/text.c api/text.h \
	api/traits.c api/traits.h \
	api/upload.c api/upload.h \
	api/values.c api/values.h \
	api/verify.c api/verify.h \
	api/write.c \
	api/zarr/axes.c \
	api/zarr/chunks.c \
	api/zarr/keys.c \
	api/zarr/nodes.c \
	api/zarr/zarr.h
libapi_la_LIBADD = $(GNUTLS_LIBS) $(LIBZIP_LIBS) $(PNG_LIBS)

embedded_pages = \
	api/explorer/arrays.js \
	api/explorer/calls.js \
	api/explorer/layouts.js \
	api/explorer/page.css \
	api/explorer/page.html \
	api/explorer/page.js \
	api/openapi.json
EXTRA_DIST += $(embedded_pages)

# Automake would take a literal api/pages.lo for a rule that replaces its own.
pages_object = api/pages.lo
$(pages_object): $(embedded_pages)
