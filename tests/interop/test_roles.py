"""Roles, lifetimes, axis names, and sizes that are filled in or bound."""

import time

import numpy as np
import pytest

from service import PATIENCE, RAW, Daemon, array_path

WHOLE = {"ops": [], "value": 9}
CHANGES = {
    "insert": lambda d: d.post("a", "insert", index=[0], value=9),
    "fill": lambda d: d.post("a", "insert", **WHOLE),
    "data": lambda d: d.request("PUT", array_path("a", "data"), [9, 9]),
    "raw data": lambda d: d.request("PUT", array_path("a", "data"), b"\x09\x09", RAW),
    "reshape": lambda d: d.post("a", "reshape", shape=[1, 2]),
    "copy through ops": lambda d: d.copy({"from": "b", "to": "a", "to_ops": []}),
}
REPLACEMENTS = {
    "put": lambda d: d.create("a", dtype="int8", data=[9, 9]),
    "extract": lambda d: d.post("b", "extract", ops=[], into="a"),
    "insert": lambda d: d.post("b", "insert", **WHOLE, into="a"),
    "reshape": lambda d: d.post("b", "reshape", shape=[2], into="a"),
    "copy": lambda d: d.copy({"from": "b", "to": "a"}),
    "create": lambda d: d.copy({"copies": [], "create": {"a": {"dtype": "int8", "data": [9, 9]}}}),
}


def start_with(daemon, role):
    daemon.request("DELETE", array_path("a"))
    daemon.create("a", dtype="int8", data=[1, 2], role=role).expect(201)
    daemon.create("b", dtype="int8", data=[9, 9]).json()


def listed(daemon, prefix):
    return [a["name"] for a in daemon.request("GET", "/v1/arrays", prefix=prefix).json()["arrays"]]


@pytest.mark.parametrize("role", ["input_output", "input", "const", "output", "temp"])
def test_a_role_decides_what_may_change_or_replace_an_array(daemon, role):
    for actions, forbidden in (CHANGES, {"input", "const"}), (REPLACEMENTS, {"const"}):
        for name, act in actions.items():
            start_with(daemon, role)
            before = daemon.describe("a")["version"]
            if role in forbidden:
                assert role in act(daemon).refusal(409, "immutable"), name
                assert daemon.fetch("a").tolist() == [1, 2]
            else:
                act(daemon).expect(200)
            assert (daemon.describe("a")["version"] == before) == (role in forbidden), name
    daemon.request("DELETE", array_path("a")).expect(204)


def test_a_result_has_the_role_it_replaces_and_no_other_trait(daemon):
    daemon.create("source", data=[1], role="input", ttl=50, dims=["x"]).json()
    daemon.create("old", data=[2], role="output", ttl=50, dims=["y"]).json()
    fresh = daemon.post("source", "extract", ops=[], into="fresh").json()
    replaced = daemon.post("source", "extract", ops=[], into="old").json()
    assert (fresh["role"], replaced["role"]) == ("input_output", "output")
    assert not {"expires_in", "dims"} & (fresh.keys() | replaced.keys())
    assert "into" in daemon.post("old", "insert", **WHOLE, ttl=5).refusal(400, "bad_request")


def test_a_temp_is_unlisted_and_short_lived(daemon):
    daemon.create("listed/a", shape=[1]).json()
    assert 590 < daemon.create("listed/b", shape=[1], role="TEMP").json()["expires_in"] <= 600
    assert listed(daemon, "listed/") == ["listed/a"]
    assert daemon.fetch("listed/b").tolist() == [0]


def test_an_expired_array_is_gone_and_gives_back_its_memory():
    with Daemon() as daemon:
        daemon.create("kept", shape=[1], ttl=1000).json()
        status = daemon.request("GET", "/v1/status").json()
        for name, role in ("a", "const"), ("b", "input_output"):
            daemon.upload(
                name, bytes(4 << 20), RAW, shape=[1 << 20], dtype="f32", ttl=0.05, role=role
            )
        time.sleep(0.06)
        daemon.read("a").refusal(404, "not_found")
        daemon.post("b", "insert", **WHOLE).refusal(404, "not_found")
        assert listed(daemon, "") == ["kept"]
        deadline = time.monotonic() + PATIENCE
        while daemon.request("GET", "/v1/status").json() != status:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        daemon.create("a", data=[1]).expect(201)


def test_a_write_restarts_the_lifetime_and_a_read_does_not(daemon):
    daemon.create("aging", shape=[1], ttl=1000).json()
    time.sleep(0.2)
    daemon.fetch("aging")
    left = daemon.describe("aging")["expires_in"]
    assert left <= 999.801
    assert daemon.post("aging", "insert", **WHOLE).json()["expires_in"] > left


