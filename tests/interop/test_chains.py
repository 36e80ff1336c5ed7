"""Random uploads, reads and writes on a few arrays that come to share storage.

After each step, every array is compared with the model, so a write that leaks into another
array is caught at once. A failure prints the requests that led to it.
"""

import json

import numpy as np
import pytest

import bodies
import views
from chance import rounds
from elements import DTYPES, ML_FLOATS, assert_same, convert, random_values, sources_of, targets_of
from model import Model, assigned
from service import RAW, array_path

NAMES = ["a", "b/é", "c d"]


def any_array(model, chance):
    name = chance.choice(sorted(model.arrays))
    return name, model.arrays[name]


def fresh_values(chance):
    return random_values(chance, chance.choice(list(DTYPES)), chance.shape())


def maybe_converted(chance, values):
    """The values, or their conversion and the field that asks for it."""
    if not chance.one_in(3):
        return values, {}
    name = chance.choice(targets_of(values.dtype.name))
    return convert(values, name), {"dtype": name}


def maybe_into(chance, name):
    """Where a result goes, and the field that asks for it."""
    into = chance.choice(NAMES)
    return (into, {"into": into}) if chance.one_in(3) else (name, {})


def any_order(chance):
    return chance.choice([{}, {"order": "row_major"}, {"order": "column_major"}])


def json_array(chance, values):
    data = bodies.to_json(chance, values if chance.one_in(2) else values.reshape(-1))
    layout = any_order(chance)
    if chance.one_in(2):
        strides = views.distinct_strides(chance, values.shape)
        layout = {"strides": strides, "offset": chance.randint(-9, 9)}
    return {"dtype": values.dtype.name, "shape": values.shape, "data": data} | layout


def upload_json(model, chance):
    name, values = chance.choice(NAMES), fresh_values(chance)
    fields = json_array(chance, values)
    if chance.one_in(6):
        values = np.zeros_like(values)
        del fields["data"]
    model.daemon.create(name, **fields).json()
    model.settle({name: values}, any_nan=True)


def upload_npy(model, chance):
    name, values = chance.choice(NAMES), fresh_values(chance)
    file, query = bodies.to_npy(chance, values)
    stored, conversion = maybe_converted(chance, values)
    query |= conversion | any_order(chance)
    model.daemon.upload(name, bodies.maybe_chunked(chance, file), **query).json()
    model.settle({name: stored}, any_nan=bool(conversion))


def raw_storage(chance, dtype, shape):
    """A body, the layout for its query, and the values that they mean."""
    if chance.one_in(2):
        values, order = random_values(chance, dtype, shape), chance.choice("CF")
        return values.tobytes(order), {"order": order}, values
    strides = views.any_strides(chance, shape)
    low, high = views.reach(shape, strides)
    offset = chance.randint(0, 3) - low
    storage = random_values(chance, dtype, [offset + high + chance.randint(1, 3)])
    values = storage[views.addresses(shape, strides, offset).reshape(-1)].reshape(shape)
    return storage.tobytes(), {"strides": strides, "offset": offset}, values


def upload_raw(model, chance):
    name, dtype, shape = chance.choice(NAMES), chance.choice(list(DTYPES)), chance.shape()
    body, query, values = raw_storage(chance, dtype, shape)
    stored, conversion = maybe_converted(chance, values)
    query |= conversion | {"from_dtype" if conversion else "dtype": dtype}
    model.daemon.upload(name, bodies.maybe_chunked(chance, body), RAW, shape=shape, **query).json()
    model.settle({name: stored}, any_nan=bool(conversion))


def random_query(chance, array):
    """The transformations of a read, which apply in this order."""
    query, positions = {}, array.positions()
    for operation in (views.basic_slice, views.transpose, views.copying_reshape):
        op, result = operation(chance, positions)
        if len(op) == 2 and chance.one_in(2):
            key, value = op.values()
            query[key], positions = value, result
    values, conversion = maybe_converted(chance, array.take(positions))
    return query | conversion, values


