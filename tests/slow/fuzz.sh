#!/bin/sh
# Runs each fuzz target for FUZZ_SECONDS, built from the sources in $1.
set -eu

sources=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cd "$work"
MAKEFLAGS=-j$(getconf _NPROCESSORS_ONLN) "$sources/tests/fuzz/run.sh" fuzz "${FUZZ_SECONDS:-10}"
