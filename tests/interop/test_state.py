"""What a restart brings back, what a snapshot writes, and what it survives."""

import os
import re
import resource
import time
from pathlib import Path

import numpy as np
import pytest

import views
from chance import rounds
from elements import DTYPES, assert_same, random_values
from service import RAW, Daemon, array_path, eventually, refusal_to_start

PAGE = Path(__file__).parents[2] / "docs/state.md"
MIB = 1 << 20


def keeping(folder, *flags, **options):
    return Daemon("--state-dir", folder, "--snapshot-interval", "0", *flags, **options)


def read_saved(folder, name):
    """By the manual's code."""
    scope = {}
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1], scope)
    return scope["read_saved"](folder, name)


def everything(daemon):
    listed = daemon.request("GET", "/v1/arrays").json()["arrays"]
    replies = [daemon.read(array["name"], format="raw") for array in listed]
    return listed, [(reply.status, reply.headers["ETag"], reply.body) for reply in replies]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def append(daemon, name, values):
    daemon.request("POST", array_path(name, "append"), values.tobytes(), RAW).json()


def change_something(daemon, chance):
    """A step that may be refused, as when its array is missing."""
    name, other = chance.choices(["a", "b", "grows", "é/..\\ %\u2028", "g:w", "manifest"], k=2)
    step = chance.randrange(8)
    if step == 0 and name == "grows":
        daemon.create(name, dtype="int16", shape=[2, "inf", 3], dims=["k", "t", '\\t"b"']).json()
    elif step == 0:
        values = random_values(chance, chance.choice(list(DTYPES)), chance.shape())
        layout = {"shape": values.shape, "dtype": values.dtype.name, "order": chance.choice("CF")}
        role = chance.choice(["input_output", "input_output", "input", "output"])
        daemon.upload(name, values.tobytes(), RAW, role=role, **layout).json()
    elif step == 1:
        slabs = chance.numpy.integers(1000, size=(2, chance.randrange(4), 3)).tolist()
        daemon.request("POST", array_path("grows", "append"), slabs)
    elif step == 2:
        daemon.post("grows", "truncate", length=chance.randrange(4))
    elif step == 3:
        daemon.post(name, "insert", ops=[{"op": "slice", "index": "..., ::2"}], value=1)
    elif step == 4:
        daemon.snapshot().json()
    elif step == 5 and chance.one_in(3):
        daemon.request("DELETE", array_path(name))
    elif (reply := daemon.read(name, format="raw")).status == 200:
        ops, _ = views.random_chain(chance, reply.tensor(), views.SELECTING)
        daemon.post(name, "extract", ops=ops, into=other)


def test_a_restart_brings_back_any_history(tmp_path, chance):
    before, compared = ([], []), 0
    for _ in rounds(12, 300):
        with keeping(tmp_path) as daemon:
            assert everything(daemon) == before
            for _ in range(80):
                change_something(daemon, chance)
            before = everything(daemon)
            daemon.snapshot().json()
            for array in before[0]:
                assert_same(read_saved(tmp_path, array["name"]), daemon.fetch(array["name"]))
                compared += 1
            if chance.one_in(2):
                daemon.kill()
    assert compared > 20


def test_a_clean_stop_saves_layouts_roles_and_declarations(tmp_path):
    with keeping(tmp_path) as daemon:
        daemon.create("gaps", shape=[2, 2], strides=[-7, 2], offset=-3, data=[1, 2, 3, 4]).json()
        daemon.create("fixed", role="const", data=[1]).json()
        for name in ["unbound", "bound"]:
            daemon.create(name, role="output", dtype="int8", shape=["N", "2*N"]).json()
        daemon.request("PUT", array_path("bound", "data"), [[1, 2]]).json()
        daemon.create("grows", dtype="int8", shape=["inf", 2]).json()
        daemon.create("scratch", role="temp", data=[1]).json()
        deleted = daemon.create("deleted", data=[1]).json()
        daemon.request("DELETE", array_path("deleted")).expect(204)
        before = everything(daemon)
    assert read_saved(tmp_path, "gaps").tolist() == [[1, 2], [3, 4]]
    with keeping(tmp_path) as daemon:
        assert everything(daemon) == before
        daemon.read("scratch").refusal(404, "not_found")
        daemon.create("fixed", data=[2]).refusal(409, "immutable")
        for name in ["unbound", "bound"]:
            rebound = daemon.request("PUT", array_path(name, "data"), [[1, 2, 3, 4]] * 2)
            assert rebound.json()["shape"] == [2, 4]
        append(daemon, "grows", np.int8([1, 2]))
        assert daemon.fetch("grows").tolist() == [[1, 2]]
        assert int(daemon.create("deleted", data=[1]).json()["version"]) > int(deleted["version"])


