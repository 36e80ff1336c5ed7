"""Whether a call's cost stays put as the store, or the array, grows."""

import os
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from inputs import BIG, MIB, random_float32, upload
from report import FINDINGS, Finding, Measure, contest, print_table, timed
from servers import Daemon, scripted_rate, tensord

# wrk takes turns through requests that were made ahead. `a` and `b` are random numbers.
ROTATION = """
init = function()
    math.randomseed({seed})
    made, turn = {{}}, 0
    for i = 1, 50000 do
        local a, b = math.random(0, {a} - 1), math.random(0, {b} - 1)
        made[i] = {request}
    end
end
request = function()
    turn = turn % #made + 1
    return made[turn]
end
"""


def rotation(daemon: Daemon, request: str, a: int, b: int = 1) -> Measure:
    lua = ROTATION.format(seed=random.getrandbits(30), request=request, a=a, b=b)
    return lambda: scripted_rate(daemon.port, "/", lua) / 1e3


def append(daemon: Daemon) -> None:
    def rows(count: int) -> float:
        daemon.call("PUT", "/v1/arrays/log", b'{"shape": [2, 8, "inf", 16]}')
        return timed(count / 1e3, daemon.repeat, count, "/v1/arrays/log/append", bytes(1024))()

    few = {"10,000 appends": (partial(rows, 10_000), 10 / 12)}
    many = {"100,000 appends": partial(rows, 100_000)}
    contest("One 1 KiB row after another", "k/s", few, many, rounds=2)


def one_element(daemon: Daemon) -> None:
    rows = {"kib": 1, "gib": 1 << 20}
    for name, count in rows.items():
        daemon.json("PUT", f"/v1/arrays/{name}", {"shape": [count, 256]})
        daemon.json("POST", f"/v1/arrays/{name}/insert", {"ops": [], "value": 1})
    for work, request in {
        "write one element": """wrk.format("POST", "/v1/arrays/NAME/insert", nil,
            '{"value": 2, "index": [' .. a .. ',' .. b .. ']}')""",
        "read one row": 'wrk.format("GET", "/v1/arrays/NAME/data?format=raw&slice=" .. a)',
    }.items():
        kib, gib = (
            rotation(daemon, request.replace("NAME", name), rows[name], 256) for name in rows
        )
        contest(work, "k/s", {"the same, of 1 KiB": (kib, 1 / 1.2)}, {f"{work} of 1 GiB": gib}, 3)


def populate(daemon: Daemon, count: int) -> None:
    for first in range(0, count, 10_000):
        names = (f"array{i}" for i in range(first, min(first + 10_000, count)))
        create = dict.fromkeys(names, {"dtype": "int8", "shape": [2, 2]})
        daemon.json("POST", "/v1/copy", {"create": create, "copies": []})


def many_arrays(daemon: Daemon) -> None:
    count, idle = 1_000_000, daemon.resident_mib("VmRSS")
    populate(daemon, count)
    overhead = (daemon.resident_mib("VmRSS") - idle) * MIB / count - 4
    print_table("Resident overhead of an array", "bytes", {"the target": 400, "measured": overhead})
    FINDINGS.append(Finding("overhead of an array", "400 bytes", 400 / overhead, 1))
    new = '"/v1/arrays/array" .. a .. "." .. i'
    pair = f'wrk.format("PUT", {new}, nil, "[1]") .. wrk.format("DELETE", {new})'
    with tensord(daemon.program) as few:
        populate(few, 1000)
        for work, request in {
            "look up": 'wrk.format("GET", "/v1/arrays/array" .. a)',
            "list a page": 'wrk.format("GET", "/v1/arrays?limit=10&after=array" .. a)',
            "create and delete": pair,
        }.items():
            baseline = {"the same, among a thousand": (rotation(few, request, 1000), 0.5)}
            ours = {f"{work}, among a million": rotation(daemon, request, count)}
            contest(work, "k/s", baseline, ours, rounds=3)


def write_and_sync(path: Path, block: bytes, count: int) -> None:
    path.unlink(missing_ok=True)
    with path.open("wb", buffering=0) as file:
        for _ in range(count):
            file.write(block)
        os.fsync(file.fileno())


def read_whole(path: Path) -> None:
    """NumPy asks for huge pages, as the daemon does."""
    np.fromfile(path, np.uint8)


def snapshot(daemon: Daemon) -> None:
    data, count = random_float32(BIG), 8
    size = count * BIG / 1e9

    def start(*flags: str, then: Callable[[Daemon], float] | None = None) -> float:
        began = time.perf_counter()
        with tensord(daemon.program, *flags) as started:
            return then(started) if then else size / (time.perf_counter() - began)

    def save(kept: Daemon) -> float:
        for i in range(count):
            upload(kept, f"a{i}", (BIG // 4,), data)
        return timed(size, kept.call, "POST", "/v1/snapshot")()

    with tempfile.TemporaryDirectory(dir=".") as folder:
        plain, flags = (
            Path(folder, "plain"),
            [f"--state-dir={folder}/state", "--snapshot-interval=0"],
        )
        written = {
            "a plain write and fsync": (timed(size, write_and_sync, plain, data, count), 0.8)
        }
        contest("2 GiB", "GB/s", written, {"snapshot": partial(start, *flags, then=save)}, 3)
        read = {"a plain read into new memory": (timed(size, read_whole, plain), 0.8)}
        contest("2 GiB, in the page cache", "GB/s", read, {"restart": partial(start, *flags)}, 3)