def test_axis_names_stay_text_and_survive_writes(daemon):
    dims = ['a "b"', "<é>"]
    assert daemon.create("named", shape=[1, 2], dims=dims).json()["dims"] == dims
    assert daemon.post("named", "insert", **WHOLE).json()["dims"] == dims
    assert "dims" not in daemon.post("named", "reshape", shape=[2]).json()
    uploaded = daemon.upload("named", b"12", RAW, shape=[1, 2], dtype="uint8", dims="x,7").json()
    assert uploaded["dims"] == ["x", "7"]


@pytest.mark.parametrize(
    ("fields", "status", "code", "named"),
    [
        ({"shape": [2], "role": "const"}, 400, "bad_request", "data"),
        ({"shape": [2], "role": "constant"}, 400, "bad_request", "constant"),
        ({"shape": [2], "ttl": 0}, 422, "bad_value", "ttl"),
        ({"shape": [2], "ttl": "soon"}, 400, "bad_request", "ttl"),
        ({"shape": [2], "dims": ["x", "y"]}, 422, "shape_mismatch", "dims"),
        ({"shape": [2], "dims": [1]}, 400, "bad_request", "dims[0]"),
        ({"shape": ["?", "?"], "sizes": [1]}, 422, "shape_mismatch", "sizes"),
        ({"shape": [2], "sizes": [1]}, 422, "shape_mismatch", "sizes"),
        ({"shape": ["?"], "sizes": [-1]}, 422, "bad_value", "-1"),
        ({"shape": ["N", "M"], "bindings": {"N": 2}}, 422, "unbound_symbol", "M"),
        ({"shape": [2], "offset": "K"}, 422, "unbound_symbol", "K"),
        ({"data": [1], "strides": ["S"]}, 422, "unbound_symbol", "S"),
        ({"shape": ["2*N"], "role": "output"}, 422, "unbound_symbol", "N"),
        ({"shape": ["N", "inf"], "role": "output"}, 422, "unbound_symbol", "N"),
    ],
)
def test_a_bad_definition_names_its_fault(daemon, fields, status, code, named):
    assert named in daemon.create("refused", **fields).refusal(status, code)
    daemon.read("refused").refusal(404, "not_found")


def test_no_symbol_reaches_a_stored_array(daemon):
    daemon.create("plain", data=[[1, 2], [3, 4]], order="F").json()
    for action, fields in [
        ("extract", {"index": ["i", 0]}),
        ("extract", {"indices": [[0, "j"]]}),
        ("extract", {"ops": [{"op": "broadcast", "shape": ["N", 2, 2]}]}),
        ("extract", {"ops": [{"op": "reshape", "shape": ["N"]}]}),
        ("insert", {"ops": [{"op": "subview", "origin": ["i", 0], "shape": [1, 1]}], "value": 0}),
        ("reshape", {"shape": ["N", -1]}),
    ]:
        daemon.post("plain", action, **fields).refusal(422, "unbound_symbol")


def write_whole(daemon, way, values):
    path = array_path("out", "data")
    if way == "json":
        return daemon.request("PUT", path, {"shape": values.shape, "data": values.tolist()})
    if way == "raw":
        return daemon.request("PUT", path, values.tobytes(), RAW, shape=values.shape)
    if way == "insert":
        return daemon.post("out", "insert", ops=[], data=values.tolist())
    daemon.store("values", values)
    return daemon.copy({"from": "values", "to": "out", "to_ops": []})


@pytest.mark.parametrize("way", ["json", "raw", "insert", "copy"])
def test_every_whole_write_binds_an_output(engine, chance, way):
    declared = {"shape": ["M", "N", "M + 1"], "strides": [1, "M", "M*N"]}
    created = engine.create("out", role="output", dtype="int16", **declared).json()
    assert (created["shape"][:2], created["bytes"]) == (["M", "N"], 0)
    engine.read("out").refusal(422, "unbound_symbol")
    engine.post("out", "insert", **WHOLE).refusal(422, "unbound_symbol")
    for _ in range(5):
        m, n = chance.randint(1, 5), chance.randint(1, 5)
        values = chance.numpy.integers(-99, 99, (m, n, m + 1), np.int16)
        write_whole(engine, way, values).expect(200)
        write_whole(engine, way, values[:, :, 1:].copy()).refusal(422, "shape_mismatch")
        assert engine.describe("out")["strides"] == [1, m, m * n]
        np.testing.assert_array_equal(engine.fetch("out"), values)


def test_flat_values_bind_a_single_unknown_size(daemon):
    daemon.create("rows", role="output", dtype="uint8", shape=["N", 2]).json()
    path = array_path("rows", "data")
    assert daemon.request("PUT", path, [1, 2, 3, 4]).json()["shape"] == [2, 2]
    assert daemon.request("PUT", path, iter([b"abc", b"defgh"]), RAW).json()["shape"] == [4, 2]
    daemon.request("PUT", path, [1, 2, 3]).refusal(422, "shape_mismatch")
    daemon.request("PUT", path, b"7").json()
    assert daemon.fetch("rows").tolist() == [[7, 7]] * 4
