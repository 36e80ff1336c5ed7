"""Files that other programs wrote, and headers that NumPy reads but does not write."""

import struct
import warnings

import numpy as np
import pytest

from bodies import from_npy
from elements import DTYPES, assert_same
from public import public_files
from service import array_path

CAUSES = {"O": "object", "U": "string", "S": "string", "V": "structured"}


def as_stored(values):
    if values.dtype.kind == "b":
        return np.asarray(values.view(np.uint8) != 0)
    return values.astype(values.dtype.newbyteorder("="))


def header_dtype(path):
    """Reads no elements, so that nothing is unpickled."""
    with path.open("rb") as file:
        if np.lib.format.read_magic(file) == (1, 0):
            return np.lib.format.read_array_header_1_0(file)[2]
        return np.lib.format.read_array_header_2_0(file)[2]


@pytest.mark.filterwarnings("ignore:.*created on Python 2")
@pytest.mark.parametrize(("path", "expected"), public_files(".npy"))
def test_a_public_file_reads_as_in_numpy(daemon, path, expected):
    reply = daemon.upload(path.name, path.read_bytes())
    if expected == "ok":
        reply.expect(201)
        assert_same(from_npy(daemon.read(path.name, format="npy").body), as_stored(np.load(path)))
    else:
        assert CAUSES[header_dtype(path).kind] in reply.refusal(422, expected)
        daemon.request("GET", array_path(path.name)).expect(404)


def numpy_spellings():
    """Every name and code that NumPy has for a type, with each byte order that it accepts."""
    codes = [*np.typecodes["All"], *(kind + str(size) for kind in "biufc" for size in range(1, 33))]
    for stem in [*np.sctypeDict, *codes, "M8[ns]", "S3", "U2", "V8"]:
        for order in ["", "<", ">", "=", "|"]:
            try:
                with warnings.catch_warnings(action="ignore"):
                    yield order + stem, np.dtype(order + stem)
            except TypeError:
                continue


def npy_file(descr, count, elements):
    header = repr({"shape": (count,), "descr": descr, "fortran_order": False}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + elements


def test_every_spelling_of_a_type_reads_as_in_numpy(daemon):
    for descr, dtype in numpy_spellings():
        elements = bytes(range(3 * dtype.itemsize))
        reply = daemon.upload("spelling", npy_file(descr, 3, elements))
        if dtype.name in DTYPES:
            reply.expect(200, 201)
            assert_same(daemon.fetch("spelling"), as_stored(np.frombuffer(elements, dtype)))
        elif dtype.type.__module__ == "numpy":
            reply.refusal(422, "unsupported")


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_a_type_that_npy_lacks_is_refused_with_a_way_out(daemon, name):
    daemon.store("lacking", np.ones(3, name))
    assert "float32" in daemon.read("lacking", format="npy").refusal(422, "unsupported")
    widened = daemon.read("lacking", format="npy", dtype="float32")
    assert_same(from_npy(widened.body), np.ones(3, np.float32))


def test_a_file_of_any_other_length_changes_nothing(daemon):
    values = np.arange(5, dtype=np.int16)
    before, file = daemon.store("whole", values), npy_file("<i2", 5, bytes(10))
    for length in [*range(len(file)), len(file) + 1, len(file) + 2]:
        body = (file + b"\0\0")[:length]
        daemon.upload("whole", body).refusal(400, "bad_request")
        daemon.request("PUT", array_path("whole", "data"), body).refusal(400, "bad_request")
    assert daemon.describe("whole") == before
    assert_same(daemon.fetch("whole"), values)