def check_reply(chance, send, query, expected):
    forms = ["json", "raw"] + ([] if expected.dtype.name in ML_FLOATS else ["npy"])
    form = chance.choice(forms)
    reply = send(format=form, **query).expect(200)
    if form == "json":
        assert_same(bodies.from_json_reply(reply), expected, any_nan=True)
    else:
        actual = reply.tensor() if form == "raw" else bodies.from_npy(reply.body)
        assert_same(actual, expected, any_nan="dtype" in query)


def read_data(model, chance):
    name, array = any_array(model, chance)
    check_reply(
        chance, lambda **query: model.daemon.read(name, **query), *random_query(chance, array)
    )


def convert_unstored(model, chance):
    _, array = any_array(model, chance)
    file, source = bodies.to_npy(chance, array.values)

    def send(**query):
        return model.daemon.request("POST", "/v1/convert", file, **source, **query)

    check_reply(chance, send, *random_query(chance, array))


def extract_elements(model, chance):
    name, array = any_array(model, chance)
    if array.values.size == 0:
        return
    indices = [chance.index(array.values.shape) for _ in range(chance.randint(1, 5))]
    expected = np.stack([array.values[*index, ...] for index in indices])
    many = model.daemon.post(name, "extract", indices=indices).json()["values"]
    one = model.daemon.post(name, "extract", index=indices[0]).json()["value"]
    for data, values in [(many, expected), (one, expected[0, ...])]:
        assert_same(bodies.from_json(data, values.dtype.name, values.shape), values, any_nan=True)


def extract_view(model, chance):
    name, array = any_array(model, chance)
    ops, positions = views.random_chain(chance, array.positions(), views.READABLE)
    values, conversion = maybe_converted(chance, array.take(positions))
    if chance.one_in(4):
        reply = model.daemon.post(name, "extract", ops=ops, **conversion)
        assert_same(bodies.from_json_reply(reply), values, any_nan=True)
    else:
        into = chance.choice(NAMES)
        model.daemon.post(name, "extract", ops=ops, into=into, **conversion).json()
        model.settle({into: values}, any_nan=bool(conversion))


def broadcastable(chance, shape):
    if 0 in shape or not chance.one_in(3):
        return shape
    return [1 if chance.one_in(3) else size for size in shape[chance.randint(0, len(shape)) :]]


def json_region(chance, dtype, shape):
    values = random_values(chance, dtype, broadcastable(chance, shape))
    is_flat = values.shape == shape and values.ndim > 1 and chance.one_in(3)
    return bodies.to_json(chance, values.reshape(-1) if is_flat else values), values


def put_json(model, chance):
    name, array = any_array(model, chance)
    op, positions = views.basic_slice(chance, array.writable()[0])
    data, values = json_region(chance, array.values.dtype.name, positions.shape)
    if chance.one_in(3):
        data = {"dtype": values.dtype.name, "shape": values.shape, "data": data}
    body = json.dumps(data).encode()
    model.daemon.request("PUT", array_path(name, "data"), body, slice=op["index"]).json()
    model.settle({name: assigned(array.values, positions, values)}, any_nan=True)


def put_binary(model, chance):
    name, array = any_array(model, chance)
    op, positions = views.basic_slice(chance, array.writable()[0])
    own = array.values.dtype.name
    sent = chance.choice(sources_of(own)) if chance.one_in(3) else own
    if chance.one_in(2):
        values = random_values(chance, sent, broadcastable(chance, positions.shape))
        (body, query), media_type = bodies.to_npy(chance, values), None
    else:
        values = random_values(chance, sent, positions.shape)
        body, query, media_type = values.tobytes(), {"from_dtype": sent}, RAW
    query |= {"slice": op["index"], "dtype": None if sent == own else own}
    body = bodies.maybe_chunked(chance, body)
    model.daemon.request("PUT", array_path(name, "data"), body, media_type, **query).json()
    changed = assigned(array.values, positions, convert(values, own))
    model.settle({name: changed}, any_nan=sent != own)


