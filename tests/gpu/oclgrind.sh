#!/bin/sh
# Oclgrind simulates the kernels, and must see no race and no stray access. It exits with 0
# whatever it sees, so its log is the verdict.
set -eu
driver=/usr/lib/oclgrind/liboclgrind-rt-icd.so
if [ ! -f $driver ]; then
    echo "Oclgrind is not installed"
    exit 77
fi
findings=$(mktemp)
trap 'rm -f "$findings"' EXIT

simulate() {
    OCL_ICD_VENDORS=$driver OCLGRIND_LOG=$findings OCLGRIND_CHECK_API=1 OCLGRIND_DATA_RACES=1 \
        OCLGRIND_UNIFORM_WRITES=1 OCLGRIND_MAX_ERRORS=5 tests/unit/gpu/device.test "$@"
}

simulate brief
if [ -s "$findings" ]; then
    cat "$findings"
    exit 1
fi

# With its barrier taken out, the same check must fail.
OCLGRIND_BUILD_OPTIONS=-Dbarrier=mem_fence simulate brief_transpose >/dev/null || true
grep -m 1 'data race' "$findings"
