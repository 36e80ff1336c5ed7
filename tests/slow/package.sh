#!/bin/sh
# Builds the Debian packages from the sources in $1 on one bare root, and installs them on another.
# QEMU then boots that one, so that tests/install/booted.sh meets the real systemd.
set -eu

sources=$1
# shellcheck source=tests/slow/debian-root.sh
. "$(dirname "$0")/debian-root.sh"

build_packages() {
    new_root "$work/builder"
    cp -R "$sources" "$work/builder/root/tensord"
    inside "$work/builder" sh -eu <<'END'
cd tensord
apt-get -q update
apt-get -qy --no-install-recommends --build-profiles nocheck build-dep .
DEB_BUILD_OPTIONS='nocheck noautodbgsym terse' dpkg-buildpackage -b -Pnocheck --no-sign
END
}

install_packages() {
    new_root "$work/machine"
    cp -R "$work"/builder/root/*.deb "$sources/tests/install" "$work/machine/root"
    inside "$work/machine" sh -eu <<'END'
apt-get -q update
apt-get -qy --no-install-recommends install ./*.deb
tensord --version
apt-get -qy --no-install-recommends install curl g++ pkgconf systemd-sysv udev
CC=gcc CXX=g++ install/check.sh /usr
END
}

# Debian's cloud kernel has NVMe and ext4 built in, so it needs no initial RAM disk.
fetch_kernel() {
    inside "$work/builder" sh -eu <<'END'
apt-get -q download "$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/.*Depends: //p')"
dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards './boot/vmlinuz-*' >kernel
END
}

boot() {
    mkfs.ext4 -q -d "$work/machine" "$work/disk" 2G
    # The clock counts instructions, so that a busy host trips none of systemd's timeouts.
    timeout 1h qemu-system-x86_64 -icount shift=0 -m 1G -nodefaults -display none -no-reboot \
        -serial "file:$work/console" -kernel "$work/builder/root/kernel" \
        -drive "file=$work/disk,format=raw,if=none,id=disk,cache=unsafe" \
        -device nvme,drive=disk,serial=0 \
        -append 'root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=-1
            systemd.run=/root/install/booted.sh systemd.run_failure_action=poweroff-force
            systemd.run_success_action=poweroff-force'
    cat "$work/console"
    grep -q 'booted: passed' "$work/console"
}

build_packages
install_packages
if [ "$(dpkg --print-architecture)" = amd64 ]; then
    fetch_kernel
    boot
fi
