"""Times tensord as its clients meet it. Each figure stands beside a baseline from the same run.

The cases of a table take turns, and each keeps its best round, so that a busy moment on the
machine does not fall on one of them alone.
"""

import argparse
import array
import json
import math
import os
import random
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from servers import Daemon, nginx, request_rate, stream_over_tcp, tensord

MIB = 1 << 20
BIG = 256 * MIB
Shape = tuple[int, ...]
Measure = Callable[[], float]  # gives a rate: more is better


def print_table(title: str, unit: str, figures: dict[str, float]) -> None:
    """The first figure is the baseline."""
    baseline = next(iter(figures.values()))
    print(f"\n{title:<60}{unit:>10}{'ratio':>8}")
    for name, figure in figures.items():
        print(f"  {name:<58}{figure:10.2f}{figure / baseline:8.2f}", flush=True)


def compare(title: str, unit: str, cases: dict[str, Measure], rounds: int = 7) -> None:
    best = dict.fromkeys(cases, 0.0)
    for _ in range(rounds):
        for name, measure in cases.items():
            best[name] = max(best[name], measure())
    print_table(title, unit, best)


def timed(amount: float, work: Callable[..., object], *arguments: object) -> Measure:
    def measure() -> float:
        start = time.perf_counter()
        work(*arguments)
        return amount / (time.perf_counter() - start)

    return measure


def commas(numbers: Shape) -> str:
    return ",".join(map(str, numbers))


