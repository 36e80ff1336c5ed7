# shellcheck shell=sh
# For the slow suites that need a bare Debian 12. Sourcing this gives them $work, a folder that
# goes when they end. The first suite leaves its root in the build folder for the others.

if [ "$(id -u)" != 0 ]; then
    echo "skipped: only root can make a fresh Debian root" >&2
    exit 0
fi

bare_root=$PWD/debian-root.tar
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | head -n 1
}

# The root gets its packages from wherever this machine gets its own. Private authorities are
# copied to the one place where installing ca-certificates keeps them.
copy_network_settings() {
    for path in /etc/hosts /etc/resolv.conf /etc/apt/apt.conf.d /etc/pip.conf \
        /usr/local/share/ca-certificates; do
        [ ! -e "$path" ] || cp -RL --parents "$path" "$1"
    done
}

pack_bare_root() {
    apt-get -qq update
    debootstrap --variant=minbase bookworm "$work/bare" "$(debian_mirror)"
    copy_network_settings "$work/bare"
    rm "$work"/bare/var/cache/apt/archives/*.deb
    tar -cf "$bare_root.new" -C "$work/bare" .
    mv "$bare_root.new" "$bare_root"
}

# new_root FOLDER
new_root() {
    mkdir "$1"
    tar -xf "$bare_root" -C "$1"
}

# inside ROOT COMMAND...: whatever the command mounts or starts ends with it.
inside() (
    root=$1
    shift
    exec unshare --root="$root" --wd=/root --pid --fork --kill-child --mount-proc \
        env -u CI -u PYTHON -u TENSORD_PUBLIC_FILES PATH=/usr/sbin:/usr/bin HOME=/root \
        TMPDIR=/tmp LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive "$@"
)

[ -f "$bare_root" ] || pack_bare_root
