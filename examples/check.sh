#!/bin/sh
# Run from the build folder. The example must succeed, and print what attention.txt holds.
set -eu

printed=$(examples/attention)
echo "$printed" | diff "$(dirname "$0")/attention.txt" -
