"""Splits GPT-2 four ways for tensor parallelism, reshards it to two, merges it and exports it.

    python reshard.py merged.safetensors [--model FILE] [--url http://localhost:7470]

Without --model it fetches distilbert/distilgpt2, which needs the package huggingface_hub.
No element passes through this program between the upload and the export.
"""

import argparse
import importlib
import itertools
import math
from pathlib import Path
from typing import Any

import requests

Json = dict[str, Any]

# For each tensor that is split: the axis, and how many blocks are fused along it. Every rank takes
# its heads from each of Q, K and V. GPT-2 stores a weight as [inputs, outputs].
SPLITS = {
    "attn.c_attn.weight": (1, 3),
    "attn.c_attn.bias": (0, 3),
    "attn.c_proj.weight": (0, 1),
    "mlp.c_fc.weight": (1, 1),
    "mlp.c_fc.bias": (0, 1),
    "mlp.c_proj.weight": (0, 1),
}


def checked(reply: requests.Response) -> requests.Response:
    if not reply.ok:
        raise SystemExit(reply.text)
    return reply


def name_of(group: str, ways: int, rank: int, key: str) -> str:
    return f"{group}:{key}" if ways == 1 else f"{group}:rank{rank}/{key}"


def columns(rows: int, start: int, stop: int) -> list[Json]:
    return [{"op": "reshape", "shape": [rows, -1]}, {"op": "slice", "index": f":, {start}:{stop}"}]


def plan_reshard(tensors: list[Json], old: tuple[str, int], new: tuple[str, int]) -> Json:
    """The batch that turns one (group, number of ranks) into another."""
    (source, old_ways), (target, new_ways) = old, new
    create: Json = {}
    copies: list[Json] = []
    for tensor in tensors:
        key, shape = tensor["name"].partition(":")[2], tensor["shape"]
        split = SPLITS.get(".".join(key.split(".")[-3:]))
        if not split:  # every rank uses all of it, so it is stored once
            copies.append({"from": f"{source}:{key}", "to": f"{target}:{key}"})
            continue
        # Seen as a matrix with these rows, a shard is a range of columns.
        axis, blocks = split
        rows = math.prod(shape[:axis]) * blocks
        old_width, new_width = (math.prod(shape) // rows // ways for ways in (old_ways, new_ways))
        shard = [size // new_ways if place == axis else size for place, size in enumerate(shape)]
        for i, j in itertools.product(range(old_ways), range(new_ways)):
            to = name_of(target, new_ways, j, key)
            create[to] = {"dtype": tensor["dtype"], "shape": shard}
            old_start, new_start = i * old_width, j * new_width
            start, stop = (
                max(old_start, new_start),
                min(old_start + old_width, new_start + new_width),
            )
            if start < stop:
                copies.append(
                    {
                        "from": name_of(source, old_ways, i, key),
                        "from_ops": columns(rows, start - old_start, stop - old_start),
                        "to": to,
                        "to_ops": columns(rows, start - new_start, stop - new_start),
                    }
                )
    return {"create": create, "copies": copies, "verify": "partition"}


def fetch_model() -> str:
    hub = importlib.import_module("huggingface_hub")
    return str(hub.hf_hub_download("distilbert/distilgpt2", "model.safetensors"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", help="a .safetensors file of GPT-2")
    parser.add_argument("--url", default="http://localhost:7470")
    options = parser.parse_args()
    groups = f"{options.url}/v1/groups"

    with Path(options.model or fetch_model()).open("rb") as file:
        model = checked(requests.put(f"{groups}/gpt2", data=file)).json()
    for old, new in itertools.pairwise([("gpt2", 1), ("tp4", 4), ("tp2", 2), ("merged", 1)]):
        batch = plan_reshard(model["arrays"], old, new)
        copies = checked(requests.post(f"{options.url}/v1/copy", json=batch)).json()["copies"]
        moved = sum(copy["bytes"] for copy in copies)
        print(f"{old[0]} -> {new[0]}: {len(copies)} copies of {moved:,} bytes, verified")
    checked(requests.patch(f"{groups}/merged", json={"metadata": model["metadata"]}))
    export = checked(requests.get(f"{groups}/merged?format=safetensors", stream=True))
    with options.output.open("wb") as file:
        file.writelines(export.iter_content(1 << 20))


if __name__ == "__main__":
    main()
