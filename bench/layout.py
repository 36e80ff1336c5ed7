"""Times the layout algebra: the library beside NumPy and SymPy, and the daemon over HTTP."""

import argparse
import http.client
import json
import random
import subprocess
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import layout_hard
from report import Measure, compare
from servers import LOOPBACK, Daemon, request_rate, tensord

SYMBOLS = ["B", "H", "S", "D"]
OPS = [{"op": "transpose", "axes": [0, 2, 1, 3]}, {"op": "slice", "index": ":,1:,:,::2"}]

SYMPY_SETUP = """
import sympy
from sympy.core.cache import clear_cache
B, H, S, D = sympy.symbols("B H S D", integer=True, positive=True)
def measures(shape, strides):
    return sympy.Mul(*shape), sympy.Add(*((n - 1) * s for n, s in zip(shape, strides)), 1)
def given():
    return measures([B, S, H, D], [H * S * D, D, S * D, 1])
def viewed():
    return measures([B, S - 1, H, (D + 1) // 2], [H * S * D, D, S * D, 2])
"""


def random_shape() -> list[int]:
    return [random.randint(2, 64) for _ in SYMBOLS]


def in_python(statement: str, setup: str, number: int) -> Measure:
    """The setup runs before every `number` runs, and is not timed."""
    return lambda: number / min(timeit.repeat(statement, setup, number=number, repeat=20)) / 1e3


def library(program: str) -> None:
    def ours(mode: str, sizes: list[int] | list[str]) -> Measure:
        return lambda: float(subprocess.check_output([program, mode, *map(str, sizes)])) / 1e3

    shape = random_shape()
    numpy_setup = f"import numpy; a = numpy.empty({shape}, 'float32')"
    concrete = {
        "NumPy: transpose and slice": in_python(
            "a.transpose(0, 2, 1, 3)[:, 1:, :, ::2]", numpy_setup, 1000
        ),
        "validate, with all facts": ours("given", shape),
        "transpose, slice and validate": ours("viewed", shape),
    }
    compare(f"A layout of shape {shape}", "k/s", concrete)
    # SymPy remembers its results, so each run starts as it would on a layout that is new to it.
    fresh = SYMPY_SETUP + "clear_cache()"
    for mode, title in ("given", "transposed"), ("viewed", "transposed and sliced"):
        symbolic = {
            "SymPy: count and span": in_python(f"[x.expand() for x in {mode}()]", fresh, 1),
            "SymPy, without multiplying them out": in_python(f"{mode}()", fresh, 1),
            "parse and validate, with all facts": ours(mode, SYMBOLS),
        }
        compare(f"A layout of shape [B, H, S, D], {title}", "k/s", symbolic)


def over_http(daemon: Daemon) -> None:
    def validates(shape: object, ops: object) -> Measure:
        body = json.dumps({"layout": {"shape": shape}, "ops": ops})
        return lambda: request_rate(daemon.port, "/v1/layouts/validate", body) / 1e3

    for ops, title in (OPS[:1], "transposed"), (OPS, "transposed and sliced"):
        cases = {"concrete": validates(random_shape(), ops), "symbolic": validates(SYMBOLS, ops)}
        compare(f"POST /v1/layouts/validate, rank 4, {title}", "k/s", cases, rounds=3)


def in_bulk(daemon: Daemon) -> None:
    def items(count: int, call: str, body: object) -> Measure:
        text = json.dumps(body)
        return lambda: count * request_rate(daemon.port, f"/v1/layouts/{call}", text) / 1e3

    bodies = [{"layout": {"shape": random_shape()}, "ops": OPS[:1]} for _ in range(1000)]
    validations = {
        "one in each request": items(1, "validate", bodies[0]),
        "1,000 in a list": items(len(bodies), "validate", bodies),
    }
    compare("Layouts of rank 4, transposed and validated", "k/s", validations, rounds=3)
    shape = random_shape()
    indices = [[random.randrange(size) for size in shape] for _ in range(100_000)]
    layout = {"layout": {"shape": shape}}
    resolutions = {
        "one in each request": items(1, "resolve", {**layout, "index": indices[0]}),
        "100,000 in a request": items(len(indices), "resolve", {**layout, "indices": indices}),
    }
    compare("Indices of rank 4, resolved", "k/s", resolutions, rounds=3)


def first_byte_ms(daemon: Daemon, method: str, path: str, body: bytes | None = None) -> float:
    """A refusal counts as an answer."""
    connection = http.client.HTTPConnection(LOOPBACK, daemon.port)
    start = time.perf_counter()
    connection.request(method, path, body)
    reply = connection.getresponse()
    elapsed = time.perf_counter() - start
    reply.read()
    connection.close()
    return elapsed * 1e3


def processor_ms(daemon: Daemon) -> float:
    threads = Path(f"/proc/{daemon.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


def time_hard_request(daemon: Daemon, call: str, body: bytes) -> tuple[float, float, float]:
    """Its time, the daemon's processor time, and the time of the slowest request beside it."""
    before = processor_ms(daemon)
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(first_byte_ms, daemon, "POST", f"/v1/layouts/{call}", body)
        beside = [0.0]
        while not answer.done():
            beside.append(first_byte_ms(daemon, "GET", "/healthz"))
            time.sleep(0.002)
        return answer.result(), processor_ms(daemon) - before, max(beside)


def hard(daemon: Daemon) -> None:
    print(f"\n{'Hard requests':<42}{'KiB':>8}{'ms':>8}{'CPU ms':>8}{'/healthz, ms':>14}")
    for name, (call, body) in layout_hard.requests().items():
        text = json.dumps(body, separators=(",", ":")).encode()
        own, busy, beside = map(min, *(time_hard_request(daemon, call, text) for _ in range(5)))
        print(f"  {name:<40}{len(text) / 1024:8.0f}{own:8.0f}{busy:8.0f}{beside:14.1f}", flush=True)


def main() -> None:
    on_daemon = {"layout-http": over_http, "layout-bulk": in_bulk, "layout-hard": hard}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tensord", help="the daemon to time")
    parser.add_argument("timer", help="the program built from layout.c")
    parser.add_argument("rows", nargs="+", choices=["layout-library", *on_daemon])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"Layouts are drawn from seed {options.seed}.")
    for row in options.rows:
        random.seed(options.seed)
        if row in on_daemon:
            with tensord(options.tensord) as daemon:
                on_daemon[row](daemon)
        else:
            library(options.timer)


if __name__ == "__main__":
    main()
