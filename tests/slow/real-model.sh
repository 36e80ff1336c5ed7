#!/bin/sh
# Reshards distilbert/distilgpt2 and runs the PyTorch recipe, with the sources in $1 and the tensord
# in this folder. PyTorch takes gigabytes, so it gets an environment of its own, which is kept.
set -eu

suite=$1/tests/interop
venv=${REAL_MODEL_VENV:-$PWD/real-model-venv}

[ -x "$venv/bin/pip" ] || PATH=/usr/bin:$PATH python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --requirement "$suite/requirements.txt" torch transformers
TEST_REAL_MODEL=1 PYTHON=$venv/bin/python "$suite/run.sh" -k test_examples
