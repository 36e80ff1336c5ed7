"""Requests that are over in microseconds, as fast as wrk can send them."""

import json
import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from peers import fastapi, nginx, redis
from report import Measure, contest
from servers import Daemon, request_rate

NGINX = "nginx's fixed reply"


def rate(port: int, method: str, path: str, body: object = None) -> Measure:
    sent = body if body is None or isinstance(body, bytes) else json.dumps(body)
    return lambda: request_rate(port, path, sent, method) / 1e3


@contextmanager
def fixed_reply(body: object) -> Iterator[Measure]:
    """wrk shares the machine, so nginx may do best with fewer workers than processors."""
    processors = len(os.sched_getaffinity(0))
    with ExitStack() as servers:
        ports = [servers.enter_context(nginx(n)) for n in {processors, max(1, processors // 2)}]
        yield lambda: max(rate(port, "POST", "/v1/layouts/resolve", body)() for port in ports)


def draw_array(daemon: Daemon) -> tuple[list[int], dict[str, object]]:
    shape = [random.randint(4, 40) for _ in range(3)]
    daemon.json("PUT", "/v1/arrays/a", {"shape": shape})
    return shape, {"index": [random.randrange(size) for size in shape]}


def small(daemon: Daemon) -> None:
    shape, index = draw_array(daemon)
    layout = {"layout": {"shape": shape}}
    requests = {
        "/v1/layouts/resolve": {**layout, **index},
        "/v1/layouts/validate": {**layout, "ops": [{"op": "transpose"}]},
        "/v1/arrays/a/extract": index,
        "/v1/arrays/a/insert": {**index, "value": 1.5},
    }
    path, body = next(iter(requests.items()))
    with fixed_reply(body) as fixed, redis() as blobs, fastapi() as python:
        baselines = {
            NGINX: (fixed, 0.8),
            "Redis GET": (lambda: blobs.small_rate() / 1e3, 1.0),
            "FastAPI's resolve": (rate(python.port, "POST", path, body), 6.0),
        }
        ours = {path: rate(daemon.port, "POST", path, body) for path, body in requests.items()}
        contest("Small requests", "k/s", baselines, ours, rounds=3)


def other_calls(daemon: Daemon) -> None:
    shape, _ = draw_array(daemon)
    layout = {"layout": {"shape": shape}}
    daemon.json("PUT", "/v1/arrays/log", {"shape": ["inf", 2]})
    own = daemon.json("PUT", "/v1/arrays/g:m", [[1, 2], [3, 4]])["zarr"]
    store = daemon.json("GET", "/v1/groups/g")["zarr"]
    header = b'{"w": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}'
    file = len(header).to_bytes(8, "little") + header + bytes(8)
    calls: list[tuple[str, str, object]] = [
        *(("GET", path, None) for path in ["/", "/healthz", "/metrics", "/openapi.json"]),
        *(
            ("GET", f"/v1/{path}", None)
            for path in ["status", "arrays?limit=10", "groups?limit=10"]
        ),
        *(("GET", f"/v1/arrays/a{path}", None) for path in ["", "/dim/0", "/data?slice=1,2"]),
        *(("GET", f"/v1/arrays/g:m/data?format={name}", None) for name in ["npy", "png", "sha256"]),
        *(("GET", path, None) for path in [f"{own}/c/0/0", f"{store}/zarr.json", "/v1/groups/g"]),
        ("GET", "/v1/groups/g?format=safetensors", None),
        ("POST", "/v1/layouts/locate", {**layout, "offset": 17}),
        (
            "POST",
            "/v1/layouts/compare",
            {"a": layout, "b": {"layout": {"shape": [9], "offset": 5}}},
        ),
        ("POST", "/v1/layouts/draw", {"layout": {"shape": [2, 3]}}),
        ("POST", "/v1/convert?transpose=1,0", [[1, 2], [3, 4]]),
        ("POST", "/v1/copy", {"from": "g:m", "to": "copy"}),
        ("PUT", "/v1/arrays/new", [[1, 2], [3, 4]]),
        ("PUT", "/v1/arrays/a/data?slice=1,2", 7),
        ("POST", "/v1/arrays/a/reshape", {"shape": shape}),
        ("POST", "/v1/arrays/log/append", [1, 2]),
        ("POST", "/v1/arrays/log/truncate", {"length": 0}),
        ("PUT", "/v1/groups/h", file),
        ("PATCH", "/v1/groups/h", {"metadata": {"a": "b"}}),
    ]
    ours = {f"{call[0]} {call[1]}"[:52]: rate(daemon.port, *call) for call in calls}
    with fixed_reply(layout) as fixed:
        contest("The other calls, on small input", "k/s", {NGINX: (fixed, None)}, ours, rounds=1)


def image(daemon: Daemon) -> None:
    pixels = random.randbytes(224 * 224 * 3)
    path = "/v1/convert?shape=224,224,3&from_dtype=uint8&transpose=2,0,1&dtype=float32&format=raw"
    with fastapi() as python:
        baselines = {"FastAPI": (rate(python.port, "POST", path, pixels), 3.0)}
        ours = {"one image, uint8 HWC to float32 CHW": rate(daemon.port, "POST", path, pixels)}
        contest("POST /v1/convert", "k/s", baselines, ours, rounds=3)
