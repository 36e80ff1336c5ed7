"""A client that openapi-python-client generates does the README's walk-through."""

import importlib
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from service import Daemon

TOKEN = "a-token-for-the-client"


@pytest.fixture
def generated(tmp_path, monkeypatch):
    """A client from the package tensord_client, which can be imported only after this."""
    # With no hooks it does not run a formatter. The overrides keep it from warning about draw.
    config = {"post_hooks": [], "content_type_overrides": {"image/svg+xml": "text/plain"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.syspath_prepend(tmp_path)
    with Daemon(variables={"TENSORD_TOKEN": TOKEN}) as daemon:
        address = f"http://127.0.0.1:{daemon.port}"
        command = [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning"]
        command += ["--url", f"{address}/openapi.json", "--meta", "none", "--config", "config.json"]
        subprocess.run(command, cwd=tmp_path, check=True)
        importlib.invalidate_caches()
        with importlib.import_module("tensord_client").AuthenticatedClient(address, TOKEN) as made:
            yield made


def test_the_walk_through(generated):
    from tensord_client import models
    from tensord_client.api.arrays import create_array, insert, read_data
    from tensord_client.api.layouts import resolve
    from tensord_client.types import File

    def read(name, **query):
        return read_data.sync(name, client=generated, **query).payload

    body = models.Definition(data=[[1, 2, 3], [4, 5, 6]])
    a = create_array.sync("a", client=generated, body=body)
    assert (a.name, a.dtype, a.shape, a.strides, a.bytes_) == ("a", "int64", [2, 3], [3, 1], 48)
    view = json.load(read("a", slice_=":,1:", transpose="1,0", dtype=models.Dtype.FLOAT32))
    assert view == {"dtype": "float32", "shape": [2, 2], "data": [[2, 5], [3, 6]]}

    npy = read("a", transpose="1,0", format_=models.Format.NPY).read()
    assert np.load(io.BytesIO(npy)).tolist() == [[1, 4], [2, 5], [3, 6]]
    body = File(io.BytesIO(npy))
    t = create_array.sync("t", client=generated, body=body, dtype=models.Dtype.BFLOAT16)
    assert (t.dtype, t.shape) == ("bfloat16", [3, 2])

    body = models.InsertRequest(index=[2, 1], value=0.5)
    assert insert.sync("t", client=generated, body=body).version > t.version
    assert json.load(read("t"))["data"] == [[1, 4], [2, 5], [3, 0.5]]
    assert insert.sync("nothing", client=generated, body=body).code == "not_found"

    ops = [models.Transpose(models.TransposeOp.TRANSPOSE)]
    body = models.ResolveRequest(models.Layout(shape=[4, 8]), ops=ops, index=[5, 2])
    assert resolve.sync(client=generated, body=body).offset == 21
