#!/bin/sh
# Runs the interop tests on $TENSORD, by default the one built in this folder.
# Arguments go to pytest, as in: tests/interop/run.sh -k chains
set -eu

suite=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-$suite/../../.venv/bin/python}
export TENSORD="${TENSORD:-$PWD/tensord}"
export PYTHONDONTWRITEBYTECODE=1 # the source tree may be read-only

if ! "$python" -c 'import einops, ml_dtypes, numpy, pytest, safetensors, sympy'; then
    echo "$python lacks the packages in $suite/requirements.txt."
    echo "Run ./bootstrap check, or set PYTHON to an interpreter that has them."
    [ "${CI:-}" = true ] && exit 1
    exit 77
fi
exec "$python" -m pytest "$suite" "$@"
