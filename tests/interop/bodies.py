"""Arrays as the bodies of requests and replies."""

import io
import json
import math

import numpy as np

from elements import COMPLEXES, DTYPES, FLOATS, ML_FLOATS, convert, quietly


def quote_non_finite(item):
    if isinstance(item, list):
        return [quote_non_finite(inner) for inner in item]
    return item if math.isfinite(item) else json.dumps(item)


def to_json(chance, values):
    """Nested lists, with NaN and the infinities either bare or quoted."""
    if values.dtype.name in COMPLEXES:
        values = np.stack([values.real, values.imag], axis=-1)
    if values.dtype.name not in FLOATS:
        return values.tolist()
    nested = convert(values, "float64").tolist()
    return quote_non_finite(nested) if chance.one_in(2) else nested


@quietly
def from_json(data, name, shape):
    if name in COMPLEXES:
        pairs = from_json(data, np.finfo(name).dtype.name, (*shape, 2))
        return pairs.view(name).reshape(shape)
    items = np.array(data, object)
    assert items.shape == tuple(shape) or items.size == 0 == math.prod(shape)
    return items.astype(np.float64 if name in FLOATS else name).astype(name).reshape(shape)


def from_json_reply(reply):
    body = reply.json()
    return from_json(body["data"], body["dtype"], body["shape"])


def from_npy(body):
    file = io.BytesIO(body)
    values = np.load(file)
    assert file.read() == b""
    return values


def to_npy(chance, values):
    """A file of any version, order and byte order, and the query that it needs."""
    name = values.dtype.name
    if name not in ML_FLOATS and chance.one_in(2):
        values = values.byteswap().view(DTYPES[name].newbyteorder(">"))
    file = io.BytesIO()
    version = chance.choice([(1, 0), (2, 0), (3, 0)])
    np.lib.format.write_array(file, values.copy(order=chance.choice("CF")), version)
    return file.getvalue(), {"from_dtype": name} if name in ML_FLOATS else {}


def maybe_chunked(chance, body):
    """The body whole, or cut at arbitrary bytes."""
    if chance.one_in(2):
        return body
    cuts = sorted(chance.randint(0, len(body)) for _ in range(chance.randint(1, 6)))
    return (body[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
