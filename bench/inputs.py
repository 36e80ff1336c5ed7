"""Shapes and data for the benchmarks. All come from the seed that `random` was given."""

import math
import random

import numpy as np
from servers import Daemon

MIB = 1 << 20
BIG = 256 * MIB
Shape = tuple[int, ...]


def commas(numbers: Shape) -> str:
    return ",".join(map(str, numbers))


def random_float32(size: int) -> bytes:
    block = np.random.default_rng(random.getrandbits(32)).standard_normal(MIB // 4, np.float32)
    return np.resize(block, size // 4).tobytes()


def upload(daemon: Daemon, name: str, shape: Shape, data: bytes) -> None:
    daemon.call("PUT", f"/v1/arrays/{name}?dtype=float32&shape={commas(shape)}", data)


def random_transpose(rank: int) -> tuple[Shape, Shape]:
    """A shape of nearly BIG bytes, and a permutation that moves its last axis."""
    side = (BIG / 4) ** (1 / rank)
    leading = [round(side * random.uniform(0.6, 1.6)) for _ in range(rank - 1)]
    axes = random.sample(range(rank - 1), rank - 1)
    axes.insert(random.randrange(rank - 1), rank - 1)
    return (*leading, BIG // 4 // math.prod(leading)), tuple(axes)
