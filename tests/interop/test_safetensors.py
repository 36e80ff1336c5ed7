"""The raw format and the type spellings are those of safetensors."""

import pytest
import safetensors
import safetensors.numpy

from elements import DTYPES, assert_same, random_values
from service import RAW

SHARED_TYPES = [name for name in DTYPES if name != "complex128"]


def as_safetensor(values):
    """The type, shape and bytes that safetensors writes. It needs row-major input."""
    file = safetensors.numpy.save({"tensor": values.copy(order="C")})
    [(_, tensor)] = safetensors.deserialize(file)
    return tensor["dtype"], tensor["shape"], bytes(tensor["data"])


@pytest.mark.parametrize("name", SHARED_TYPES)
def test_a_tensor_uploads_as_safetensors_wrote_it(daemon, chance, name):
    values = random_values(chance, name, [3, 4, 5])
    spelling, shape, data = as_safetensor(values)
    reply = daemon.upload("tensor", data, RAW, dtype=spelling, shape=shape)
    if spelling in ("I8", "U8"):
        assert "ambiguous" in reply.refusal(400, "bad_request")
    else:
        assert reply.json()["dtype"] == name
        assert_same(daemon.fetch("tensor"), values)


@pytest.mark.parametrize("name", SHARED_TYPES)
def test_a_raw_reply_is_what_safetensors_would_write(daemon, chance, name):
    values = random_values(chance, name, [3, 4, 5])
    daemon.store("tensor", values)
    _, shape, data = as_safetensor(values.transpose(2, 0, 1))
    reply = daemon.read("tensor", format="raw", transpose=[2, 0, 1])
    assert (list(reply.tensor().shape), reply.body) == (shape, data)
