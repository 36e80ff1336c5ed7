"""The png format, as Pillow reads it."""

import io

import numpy as np
import pytest
from PIL import Image

from elements import COMPLEXES, DTYPES
from service import Daemon

TOP = 252
RED, BLACK, WHITE = [255, 0, 0], [0, 0, 0], [255, 255, 255]
PURPLE, TEAL, YELLOW = [68, 1, 84], [33, 145, 140], [253, 231, 37]


def picture(daemon, **query):
    reply = daemon.read("p", format="png", **query).expect(200)
    assert reply.headers["Content-Type"] == "image/png"
    return Image.open(io.BytesIO(reply.body)), reply.headers["Tensor-Range"]


def colours(image):
    return np.asarray(image.convert("RGB")).tolist()


def check_heat_map(daemon, values, **query):
    image, span = picture(daemon, **query)
    values = values.astype(np.float64)
    assert [float(end) for end in span.split(",")] == [values.min(), values.max()]
    np.testing.assert_array_equal(image, np.floor((values - values.min()) / np.ptp(values) * TOP))


@pytest.mark.parametrize("dtype", [name for name in DTYPES if name not in COMPLEXES])
def test_every_real_type_is_a_heat_map(daemon, chance, dtype):
    values = chance.numpy.integers(0, 2 if dtype == "bool" else 100, (7, 9)).astype(DTYPES[dtype])
    daemon.store("p", values)
    check_heat_map(daemon, values)


def test_views_are_converted_and_then_drawn(engine, chance):
    values = chance.numpy.normal(0, 9, (301, 257)).astype(np.float32)
    engine.store("p", values)
    check_heat_map(engine, values[::-1].T, slice="::-1", transpose=[1, 0])
    check_heat_map(engine, values.T.reshape(7, -1), transpose=[1, 0], reshape=[7, -1])
    check_heat_map(engine, values.astype(np.int8), dtype="int8")


def test_the_ramp_grows_lighter(daemon):
    daemon.store("p", np.arange(TOP + 1).reshape(1, -1))
    lightness = np.asarray(picture(daemon)[0].convert("L"), int)[0]
    assert (np.diff(lightness[::4]) > 0).all()


@pytest.mark.parametrize(
    ("row", "expected", "span"),
    [
        ([np.nan, -np.inf, np.inf, 1, 3], [RED, BLACK, WHITE, PURPLE, YELLOW], "1.0,3.0"),
        ([np.nan, np.inf], [RED, WHITE], None),
        ([7, 7], [PURPLE, PURPLE], "7.0,7.0"),
        ([-1.5e308, 0, 1.5e308], [PURPLE, TEAL, YELLOW], "-1.5e+308,1.5e+308"),
        ([0, 5e-324], [PURPLE, YELLOW], "0.0,5e-324"),
    ],
)
def test_special_values(daemon, row, expected, span):
    daemon.store("p", np.array([row], np.float64))
    image, header = picture(daemon)
    assert (colours(image), header) == ([expected], span)


def test_bytes_with_three_channels_keep_their_colours(daemon, chance):
    planes = chance.numpy.integers(0, 256, (3, 90, 70), np.uint8)
    for stored in planes, planes.astype(np.float32):
        daemon.store("p", stored)
        image, _ = picture(daemon, transpose=[1, 2, 0], dtype="uint8")
        np.testing.assert_array_equal(image, planes.transpose(1, 2, 0))


def test_what_is_no_picture_is_refused(daemon):
    for shape, dtype in [([4], "uint8"), ([2, 2, 3], "int8"), ([0, 2], "uint8"), ([2, 2], "c8")]:
        daemon.store("p", np.zeros(shape, dtype))
        assert str(shape) in daemon.read("p", format="png").refusal(422, "unsupported")
    for shape in [1, 10**6 + 1], [8193, 8192]:
        daemon.create("p", dtype="uint8", shape=shape, strides=[0, 0]).json()
        assert "pixels" in daemon.read("p", format="png").refusal(413, "too_large")
    assert picture(daemon, slice=":125,:8000", reshape=[1, -1])[0].size == (10**6, 1)


def test_a_picture_is_charged_to_the_budget():
    with Daemon("--max-memory", "16M") as daemon:
        daemon.create("p", dtype="uint8", shape=[3000, 3000], strides=[0, 0]).json()
        daemon.read("p", format="png").refusal(507, "out_of_memory")
        for _ in range(3):
            assert picture(daemon, slice=":2000")[0].size == (3000, 2000)
