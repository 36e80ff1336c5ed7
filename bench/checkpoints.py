"""Groups: loading, exporting and resharding checkpoints."""

import random
from functools import partial

import numpy as np
import safetensors.numpy
from inputs import MIB, random_float32, upload
from report import compare, contest, judge, print_table, timed
from servers import Daemon, tensord

GIB = 1024 * MIB


def load_and_export(daemon: Daemon) -> None:
    data = random_float32(GIB)
    cuts = sorted(random.sample(range(GIB // 4), 299))
    parts = np.split(np.frombuffer(data, np.float32), cuts)
    file = safetensors.numpy.save({f"layer.{i}": part for i, part in enumerate(parts)})
    with tensord(daemon.program) as fresh:
        fresh.call("PUT", "/v1/groups/g", file)
        fresh.call("GET", "/v1/groups/g?format=safetensors")
        rows = {"the file": 1024, "peak, loading and exporting it": fresh.resident_mib("VmHWM")}
    print_table("Resident memory", "MiB", rows)
    rate = partial(timed, GIB / 1e9)
    raw = {"PUT of one raw array": (rate(upload, daemon, "a", (GIB // 4,), data), 0.8)}
    ours = {"load 300 tensors": rate(daemon.call, "PUT", "/v1/groups/g", file)}
    contest("A checkpoint of 1 GiB", "GB/s", raw, ours)
    raw = {"GET of one raw array": (rate(daemon.call, "GET", "/v1/arrays/a/data?format=raw"), 0.8)}
    ours = {"export 300 tensors": rate(daemon.call, "GET", "/v1/groups/g?format=safetensors")}
    contest("A checkpoint of 1 GiB", "GB/s", raw, ours)


def reshard(daemon: Daemon) -> None:
    """From four shards of fused Q, K and V to two."""
    layers, rows, width = 12, random.randrange(1200, 1600), random.randrange(300, 400)
    size = layers * 4 * rows * 3 * width * 4
    shards = np.frombuffer(random_float32(size), np.float32).reshape(layers, 4, rows, 3 * width)
    create, copies = {}, []
    for layer, rank in np.ndindex(layers, 4):
        upload(daemon, f"old{layer}.{rank}", (rows, 3 * width), shards[layer, rank].tobytes())
        new = f"new{layer}.{rank // 2}"
        create[new] = {"shape": [rows, 6 * width]}
        view = [
            {"op": "reshape", "shape": [rows, 3, 2, width]},
            {"op": "slice", "index": f":,:,{rank % 2}"},
        ]
        source = {
            "from": f"old{layer}.{rank}",
            "from_ops": [{"op": "reshape", "shape": [rows, 3, width]}],
        }
        copies.append({**source, "to": new, "to_ops": view})

    def in_numpy() -> object:
        return [
            np.concatenate(
                [
                    block
                    for pair in zip(np.split(a, 3, 1), np.split(b, 3, 1), strict=True)
                    for block in pair
                ],
                1,
            )
            for a, b in shards.reshape(-1, 2, rows, 3 * width)
        ]

    batch, rate = {"create": create, "copies": copies}, partial(timed, size / 1e9)
    cases = {
        "NumPy's split and concatenate": rate(in_numpy),
        "the same, unverified": rate(daemon.json, "POST", "/v1/copy", batch),
        "a verified reshard": rate(
            daemon.json, "POST", "/v1/copy", {**batch, "verify": "partition"}
        ),
    }
    figures = compare(f"A reshard of {size // MIB} MiB", "GB/s", cases)
    judge(figures, "a verified reshard", "NumPy's split and concatenate", 1.5)
    judge(figures, "a verified reshard", "the same, unverified", 1 / 1.1)


def many_tensors(daemon: Daemon) -> None:
    def life(file: bytes) -> None:
        daemon.call("PUT", "/v1/groups/g", file)
        daemon.call("GET", "/v1/groups/g?format=safetensors")
        daemon.call("DELETE", "/v1/groups/g")

    few, many = (
        timed(
            count / 1e3,
            life,
            safetensors.numpy.save({f"t{random.random()}": np.ones(4) for _ in range(count)}),
        )
        for count in (10_000, 100_000)
    )
    ours = {"a group of 100,000 tensors": many}
    contest("Load, export and delete", "k/s", {"one of 10,000": (few, 10 / 12)}, ours)
