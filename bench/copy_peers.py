"""Times NumPy, and PyTorch if it is installed, on the cases of bench/copy.

    python3 bench/copy_peers.py bench/copy [OPTION]... [ROW]...

Prints a Markdown table of speeds as ratios to memcpy and to the peers.
"""

import argparse
import importlib
import importlib.util
import json
import statistics
import subprocess
import sys
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from copy_plot import Speeds, draw
from numpy.typing import NDArray

Case = dict[str, Any]
Bytes = NDArray[np.uint8]
Times = dict[str, float]  # seconds, for memcpy and each program that can make the copy

ARRAY_SIZE = 512 << 20
LEAST_TIMED = 2 << 20
ROUNDS = 4
ENOUGH_SECONDS = 0.2
PROGRAMS = ("tensord", "NumPy", "PyTorch")


def best_time(work: Callable[[], object], size: int) -> float:
    repeats = -(-LEAST_TIMED // size)
    times: list[float] = []
    while len(times) < ROUNDS and sum(times) < ENOUGH_SECONDS:
        times.append(timeit.timeit(work, timer=time.thread_time, number=repeats))
    return min(times) / repeats


def numpy_view(memory: Bytes, view: Case) -> NDArray[Any]:
    dtype = np.dtype(getattr(ml_dtypes, view["dtype"], view["dtype"]))
    strides = [stride * dtype.itemsize for stride in view["strides"]]
    return np.ndarray(view["shape"], dtype, memory, view["offset"] * dtype.itemsize, strides)


def numpy_copy(case: Case, to: Bytes, source: Bytes) -> Callable[[], object] | None:
    return partial(
        np.copyto, numpy_view(to, case["to"]), numpy_view(source, case["from"]), "unsafe"
    )


def torch_copy(case: Case, to: Bytes, source: Bytes) -> Callable[[], object] | None:
    """PyTorch has no negative strides."""
    if min(case["from"]["strides"]) < 0:
        return None
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    target, original = (
        torch.from_numpy(memory)
        .view(getattr(torch, view["dtype"]))
        .as_strided(view["shape"], view["strides"], view["offset"])
        for memory, view in ((to, case["to"]), (source, case["from"]))
    )
    return partial(target.copy_, original)


def finite_bytes() -> Bytes:
    words = np.random.default_rng(1).integers(0, 1 << 16, ARRAY_SIZE // 2, np.uint16)
    words &= 0xBFFF
    return words.view(np.uint8)


def aligned(memory: Bytes) -> Bytes:
    """The same bytes at the start of a cache line, where bench/copy has its own."""
    padded = np.empty(memory.size + 64, np.uint8)
    result = padded[-padded.ctypes.data % 64 :][: memory.size]
    result[:] = memory
    return result


def engine_cases(command: list[str]) -> Iterator[Case]:
    """It waits after each case, so the peers meet the machine in the state that the engine did."""
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, "--json", "--step"], 0, stdin=pipe, stdout=pipe) as engine:
        assert engine.stdin and engine.stdout
        for line in engine.stdout:
            yield json.loads(line)
            engine.stdin.write(b"\n")
    if engine.returncode:
        sys.exit(engine.returncode)


def time_cases(cases: Iterable[Case], is_verbose: bool) -> dict[str, list[Times]]:
    peers = {"NumPy": numpy_copy}
    if importlib.util.find_spec("torch"):
        peers["PyTorch"] = torch_copy
    source = aligned(finite_bytes())
    to = aligned(source)

    rows = defaultdict(list)
    for case in cases:
        times = {"memcpy": case["baseline_seconds"], "tensord": case["seconds"]}
        for name, make_copy in peers.items():
            if copy := make_copy(case, to, source):
                times[name] = best_time(copy, case["bytes"])
                if is_verbose:
                    print(f"{times[name] / case['seconds']:7.2f}x {name}  {case['name']}")
        rows[case["row"]].append(times)
    return rows


def speeds(row: list[Times], program: str, baseline: str) -> list[float]:
    return [case[baseline] / case[program] for case in row if {program, baseline} <= case.keys()]


def against_memcpy(row: list[Times]) -> Speeds:
    return {name: ratios for name in PROGRAMS if (ratios := speeds(row, name, "memcpy"))}


def summary(ratios: list[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f} ({min(ratios):.2f})" if ratios else "-"


def print_table(rows: dict[str, list[Times]]) -> None:
    pairs = [*((name, "memcpy") for name in PROGRAMS), ("tensord", "NumPy"), ("tensord", "PyTorch")]
    print("| Row | " + " | ".join(" / ".join(pair) for pair in pairs) + " |")
    print("|---" * (1 + len(pairs)) + "|")
    for name, row in rows.items():
        print(f"| `{name}` | " + " | ".join(summary(speeds(row, *pair)) for pair in pairs) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, help="write an SVG of every case here")
    parser.add_argument("--verbose", action="store_true", help="print every case")
    parser.add_argument("command", help="the path of bench/copy")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="its options and rows")
    options = parser.parse_args()
    rows = time_cases(engine_cases([options.command, *options.arguments]), options.verbose)
    print_table(rows)
    if options.plot:
        options.plot.write_text(draw({name: against_memcpy(row) for name, row in rows.items()}))


if __name__ == "__main__":
    main()
