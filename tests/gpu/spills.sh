#!/bin/sh
# On each chip, every kernel keeps all of its variables in registers.
set -eu
report=lib/copy/gpu/kernels.report
cat $report
for chip in sm_80 sm_90; do
    grep -q "Compiling entry function .* for '$chip'" $report
done
kernels=$(grep -c 'Compiling entry function' $report)
clean=$(grep -c '^ *0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads' $report)
[ "$clean" = "$kernels" ]