def random_float32(size: int) -> bytes:
    block = array.array("f", (random.gauss(0, 1) for _ in range(MIB // 4))).tobytes()
    return (block * math.ceil(size / MIB))[:size]


def upload(daemon: Daemon, name: str, shape: Shape, data: bytes) -> None:
    daemon.call("PUT", f"/v1/arrays/{name}?dtype=float32&shape={commas(shape)}", data)


def random_transpose(rank: int) -> tuple[Shape, Shape]:
    """A shape of nearly BIG bytes, and a permutation that moves its last axis."""
    side = (BIG / 4) ** (1 / rank)
    leading = [round(side * random.uniform(0.6, 1.6)) for _ in range(rank - 1)]
    axes = random.sample(range(rank - 1), rank - 1)
    axes.insert(random.randrange(rank - 1), rank - 1)
    return (*leading, BIG // 4 // math.prod(leading)), tuple(axes)


def transfer(daemon: Daemon) -> None:
    def get(name: str, query: str, size: int = BIG) -> Measure:
        return timed(size / 1e9, daemon.call, "GET", f"/v1/arrays/{name}/data?format=raw{query}")

    data = random_float32(BIG)
    upload(daemon, "square", (8192, 8192), data)
    cases = {
        "GET": get("square", ""),
        "a bare TCP stream": timed(BIG / 1e9, stream_over_tcp, data),
        "PUT": timed(BIG / 1e9, upload, daemon, "put", (8192, 8192), data),
        "GET 8192,8192 transposed": get("square", "&transpose=1,0"),
        "GET 8192,8192 transposed, as bfloat16": get("square", "&transpose=1,0&dtype=bfloat16"),
        "GET 8192,8192 transposed, as int32": get("square", "&transpose=1,0&dtype=int32"),
    }
    for rank in (2, 3, 4, 5):
        shape, axes = random_transpose(rank)
        size = 4 * math.prod(shape)
        upload(daemon, f"rank{rank}", shape, data[:size])
        name = f"GET {commas(shape)} transposed {commas(axes)}"
        cases[name] = get(f"rank{rank}", f"&transpose={commas(axes)}", size)
    compare("256 MiB of float32, counted as stored", "GB/s", cases)


def small(daemon: Daemon) -> None:
    def posts(port: int, path: str, body: object) -> Measure:
        return lambda: request_rate(port, path, json.dumps(body)) / 1e3

    daemon.call("PUT", "/v1/arrays/a", b'{"shape": [16, 32, 8]}')
    layout, index = {"layout": {"shape": [16, 32, 8]}}, {"index": [3, 17, 5]}
    requests: dict[str, object] = {
        "/v1/layouts/resolve": {**layout, **index},
        "/v1/layouts/validate": {**layout, "ops": [{"op": "transpose"}]},
        "/v1/arrays/a/extract": index,
        "/v1/arrays/a/insert": {**index, "value": 1.5},
    }
    with ExitStack() as servers:
        # wrk shares the machine, so nginx may do best with fewer workers than processors.
        processors = len(os.sched_getaffinity(0))
        ports = [servers.enter_context(nginx(n)) for n in {processors, max(1, processors // 2)}]
        fixed = [posts(port, "/v1/layouts/resolve", {**layout, **index}) for port in ports]
        cases: dict[str, Measure] = {"nginx, fixed reply": lambda: max(rate() for rate in fixed)}
        cases |= {path: posts(daemon.port, path, body) for path, body in requests.items()}
        compare("Small POST requests", "k/s", cases, rounds=3)


def stored_copy(daemon: Daemon) -> None:
    def copy(**fields: object) -> Measure:
        body = json.dumps({"from": "a", "to": "b", **fields}).encode()
        return timed(BIG / 1e9, daemon.call, "POST", "/v1/copy", body)

    data = random_float32(BIG)
    upload(daemon, "a", (8192, 8192), data)
    transpose = [{"op": "transpose"}]
    cases = {
        "memcpy on one thread": timed(
            BIG / 1e9, memoryview(bytearray(data)).__setitem__, slice(None), data
        ),
        "plain": copy(),
        "transposed": copy(from_ops=transpose),
        "transposed, into the existing array": copy(from_ops=transpose, to_ops=[]),
        "transposed, as bfloat16": copy(from_ops=transpose, dtype="bfloat16", to="half"),
    }
    compare("POST /v1/copy of 256 MiB of float32", "GB/s", cases)


def json_numbers(daemon: Daemon) -> None:
    count = 1_000_000
    lists: dict[str, list[float]] = {
        "float64": [random.gauss(0, 1) for _ in range(count)],
        "int64": [random.randrange(-(10**9), 10**9) for _ in range(count)],
    }
    for dtype, numbers in lists.items():
        text = json.dumps(numbers).encode()
        per_million = partial(timed, count / 1e6)
        reading = {
            "Python's json.loads alone": per_million(json.loads, text),
            "PUT": per_million(daemon.call, "PUT", "/v1/arrays/a", text),
        }
        writing = {
            "Python's json.dumps alone": per_million(json.dumps, numbers),
            "GET": per_million(daemon.call, "GET", "/v1/arrays/a/data"),
        }
        compare(f"A million {dtype} from JSON", "million/s", reading, rounds=5)
        compare(f"A million {dtype} to JSON", "million/s", writing, rounds=5)


def append(daemon: Daemon) -> None:
    def rows(count: int) -> float:
        daemon.call("PUT", "/v1/arrays/log", b'{"shape": [2, 8, "inf", 16]}')
        return timed(count / 1e3, daemon.repeat, count, "/v1/arrays/log/append", bytes(1024))()

    cases = {f"{count:,} rows": partial(rows, count) for count in (10_000, 100_000)}
    compare("Appends of one 1 KiB row, one after another", "k/s", dict(cases), rounds=3)


def memory(daemon: Daemon) -> None:
    daemon.call("GET", "/healthz")
    idle = daemon.resident_mib("VmRSS")
    upload(daemon, "a", (32768, 16384), random_float32(2048 * MIB))
    daemon.call("GET", "/v1/arrays/a/data?format=raw&transpose=1,0")
    peak = daemon.resident_mib("VmHWM")
    rows = {
        "a 2 GiB array": 2048,
        "peak, uploading and downloading it transposed": peak,
        "idle": idle,
    }
    print_table("Resident memory", "MiB", rows)


ROWS = {
    "transfer": transfer,
    "small": small,
    "stored-copy": stored_copy,
    "json": json_numbers,
    "append": append,
    "memory": memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tensord", help="the daemon to time")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no row is called {min(unknown)}; choose from {', '.join(ROWS)}")
    print(f"Shapes and values are drawn from seed {options.seed}.")
    for row in options.rows or ROWS:
        random.seed(options.seed)
        with tensord(options.tensord) as daemon:
            ROWS[row](daemon)


if __name__ == "__main__":
    main()
