# Black-box tests of a real daemon. make check-http runs these alone.

check_LTLIBRARIES += tests/http/libharness.la
tests_http_libharness_la_SOURCES = tests/http/harness.h \
	tests/http/harness/client.c tests/http/harness/client.h \
	tests/http/harness/daemon.c tests/http/harness/daemon.h \
	tests/http/harness/fixtures.c tests/http/harness/fixtures.h \
	tests/http/harness/reply.c tests/http/harness/reply.h \
	tests/http/harness/wire.c tests/http/harness/wire.h
tests_http_libharness_la_LIBADD = tests/libsupport.la $(CURL_LIBS) $(JANSSON_LIBS)

http_tests = \
	tests/http/access.test \
	tests/http/atomicity.test \
	tests/http/conditions.test \
	tests/http/connections.test \
	tests/http/downloads.test \
	tests/http/footprint.test \
	tests/http/limits.test \
	tests/http/names.test \
	tests/http/problems.test \
	tests/http/process.test \
	tests/http/soak.test \
	tests/http/uploads.test \
	tests/http/waiting.test
check_PROGRAMS += $(http_tests)
TESTS += $(http_tests)

tests_http_access_test_SOURCES = tests/http/access.c
tests_http_access_test_LDADD = tests/http/libharness.la
tests_http_atomicity_test_SOURCES = tests/http/atomicity.c
tests_http_atomicity_test_LDADD = tests/http/libharness.la
tests_http_conditions_test_SOURCES = tests/http/conditions.c
tests_http_conditions_test_LDADD = tests/http/libharness.la
tests_http_connections_test_SOURCES = tests/http/connections.c
tests_http_connections_test_LDADD = tests/http/libharness.la
tests_http_downloads_test_SOURCES = tests/http/downloads.c
tests_http_downloads_test_LDADD = tests/http/libharness.la
tests_http_footprint_test_SOURCES = tests/http/footprint.c
tests_http_footprint_test_LDADD = tests/http/libharness.la
tests_http_limits_test_SOURCES = tests/http/limits.c
tests_http_limits_test_LDADD = tests/http/libharness.la
tests_http_names_test_SOURCES = tests/http/names.c
tests_http_names_test_LDADD = tests/http/libharness.la
tests_http_problems_test_SOURCES = tests/http/problems.c
tests_http_problems_test_LDADD = tests/http/libharness.la
tests_http_process_test_SOURCES = tests/http/process.c
tests_http_process_test_LDADD = tests/http/libharness.la
tests_http_soak_test_SOURCES = tests/http/soak.c
tests_http_soak_test_LDADD = tests/http/libharness.la
tests_http_uploads_test_SOURCES = tests/http/uploads.c
tests_http_uploads_test_LDADD = tests/http/libharness.la
tests_http_waiting_test_SOURCES = tests/http/waiting.c
tests_http_waiting_test_LDADD = tests/http/libharness.la

tests_http_footprint_test_CPPFLAGS = $(AM_CPPFLAGS) -DSANITIZERS='"$(SANITIZERS)"'

check-http: all
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(http_tests)' check_PROGRAMS='$(http_tests)'

.PHONY: check-http
