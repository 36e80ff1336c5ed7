#!/bin/sh
# Runs the README's two commands as a newcomer would: on a bare Debian 12, with the sources in $1.
# The new root gets its packages from wherever this machine gets its own.
set -eu

if [ "$(id -u)" != 0 ]; then
    echo "skipped: only root can make a fresh Debian root" >&2
    exit 0
fi

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | head -n 1
}

# Private authorities are copied to the one place where installing ca-certificates keeps them.
copy_network_settings() {
    for path in /etc/hosts /etc/resolv.conf /etc/apt/apt.conf.d /etc/pip.conf \
        /usr/local/share/ca-certificates; do
        [ ! -e "$path" ] || cp -RL --parents "$path" "$root"
    done
}

# Whatever the command mounts or starts ends with it.
inside() {
    unshare --root="$root" --wd=/tensord --pid --fork --kill-child --mount-proc \
        env -u PYTHON -u TENSORD_PUBLIC_FILES PATH=/usr/sbin:/usr/bin HOME=/root TMPDIR=/tmp \
        LC_ALL=C.UTF-8 "$@"
}

apt-get -qq update
debootstrap --variant=minbase bookworm "$root" "$(debian_mirror)"
copy_network_settings
cp -a "$1" "$root/tensord"
rm "$root/tensord/configure" # a clone has none

inside bash -eu <<'END'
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
END
inside ./bootstrap check
