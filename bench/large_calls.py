"""Requests that move many elements."""

import hashlib
import io
import json
import math
import random
import zlib

import numpy as np
from inputs import BIG, MIB, commas, random_float32, random_transpose, upload
from peers import fastapi, redis, stream_over_tcp
from report import Measure, compare, contest, judge, print_table, timed
from servers import Daemon

SQUARE = (8192, 8192)
SQUARE_TRANSPOSED = "GET 8192,8192 transposed"


def download(server: Daemon, name: str, query: str = "", size: int = BIG) -> Measure:
    return timed(size / 1e9, server.call, "GET", f"/v1/arrays/{name}/data?format=raw{query}")


def transfer(daemon: Daemon) -> None:
    data = random_float32(BIG)
    with redis() as blobs:
        cases = {
            "a bare TCP stream": timed(BIG / 1e9, stream_over_tcp, data),
            "Redis SET": timed(BIG / 1e9, blobs.set, data),
            "Redis GET": timed(BIG / 1e9, blobs.get, BIG),
            "PUT 256 MiB": timed(BIG / 1e9, upload, daemon, "a", SQUARE, data),
            "GET 256 MiB": download(daemon, "a"),
        }
        figures = compare("256 MiB of float32", "GB/s", cases)
    for work, peer in [("PUT 256 MiB", "Redis SET"), ("GET 256 MiB", "Redis GET")]:
        judge(figures, work, "a bare TCP stream", 0.9)
        judge(figures, work, peer, 2)


def transposed(daemon: Daemon) -> None:
    data = random_float32(BIG)
    upload(daemon, "a", SQUARE, data)
    queries = {
        SQUARE_TRANSPOSED: "&transpose=1,0",
        f"{SQUARE_TRANSPOSED}, as float16": "&transpose=1,0&dtype=float16",
        f"{SQUARE_TRANSPOSED}, as int32": "&transpose=1,0&dtype=int32",
    }
    ours = {name: download(daemon, "a", query) for name, query in queries.items()}
    with fastapi() as python:
        upload(python, "a", SQUARE, data)
        for name, query in queries.items():
            peer = {"FastAPI": (download(python, "a", query), 7.0)}
            contest("256 MiB of float32", "GB/s", peer, {name: ours[name]}, rounds=2)
    for rank in (2, 3, 4, 5):
        shape, axes = random_transpose(rank)
        size = 4 * math.prod(shape)
        upload(daemon, f"rank{rank}", shape, data[:size])
        name = f"GET {commas(shape)} transposed {commas(axes)}"
        ours[name] = download(daemon, f"rank{rank}", f"&transpose={commas(axes)}", size)
    plain = {"a plain GET": (download(daemon, "a"), 0.8)}
    contest("256 MiB of float32, counted as stored", "GB/s", plain, ours)


def stored_copy(daemon: Daemon) -> None:
    def copy(**fields: object) -> Measure:
        return timed(BIG / 1e9, daemon.json, "POST", "/v1/copy", {"from": "a", "to": "b", **fields})

    data = random_float32(BIG)
    upload(daemon, "a", SQUARE, data)
    transpose = [{"op": "transpose"}]
    memcpy = timed(BIG / 1e9, memoryview(bytearray(data)).__setitem__, slice(None), data)
    ours = {
        "copy": copy(),
        "copy, transposed": copy(from_ops=transpose),
        "copy, transposed into the existing array": copy(from_ops=transpose, to_ops=[]),
        "copy, transposed as bfloat16": copy(from_ops=transpose, dtype="bfloat16", to="half"),
    }
    contest("POST /v1/copy of 256 MiB", "GB/s", {"memcpy on one thread": (memcpy, 0.8)}, ours)