def at_index(chance, dtype, positions, _):
    index, value = chance.index(positions.shape), random_values(chance, dtype, [])
    return {"index": index, "value": bodies.to_json(chance, value)}, positions[*index, ...], value


def at_indices(chance, dtype, positions, _):
    indices = [chance.index(positions.shape) for _ in range(chance.randint(1, 8))]
    values = random_values(chance, dtype, [len(indices)])
    chosen = np.array([positions[*index, ...] for index in indices])
    return {"indices": indices, "values": bodies.to_json(chance, values)}, chosen, values


def fill_view(chance, dtype, positions, operations):
    ops, chosen = views.random_chain(chance, positions, operations)
    value = random_values(chance, dtype, [])
    return {"ops": ops, "value": bodies.to_json(chance, value)}, chosen, value


def write_view(chance, dtype, positions, operations):
    ops, chosen = views.random_chain(chance, positions, operations)
    data, values = json_region(chance, dtype, chosen.shape)
    return {"ops": ops, "data": data}, chosen, values


def insert(model, chance):
    name, array = any_array(model, chance)
    forms = [fill_view, write_view] + ([at_index, at_indices] if array.values.size else [])
    form = chance.choice(forms)
    fields, positions, values = form(chance, array.values.dtype.name, *array.writable())
    target, into = maybe_into(chance, name)
    model.daemon.post(name, "insert", **fields, **into).json()
    model.settle({target: assigned(array.values, positions, values)}, any_nan=True)


def insert_through_a_broadcast(model, chance):
    name, array = any_array(model, chance)
    if array.values.size == 0:
        return
    ops = [{"op": "broadcast", "shape": [2, *array.values.shape]}]
    value = bodies.to_json(chance, random_values(chance, array.values.dtype.name, []))
    model.daemon.post(name, "insert", ops=ops, value=value).refusal(422, "not_injective")
    model.settle({})


def reshape(model, chance):
    name, array = any_array(model, chance)
    shape = views.regroup(chance, array.values.shape)
    is_view = views.view_as(array.positions(), shape) is not None
    copy = chance.choice(["if_needed", "never", "always"])
    target, into = maybe_into(chance, name)
    reply = model.daemon.post(name, "reshape", shape=shape, copy=copy, **into)
    if copy == "never" and not is_view:
        reply.refusal(422, "not_a_view")
        model.settle({})
    else:
        assert reply.json()["copied"] == (copy == "always" or not is_view)
        model.settle({target: array.values.reshape(shape)})


def cropped(chance, ops, positions, shape):
    """Extends a chain so that its view has the given shape, which fits inside it."""
    op, positions = views.box(chance, positions, shape)
    return [*ops, op], positions


def with_rank(chain, rank):
    ops, positions = chain
    extra = rank - positions.ndim
    return ops + [{"op": "unsqueeze", "axis": 0}] * extra, positions[(None,) * extra + (...,)]


def matching_views(chance, source, target):
    """Chains for a source and a target, where the first view broadcasts to the second."""
    chains = [
        views.random_chain(chance, source.positions(), views.READABLE, 2),
        views.random_chain(chance, *target.writable(), 2),
    ]
    rank = max(positions.ndim for _, positions in chains)
    read, write = (with_rank(chain, rank) for chain in chains)
    pairs = list(zip(read[1].shape, write[1].shape, strict=True))
    read_shape = [1 if size == 1 else min(size, room) for size, room in pairs]
    write_shape = [room if size == 1 else min(size, room) for size, room in pairs]
    return cropped(chance, *read, read_shape), cropped(chance, *write, write_shape)