def test_a_lifetime_runs_on_while_the_daemon_is_stopped(tmp_path):
    with keeping(tmp_path) as daemon:
        daemon.create("long", data=[1], ttl=1000).json()
        daemon.create("short", data=[1], ttl=0.3).json()
    time.sleep(0.3)
    with keeping(tmp_path) as daemon:
        daemon.read("short").refusal(404, "not_found")
        left = daemon.describe("long")["expires_in"]
        assert 0 < left <= 999.71
        assert daemon.post("long", "insert", index=[0], value=2).json()["expires_in"] > left


def test_arrays_that_share_storage_still_do_and_stay_values(tmp_path):
    values = np.arange(5 * MIB, dtype=np.int32)
    with keeping(tmp_path, "--max-memory", "32M") as daemon:
        daemon.store("a", values)
        daemon.post("a", "extract", ops=[{"op": "flip", "axis": 0}], into="b").json()
    with keeping(tmp_path, "--max-memory", "32M") as daemon:
        assert daemon.status()["memory_used"] < 21 * MIB
    assert "--max-memory" in refusal_to_start("--state-dir", tmp_path, "--max-memory", "16M")
    with keeping(tmp_path) as daemon:
        daemon.post("a", "insert", index=[0], value=-1).json()
        assert_same(daemon.fetch("b"), values[::-1])


@pytest.mark.skipif(not os.environ.get("TEST_OPENCL"), reason="OpenCL is not built")
def test_an_array_returns_to_its_device_or_else_to_the_host(tmp_path, chance):
    values = chance.numpy.random((700, 1001))
    with keeping(tmp_path, "--gpu", "opencl", devices=["opencl:0"]) as daemon:
        version = daemon.store("a", values)["version"]
    for mode, device in [("opencl", "opencl:0"), ("off", "cpu")]:
        with keeping(tmp_path, "--gpu", mode) as daemon:
            assert daemon.describe("a").items() >= {"device": device, "version": version}.items()
            assert_same(daemon.fetch("a"), values)


def bytes_saved_now(daemon):
    before = daemon.metrics()["snapshot_written_bytes_total"]
    daemon.snapshot().json()
    return daemon.metrics()["snapshot_written_bytes_total"] - before


def test_only_what_changed_is_written_and_what_is_unused_goes(tmp_path):
    (tmp_path / "notes").write_text("not the daemon's")
    with keeping(tmp_path) as daemon:
        for name in "abc":
            daemon.store(name, np.zeros(9 * MIB, np.uint8))
        assert bytes_saved_now(daemon) == 27 * MIB
        manifest = (tmp_path / "manifest").stat()
        daemon.create("scratch", role="temp", data=[1]).json()
        assert bytes_saved_now(daemon) == 0
        assert (tmp_path / "manifest").stat().st_mtime_ns == manifest.st_mtime_ns
        daemon.post("b", "insert", index=[5], value=1).json()
        assert bytes_saved_now(daemon) == 9 * MIB
    with keeping(tmp_path) as daemon:
        daemon.post("a", "reshape", shape=[9, -1], into="view").json()
        daemon.request("DELETE", array_path("c")).expect(204)
        assert bytes_saved_now(daemon) == 0
        assert sum(path.stat().st_size for path in tmp_path.glob("data-*")) == 18 * MIB
        for path in tmp_path.glob("data-*"):
            path.unlink()
        assert bytes_saved_now(daemon) == 18 * MIB
    assert read_saved(tmp_path, "b")[5] == 1
    assert (tmp_path / "notes").exists()


def test_the_interval_saves_unasked(tmp_path):
    with keeping(tmp_path, "--snapshot-interval", "0.02") as daemon:
        daemon.create("a", data=[7]).json()
        eventually(lambda: "array\ta\t" in (tmp_path / "manifest").read_text())
        assert read_saved(tmp_path, "a").tolist() == [7]


def test_a_snapshot_needs_a_state_directory(daemon):
    assert "--state-dir" in daemon.snapshot().refusal(422, "unsupported")


