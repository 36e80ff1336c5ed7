"""Groups, against the safetensors library and NumPy's .npz."""

import hashlib
import http.client
import io
import json
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy

from checkpoints import (
    SPELLINGS,
    export,
    from_safetensors,
    group_path,
    header_of,
    to_npz,
    with_header,
)
from elements import assert_same, convert, random_values
from public import public_files
from service import PATIENCE, Daemon, array_path

PAIR = {"a": np.arange(6, dtype="float32").reshape(2, 3), "b": np.arange(3, dtype="int8")}
save = safetensors.numpy.save


@pytest.fixture
def daemon(daemon):
    yield daemon
    daemon.request("DELETE", group_path("g"))


def put(daemon, file, method="PUT", **query):
    return daemon.request(method, group_path("g"), file, **query)


def assert_holds(daemon, tensors):
    exported = from_safetensors(export(daemon, "g"))
    assert exported.keys() == tensors.keys()
    for key, values in tensors.items():
        assert_same(exported[key], values)
        assert_same(daemon.fetch(f"g:{key}"), values)


def random_tensors(chance, count):
    types = list(SPELLINGS.values())
    return {
        f'é "{place}"/w:x': random_values(chance, types[place % len(types)], chance.shape()).copy()
        for place in range(count)
    }


def in_chunks(chance, file):
    while file:
        length = chance.choice([1, 3, 7, 100, 5000])
        yield file[:length]
        file = file[length:]


@pytest.mark.parametrize("count", [0, 1, 20, 1100])
@pytest.mark.parametrize("is_chunked", [False, True])
def test_safetensors_goes_in_and_comes_out(daemon, chance, count, is_chunked):
    tensors, metadata = random_tensors(chance, count), {"format": "pt", "line\n": '"\t'}
    file = save(tensors, metadata) if count else with_header({"__metadata__": metadata})
    reply = put(daemon, in_chunks(chance, file) if is_chunked else file).expect(201).json()
    assert [each["name"] for each in reply["arrays"]] == sorted(f"g:{key}" for key in tensors)
    assert reply["metadata"] == header_of(export(daemon, "g"))["__metadata__"] == metadata
    assert_holds(daemon, tensors)


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_npz_goes_in(daemon, write):
    tensors = PAIR | {
        "f": np.asfortranarray(np.arange(200_000).reshape(400, 500)),
        "scalar": np.array(True),
        "empty": np.zeros((0, 3)),
    }
    put(daemon, to_npz(tensors | {"big": PAIR["a"].astype(">f4")}, write)).expect(201)
    assert_holds(daemon, tensors | {"big": PAIR["a"]})


def test_a_type_converts_only_the_floats(daemon, chance):
    tensors = random_tensors(chance, 40) | {"long": chance.numpy.random((700, 900))}
    is_float = {key: "float" in values.dtype.name for key, values in tensors.items()}
    put(daemon, save(tensors)).expect(201)
    on_export = from_safetensors(export(daemon, "g", dtype="bf16"))
    put(daemon, save(tensors), dtype="bfloat16").expect(200)
    on_upload = from_safetensors(export(daemon, "g"))
    for key, values in tensors.items():
        expected = convert(values, "bfloat16") if is_float[key] else values
        assert_same(on_export[key], expected, any_nan=True)
        assert_same(on_upload[key], expected, any_nan=True)


def test_an_export_is_aligned_and_leaves_out_temp_arrays(daemon):
    daemon.create("g:odd", dtype="int8", data=[1, 2, 3]).expect(201)
    daemon.create("g:wide", dtype="float64", data=[[1, 2], [3, 4]], order="F").expect(201)
    daemon.create("g:scratch", data=[1], role="temp").expect(201)
    file = export(daemon, "g")
    assert (
        8 + struct.unpack("<Q", file[:8])[0] + header_of(file)["wide"]["data_offsets"][0]
    ) % 8 == 0
    assert_holds(daemon, {"odd": np.int8([1, 2, 3]), "wide": np.float64([[1, 2], [3, 4]])})
    daemon.create("g:z", dtype="complex128", shape=[1]).expect(201)
    reply = daemon.request("GET", group_path("g"), format="safetensors")
    assert '"z"' in reply.refusal(422, "unsupported")
    daemon.request("DELETE", group_path("g")).expect(204)
    daemon.request("GET", array_path("g:scratch")).expect(404)
    daemon.request("DELETE", group_path("g")).expect(404)


