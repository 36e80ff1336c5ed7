#!/bin/sh
# The suite that a real GPU runs, through the CUDA code and the driver's double.
TEST_BACKEND=cuda LD_LIBRARY_PATH=$CUDA_DOUBLE exec tests/unit/gpu/device.test "$@"
