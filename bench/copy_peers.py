"""Times NumPy, and PyTorch if it is installed, on the cases of bench/copy.

    bench/copy --json [OPTION]... [ROW]... | python3 bench/copy_peers.py

Prints a Markdown table of speeds as ratios to memcpy and to the peers. --verbose adds every case.
"""

import importlib
import importlib.util
import json
import statistics
import sys
import timeit
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Case = dict[str, Any]
Bytes = NDArray[np.uint8]

ARRAY_SIZE = 512 << 20
LEAST_TIMED = 2 << 20
ROUNDS = 2


def best_time(work: Callable[[], object], size: int) -> float:
    repeats = -(-LEAST_TIMED // size)
    return min(timeit.repeat(work, number=repeats, repeat=ROUNDS)) / repeats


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


def summary(ratios: list[float]) -> str:
    if not ratios:
        return "-"
    return f"{statistics.geometric_mean(ratios):.2f} (worst {min(ratios):.2f})"


def main() -> None:
    cases = [json.loads(line) for line in sys.stdin.readlines()]
    peers = {"NumPy": numpy_copy}
    if importlib.util.find_spec("torch"):
        peers["PyTorch"] = torch_copy
    source = aligned(finite_bytes())
    to = aligned(source)

    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        row, size = rows[case["row"]], case["bytes"]
        row["tensord"].append(case["memcpy_seconds"] / case["seconds"])
        for name, make_copy in peers.items():
            if copy := make_copy(case, to, source):
                seconds = best_time(copy, size)
                row[name].append(case["memcpy_seconds"] / seconds)
                row[f"tensord / {name}"].append(seconds / case["seconds"])
                if "--verbose" in sys.argv:
                    print(f"{seconds / case['seconds']:7.2f}x {name}  {case['name']}")

    columns = ["tensord", *peers, *(f"tensord / {name}" for name in peers)]
    print("| Row | " + " | ".join(columns) + " |")
    print("|---" * (1 + len(columns)) + "|")
    for name, row in rows.items():
        print(f"| {name} | " + " | ".join(summary(row[column]) for column in columns) + " |")


if __name__ == "__main__":
    main()
