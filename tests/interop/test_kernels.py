"""Arrays large enough for the vector kernels, the threads and replies in many pieces."""

import math

import numpy as np
import pytest

import bodies
import views
from chance import rounds
from elements import DTYPES, assert_same, convert, random_values, samples, targets_of
from service import RAW, array_path

ONE_PER_SIZE = ["uint8", "bfloat16", "float32", "int64", "complex128"]
MIB = 1 << 20


def every_value(name):
    """All encodings of a type of up to 16 bits, and the samples of a wider one."""
    size = DTYPES[name].itemsize
    if name == "bool" or size > 2:
        return samples(name)
    return np.arange(256**size, dtype=f"u{size}").view(name)


@pytest.mark.parametrize("source", DTYPES)
def test_every_conversion(engine, source):
    values = every_value(source)
    values = np.resize(values, (values.size // 67 + 18, 67))
    engine.store("source", values)
    for target in targets_of(source):
        expected = convert(values, target)
        for query, view in [
            ({}, expected),
            ({"transpose": [1, 0]}, expected.T),
            ({"slice": "::-1, 1::3"}, expected[::-1, 1::3]),
        ]:
            actual = engine.fetch("source", dtype=target, **query)
            assert_same(actual, view, any_nan=target != source)


def shape_of_about(chance, count):
    """Two long axes, often powers of two, and short ones such as an image's channels."""
    shape = [chance.choice([2, 3, 4, 5, 8, 16]) for _ in range(chance.choice([0, 0, 1, 1, 2]))]
    rest = max(count // math.prod(shape), 1)
    rows = 2 ** round(math.log2(rest) * chance.uniform(0.3, 0.7)) + chance.choice([0, 0, 1, 7])
    shape += [rows, rest // rows + 1 if chance.one_in(2) else max(rest // rows, 1)]
    chance.shuffle(shape)
    return shape


def noise(chance, name, size):
    """About `size` bytes of values."""
    shape = shape_of_about(chance, size // DTYPES[name].itemsize)
    if size < MIB:
        return random_values(chance, name, shape)
    count = math.prod(shape)
    words = chance.numpy.bit_generator.random_raw(count * DTYPES[name].itemsize // 8 + 2)
    return words.view(name)[:count].reshape(shape)


def nearly_whole(chance, array):
    """Shuffles the axes, and reverses, trims or thins some of them."""
    choices = [slice(None)] * 5 + [slice(None, None, -1), slice(1, None), slice(None, None, 2)]
    index = [chance.choice(choices) for _ in array.shape]
    axes = chance.permutation(array.ndim)
    text = ",".join(map(views.index_text, index))
    ops = [{"op": "slice", "index": text}, {"op": "transpose", "axes": axes}]
    return ops, {"slice": text, "transpose": axes}, array[*index].transpose(axes)


def check_reads(engine, chance, values, target):
    ops, query, view = nearly_whole(chance, values)
    expected, converts = convert(view, target), target != values.dtype.name
    assert_same(engine.fetch("big", dtype=target, **query), expected, any_nan=converts)
    copy = {"from": "big", "from_ops": ops, "to": "copy", "dtype": target}
    engine.copy(copy | {"order": chance.choice("CCF")}).json()
    assert_same(engine.fetch("copy"), expected, any_nan=converts)


def check_overlapping_copy(engine, chance, values):
    ops, _, view = nearly_whole(chance, values)
    axis = chance.randrange(view.ndim)
    flipped = [*ops, {"op": "flip", "axis": axis}]
    engine.copy({"from": "big", "from_ops": flipped, "to": "big", "to_ops": ops}).json()
    view[...] = np.flip(view, axis).copy()
    assert_same(engine.fetch("big"), values)


def check_region_upload(engine, chance, values):
    region = values[1:, ::-1]
    region[...] = np.roll(region, 1, axis=-1)
    body, query = bodies.to_npy(chance, region)
    engine.request("PUT", array_path("big", "data"), body, slice="1:, ::-1", **query).json()
    assert_same(engine.fetch("big"), values)


def exercise(engine, chance, values, target):
    file, query = bodies.to_npy(chance, values)
    engine.upload(
        "big", bodies.maybe_chunked(chance, file), order=chance.choice("CF"), **query
    ).json()
    check_reads(engine, chance, values, target)
    engine.post("big", "extract", ops=[], into="alias").json()
    changed = values.copy()
    for write in chance.sample([check_overlapping_copy, check_region_upload], 2):
        write(engine, chance, changed)
    assert_same(engine.fetch("alias"), values)


def test_arrays_of_many_tiles(engine, chance):
    for _ in rounds(4, 60):
        for name in DTYPES:
            target = chance.choice(targets_of(name)) if chance.one_in(2) else name
            exercise(engine, chance, noise(chance, name, chance.randint(2000, 200_000)), target)


@pytest.mark.parametrize("name", ONE_PER_SIZE)
def test_arrays_of_many_pieces(engine, chance, name):
    for _ in rounds(1, 10):
        exercise(engine, chance, noise(chance, name, chance.randint(2 * MIB, 4 * MIB)), name)


@pytest.mark.parametrize(("source", "target"), [("uint8", "float32"), ("float32", "float16")])
def test_a_long_upload_converts(engine, chance, source, target):
    values = noise(chance, source, 2 * MIB)
    query = {"shape": values.shape, "from_dtype": source, "dtype": target}
    engine.upload("big", bodies.maybe_chunked(chance, values.tobytes()), RAW, **query).json()
    check_reads(
        engine, chance, convert(values, target), "float32" if source == "uint8" else "float64"
    )


@pytest.mark.parametrize("name", ONE_PER_SIZE)
def test_a_copy_that_streams_past_the_caches(engine, chance, name):
    for _ in rounds(1, 10):
        values = noise(chance, name, 12 * MIB)
        engine.store("big", values)
        axes = np.roll(range(values.ndim), 1).tolist()
        ops = [{"op": "transpose", "axes": axes}]
        engine.copy({"from": "big", "from_ops": ops, "to": "big"}).json()
        assert_same(engine.fetch("big"), values.transpose(axes))
    engine.request("DELETE", array_path("big")).expect(204)
