"""Facts and addresses of random views, against NumPy views of a buffer of addresses."""

import numpy as np

import views
from chance import rounds
from elements import DTYPES


def random_view(chance):
    """A request's layout and ops, and the resulting view."""
    shape, offset = chance.shape(), chance.choice([0, 0, 0, -3, 40, 2**31 - 9, 2**32 - 9])
    layout = {"shape": shape, "offset": offset}
    if chance.one_in(2):
        layout["strides"] = strides = views.any_strides(chance, shape)
    else:
        layout["order"] = chance.choice("CCF")
        strides = views.dense_strides(shape, layout["order"])
    ops, view = views.random_chain(
        chance, views.addresses(shape, strides, offset), views.ON_LAYOUTS
    )
    return {"layout": layout, "ops": ops}, view


def counted_facts(view, itemsize):
    """What follows from the addresses alone."""
    facts = {"rank": view.ndim, "count": view.size, "is_scalar": view.ndim == 0, "symbols": []}
    facts |= {"is_dense": view.flags.c_contiguous, "is_column_major": view.flags.f_contiguous}
    facts["linear_strides"] = views.dense_strides(view.shape)
    if view.size == 0:
        nothing = dict.fromkeys(["min_offset", "max_offset", "max_byte_offset"])
        return facts | nothing | {"extent": 0, "span": 0, "span_bytes": 0, "fits_uint32": False}
    low, high = int(view.min()), int(view.max())
    strides, offset = views.strides_of(view), int(view.flat[0])
    return facts | {
        "layout": {"shape": list(view.shape), "strides": strides, "offset": offset},
        "min_offset": low,
        "max_offset": high,
        "max_byte_offset": high * itemsize,
        "extent": high - low + 1,
        "span": high + 1 if low >= 0 else None,
        "span_bytes": (high + 1) * itemsize if low >= 0 else None,
        "index_type": "int32" if high < 2**31 else "int64",
        "fits_uint32": all(0 <= value < 2**32 for value in [*strides, offset, high + 1]),
    }


def stride_facts(shape, strides, offset):
    is_matrix, is_linear = len(shape) >= 2, strides == views.dense_strides(shape)
    units = tuple(stride == 1 for stride in strides[-2:])
    orders = {(False, True): "row_major", (True, False): "column_major", (True, True): "either"}
    swapped_shape, swapped_strides = (items[:-2] + items[:-3:-1] for items in (shape, strides))
    return {
        "is_linear": is_linear,
        "is_linear_no_padding": is_linear and offset == 0,
        "is_transposed_no_padding": (
            is_matrix and swapped_strides == views.dense_strides(swapped_shape) and offset == 0
        ),
        "last_dims_order": orders.get(units, "other"),
        "matrix_order": orders.get(units, "other") if len(shape) == 2 else "other",
        "last_dims_row_major": is_matrix and strides[-1] == 1,
    }


def test_facts(daemon, chance):
    for _ in rounds(20, 1000):
        cases = [(*random_view(chance), chance.choice(list(DTYPES))) for _ in range(100)]
        requests = [body | {"dtype": name} for body, _, name in cases]
        replies = daemon.request("POST", "/v1/layouts/validate", requests).json()
        for (body, view, name), reply in zip(cases, replies, strict=True):
            assert reply.get("layout", {}).get("shape") == list(view.shape), (body, reply)
            expected = counted_facts(view, DTYPES[name].itemsize) | stride_facts(**reply["layout"])
            assert {key: reply[key] for key in expected} == expected, body


def test_a_reshape_is_a_view_just_where_numpy_finds_one(daemon, chance):
    outcomes = set()
    for _ in rounds(600, 30000):
        body, view = random_view(chance)
        shape = views.regroup(chance, view.shape)
        body["ops"].append({"op": "reshape", "shape": shape})
        reply = daemon.request("POST", "/v1/layouts/validate", body)
        if views.view_as(view, shape) is None:
            reply.refusal(422, "not_a_view")
        else:
            reply.expect(200)
        outcomes.add(reply.status)
    assert outcomes == {200, 422}


def nonempty_views(chance):
    cases = (random_view(chance) for _ in rounds(300, 15000))
    return ((body, view) for body, view in cases if view.size)


def test_a_buffer_must_hold_every_address(daemon, chance):
    for body, view in nonempty_views(chance):
        elements = max(int(view.max()) + chance.randint(0, 1), 0)
        reply = daemon.request("POST", "/v1/layouts/validate", body | {"buffer_elements": elements})
        if view.min() >= 0 and view.max() < elements:
            reply.expect(200)
        else:
            reply.refusal(422, "out_of_bounds")


def test_resolve(daemon, chance):
    def resolve(body, **fields):
        return daemon.request("POST", "/v1/layouts/resolve", body | fields)

    for body, view in nonempty_views(chance):
        indices = [list(index) for index in np.ndindex(view.shape)]
        assert resolve(body, indices=indices).json() == {"offsets": view.reshape(-1).tolist()}
        index = chance.choice(indices)
        leading = index[: chance.randint(0, view.ndim)]
        expected = {"offset": view[*leading, ...].flat[0]}
        assert resolve(body, index=leading, partial=True).json() == expected
        if index:
            axis = chance.randrange(view.ndim)
            index[axis] = chance.choice([-1, view.shape[axis]])
            resolve(body, index=index).refusal(422, "out_of_bounds")
