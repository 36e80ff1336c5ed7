"""The drawing of a layout says what brute force says."""

import collections
import xml.etree.ElementTree as ET

import numpy as np
import pytest

from chance import rounds

LIMIT = 4096


def draw(daemon, **body):
    return daemon.request("POST", "/v1/layouts/draw", body)


def cells(svg, panel):
    return svg.findall(f"*[@id='{panel}']/{{*}}g")


def texts(cell):
    return [text.text or "" for text in cell.findall("{*}text")]


def check_cells_are_apart_and_inside(svg):
    size = [int(svg.find(".//*[@id='cell']").get(side)) for side in ("width", "height")]
    every = cells(svg, "indices") + cells(svg, "addresses")
    corners = np.array([cell.get("transform")[10:-1].split() for cell in every], np.int16)
    assert (corners >= 0).all()
    assert (corners + size <= [int(svg.get("width")), int(svg.get("height"))]).all()
    for corner in corners[:: len(corners) // 200 + 1]:
        assert (abs(corners - corner) < size).all(axis=1).sum() == 1


def check_drawing(daemon, shape, strides, offset):
    reply = draw(daemon, layout={"shape": shape, "strides": strides, "offset": offset}).expect(200)
    assert reply.headers["Content-Type"] == "image/svg+xml"
    svg = ET.fromstring(reply.body)
    addresses = {i: offset + sum(map(int.__mul__, i, strides)) for i in np.ndindex(*shape)}
    tenants = collections.defaultdict(list)
    for index, address in addresses.items():
        tenants[address].append(",".join(map(str, index)) or "()")

    def kind(address):
        return ["gap", "element", "collision"][min(len(tenants[address]), 2)]

    def label(address):
        here = tenants[address]
        return f"×{len(here)}" if len(here) > 1 else "".join(here)

    def drawn(panel):
        return [(cell.get("class"), *texts(cell)) for cell in cells(svg, panel)]

    extent = range(min(tenants), max(tenants) + 1)
    assert drawn("indices") == [(kind(at), str(at)) for at in addresses.values()]
    assert drawn("addresses") == [(kind(at), str(at), label(at)) for at in extent]
    check_cells_are_apart_and_inside(svg)
    return {kind(at) for at in extent}


def test_random_layouts(daemon, chance):
    seen = set()
    for _ in rounds(40, 1000):
        shape = [chance.randint(1, 4) for _ in range(chance.randint(0, 4))]
        strides = [chance.randint(-20, 20) for _ in shape]
        seen |= check_drawing(daemon, shape, strides, chance.randint(-50, 50))
    assert seen == {"gap", "element", "collision"}


@pytest.mark.parametrize(
    ("shape", "strides", "offset"),
    [
        ([64, 64], [1, 64], 0),
        ([2, 2, 100], [0, 100, -1], -(2**63) + 99),
        ([LIMIT], [0], 2**63 - 2),
        ([2] + [1] * 31, [LIMIT - 1] + [-(2**63)] * 31, 0),
    ],
)
def test_extreme_layouts(daemon, shape, strides, offset):
    assert check_drawing(daemon, shape, strides, offset)


def test_an_empty_layout_says_so(daemon):
    svg = ET.fromstring(draw(daemon, layout={"shape": [0, 10**9]}).expect(200).body)
    assert texts(svg) == ["The layout has no elements"]


def test_what_cannot_be_drawn_is_refused(daemon):
    for shape, strides in [([LIMIT + 1], [0]), ([2], [LIMIT])]:
        reply = draw(daemon, layout={"shape": shape, "strides": strides})
        assert str(LIMIT) in reply.refusal(413, "too_large")
    assert "inf" in draw(daemon, layout={"shape": ["inf"]}).refusal(413, "too_large")
    assert "N has" in draw(daemon, layout={"shape": ["N"]}).refusal(422, "unbound_symbol")
    ops = [{"op": "slice", "index": ":3"}]
    bound = draw(daemon, layout={"shape": ["inf", "N"]}, bindings={"N": 2}, ops=ops)
    assert bound.body == draw(daemon, layout={"shape": [3, 2]}).expect(200).body
