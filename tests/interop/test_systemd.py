"""The units in systemd/: what systemd-analyze makes of them, and the daemon under their terms."""

import contextlib
import itertools
import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chance import rounds
from deployment import exchange, needs, receive, send, wait_until
from systemd import Manager, settings, unit_text

UNIT_NAMES = ["tensord.service", "tensord.socket", "tensord-token.service"]


@pytest.fixture
def manager(tmp_path_factory):
    with contextlib.closing(Manager(tmp_path_factory.mktemp("root"))) as running:
        yield running


def test_a_fresh_install_makes_a_token_and_keeps_it_with_the_arrays(manager):
    manager.start()
    token = manager.token
    assert re.fullmatch(r"[0-9a-f]{48}", token)
    exchange(manager.port, "GET", "/v1/arrays", token="guess").refusal(401, "unauthorized")
    stored = manager.call("PUT", "/v1/arrays/a", "[1, 2]").json()
    manager.stop()
    assert (manager.root / "state/tensord/manifest").exists()
    manager.start()
    assert exchange(manager.port, "GET", "/v1/arrays/a", token=token).json() == stored
    manager.stop()


def test_the_watchdog_is_fed(manager):
    manager.start(WATCHDOG_USEC="100000")
    for _ in range(5):
        manager.await_notice("WATCHDOG=1")
    manager.stop()


def test_a_call_after_a_crash_waits_for_the_next_daemon(manager):
    manager.start()
    manager.call("PUT", "/v1/arrays/a", "[1, 2]").expect(201)
    manager.call("POST", "/v1/snapshot").expect(200)
    manager.process.kill()
    manager.process.wait()
    waiting = send(manager.port, "GET", "/v1/arrays/a/data", token=manager.token)
    manager.start()
    assert receive(waiting).json()["data"] == [1, 2]
    manager.stop()


def test_restarts_under_load_lose_no_connection_and_no_write(manager):
    is_over, written = threading.Event(), {f"log{client}": [] for client in range(8)}

    def write(name):
        for number in itertools.takewhile(lambda _: not is_over.is_set(), itertools.count()):
            manager.call("POST", f"/v1/arrays/{name}/append", f"[{number}]").expect(200)
            written[name].append(number)

    def let_all_write():
        before = {name: len(numbers) for name, numbers in written.items()}
        wait_until(
            lambda: (
                any(writer.done() for writer in writers)
                or all(len(written[name]) > count + 1 for name, count in before.items())
            )
        )

    manager.start()
    for name in written:
        manager.call("PUT", f"/v1/arrays/{name}", '{"dtype": "int32", "shape": ["inf"]}').json()
    with ThreadPoolExecutor(len(written)) as pool:
        writers = [pool.submit(write, name) for name in written]
        try:
            for _ in rounds(5, 200):
                let_all_write()
                manager.stop()
                manager.start()
        finally:
            is_over.set()
    for writer, (name, numbers) in zip(writers, written.items(), strict=True):
        writer.result()
        assert manager.call("GET", f"/v1/arrays/{name}/data").json()["data"] == numbers
    manager.stop()


def analyze(*arguments):
    result = subprocess.run(
        ["systemd-analyze", *arguments], capture_output=True, text=True, check=False
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout


@needs("systemd-analyze")
@pytest.mark.parametrize("has_gpu", [False, True])
def test_systemd_finds_the_units_sound_and_confined(has_gpu, tmp_path):
    for name in UNIT_NAMES:
        (tmp_path / name).write_text(unit_text(name))
    if has_gpu:
        (tmp_path / "tensord.service.d").mkdir()
        (tmp_path / "tensord.service.d/gpu.conf").write_text(unit_text("gpu.conf"))
    paths = [tmp_path / name for name in UNIT_NAMES]
    analyze("verify", "--recursive-errors=no", "--man=no", *paths)
    print(analyze("security", "--offline=true", "--threshold=20", paths[0]))


def system_calls(names):
    for name in names:
        if name.startswith("@"):
            yield from system_calls(
                re.findall(r"(?m)^ +([@\w-]+)$", analyze("syscall-filter", name))
            )
        else:
            yield name


def allowed_system_calls(unit):
    allowed = set()
    for line in settings(unit, "SystemCallFilter"):
        named = set(system_calls(line.removeprefix("~").split()))
        allowed = allowed - named if line.startswith("~") else allowed | named
    return allowed


@needs("systemd-analyze", "strace")
def test_the_daemon_asks_for_nothing_that_the_sandbox_forbids(manager):
    log = manager.root / "trace"
    # LeakSanitizer cannot run under a tracer.
    manager.start(
        ["strace", "--daemonize", "--follow-forks", "--output", log],
        TENSORD_THREADS="2",
        ASAN_OPTIONS="detect_leaks=0",
    )
    for request in [
        ("PUT", "/v1/arrays/a?shape=2048,1024&dtype=float32", bytes(8 << 20)),
        ("GET", "/v1/arrays/a/data?format=npy"),
        ("GET", "/v1/arrays/a/data?format=npy&transpose=1,0"),
        ("POST", "/v1/snapshot"),
        ("POST", "/v1/copy", json.dumps({"from": "a", "to": "a", "order": "F"})),
        ("GET", "/metrics"),
    ]:
        manager.call(*request).expect(200, 201)
    manager.stop()
    wait_until(lambda: re.search(rf"(?m)^{manager.process.pid} +\+\+\+", log.read_text()))

    trace, unit = log.read_text(), unit_text("tensord.service")
    made = set(re.findall(r"(?m)^\d+ +(\w+)\(", trace))
    assert {"accept4", "fsync"} <= made
    assert made - allowed_system_calls(unit) == set()
    assert set(re.findall(r" socket\((\w+)", trace)) == {*settings(unit, "RestrictAddressFamilies")}
    assert not re.findall(r"PROT_WRITE\|PROT_EXEC|mprotect\(.*PROT_EXEC", trace)
