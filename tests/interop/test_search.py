"""Injectivity, locate and overlap against brute force, and on views too large for that."""

import math

import numpy as np

import views
from algebra import address, ask, validate_all
from chance import rounds

REAL_SIZES = [2, 3, 7, 12, 16, 60, 64, 100, 224, 768, 1023, 4096, 50257, 10**6]


def small_layout(chance):
    rank = chance.randint(0, 5)
    return {
        "shape": [chance.randint(0 if chance.one_in(30) else 1, 6) for _ in range(rank)],
        "strides": [chance.randint(-40, 40) for _ in range(rank)],
        "offset": chance.randint(-40, 40),
    }


def collides(reply):
    """The reply's verdict, with its witness checked."""
    if reply["is_injective"] is True:
        assert reply["collision"] is None
        return False
    first, second = reply["collision"]["indices"]
    assert first != second
    assert address(reply["layout"], first) == address(reply["layout"], second)
    return True


def locates(daemon, layout, offset):
    index = ask(daemon, "locate", {"layout": layout, "offset": offset}).json()["index"]
    assert index is None or address(layout, index) == offset
    return index is not None


def overlaps(daemon, a, b):
    reply = ask(daemon, "compare", {"a": {"layout": a}, "b": {"layout": b}}).json()
    assert reply["equal"] == (a == b)
    if reply["overlap"] is not False:
        assert address(a, reply["shared"]["a"]) == address(b, reply["shared"]["b"])
    return reply["overlap"]


def test_injectivity_equals_brute_force(daemon, chance):
    layouts = [small_layout(chance) for _ in rounds(2000, 100000)]
    found = list(map(collides, validate_all(daemon, [{"layout": layout} for layout in layouts])))
    assert found == [not views.is_injective(views.addresses(**layout)) for layout in layouts]
    assert set(found) == {False, True}


def test_locate_and_overlap_equal_brute_force(daemon, chance):
    outcomes = set()
    for _ in rounds(500, 30000):
        a, b = small_layout(chance), small_layout(chance)
        of_a, offset = views.addresses(**a), a["offset"] + chance.randint(-30, 30)
        expected = offset in of_a, bool(np.isin(of_a, views.addresses(**b)).any())
        assert (locates(daemon, a, offset), overlaps(daemon, a, b)) == expected, (a, b, offset)
        outcomes.add(expected)
    assert len(outcomes) == 4


def real_shape(chance):
    shape = []
    for size in chance.choices(REAL_SIZES, k=chance.randint(1, 8)):
        shape += [size] if math.prod(shape) * size <= 10**12 else []
    return shape


def real_view(daemon, chance, shape):
    """NumPy follows the chain on a view of one byte, which it never reads."""
    ghost = views.strided(np.zeros(1, np.uint8), shape, views.dense_strides(shape))
    ops, ghost = views.random_chain(chance, ghost, [*views.WRITABLE, views.broadcast], 6)
    reply = ask(daemon, "validate", {"layout": {"shape": shape}, "ops": ops}).json()
    repeats = any(
        size > 1 and not step for size, step in zip(ghost.shape, ghost.strides, strict=True)
    )
    assert collides(reply) == (repeats and ghost.size > 0), (shape, ops)
    return reply["layout"]


def test_views_of_real_shapes_are_always_decided(daemon, chance):
    outcomes = set()
    for _ in rounds(300, 20000):
        shape = real_shape(chance)
        a, b = real_view(daemon, chance, shape), real_view(daemon, chance, shape)
        shared = overlaps(daemon, a, b)
        outcomes.add(shared)
        if 0 not in b["shape"]:
            inside = address(b, chance.index(b["shape"]))
            assert locates(daemon, b, inside)
            assert shared or not locates(daemon, a, inside), (a, b)
    assert outcomes == {False, True}


def test_a_search_past_the_budget_says_that_it_cannot_tell(daemon, chance):
    def subset_sums(offset):
        strides = [chance.randrange(2**56, 2**57) for _ in range(32)]
        return {"layout": {"shape": [2] * 32, "strides": strides, "offset": offset}}

    body = subset_sums(0)
    assert ask(daemon, "validate", body).json()["is_injective"] is None
    assert ask(daemon, "compare", {"a": body, "b": subset_sums(1)}).json()["overlap"] is None
    ask(daemon, "locate", body | {"offset": 3 << 59}).refusal(422, "too_complex")
    ask(daemon, "validate", body | {"require": ["injective"]}).refusal(422, "not_injective")