def copy_into_view(model, chance, target_name, changes):
    """Half of these copy within one array, where the views often overlap."""
    target = model.arrays[target_name]
    own = target.values.dtype.name
    name, source = any_array(model, chance)
    if chance.one_in(2) or source.values.dtype.name not in sources_of(own):
        name, source = target_name, target
    (from_ops, read), (to_ops, write) = matching_views(chance, source, target)
    before = changes.get(target_name, target.values)
    changes[target_name] = assigned(before, write, convert(source.take(read), own))
    conversion = {} if source.values.dtype.name == own else {"dtype": own}
    return {"from": name, "from_ops": from_ops, "to": target_name, "to_ops": to_ops} | conversion


def copy_whole(model, chance, target_name, changes):
    name, source = any_array(model, chance)
    ops, positions = views.random_chain(chance, source.positions(), views.READABLE)
    changes[target_name], conversion = maybe_converted(chance, source.take(positions))
    storage = any_order(chance) | (model.daemon.placement if chance.one_in(2) else {})
    return {"from": name, "from_ops": ops, "to": target_name} | conversion | storage


def random_copies(model, chance, count):
    """Copies that all read the model as it is, and their results."""
    kinds = {
        name: copy_into_view if name in model.arrays and not chance.one_in(3) else copy_whole
        for name in NAMES
    }
    changes = {}
    targets = chance.choices(NAMES, k=count)
    return [kinds[name](model, chance, name, changes) for name in targets], changes


def copy_one(model, chance):
    (copy,), changes = random_copies(model, chance, 1)
    assert len(model.daemon.copy(copy).json()["copies"]) == 1
    model.settle(changes, any_nan="dtype" in copy)


def copy_batch(model, chance):
    copies, changes = random_copies(model, chance, chance.randint(1, 4))
    if chance.one_in(5):
        impossible = copies[0] | {"from_ops": [{"op": "flip", "axis": 32}]}
        model.daemon.copy({"copies": [*copies, impossible]}).refusal(422, "bad_axis")
        model.settle({})
    assert len(model.daemon.copy({"copies": copies}).json()["copies"]) == len(copies)
    model.settle(changes, any_nan=any("dtype" in copy for copy in copies))


def copy_into_created(model, chance):
    name, source = any_array(model, chance)
    target = chance.choice([other for other in NAMES if other != name])
    values = random_values(chance, source.values.dtype.name, [2, *source.values.shape])
    create = {target: json_array(chance, values) | model.daemon.placement}
    copy = {"from": name, "to": target, "to_ops": [{"op": "slice", "index": "1"}]}
    model.daemon.copy({"create": create, "copies": [copy]}).json()
    values[1] = source.values
    model.settle({target: values}, any_nan=True)


def delete(model, chance):
    name, _ = any_array(model, chance)
    if len(model.arrays) > 1:
        model.daemon.request("DELETE", array_path(name)).expect(204)
        del model.arrays[name]
        model.settle({})


UPLOADS = [upload_json, upload_npy, upload_raw]
READS = [read_data, convert_unstored, extract_elements]
SHARING = [extract_view, extract_view, extract_view, reshape]
WRITES = [put_json, put_binary, insert, insert, copy_one, copy_one, copy_batch, copy_into_created]
STEPS = [*UPLOADS, *UPLOADS, *READS, *SHARING, *WRITES, insert_through_a_broadcast, delete]


def test_an_insert_into_another_name_sees_the_strides_of_its_source(daemon):
    daemon.create("wide", shape=[2, 2], strides=[10, 1], data=[[1, 2], [3, 4]]).json()
    second_row = [{"op": "coalesce"}, {"op": "slice", "index": "1"}]  # the rows do not merge
    daemon.post("wide", "insert", ops=second_row, value=0, into="result").json()
    assert daemon.fetch("result").tolist() == [[1, 2], [0, 0]]
    assert daemon.fetch("wide").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("_round", rounds(10, 200))
def test_chain(engine, chance, _round):
    model = Model(engine)
    chance.choice(UPLOADS)(model, chance)
    for step in chance.choices(STEPS, k=150):
        step(model, chance)
