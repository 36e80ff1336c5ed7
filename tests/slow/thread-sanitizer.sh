#!/bin/sh
# Runs the HTTP tests on a daemon built with ThreadSanitizer from the sources in $1. A race makes
# the daemon's exit status non-zero, which fails the test that started it.
set -eu

sources=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cd "$work"
"$sources/configure" --quiet --enable-sanitizers=thread
make --silent -j "$(getconf _NPROCESSORS_ONLN)" check-http VERBOSE=1
