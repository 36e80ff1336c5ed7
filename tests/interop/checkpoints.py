"""Files of several tensors, written and read by other programs than ours."""

import io
import json
import struct
from urllib.parse import quote

import numpy as np
import safetensors

from elements import DTYPES

SPELLINGS = {
    "BOOL": "bool",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "BF16": "bfloat16",
    "C64": "complex64",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


def group_path(name):
    return f"/v1/groups/{quote(name, safe='')}"


def from_safetensors(file):
    return {
        key: np.frombuffer(tensor["data"], DTYPES[SPELLINGS[tensor["dtype"]]]).reshape(
            tensor["shape"]
        )
        for key, tensor in safetensors.deserialize(file)
    }


def header_of(file):
    return json.loads(file[8 : 8 + struct.unpack("<Q", file[:8])[0]])


def with_header(header, data=b""):
    """A .safetensors file that need not tell the truth."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def to_npz(tensors, save=np.savez):
    file = io.BytesIO()
    save(file, **tensors)
    return file.getvalue()


def export(daemon, group, **query):
    reply = daemon.request("GET", group_path(group), format="safetensors", **query)
    return reply.expect(200).body
