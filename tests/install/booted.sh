#!/bin/bash
# Runs as root in the virtual machine of tests/slow/package.sh, where the packages are installed.
set -eux -o pipefail
trap 'journalctl --no-pager --unit "tensord*"' EXIT

call() {
    local path=$1
    shift
    curl -fsS -H "Authorization: Bearer $(cat /etc/tensord/token)" "$@" "127.0.0.1:7470$path"
}

property() {
    systemctl show --value --property "$1" tensord.service
}

is_intact() {
    call '/v1/arrays/a/data?transpose=1,0' | grep -F '[[1,3],[2,4]]'
}

# Runs a command that must replace the daemon, while a client calls without a pause.
under_load() {
    local before
    before=$(property MainPID)
    touch /run/load
    (set +x; while [[ -e /run/load ]]; do is_intact >/dev/null; done) &
    "$@"
    rm /run/load
    wait $!
    [[ $(property MainPID) != "$before" ]]
    is_intact
}

systemctl start multi-user.target
[[ $(property ActiveState) = active && $(property UID) -gt 0 ]]
[[ $(stat -c '%U %a' /etc/tensord/token) = 'root 600' ]]
curl -s 127.0.0.1:7470/v1/status | grep unauthorized
call /v1/arrays/a -X PUT -d '[[1, 2], [3, 4]]'
call /v1/arrays/large -X PUT -d '{"shape": [2048, 1024]}'
call '/v1/arrays/large/data?transpose=1,0&format=npy' -o /dev/null

under_load systemctl restart tensord.service
under_load dpkg --install /root/tensord_*.deb

# This call is answered once the watchdog has replaced the daemon.
systemctl kill --signal STOP tensord.service
is_intact
[[ $(property NRestarts) = 1 ]]

install -D -t /etc/systemd/system/tensord.service.d /usr/share/tensord/gpu.conf
systemctl daemon-reload
under_load systemctl restart tensord.service
grep -w "^Groups:.*$(getent group render | cut -d: -f3)" "/proc/$(property MainPID)/status"

dpkg --purge tensord
[[ ! -e /etc/tensord && -e /var/lib/tensord/manifest ]]
[[ $(systemctl is-active tensord.socket tensord.service | sort -u) = inactive ]]
echo "booted: passed"
