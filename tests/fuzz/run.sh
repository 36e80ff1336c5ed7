#!/bin/bash
# Builds with clang in ./fuzz, and then, for these targets or for all:
#   run.sh fuzz SECONDS [TARGET...]  fuzzes each; what it learns and finds stays in ./fuzz
#   run.sh keep [TARGET...]          adds to the corpus the inputs that reach new code
set -euo pipefail

top=$(cd "$(dirname "$0")/../.." && pwd)
corpora=$top/tests/fuzz/corpus

build() {
    mkdir -p fuzz
    cd fuzz
    [[ -f Makefile ]] || "$top/configure" --quiet CC=clang CXX=clang++ \
        CFLAGS='-O1 -g1' CXXFLAGS='-O1 -g1' --without-cuda --without-opencl \
        --enable-sanitizers=address,undefined,fuzzer-no-link
    # The copy engine parses nothing, and takes minutes to build with all of the instrumentation.
    # So only the portable kernels, which the request target uses, have ASan.
    make --silent COPY_CFLAGS= lib_copy_libcopy_la_CFLAGS=-fsanitize=address tests/fuzz/fuzzer
}

unpack_corpus() {
    local line count=0
    rm -rf "kept/$FUZZ_TARGET"
    mkdir -p "kept/$FUZZ_TARGET" "learnt/$FUZZ_TARGET"
    while IFS= read -r line; do
        ((++count))
        printf %b "$line" >"kept/$FUZZ_TARGET/line-$count"
    done <"$corpora/$FUZZ_TARGET.txt"
    [[ $FUZZ_TARGET != request ]] ||
        awk -v RS= '{ print >("kept/request/line-scene-" NR) }' "$top/tests/api/scenes.txt"
}

fuzz() {
    FUZZ_SECONDS=$seconds tests/fuzz/fuzzer -max_len=4096 -timeout=60 -print_final_stats=1 \
        -artifact_prefix="finding-$FUZZ_TARGET-" "learnt/$FUZZ_TARGET" "kept/$FUZZ_TARGET" \
        2>"$FUZZ_TARGET.log" || { tail -n 80 "$FUZZ_TARGET.log" && false; }
    echo "$FUZZ_TARGET: no finding in $(sed -n 's/^stat::number_of_executed_units: *//p' \
        "$FUZZ_TARGET.log") runs, $(grep -o 'cov: [0-9]*' "$FUZZ_TARGET.log" | tail -n 1) edges"
}

keep() {
    tests/fuzz/fuzzer -merge=1 -use_counters=0 "kept/$FUZZ_TARGET" "learnt/$FUZZ_TARGET"
    find "kept/$FUZZ_TARGET" -type f ! -name 'line-*' -exec \
        perl -0777 -pe 's/[^ -\[\]-~]| \z/sprintf "\\x%02x", ord $&/ge; $_ .= "\n"' {} + |
        sort >>"$corpora/$FUZZ_TARGET.txt"
}

action=$1
shift
[[ $action == keep ]] || { seconds=$1 && shift; }
[[ $# -gt 0 ]] || set -- "$corpora"/*.txt
build
for target; do
    FUZZ_TARGET=$(basename "$target" .txt)
    export FUZZ_TARGET
    unpack_corpus
    "$action"
done
