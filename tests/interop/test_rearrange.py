"""rearrange against einops, on sound patterns and damaged ones."""

import contextlib
import math
import re
import warnings

import einops
import numpy as np
import pytest

import views
from algebra import ask
from chance import rounds
from service import RAW

NAMES = ["a", "b", "h", "w1", "head_dim", "Z", "é"]


def bracketed(chance, names):
    """The names in groups, with some groups of nothing among them."""
    groups = []
    for name in names:
        if groups and chance.one_in(3):
            groups[-1].append(name)
        else:
            groups.append([name])
    if chance.one_in(4):
        groups.insert(chance.randint(0, len(groups)), chance.choice([[], ["1"]]))
    return groups


def spelled(chance, groups):
    return " ".join(
        group[0] if len(group) == 1 and not chance.one_in(6) else f"({' '.join(group)})"
        for group in groups
    )


def random_case(chance):
    """A shape, a pattern that suits it, and the sizes that the pattern needs."""
    names = chance.sample(NAMES, chance.randint(0, 5))
    lengths = {name: chance.choice([1, 2, 2, 3, 4]) for name in names} | {"1": 1}
    left = bracketed(chance, names)
    shape = [math.prod(lengths[name] for name in group) for group in left]
    given = [name for group in left for name in chance.sample(group, len(group))[1:]]
    sizes = {name: lengths[name] for name in names if name in given or chance.one_in(6)}
    if chance.one_in(3):
        place = chance.randint(0, len(left))
        left.insert(place, ["..."])
        shape[place:place] = chance.choices([1, 2, 3], k=chance.randint(0, 2))
        names.append("...")
    right = bracketed(chance, chance.sample(names, len(names)) if chance.one_in(2) else names)
    return shape, f"{spelled(chance, left)} -> {spelled(chance, right)}", sizes


def damage(chance, shape, pattern, sizes):
    kind, place = chance.randrange(5), chance.randint(0, len(pattern))
    if kind == 0:
        return [*shape[1:], *chance.choices([1, 5], k=chance.randint(0, 2))], pattern, sizes
    if kind == 1:
        return shape, pattern, dict(list(sizes.items())[1:])
    if kind == 2:
        return shape, pattern, sizes | {chance.choice(NAMES): chance.randint(1, 5)}
    if kind == 3:
        return shape, pattern[:place] + pattern[place + 1 :], sizes
    extra = chance.choice([" a ", "(", ")", " ... ", " 2 ", " 1 ", "_", ".", ",", "->", " "])
    return shape, pattern[:place] + extra + pattern[place:], sizes


def by_einops(array, pattern, sizes):
    """None if einops refuses, which it does with more than one kind of exception."""
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        return einops.rearrange(array, pattern, **sizes)
    return None


def test_layouts_follow_einops(daemon, chance):
    outcomes = set()
    for _ in rounds(2000, 100000):
        case = random_case(chance)
        shape, pattern, sizes = damage(chance, *case) if chance.one_in(2) else case
        layout = {"shape": shape, "strides": views.distinct_strides(chance, shape), "offset": 3}
        source = views.addresses(**layout)
        op = {"op": "rearrange", "pattern": pattern, "sizes": sizes}
        reply = ask(daemon, "validate", {"layout": layout, "ops": [op]})
        expected = by_einops(source, pattern, sizes)
        if expected is None:
            outcomes.add(reply.expect(400, 422).status)
            assert b"not_a_view" not in reply.body
        elif np.may_share_memory(expected, source):
            np.testing.assert_array_equal(
                views.addresses(**reply.json()["layout"]), expected, reply.request, strict=True
            )
            outcomes.add("view")
        else:
            reply.refusal(422, "not_a_view")
            outcomes.add("copy")
    assert outcomes == {"view", "copy", 400, 422}


def test_reading_follows_einops_and_copies_where_it_must(daemon, chance):
    for _ in rounds(200, 10000):
        shape, pattern, sizes = random_case(chance)
        source = np.arange(math.prod(shape), dtype=np.int32).reshape(shape[::-1])
        expected = by_einops(source.T, pattern, sizes)
        if expected is None:
            continue
        daemon.store("a", source)
        pairs = [f"{name}:{size}" for name, size in sizes.items()]
        query = {"transpose": "", "rearrange": pattern, "sizes": pairs, "format": "raw"}
        raw = source.tobytes(), RAW
        ops = [{"op": "transpose"}, {"op": "rearrange", "pattern": pattern, "sizes": sizes}]
        daemon.post("a", "extract", ops=[*ops, {"op": "transpose"}], into="b").expect(200, 201)
        for result in [
            daemon.read("a", **query).tensor(),
            daemon.request(
                "POST", "/v1/convert", *raw, shape=source.shape, dtype="int32", **query
            ).tensor(),
            daemon.fetch("b").T,
        ]:
            np.testing.assert_array_equal(result, expected, pattern, strict=True)


def test_a_write_needs_a_rearrange_that_is_a_view(daemon):
    def insert(pattern):
        ops = [{"op": "rearrange", "pattern": pattern}]
        return daemon.post("a", "insert", ops=ops, data=list(range(6)))

    daemon.store("a", np.zeros((2, 3), np.int8))
    insert("h w -> (w h)").refusal(422, "not_a_view")
    insert("h w -> (h w)").expect(200)
    assert daemon.fetch("a").tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize(
    ("pattern", "position", "expected"),
    [
        ("a b", 3, "->"),
        ("a a -> a", 2, "not named yet"),
        ("a b -> a c", 9, "the left side names"),
        ("a b -> a", 2, "the right side names"),
        ("a (b -> a b", 5, '")"'),
        ("a 2 -> a 2", 2, "starts with a letter"),
    ],
)
def test_a_malformed_pattern_is_pointed_at(daemon, pattern, position, expected):
    daemon.store("a", np.zeros((2, 2)))
    detail = daemon.read("a", rearrange=pattern).refusal(400, "bad_request")
    assert re.search(f"expected .*{re.escape(expected)}.* at position {position},", detail)
