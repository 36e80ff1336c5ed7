#!/bin/sh
# Builds the Dockerfile in $1 with buildah, on a bare Debian root in place of the registry's
# image, and runs the result. Where this machine has the CUDA toolkit, it builds with that too.
set -eu

sources=$1
# shellcheck source=tests/slow/debian-root.sh
. "$(dirname "$0")/debian-root.sh"

# These need no container engine and no privilege beyond root's, and leave nothing behind.
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
buildah="buildah --root $work/images --runroot $work/run --storage-driver vfs"

make_base_image() {
    base=$($buildah from scratch)
    $buildah add --quiet "$base" "$bare_root" /
    $buildah commit --quiet "$base" bare
}

build() {
    $buildah bud --pull-never --build-arg BASE=bare "$@" "$sources"
}

setting() {
    $buildah inspect --type image --format "$1" tensord
}

# It has a network of its own, so the image's port is free and nothing else can reach it.
run_image() {
    mkdir "$work/volume"
    chown "$(setting '{{.Docker.Config.User}}')" "$work/volume"
    # shellcheck disable=SC2016 # it is a Go template
    volume=$work/volume:$(setting '{{range $path, $_ := .Docker.Config.Volumes}}{{$path}}{{end}}')
    run="$buildah run --volume $volume $($buildah from --pull-never tensord)" \
    entry=$(setting '{{index .Docker.Config.Entrypoint 0}}') \
    health=$(setting '{{index .Docker.Config.Healthcheck.Test 1}}') \
    log=$work/log \
        unshare --net --pid --fork --kill-child --mount-proc bash -eux -o pipefail <<'END'
export no_proxy='*'
start() {
    : >"$log"
    $run "$entry" </dev/null 2>>"$log" &
    container=$!
    until grep -q 'listening on' "$log"; do kill -0 $container && sleep 0.5 || exit; done
    token=$(grep -o 'Authorization: Bearer [0-9a-f]*' "$log")
}
stop() {
    kill "$(pgrep -x tensord)"
    wait $container
}

ip link set lo up
start
[ "$(ps -o uid= -C tensord)" -gt 0 ]
$run sh -c "$health" </dev/null
eval "$(grep -o 'curl .*' "$log")" | grep '"arrays":0'
curl -s localhost:7470/v1/status | grep unauthorized
curl -fsS -H "$token" -X PUT localhost:7470/v1/arrays/a -d '[[1, 2], [3, 4]]'
stop
$run sh -c "! $health" </dev/null
start
curl -fsS -H "$token" 'localhost:7470/v1/arrays/a/data?transpose=1,0' | grep -F '[[1,3],[2,4]]'
stop
END
}

build_with_cuda() {
    toolkit=$($buildah from --pull-never bare)
    for part in bin include nvvm; do
        $buildah copy --quiet "$toolkit" "$(realpath "/usr/local/cuda/$part")" "/usr/local/cuda/$part"
    done
    $buildah commit --quiet "$toolkit" toolkit
    build --build-arg CUDA=toolkit --tag tensord-cuda
    $buildah run "$($buildah from --pull-never tensord-cuda)" \
        sh -c 'tensord --version && grep -q libcuda.so /usr/local/lib/libtensorlayout.so'
}

TENSORD_TOKEN=any docker-compose --file "$sources/deploy/compose.yaml" config --quiet
make_base_image
build --tag tensord
run_image
[ ! -d /usr/local/cuda ] || build_with_cuda
