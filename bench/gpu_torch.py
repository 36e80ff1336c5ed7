"""Times PyTorch on those published cases in bench/gpu's output that change the inner axis.

Usage: gpu_torch.py < output
"""

import importlib
import json
import math
import re
import statistics
import sys
import time
from typing import Any

ROW = re.compile(r" *\S+ +(\S+) GB/s +\S+ +float32 (\[.*?\]) (\[.*?\]) *$")
ROUNDS = 7


def gigabytes_per_second(torch: Any, shape: list[int], order: list[int]) -> float:
    source = torch.rand(shape, device="cuda")
    best = math.inf
    for _ in range(ROUNDS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        source.permute(order).contiguous()
        torch.cuda.synchronize()
        best = min(best, time.perf_counter() - start)
    return 2e-9 * 4 * math.prod(shape) / best


def published_rows(output: str) -> list[str]:
    """A family's rows end with its summary, and then an empty line."""
    tables = (table.splitlines() for table in output.strip().split("\n\n"))
    return next((rows for rows in tables if rows[-1].startswith("published:")), [])


def main() -> None:
    torch = importlib.import_module("torch")  # by name, so that the linters do without it
    gains = []
    for row in filter(None, map(ROW.match, published_rows(sys.stdin.read()))):
        shape, order = json.loads(row[2]), json.loads(row[3])
        if order[-1] != len(order) - 1:
            gains.append(float(row[1]) / gigabytes_per_second(torch, shape, order))
            print(f"{gains[-1]:5.2f} x PyTorch  {shape} {order}")
    if gains:
        print(f"geometric mean: {statistics.geometric_mean(gains):.2f} x PyTorch")


if __name__ == "__main__":
    main()
