"""Element literals, against Python's printing and exact rational arithmetic."""

import json
import math
from decimal import Decimal, localcontext
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import bodies
from chance import rounds
from elements import DTYPES, FLOATS, INTEGERS, assert_same, convert, parts, random_values, samples
from service import array_path


def python_text(value):
    if not isinstance(value, np.floating):
        return json.dumps(value.item())
    # Fewer than 16 digits survive the trip through a double, so float32 keeps its own.
    number = float(np.format_float_scientific(value, unique=True))
    return repr(number) if math.isfinite(number) else json.dumps(number)


@pytest.mark.parametrize("name", DTYPES)
def test_elements_print_as_in_python(daemon, name):
    values = samples(name)
    daemon.store("printed", values)
    reply = json.loads(daemon.read("printed").body, parse_float=str, parse_int=str)
    texts = [
        text if isinstance(text, str) else json.dumps(text)
        for text in np.ravel(np.array(reply["data"], object))
    ]
    is_narrow = name in FLOATS and values.itemsize < 4
    expected = parts(convert(values, "float64") if is_narrow else values)
    assert texts == [python_text(value) for value in expected]


def put_literals(daemon, name, literals):
    body = f'{{"data": [{", ".join(literals)}], "dtype": "{name}"}}'
    return daemon.request("PUT", array_path("parsed"), body.encode())


def last_place(magnitude, info):
    binade = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    binade -= magnitude < Fraction(2) ** binade
    return Fraction(2) ** (max(binade if magnitude else -math.inf, info.minexp) - info.nmant)


def nearest(literal, info):
    """The literal rounded once, or None if that is past the type's greatest value."""
    magnitude = abs(Fraction(literal))
    unit = last_place(magnitude, info)
    rounded = round(magnitude / unit) * unit
    if rounded > Fraction(float(info.max)):
        return None
    return -float(rounded) if literal.startswith("-") else float(rounded)


def spell(chance, number):
    """Any JSON spelling of a number whose decimal expansion ends."""
    with localcontext(prec=2000):
        exact = Decimal(number.numerator) / number.denominator
        shift = chance.choice([0, 0, exact.adjusted(), chance.randint(-30, 30)])
        digits = f"{exact.scaleb(-shift):f}"
    return digits + (f"{chance.choice('eE')}{shift}" if shift else "")


def hard_literals(chance, name):
    """Values, the midpoints after them, and numbers too near those for float64 to tell."""
    info = ml_dtypes.finfo(DTYPES[name])
    values = convert(random_values(chance, name, [len(rounds(150, 5000))]), "float64")
    for value in [0, float(info.max), *np.abs(values[np.isfinite(values)])]:
        unit = last_place(Fraction(value), info)
        midpoint, hair = Fraction(value) + unit / 2, unit / 10 ** chance.randint(1, 40)
        for number in (Fraction(value), midpoint - hair, midpoint, midpoint + hair):
            yield chance.choice(["", "-"]) + spell(chance, number)


@pytest.mark.parametrize("name", FLOATS)
def test_a_float_literal_is_rounded_once(daemon, chance, name):
    info = ml_dtypes.finfo(DTYPES[name])
    rounded = {literal: nearest(literal, info) for literal in hard_literals(chance, name)}
    held = {literal: value for literal, value in rounded.items() if value is not None}
    put_literals(daemon, name, held).json()
    assert_same(daemon.fetch("parsed"), np.array(list(held.values())).astype(name))
    assert len(held) < len(rounded)
    for literal in rounded.keys() - held.keys():
        assert name in put_literals(daemon, name, ["0", literal]).refusal(422, "bad_value")


@pytest.mark.parametrize("name", INTEGERS)
def test_an_integer_literal_is_exact_or_refused(daemon, chance, name):
    values, info = samples(name), np.iinfo(name)
    literals = [
        f'"{value}"' if chance.one_in(5) else spell(chance, Fraction(value))
        for value in values.tolist()
    ]
    put_literals(daemon, name, literals).json()
    for outside in (info.min - 1, info.max + 1, info.max - Fraction(1, 10**30)):
        put_literals(daemon, name, [spell(chance, Fraction(outside))]).refusal(422, "bad_value")
    assert_same(daemon.fetch("parsed"), values)


@pytest.mark.parametrize(
    "data",
    [
        [True, False],
        [[1, -2], [3, 2**63 - 1]],
        [1, 2.5],
        [[1], [1e300]],
        [1, math.nan],
        [-0.0],
        [True, 2],
    ],
    ids=str,
)
def test_shape_and_type_are_inferred_as_in_numpy(daemon, data):
    daemon.request("PUT", array_path("inferred"), data).json()
    assert_same(daemon.fetch("inferred"), np.array(data), any_nan=True)


@pytest.mark.parametrize("name", ["bool", "int64", "float64", "complex128"])
def test_a_long_reply_uploads_to_the_same_array(daemon, chance, name):
    values = random_values(chance, name, [41, 3, 997])
    daemon.store("long", values)
    reply = daemon.read("long", transpose=[2, 0, 1])
    assert_same(bodies.from_json_reply(reply), values.transpose(2, 0, 1), any_nan=True)
    daemon.request("PUT", array_path("long"), bodies.maybe_chunked(chance, reply.body)).json()
    assert_same(daemon.fetch("long"), values.transpose(2, 0, 1), any_nan=True)


def test_convert_rounds_bare_literals_once_and_still_saturates(daemon):
    def converted(body, dtype):
        return daemon.request("POST", "/v1/convert", body, dtype=dtype).json()["data"]

    assert converted(b"[2049.00000000000000001]", "float16") == [2050]
    assert converted(b"[18446744073709551615]", "uint64") == [2**64 - 1]
    assert converted(b"[1.9, 300, -5]", "uint8") == [1, 255, 0]


def test_real_literals_make_a_complex_array_only_beside_a_shape(daemon):
    assert daemon.create("z", dtype="complex64", data=[1, 2]).json()["shape"] == []
    assert "[re, im]" in daemon.create("z", dtype="c64", data=[1, 2, 3]).refusal(
        422, "shape_mismatch"
    )
    daemon.create("z", dtype="complex64", shape=[2], data=[1, 2]).json()
    assert daemon.fetch("z").tolist() == [1 + 0j, 2 + 0j]
