"""What a batch may create, and what a write does to an array's traits."""

from service import array_path


def data_of(daemon, name):
    return daemon.read(name).json()["data"]


def test_a_batch_keeps_the_dims_of_an_array_that_it_creates_and_writes(daemon):
    daemon.create("row", data=[1, 2]).json()
    created = {"made": {"dtype": "int64", "shape": [2, 2], "dims": ["y", "x"]}}
    copies = [
        {"from": "row", "to": "made", "to_ops": [{"op": "slice", "index": index}]}
        for index in ["0", "1, ::-1"]
    ]
    daemon.copy({"create": created, "copies": copies}).json()
    assert daemon.describe("made")["dims"] == ["y", "x"]
    assert data_of(daemon, "made") == [[1, 2], [2, 1]]


def test_a_created_const_needs_data_or_a_copy(daemon):
    daemon.create("row", data=[1, 2]).json()
    batch = {"create": {"fixed": {"dtype": "int64", "shape": [2], "role": "const"}}}
    assert "data" in daemon.copy(batch | {"copies": []}).refusal(400, "bad_request")
    daemon.copy(batch | {"copies": [{"from": "row", "to": "fixed", "to_ops": []}]}).json()
    assert (data_of(daemon, "fixed"), daemon.describe("fixed")["role"]) == ([1, 2], "const")
    daemon.request("DELETE", array_path("fixed")).expect(204)


def test_a_bare_list_creates_an_array(daemon):
    daemon.copy({"create": {"bare": [[1.5], [2]]}, "copies": []}).json()
    assert data_of(daemon, "bare") == [[1.5], [2.0]]


def test_values_broadcast_over_indices(daemon):
    daemon.create("spots", data=[0, 0, 0, 0]).json()
    daemon.post("spots", "insert", indices=[[0], [2]], values=[7]).json()
    daemon.post("spots", "insert", indices=[[1], [2]], values=8).json()
    mismatch = daemon.post("spots", "insert", indices=[[0], [1], [3]], values=[1, 2])
    mismatch.refusal(422, "shape_mismatch")
    assert data_of(daemon, "spots") == [7, 8, 8, 0]


def test_a_copy_onto_an_output_keeps_only_a_declaration_that_it_binds(daemon):
    def rebinds_after_a_copy_of(data):
        daemon.create("result", role="output", dtype="int64", shape=["N", 2]).json()
        daemon.create("source", data=data).json()
        daemon.copy({"from": "source", "to": "result"}).json()
        assert data_of(daemon, "result") == data
        assert daemon.describe("result")["role"] == "output"
        return daemon.request("PUT", array_path("result", "data"), [[1, 2]] * 5).status == 200

    assert rebinds_after_a_copy_of([[1, 2], [3, 4]])
    assert not rebinds_after_a_copy_of([[1, 2, 3]])
    assert not rebinds_after_a_copy_of([1, 2])
