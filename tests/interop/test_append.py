"""Arrays that grow along an "inf" axis, against NumPy's concatenate."""

import io

import numpy as np

from chance import rounds
from service import RAW, Daemon, array_path


def append(daemon, chance, name, slabs):
    path = array_path(name, "append")
    way = chance.choice(["nested", "flat", "raw", "chunked", "npy"])
    if way == "nested":
        return daemon.request("POST", path, {"shape": slabs.shape, "data": slabs.tolist()})
    if way == "flat":
        return daemon.request("POST", path, slabs.ravel().tolist())
    if way == "npy":
        file = io.BytesIO()
        np.save(file, np.asfortranarray(slabs))
        return daemon.request("POST", path, file.getvalue())
    body = slabs.tobytes()
    chunks = (body[i : i + 7] for i in range(0, len(body), 7))
    return daemon.request("POST", path, body if way == "raw" else chunks, RAW)


def test_appends_truncations_and_writes_never_reach_an_earlier_version(engine, chance):
    for _ in rounds(6, 200):
        shape = [chance.randint(1, 4) for _ in range(chance.randint(1, 4))]
        axis = chance.randrange(len(shape))

        def resized(length, shape=shape, axis=axis):
            return [*shape[:axis], length, *shape[axis + 1 :]]

        engine.create("log", dtype="int32", shape=resized("inf")).json()
        model, kept = np.zeros(resized(0), np.int32), {}
        for step in range(25):
            action = chance.choice(["append", "append", "append", "truncate", "keep", "write"])
            if action == "append":
                slabs = chance.numpy.integers(-999, 999, resized(chance.randint(0, 4)), np.int32)
                described = append(engine, chance, "log", slabs).json()
                model = np.concatenate([model, slabs], axis)
                assert (described["shape"], described["unbounded_axis"]) == ([*model.shape], axis)
            elif action == "truncate":
                length = chance.randint(model.shape[axis] // 2, model.shape[axis])
                engine.post("log", "truncate", length=length).json()
                model = model.take(range(length), axis)
            elif action == "keep":
                engine.post("log", "extract", ops=[], into=f"kept{step % 3}").json()
                kept[f"kept{step % 3}"] = model.copy()
            elif model.size:
                index = chance.index(model.shape)
                engine.post("log", "insert", index=index, value=step).json()
                model[tuple(index)] = step
            for name, values in {"log": model, **kept}.items():
                np.testing.assert_array_equal(engine.fetch(name), values, strict=True)


def test_explicit_strides_and_first_data_are_kept(daemon):
    for strides in [3, 1], [-2, 1], [4, -2]:
        daemon.create("rows", shape=["inf", 2], strides=strides, data=[[0, 1]]).json()
        for row in range(1, 9):
            reply = daemon.request("POST", array_path("rows", "append"), [2 * row, 2 * row + 1])
            assert reply.json()["strides"] == strides
        assert daemon.fetch("rows").ravel().tolist() == list(range(18))


def test_a_bad_append_or_truncation_changes_nothing(daemon):
    before = daemon.create("rows", dtype="uint8", shape=["inf", 2], data=[[1, 2]]).json()
    path = array_path("rows", "append")
    daemon.request("POST", path, [[1, 2, 3]]).refusal(422, "shape_mismatch")
    daemon.request("POST", path, b"abc", RAW).refusal(422, "shape_mismatch")
    daemon.request("POST", path, [[1, 256]]).refusal(422, "bad_value")
    daemon.request("POST", path, b"abcd", from_dtype="int16").refusal(422, "bad_value")
    daemon.post("rows", "truncate", length=2).refusal(422, "out_of_bounds")
    daemon.post("rows", "truncate", length=-1).refusal(422, "bad_value")
    assert daemon.describe("rows") == before


def test_capacity_grows_geometrically_even_while_shared():
    with Daemon() as daemon:
        daemon.create("log", dtype="uint8", shape=["inf", 4096]).json()
        for row in range(200):
            daemon.request("POST", array_path("log", "append"), bytes([row]) * 4096, RAW).json()
            daemon.post("log", "extract", ops=[], into=f"version{row}").json()
        # With a copy for each version, it would be a hundred times the array.
        assert daemon.request("GET", "/v1/status").json()["memory_used"] < 6 * 200 * 4096
        assert daemon.fetch("version99")[:, 0].tolist() == list(range(100))
