"""What a release stored must open, whole, for ever. The folders in states/ never change."""

import shutil
from pathlib import Path

from service import Daemon

STATES = Path(__file__).parent / "states"

FORMAT_1 = {
    'é "odd"/name': (
        [[1, 2, 3], [4, 5, 6]],
        {"dtype": "int16", "strides": [1, 2], "dims": ["y", "x"]},
    ),
    "view": ([[3, 2, 1], [6, 5, 4]], {"strides": [1, -2], "offset": 4, "role": "const"}),
    "gaps": ([1.5, -2.0], {"dtype": "bfloat16", "strides": [3], "offset": -1, "role": "input"}),
    "log": ([[True, False]], {"dtype": "bool", "unbounded_axis": 0}),
    "bound": ([[1.0, 2.0]], {"role": "output"}),
    "empty": ([], {"shape": [0, 3]}),
    "model:w": ([1.0, -1.0], {"dtype": "complex64", "shape": []}),
}


def test_format_1_opens(tmp_path):
    folder = shutil.copytree(STATES / "format-1", tmp_path / "state")
    with Daemon("--state-dir", folder) as daemon:
        for name, (data, fields) in FORMAT_1.items():
            assert daemon.read(name).json()["data"] == data
            assert daemon.describe(name).items() >= fields.items()
        assert daemon.describe("view")["version"] == 1799177538202343
        assert 0 < daemon.describe("empty")["expires_in"] <= 1e9
        assert daemon.describe("unbound")["shape"] == ["N", 2]
        group = daemon.request("GET", "/v1/groups/model").json()
        assert (group["metadata"], group["version"]) == ({"format": "pt"}, 1799177538233394)
        rebound = daemon.request("PUT", "/v1/arrays/bound/data", [[1, 2], [3, 4]]).json()
        assert rebound["shape"] == [2, 2]
        assert daemon.post("log", "append", data=[False, True]).json()["shape"] == [2, 2]
