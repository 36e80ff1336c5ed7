"""A batch's "verify", against counting each element's reads and writes."""

import collections
import itertools
import json
import re

import numpy as np

from chance import rounds


def tiling(chance, shape):
    """Slices that cover the shape exactly, by blocks or by interleaving on each axis."""

    def split(size):
        if chance.one_in(3):
            step = chance.randint(1, min(3, size))
            return [slice(start, size, step) for start in range(step)]
        cuts = sorted({0, size, *(chance.randrange(size) for _ in range(2))})
        return [slice(start, stop, 1) for start, stop in itertools.pairwise(cuts)]

    return list(itertools.product(*map(split, shape)))


def ops(tile):
    return [{"op": "slice", "index": ",".join(f"{s.start}:{s.stop}:{s.step}" for s in tile)}]


def hits(shape, tiles):
    counts = np.zeros(shape, int)
    for tile in tiles:
        counts[tile] += 1
    return counts


def named_index(detail):
    return tuple(json.loads(re.search(r"\[[\d, ]+\]", detail.partition("verify")[2])[0]))


def test_a_reshard_is_accepted_exactly_when_it_is_whole(engine, chance):
    outcomes = collections.Counter()
    for _ in rounds(150, 5000):
        shape = [chance.randint(1, 6) for _ in range(chance.randint(1, 3))]
        source = chance.numpy.integers(1, 99, shape, np.int32)
        engine.store("source", source)
        tiles = tiling(chance, shape)
        if chance.one_in(3):
            tiles.pop(chance.randrange(len(tiles)))
        if chance.one_in(3):
            tiles.append(chance.choice(tiling(chance, shape)))
        counts = hits(shape, tiles)
        whole = bool((counts == 1).all())
        outcomes[whole] += 1

        order = chance.choice("CF")
        merged = {"dtype": "int32", "shape": shape, "order": order} | engine.placement
        merge = {
            "verify": "cover",
            "create": {"merged": merged},
            "copies": [
                {"from": "source", "from_ops": ops(tile), "to": "merged", "to_ops": ops(tile)}
                for tile in tiles
            ],
        }
        split = {
            "verify": "partition",
            "copies": [
                {"from": "source", "from_ops": ops(tile), "to": f"shard{i}"}
                for i, tile in enumerate(tiles)
            ],
        }
        for batch in [merge, split] if tiles else [merge]:
            if whole:
                engine.copy(batch).expect(200)
            else:
                assert counts[named_index(engine.copy(batch).refusal(422, "not_covered"))] != 1
        if whole:
            np.testing.assert_array_equal(engine.fetch("merged"), source)
    assert min(outcomes[True], outcomes[False]) > 20


def test_a_partition_is_traced_through_a_reshape_that_copies(daemon):
    daemon.create("grid", data=[[1, 2], [3, 4]]).json()
    flat = [{"op": "transpose"}, {"op": "reshape", "shape": [4]}]

    def verified(*from_ops):
        copy = {"from": "grid", "from_ops": from_ops, "to": "line"}
        return daemon.copy({"verify": "partition", "copies": [copy]})

    verified(*flat, {"op": "flip", "axis": 0}).expect(200)
    assert daemon.fetch("line").tolist() == [4, 2, 3, 1]
    verified(*flat, {"op": "slice", "index": "1:"}).refusal(422, "unsupported")
    repeated = [{"op": "slice", "index": "0"}, {"op": "broadcast", "shape": [2, 2]}]
    verified(*repeated, flat[1]).refusal(422, "not_covered")


def test_two_whole_copies_to_one_name_write_it_twice(daemon):
    daemon.create("one", data=[1]).json()
    copies = [{"from": "one", "to": "twice"}] * 2
    daemon.copy({"verify": "cover", "copies": copies}).refusal(422, "not_covered")


def test_the_largest_batch_is_verified(daemon):
    count = 16384
    values = np.arange(count * 2, dtype=np.int32).reshape(count, 2)
    daemon.store("tall", values)
    row = [[{"op": "slice", "index": str(i)}] for i in range(count)]
    batch = {
        "verify": "partition",
        "create": {"reversed": {"dtype": "int32", "shape": values.shape}},
        "copies": [
            {"from": "tall", "from_ops": row[i], "to": "reversed", "to_ops": row[-1 - i]}
            for i in range(count)
        ],
    }
    daemon.copy(batch).expect(200)
    np.testing.assert_array_equal(daemon.fetch("reversed"), values[::-1])
