/* All that an HTTP test needs: a daemon, two ways to talk to it, and data to send. */
#ifndef TESTS_HTTP_HARNESS_H
#define TESTS_HTTP_HARNESS_H

#include <inttypes.h>
#include <string.h>

#include "tests/http/harness/client.h"
#include "tests/http/harness/daemon.h"
#include "tests/http/harness/fixtures.h"
#include "tests/http/harness/wire.h"
#include "tests/support/test.h"

#endif