def limit_file_size(daemon, size):
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


FAULTS = {
    "full at the data": lambda _, folder: (folder / "data-2").symlink_to("/dev/full"),
    "full at the manifest": lambda _, folder: (folder / "manifest.new").symlink_to("/dev/full"),
    "a write cut short": lambda daemon, _: limit_file_size(daemon, MIB),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_snapshot_shows_and_leaves_the_last_one_whole(tmp_path, fault):
    with keeping(tmp_path) as daemon:
        daemon.store("a", np.zeros(2 * MIB, np.uint8))
        daemon.create("b", data=[1]).json()
        daemon.snapshot().json()
        good = files_in(tmp_path)
        daemon.post("a", "insert", index=[0], value=1).json()
        FAULTS[fault](daemon, tmp_path)
        detail = daemon.snapshot().refusal(507, "storage_failed")
        assert re.search("No space left|File too large", detail)
        assert files_in(tmp_path) == good
        report = daemon.status()["snapshots"]
        assert (report["saved"], report["failed"], report["error"] in detail) == (1, 1, True)
        assert daemon.metrics()["snapshot_failing"] == 1
        eventually(lambda: '"level":"error","event":"snapshot"' in daemon.log())

        limit_file_size(daemon, resource.RLIM_INFINITY)
        assert daemon.snapshot().json()["error"] is None
        assert daemon.metrics()["snapshot_failing"] == 0
        before = everything(daemon)
        daemon.kill()
    with keeping(tmp_path) as daemon:
        assert everything(daemon) == before


def test_a_stop_that_cannot_save_says_so_by_its_status(tmp_path):
    with keeping(tmp_path) as daemon:
        daemon.store("a", np.zeros(2 * MIB, np.uint8))
        limit_file_size(daemon, MIB)
        daemon.exit_status = 1


def flip_a_bit(contents):
    middle = len(contents) // 2
    return contents[:middle] + bytes([contents[middle] ^ 1]) + contents[middle + 1 :]


DAMAGES = [
    ("manifest", flip_a_bit, "damaged"),
    ("manifest", lambda contents: contents[:-30], "damaged"),
    ("manifest", lambda contents: contents + b"\n", "damaged"),
    ("manifest", lambda _: b"", "damaged"),
    ("manifest", lambda contents: re.sub(rb"\d+", b"99", contents, count=1), "newer"),
    ("manifest", None, "manifest is missing"),
    ("data-1", flip_a_bit, "data-1 is damaged"),
    ("data-1", lambda contents: contents[:-1], "data-1 is damaged"),
    ("data-1", None, "data-1 is missing"),
]


def test_a_damaged_or_newer_directory_stops_the_start_and_is_left_alone(tmp_path):
    with keeping(tmp_path) as daemon:
        daemon.create("a", data=[1, 2, 3]).json()
    (tmp_path / "data-7").write_text("from a snapshot that never ended")
    good = files_in(tmp_path)
    for name, damage, mention in DAMAGES:
        path = tmp_path / name
        path.write_bytes(damage(good[name])) if damage else path.unlink()
        damaged = files_in(tmp_path)
        complaint = refusal_to_start("--state-dir", tmp_path)
        assert mention in complaint and str(tmp_path) in complaint
        assert files_in(tmp_path) == damaged
        path.write_bytes(good[name])
    with keeping(tmp_path) as daemon:
        assert daemon.fetch("a").tolist() == [1, 2, 3]
        assert not (tmp_path / "data-7").exists()


def test_damage_is_found_in_any_part_of_a_large_array(tmp_path):
    with keeping(tmp_path) as daemon:
        daemon.store("a", np.arange(5 * MIB + 3, dtype=np.uint16))
    good = (tmp_path / "data-1").read_bytes()
    for place in [0, 5 * MIB, len(good) - 1]:
        (tmp_path / "data-1").write_bytes(good[:place] + b"\xff" + good[place + 1 :])
        assert "checksum" in refusal_to_start("--state-dir", tmp_path)


def test_a_directory_that_is_held_or_is_no_directory_stops_the_start(tmp_path):
    folder = tmp_path / "new"
    with keeping(folder):
        before = files_in(folder)
        assert "another tensord" in refusal_to_start("--state-dir", folder)
        assert files_in(folder) == before
    assert folder.stat().st_mode & 0o077 == 0
    assert "Not a directory" in refusal_to_start("--state-dir", folder / "manifest")
