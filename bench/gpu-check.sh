#!/bin/sh
# Usage: ./run [cuda|opencl] [ROW...]
# Checks the first GPU against the index formula and the CPU, and then times it.
set -eu
cd "$(dirname "$0")"
backend=${1:-cuda}
[ $# = 0 ] || shift
export LD_LIBRARY_PATH="$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" TEST_BACKEND="$backend"

./device.test
TEST_FULL=1 ./device.test more_than_two_to_the_31_elements
./gpu "$backend" "$@" >timings.txt
cat timings.txt
if python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
    python3 gpu_torch.py <timings.txt
else
    echo "There is no PyTorch with CUDA here to compare with."
fi
