"""The Zarr stores, opened by real clients."""

import dask.array
import numpy as np
import pytest
import tensorstore
import xarray
import zarr

from checkpoints import group_path
from elements import DTYPES, assert_same, random_values
from service import array_path

WIDENED = ["bfloat16", "float8_e4m3fn", "float8_e5m2"]


@pytest.fixture
def daemon(daemon, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    yield daemon
    daemon.request("DELETE", group_path("z"))


def url_of(daemon, path):
    return f"http://127.0.0.1:{daemon.port}{daemon.request('GET', path).json()['zarr']}"


def with_tensorstore(url):
    return tensorstore.open({"driver": "zarr3", "kvstore": url + "/"}).result().read().result()


READERS = {
    "zarr": lambda url: np.asarray(zarr.open_array(url, mode="r")[...]),
    "dask": lambda url: np.asarray(dask.array.from_zarr(url).compute()),
    "tensorstore": with_tensorstore,
}


@pytest.mark.parametrize("name", DTYPES)
def test_every_type_is_served(daemon, chance, name):
    values = random_values(chance, name, [3, 5])
    daemon.store("z:a b/é::%41#", values)
    url = url_of(daemon, array_path("z:a b/é::%41#"))
    for reader in ["zarr", "tensorstore"]:
        expected = values.astype("float32") if name in WIDENED else values
        assert_same(READERS[reader](url), expected, any_nan=name in WIDENED)


@pytest.mark.parametrize("shape", [[], [0, 3], [1_200_001], [3, 701, 503], [2, 600_001]])
@pytest.mark.parametrize("reader", READERS)
def test_chunks_add_up_to_the_array(daemon, chance, shape, reader):
    values = np.asarray(chance.numpy.random(shape))
    daemon.store("z:a", values.T)
    daemon.post("z:a", "extract", ops=[{"op": "transpose"}], into="z:view").expect(200)
    assert_same(READERS[reader](url_of(daemon, array_path("z:view"))), values)


def test_a_group_opens_in_xarray_whatever_its_axes_are_called(daemon):
    members = {
        "time": ([10, 20, 30], ["time"]),
        "value": ([[1, 2], [3, 4], [5, 6]], ["time", "scalar"]),
        "x": ([1, 2], ["time"]),
        "square": ([[1, 2], [3, 4]], ["side", "side"]),
        "sly": ([1, 2, 3, 4], ["dim_0_2"]),
        "scalar": (7, None),
        "unnamed": ([1, 2], None),
        "layer/deep/w": ([1, 2, 3, 4, 5], ["time"]),
        "left/step": ([1, 2], ["step"]),
        "right/step": ([1, 2, 3], ["step"]),
        "up": ([1, 2, 3], ["step"]),
    }
    for key, (data, dims) in members.items():
        daemon.create(f"z:{key}", data=data, dims=dims).expect(201)
    daemon.request("PATCH", group_path("z"), {"metadata": {"title": "é"}}).expect(200)
    url = url_of(daemon, group_path("z"))
    tree = xarray.open_datatree(url, engine="zarr")
    root = zarr.open_group(url, mode="r")
    for key, (data, _) in members.items():
        assert tree[key].values.tolist() == root[key][...].tolist() == data
        assert with_tensorstore(f"{url}/{key}").tolist() == data
        own = daemon.request("GET", url.split(str(daemon.port), 1)[1] + f"/{key}/zarr.json").json()
        assert tuple(own["dimension_names"]) == tree[key].dims
    assert tree.attrs == {"title": "é"}
    assert [tree[key].dims for key in ["time", "left/step", "right/step", "up"]] == [
        ("time",),
        ("step",),
        ("step",),
        ("step_3",),
    ]
    assert xarray.open_zarr(url, group="layer/deep")["w"].sum().compute() == 15


def test_keys_that_zarr_cannot_hold_are_named(daemon):
    odd = ["a%41", "a/b", "b\\c", "c//d", "e/../f", "zarr.json"]
    for key in ["a", *odd]:
        daemon.create(f"z:{key}", data=[1]).expect(201)
    root = zarr.open_group(url_of(daemon, group_path("z")), mode="r")
    assert list(root) == ["a"]
    assert root.attrs["tensord_omitted"] == odd


def test_only_the_probes_of_zarr_2_are_not_found(daemon):
    own = daemon.create("z:a", data=[[1, 2]]).json()["zarr"]
    group = daemon.request("GET", group_path("z")).json()["zarr"]
    for store in [own, f"{group}/a"]:
        assert daemon.request("GET", f"{store}/c/0/0").body == np.int64([1, 2]).tobytes()
        for key in ["/.zarray", "/.zgroup", "/.zattrs", "/.zmetadata"]:
            daemon.request("GET", store + key).refusal(404, "not_found")
        for key in ["", "/", "?x/c/0/0", "/c", "/c/1/0", "/c/0/0/0", "/c/-0/0", "x/zarr.json"]:
            daemon.request("GET", store + key).refusal(410, "gone")
    for change in [("PUT", array_path("z:a"), [[1, 2]]), ("DELETE", array_path("z:a"))]:
        daemon.request(*change).expect(200, 204)
        for key in [f"{own}/c/0/0", f"{own}/zarr.json", f"{group}/a/c/0/0", f"{group}/zarr.json"]:
            daemon.request("GET", key).refusal(410, "gone")


def test_a_client_fails_rather_than_mix_versions(daemon):
    daemon.create("z:a", data=[1, 2]).expect(201)
    opened = zarr.open_group(url_of(daemon, group_path("z")), mode="r")["a"]
    assert opened[...].tolist() == [1, 2]
    daemon.create("z:neighbour", data=[1]).expect(201)
    with pytest.raises(Exception, match="410"):
        opened[...]
