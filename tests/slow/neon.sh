#!/bin/sh
# Builds the copy engine's tests for 64-bit Arm from the sources in $1, and runs them under QEMU.
# It needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$1"

set -- lib/context.c lib/array/dtype.c lib/expr/*.c lib/layout/*.c lib/copy/*.c \
    tests/support/test.c tests/unit/copy/*.c
for file in lib/copy/cpu/*.c; do
    case $file in
    */avx*) ;;
    *) set -- "$@" "$file" ;;
    esac
done

aarch64-linux-gnu-gcc -O2 -std=gnu11 -Wall -Wextra -Wconversion -Werror -fopenmp-simd \
    -fno-trapping-math -D_GNU_SOURCE -I. -Ilib/include -Itests/unit/copy/cross -static -pthread \
    -o "$work/copy.test" "$@" -lm
qemu-aarch64 "$work/copy.test"
