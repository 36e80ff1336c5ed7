#!/bin/sh
# Runs the README's two commands as a newcomer would, on a bare Debian 12: once from a tarball of
# the distribution in $1, and once from a clone of the last commit.
set -eu

distribution=$1
checkout=$(dirname "$0")/../..
# shellcheck source=tests/slow/debian-root.sh
. "$(dirname "$0")/debian-root.sh"

follow_readme() {
    inside "$1" bash -eu <<'END'
mount -t sysfs -o ro sysfs /sys # PoCL aborts without it
cd tensord*
./bootstrap run --listen 127.0.0.1:0 </dev/null 2> >(tee /tmp/run.log >&2) &
daemon=$!
until grep -qs 'listening on' /tmp/run.log; do
    kill -0 $daemon
    sleep 1
done
exec 3<>"/dev/tcp/127.0.0.1/$(sed -n 's/.*listening on .*://p' /tmp/run.log)"
printf 'GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3
grep '^HTTP/1.. 200' <&3
kill $daemon
wait $daemon
VERBOSE=1 ./bootstrap check </dev/null
END
}

new_root "$work/unpacked"
tar -c "$distribution" | tar -xC "$work/unpacked/root"
follow_readme "$work/unpacked"

if [ -e "$checkout/.git" ]; then
    new_root "$work/cloned"
    git clone --quiet "file://$(realpath "$checkout")" "$work/cloned/root/tensord"
    follow_readme "$work/cloned"
fi
