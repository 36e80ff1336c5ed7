"""Times tensord when it is busy, and when it says no."""

import json
import os
import select
import socket
import statistics
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from servers import LOOPBACK, Daemon

MIB = 1 << 20
RATE = 500  # small requests a second
COUNT = 2000
WIRES = 16  # so that every event thread has one


def encode(line: str, body: bytes, length: int) -> bytes:
    head = f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    return head.encode() + body


def delays_of_small_requests(daemon: Daemon) -> list[float]:
    """Each goes out when it is due, answered or not, so one stall counts for all that it hits."""
    body = b'{"index": [1]}'
    request = encode("POST /v1/arrays/small/extract", body, len(body))
    delays: list[float] = []
    with ExitStack() as opened:
        address = LOOPBACK, daemon.port
        wires = [opened.enter_context(socket.create_connection(address)) for _ in range(WIRES)]
        unanswered = {wire: deque[float]() for wire in wires}
        start, sent = time.perf_counter(), 0
        while len(delays) < COUNT:
            wait = start + sent / RATE - time.perf_counter() if sent < COUNT else None
            if wait is not None and wait <= 0:
                unanswered[wires[sent % WIRES]].append(time.perf_counter())
                wires[sent % WIRES].sendall(request)
                sent += 1
                continue
            for wire in select.select(wires, [], [], wait)[0]:
                replies = wire.recv(MIB)
                if not replies or b"problem" in replies:
                    raise RuntimeError(f"a small request failed: {replies!r}")
                now = time.perf_counter()
                delays += [now - unanswered[wire].popleft() for _ in range(replies.count(b"}"))]
    return delays


@contextmanager
def repeating(daemon: Daemon, path: str, *options: str) -> Iterator[list[int]]:
    """Has curl make one request again and again. Yields the list of its exit statuses."""
    url = f"http://{LOOPBACK}:{daemon.port}{path}"
    command = ["curl", "-sSf", "--noproxy", "*", "-o", os.devnull, *options, url]
    statuses: list[int] = []
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            statuses.append(subprocess.call(command))

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield statuses
    finally:
        stop.set()
        thread.join()
    if any(statuses):
        raise RuntimeError(f"{path} failed")


def latency(daemon: Daemon) -> None:
    transpose = {"from": "big", "from_ops": [{"op": "transpose"}], "to": "copy"}
    copies = ("/v1/copy", "-d", json.dumps(transpose))
    dense = ("/v1/arrays/big/data?format=raw",)
    transposed = ("/v1/arrays/big/data?format=raw&transpose=1,0",)
    cases: dict[str, list[tuple[str, ...]]] = {
        "nothing": [],
        "transposing copies": [copies],
        "downloads": [dense],
        "transposed downloads": [transposed],
        "all three": [copies, dense, transposed],
    }
    title = "Small requests beside work on 1 GiB arrays, in ms"
    print(f"\n{title:<52}{'median':>8}{'99%':>8}{'most':>8}{'GiB done':>10}")
    daemon.call("PUT", "/v1/arrays/small", b"[1, 2]")
    daemon.call("PUT", "/v1/arrays/big", b'{"shape": [16384, 16384]}')
    daemon.call("POST", "/v1/arrays/big/insert", b'{"ops": [], "value": 1}')
    for _ in range(2):  # the copies then take turns with two buffers
        daemon.call("POST", "/v1/copy", json.dumps(transpose).encode())
    for name, works in cases.items():
        with ExitStack() as running:
            done = [running.enter_context(repeating(daemon, *work)) for work in works]
            delays = delays_of_small_requests(daemon)
        figures = (
            statistics.median(delays),
            statistics.quantiles(delays, n=100)[98],
            max(delays),
        )
        columns = "".join(f"{figure * 1e3:8.2f}" for figure in figures)
        print(f"  {name:<50}{columns}{sum(map(len, done)):10}", flush=True)


def time_to_refuse(daemon: Daemon, line: str, body: object, status: int) -> float:
    """From the first byte to the reply's. An integer stands for a body that is only announced."""
    content = b"" if isinstance(body, int) else json.dumps(body, separators=(",", ":")).encode()
    length = body if isinstance(body, int) else len(content)
    request = encode(line, content or bytes(min(length, 16)), length)
    with socket.create_connection((LOOPBACK, daemon.port)) as connection:
        start = time.perf_counter()
        connection.sendall(request)
        reply = connection.recv(4096)
        seconds = time.perf_counter() - start
    if reply.split()[1] != b"%d" % status:
        raise RuntimeError(f"{line[:80]} gave {reply!r}")
    return seconds


def refusals(daemon: Daemon) -> None:
    validate, copy, flip = "POST /v1/layouts/validate", "POST /v1/copy", {"op": "flip", "axis": 0}
    fill = {"from": "one", "to": "wide", "to_ops": []}
    vast = {"ops": [{"op": "broadcast", "shape": [1 << 50]}]}
    cases: dict[str, tuple[str, object, int]] = {
        "an array past --max-memory": ("PUT /v1/arrays/a", {"shape": [1 << 40]}, 507),
        "an upload past it": (f"PUT /v1/arrays/a?dtype=int8&shape={1 << 40}", 1 << 40, 507),
        "a result past it": ("POST /v1/arrays/one/extract?format=raw", vast, 413),
        "a body past --max-json": (validate, 65 * MIB, 413),
        "a result past it, by its shape": ("GET /v1/arrays/wide/data", 0, 413),
        "a result past it, by its digits": ("GET /v1/arrays/thirds/data", 0, 413),
        "an envelope past 4 MiB": (validate, {"layout": {"shape": [1] * 3 * MIB}}, 413),
        "16,385 bodies": (validate, [{"layout": {"shape": []}}] * 16385, 413),
        "16,385 copies": (copy, {"copies": [fill] * 16385}, 413),
        "a batch that writes too much": (copy, {"copies": [fill] * 16384}, 413),
        "257 operations": (validate, {"layout": {"shape": [1]}, "ops": [flip] * 257}, 413),
        "rank 33": (validate, {"layout": {"shape": [1] * 33}}, 422),
        "a name of 513 bytes": (f"GET /v1/arrays/{'x' * 513}", 0, 400),
        "a first line past 64 KiB": (f"GET /{'x' * 70000}", 0, 414),
    }
    print(f"\n{'Refusals, the median of five':<52}{'ms':>8}")
    daemon.call("PUT", "/v1/arrays/one", b'{"shape": [1]}')
    daemon.call("PUT", "/v1/arrays/wide", b'{"shape": [268435456]}')
    daemon.call("PUT", "/v1/arrays/thirds", b'{"shape": [4000000], "dtype": "float64"}')
    daemon.call("PUT", "/v1/arrays/thirds/data", json.dumps([1 / 3]).encode())
    for name, case in cases.items():
        seconds = statistics.median(time_to_refuse(daemon, *case) for _ in range(5))
        print(f"  {name:<50}{seconds * 1e3:8.2f}", flush=True)