def json_numbers(daemon: Daemon) -> None:
    count = 1_000_000
    lists: dict[str, list[float]] = {
        "float64": [random.gauss(0, 1) for _ in range(count)],
        "int64": [random.randrange(-(10**9), 10**9) for _ in range(count)],
    }
    with fastapi() as python:
        for dtype, numbers in lists.items():
            text = json.dumps(numbers).encode()
            for way, target, call in [
                ("from", 2.0, ("PUT", "/v1/arrays/a", text)),
                ("to", 1.0, ("GET", "/v1/arrays/a/data", None)),
            ]:
                peer = {"FastAPI with orjson": (timed(1, python.call, *call), target)}
                ours = {f"a million {dtype} {way} JSON": timed(1, daemon.call, *call)}
                contest("Numbers as JSON", "million/s", peer, ours)


def formats(daemon: Daemon) -> None:
    """Each is held against the library that does the same work in the client's own process."""
    size, shape = 16 * MIB, (2048, 2048)
    data = random_float32(size)
    values = np.frombuffer(data, np.float32).reshape(shape)
    upload(daemon, "a", shape, data)
    store = daemon.json("GET", "/v1/arrays/a")["zarr"]
    zipped, shades = io.BytesIO(), (values * 25 + 128).astype(np.uint8).tobytes()
    np.savez_compressed(zipped, a=values)

    def call(method: str, path: str, body: bytes | None = None) -> Measure:
        return timed(size / 1e9, daemon.call, method, path, body)

    def read(name: str) -> Measure:
        return call("GET", f"/v1/arrays/a/data?format={name}")

    def read_chunks() -> None:
        for chunk in range(4):
            daemon.call("GET", f"{store}/c/{chunk}/0")

    plain = {f"GET as {name}": read(name) for name in ["npy", "safetensors"]}
    plain["GET as Zarr chunks"] = timed(size / 1e9, read_chunks)
    contest("16 MiB", "GB/s", {"a plain GET": (read("raw"), None)}, plain)
    for name, measure, baseline, work in [
        ("GET as sha256", read("sha256"), "hashlib", lambda: hashlib.sha256(data)),
        ("GET as png", read("png"), "zlib on the pixels", lambda: zlib.compress(shades, 1)),
        (
            "PUT a deflated .npz",
            call("PUT", "/v1/groups/z", zipped.getvalue()),
            "numpy.load",
            lambda: np.load(io.BytesIO(zipped.getvalue()))["a"],
        ),
    ]:
        contest("16 MiB", "GB/s", {baseline: (timed(size / 1e9, work), None)}, {name: measure})


def scattered(daemon: Daemon) -> None:
    count, shape = 500_000, (2048, 2048)
    values = np.zeros(shape, np.float32)
    upload(daemon, "a", shape, values.tobytes())
    indices = [[random.randrange(size) for size in shape] for _ in range(count)]
    reads = json.dumps({"indices": indices}).encode()
    writes = json.dumps({"indices": indices, "values": [1] * count}).encode()

    def in_numpy() -> object:
        return values[tuple(np.array(json.loads(reads)["indices"]).T)]

    ours = {
        f"{call} {count:,} indices": timed(
            count / 1e6, daemon.call, "POST", f"/v1/arrays/a/{call}", body
        )
        for call, body in [("extract", reads), ("insert", writes)]
    }
    baseline = {"json.loads and NumPy's indexing": (timed(count / 1e6, in_numpy), None)}
    contest("Listed elements", "million/s", baseline, ours, rounds=3)


def memory(daemon: Daemon) -> None:
    daemon.call("GET", "/healthz")
    idle = daemon.resident_mib("VmRSS")
    upload(daemon, "a", (32768, 16384), random_float32(2048 * MIB))
    daemon.call("GET", "/v1/arrays/a/data?format=raw&transpose=1,0")
    rows = {
        "a 2 GiB array": 2048,
        "peak, uploading and downloading it transposed": daemon.resident_mib("VmHWM"),
        "idle": idle,
    }
    print_table("Resident memory", "MiB", rows)