def test_put_replaces_and_post_adds(daemon):
    put(daemon, save(PAIR, {"x": "1", "y": "1"}), "POST").expect(201)
    merged = put(daemon, save(PAIR, {"y": "2"}), "POST", prefix="2.").expect(200).json()
    assert merged["metadata"] == {"x": "1", "y": "2"}
    repeat = put(daemon, save({"new": PAIR["a"], "b": PAIR["a"]}), "POST")
    assert "g:b" in repeat.refusal(412, "precondition_failed")
    assert_holds(daemon, PAIR | {f"2.{key}": values for key, values in PAIR.items()})
    assert put(daemon, save({"b": PAIR["a"]}), role="const").json()["metadata"] == {}
    assert "g:b" in put(daemon, save({"c": PAIR["a"]})).refusal(409, "immutable")
    assert_holds(daemon, {"b": PAIR["a"]})


def test_metadata_is_set_whole(daemon):
    put(daemon, {"metadata": {}}, "PATCH").expect(404)
    put(daemon, save(PAIR, {"x": "1"})).expect(201)
    assert put(daemon, {"metadata": {"y": "2"}}, "PATCH").json()["metadata"] == {"y": "2"}
    assert '"y"' in put(daemon, {"metadata": {"y": 2}}, "PATCH").refusal(400, "bad_request")


def call(daemon, method, path, headers, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE)
    connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
    reply = connection.getresponse()
    answer = reply.status, reply.read()
    connection.close()
    return answer


def test_every_change_gives_a_new_version(daemon):
    versions = [put(daemon, save(PAIR)).json()["version"]]
    for method, path, body in [
        ("POST", array_path("g:b", "insert"), {"index": [0], "value": 1}),
        ("PUT", array_path("g:c"), [1]),
        ("DELETE", array_path("g:c"), None),
        ("PATCH", group_path("g"), {"metadata": {}}),
    ]:
        daemon.request(method, path, body).expect(200, 201, 204)
        versions.append(daemon.request("GET", group_path("g")).json()["version"])
    assert versions == sorted(set(versions))
    stale, current = (f'"{version}"' for version in versions[-2:])
    assert call(daemon, "GET", group_path("g"), {"If-None-Match": current})[0] == 304
    for method in ["PUT", "POST", "DELETE"]:
        assert call(daemon, method, group_path("g"), {"If-Match": stale}, save({}))[0] == 412


def test_groups_are_listed_in_pages():
    with Daemon() as daemon:
        for name in ["b:1", "b:2", "a:1", "a.b:1", "plain", ":odd"]:
            daemon.create(name, dtype="int8", shape=[5]).expect(201)
        daemon.create("c:1", shape=[1], role="temp").expect(201)
        first = daemon.request("GET", "/v1/groups", limit=2).json()
        rest = daemon.request("GET", "/v1/groups", after=first["next"]).json()
        found = [
            (each["name"], each["arrays"], each["bytes"])
            for each in first["groups"] + rest["groups"]
        ]
        assert (found, rest["next"]) == ([("a", 1, 5), ("a.b", 1, 5), ("b", 2, 10)], None)
        for group, names in [("a", ["a:1"]), (":", [":odd", "plain"])]:
            listed = daemon.request("GET", "/v1/arrays", group=group).json()["arrays"]
            assert [each["name"] for each in listed] == names


def test_the_group_header_fences_a_request(daemon):
    put(daemon, save(PAIR)).expect(201)
    daemon.create("other:a", data=[1]).expect(200, 201)
    for status, method, path, body in [
        (200, "GET", array_path("g:a"), None),
        (200, "POST", "/v1/copy?group=g", {"from": "g:a", "to": "g:c"}),
        (403, "GET", array_path("other:a", "data"), None),
        (403, "GET", array_path("g"), None),
        (403, "DELETE", group_path("other"), None),
        (403, "GET", "/v1/arrays?group=other", None),
        (403, "POST", array_path("g:a", "extract"), {"ops": [], "into": "other:b"}),
        (403, "POST", "/v1/copy", {"from": "other:a", "to": "g:c"}),
        (403, "POST", "/v1/copy", {"from": "g:a", "to": "gg:c"}),
        (403, "POST", "/v1/copy", {"copies": [], "create": {"other:c": [1]}}),
    ]:
        assert call(daemon, method, path, {"Tensord-Group": "%67"}, body)[0] == status, path
    for path in ["/v1/arrays", "/v1/groups"]:
        assert b"other" not in call(daemon, "GET", path, {"Tensord-Group": "g"})[1]


def tensor(start, end, dtype="U8", shape=None):
    return {"dtype": dtype, "shape": shape or [end - start], "data_offsets": [start, end]}


def npy(values):
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def zipped(*members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members:
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def inflating():
    honest = npy(PAIR["b"])
    file = zipped(("b.npy", honest + bytes(1 << 20)))
    return file.replace(struct.pack("<I", len(honest) + (1 << 20)), struct.pack("<I", len(honest)))


DAMAGED = {
    "empty": (b"", "neither"),
    "text": (b"just some words", "neither"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "npy": (npy(PAIR["a"]), ".npy"),
    "cut header": (save(PAIR)[:30], "too short"),
    "cut": (save(PAIR)[:-1], "too short"),
    "long": (save(PAIR) + b"\0", "too long"),
    "not json": (with_header(b'{"a": {'), "damaged"),
    "two objects": (with_header(b"{} {}"), "after its end"),
    "gap": (with_header({"a": tensor(0, 1), "b": tensor(2, 3)}, bytes(3)), "starts at byte 2"),
    "overlap": (with_header({"a": tensor(0, 2), "b": tensor(1, 3)}, bytes(3)), "starts at byte 1"),
    "wrong size": (with_header({"a": tensor(0, 3, "F32")}, bytes(3)), "need 12"),
    "negative": (with_header({"a": tensor(0, 1, shape=[-1])}, bytes(1)), "shape"),
    "overflow": (with_header({"a": tensor(0, 1, shape=[2**62, 8])}, bytes(1)), '"a"'),
    "control": (with_header({"a\n": tensor(0, 1)}, bytes(1)), "control"),
    "metadata": (with_header({"__metadata__": {"a": 1}}), "__metadata__"),
    "repeat": (
        with_header(
            json.dumps({"a": tensor(0, 1), "b": tensor(1, 2)}).replace('"b"', '"a"').encode(),
            bytes(2),
        ),
        "two members",
    ),
    "cut zip": (to_npz(PAIR)[:-30], "cut short"),
    "checksum": (to_npz(PAIR).replace(b"\0\1\2PK", b"\0\1\3PK"), "CRC"),
    "short member": (zipped(("a.npy", npy(PAIR["a"])[:-1])), "promises 24"),
    "inflating": (inflating(), "inflates past"),
}


@pytest.mark.parametrize(("file", "cause"), DAMAGED.values(), ids=DAMAGED.keys())
@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_damaged_file_changes_nothing(daemon, chance, file, cause, is_chunked):
    before = put(daemon, save(PAIR)).json()["version"]
    reply = put(daemon, in_chunks(chance, file) if is_chunked else file)
    assert cause in reply.refusal(400, "bad_request")
    daemon.disconnect()
    assert daemon.request("GET", group_path("g")).json()["version"] == before


@pytest.mark.parametrize(
    "file",
    [
        with_header({"odd": tensor(0, 2, "F8_E8M0"), "b": tensor(2, 5, "I8")}, b"??\0\1\2"),
        to_npz({"odd": np.array(["text"]), "b": PAIR["b"]}),
        zipped(("odd", b"notes"), ("b.npy", npy(PAIR["b"])), ("__MACOSX/._b.npy", b"?")),
    ],
    ids=["safetensors", "npz", "zip"],
)
def test_an_unsupported_member_is_named_or_skipped(daemon, file):
    assert '"odd"' in put(daemon, file).refusal(422, "unsupported")
    assert put(daemon, file, skip_unsupported="True").json()["skipped"] == ["odd"]
    assert_holds(daemon, {"b": PAIR["b"]})


@pytest.mark.parametrize("headers", [0, 300, 450])
def test_an_export_is_whole_whatever_the_request_leaves_of_the_buffer(daemon, headers):
    tensors = {str(place): np.uint8([place % 256]) for place in range(500)}
    put(daemon, save(tensors)).expect(201)
    filler = {f"X-{place}": "x" * 40 for place in range(headers)}
    status, file = call(daemon, "GET", group_path("g") + "?format=safetensors", filler)
    assert (status, from_safetensors(file)) == (200, tensors)


def test_a_pickle_is_refused_rather_than_skipped(daemon):
    reply = put(daemon, zipped(("model/data.pkl", b".")), skip_unsupported="true")
    assert "PyTorch" in reply.refusal(422, "unsupported")


@pytest.mark.parametrize(("metadata", "role"), [(None, None), ({"a": "\0"}, "temp")])
def test_a_group_goes_with_its_last_member(daemon, metadata, role):
    put(daemon, save(PAIR, metadata), role=role).expect(201)
    for key in PAIR:
        daemon.request("DELETE", array_path(f"g:{key}")).expect(204)
    daemon.request("GET", group_path("g")).expect(404)


def test_a_doomed_upload_claims_no_memory():
    file = save({"a": np.zeros(3 << 20, "uint8")})
    with Daemon("--max-memory", "4M") as daemon:
        put(daemon, file).expect(201)
        assert call(daemon, "PUT", group_path("g"), {"If-None-Match": "*"}, file)[0] == 412
        assert call(daemon, "POST", group_path("g"), {}, file)[0] == 412


def test_the_directory_of_a_zip_file_is_charged():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for place in range(12):
            member = zipfile.ZipInfo(f"{place}.npy")
            member.extra = struct.pack("<HH", 0x7777, 0) * 16000
            archive.writestr(member, npy(PAIR["b"]))
    with Daemon("--max-memory", "4M") as daemon:
        put(daemon, file.getvalue()).refusal(507, "out_of_memory")


def test_an_export_never_mixes_versions(daemon):
    def file_of(value):
        return save({f"{value % 3}.{i}": np.full(30, value) for i in range(150)})

    def write(first):
        for value in range(first, first + 20):
            assert call(daemon, "PUT", group_path("g"), {}, file_of(value))[0] == 200

    put(daemon, file_of(0)).expect(201)
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, first) for first in (1, 101)]
        while not all(writer.done() for writer in writers):
            tensors = list(from_safetensors(export(daemon, "g")).values())
            assert (len(tensors), len(np.unique(tensors))) == (150, 1)
        for writer in writers:
            writer.result()


def test_groups_survive_a_restart(tmp_path):
    with Daemon("--state-dir", tmp_path) as daemon:
        put(daemon, save(PAIR | {"gone": PAIR["a"]}, {"x": "\t\n"})).expect(201)
        daemon.request("DELETE", array_path("g:gone")).expect(204)
        daemon.request("PUT", group_path("empty"), save({})).expect(201)
        before = [daemon.request("GET", path).json() for path in ["/v1/groups", group_path("g")]]
    with Daemon("--state-dir", tmp_path) as daemon:
        after = [daemon.request("GET", path).json() for path in ["/v1/groups", group_path("g")]]
        assert after == before
        assert_holds(daemon, PAIR)


@pytest.mark.parametrize("shape", [[], [0, 2], [3, 4], [1500, 1100]])
def test_one_array_comes_as_safetensors_or_its_digest(daemon, chance, shape):
    values = np.asarray(chance.numpy.random(shape), "float32")
    daemon.store("g:w", values)
    for query, expected in [
        ({}, values),
        ({"transpose": [], "dtype": "f64"}, values.T.astype("f8")),
    ]:
        file = daemon.read("g:w", format="safetensors", **query).body
        assert_same(safetensors.numpy.load(file)["w"], expected)
        assert daemon.read("g:w", format="sha256", **query).json() == {
            "dtype": expected.dtype.name,
            "shape": list(expected.shape),
            "sha256": hashlib.sha256(expected.tobytes()).hexdigest(),
        }


@pytest.mark.parametrize(("path", "expected"), public_files(".npz", ".safetensors"))
def test_a_public_file_reads_as_its_own_library_reads_it(daemon, path, expected):
    file = path.read_bytes()
    tensors = dict(np.load(io.BytesIO(file))) if path.suffix == ".npz" else from_safetensors(file)
    if expected != "ok":
        assert "string" in put(daemon, file).refusal(422, expected)
    put(daemon, file, skip_unsupported=expected != "ok").expect(201)
    assert_holds(
        daemon, {key: each for key, each in tensors.items() if each.dtype.kind not in "SU"}
    )
