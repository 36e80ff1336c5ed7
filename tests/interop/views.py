"""Random view operations. Each returns its wire form and what NumPy makes of it."""

import math

import numpy as np
from numpy.lib.array_utils import byte_bounds

MOST_RANK = 6
MOST_ELEMENTS = 4000


def strided(start, shape, strides):
    """A view from the first element of `start`, with strides in elements."""
    steps = [stride * start.itemsize for stride in strides]
    return np.lib.stride_tricks.as_strided(start, shape, steps)


def strides_of(array):
    return [stride // array.itemsize for stride in array.strides]


def dense_strides(shape, order="C"):
    sizes = [max(size, 1) for size in shape]
    inner = (sizes[axis + 1 :] if order == "C" else sizes[:axis] for axis in range(len(shape)))
    return list(map(math.prod, inner))


def reach(shape, strides):
    """The lowest and the highest address, relative to the first element's."""
    ends = [max(size - 1, 0) * stride for size, stride in zip(shape, strides, strict=True)]
    return sum(end for end in ends if end < 0), sum(end for end in ends if end > 0)


def addresses(shape, strides, offset):
    """An array with this layout, in which each element is its own address."""
    low, high = reach(shape, strides)
    return strided(np.arange(offset + low, offset + high + 1)[-low:], shape, strides)


def is_injective(array):
    return np.unique(array).size == array.size


def distinct_strides(chance, shape):
    """Strides that repeat no address: axes in any order and direction, with or without gaps."""
    strides, step = [0] * len(shape), chance.choice([1, 1, 1, 2])
    for axis in chance.permutation(len(shape)):
        strides[axis] = step * chance.choice([1, 1, -1])
        step = step * max(shape[axis], 1) + chance.choice([0, 0, 0, 1, 3])
    return strides


def any_strides(chance, shape):
    if chance.one_in(3):
        return [chance.randint(-6, 6) for _ in shape]
    return distinct_strides(chance, shape)


def either_end(chance, axis, rank):
    return axis - rank if chance.one_in(3) else axis


def transpose(chance, array):
    if chance.one_in(4):
        return {"op": "transpose"}, array.T
    axes = [either_end(chance, axis, array.ndim) for axis in chance.permutation(array.ndim)]
    return {"op": "transpose", "axes": axes}, array.transpose(axes)


def flip(chance, array):
    if array.ndim == 0:
        return None
    axis = chance.randrange(-array.ndim, array.ndim)
    return {"op": "flip", "axis": axis}, np.flip(array, axis)


def unsqueeze(chance, array):
    axis = chance.randint(0, array.ndim)
    op = chance.choice(["unsqueeze", "newaxis"])
    result = array[(slice(None),) * axis + (None, ...)]
    return {"op": op, "axis": either_end(chance, axis, result.ndim)}, result


def squeeze(chance, array):
    if 1 not in array.shape or chance.one_in(3):
        return {"op": "squeeze"}, array.squeeze()
    axis = chance.choice([axis for axis, size in enumerate(array.shape) if size == 1])
    return {"op": "squeeze", "axis": either_end(chance, axis, array.ndim)}, array.squeeze(axis)


def regroup(chance, shape):
    """Another shape of as many elements, by splits and merges. It may have a -1."""
    sizes = []
    for size in shape:
        first = chance.choice([part for part in range(1, 9) if size % part == 0])
        for part in [first, size // first] if chance.one_in(2) else [size]:
            sizes.append(part * sizes.pop() if sizes and chance.one_in(3) else part)
    if chance.one_in(5):
        chance.shuffle(sizes)
    if chance.one_in(5):
        sizes.insert(chance.randint(0, len(sizes)), 1)
    if sizes and 0 not in sizes and chance.one_in(3):
        sizes[chance.randrange(len(sizes))] = -1
    return sizes


def view_as(array, shape):
    try:
        return array.reshape(shape, copy=False)
    except ValueError:
        return None


def reshape(chance, array):
    shape = regroup(chance, array.shape)
    result = view_as(array, shape)
    return None if result is None else ({"op": "reshape", "shape": shape}, result)


def copying_reshape(chance, array):
    shape = regroup(chance, array.shape)
    return {"op": "reshape", "shape": shape}, array.reshape(shape)


def broadcast(chance, array):
    """np.broadcast_to would also zero the stride of an axis that stays at size 1."""
    shape = [chance.randint(1, 3) for _ in range(chance.randint(0, 1))]
    strides = [0] * len(shape)
    for size, stride in zip(array.shape, strides_of(array), strict=True):
        shape.append(chance.choice([0, 1, 1, 2, 3, 3, 4, 4]) if size == 1 else size)
        strides.append(stride if shape[-1] == size else 0)
    return {"op": "broadcast", "shape": shape}, strided(array, shape, strides)


def box(chance, array, shape):
    """A subview of the given shape, anywhere in the array and with any steps that fit."""
    origin, steps, index = [], [], []
    for size, room in zip(shape, array.shape, strict=True):
        step = chance.choice([step for step in (1, 1, 2, 3) if (size - 1) * step < room])
        extent = max((size - 1) * step + 1, 0)
        origin.append(chance.randint(0, room - extent))
        steps.append(step)
        index.append(slice(origin[-1], origin[-1] + extent, step))
    op = {"op": "subview", "origin": origin, "shape": shape}
    return op | ({"steps": steps} if set(steps) - {1} else {}), array[*index, ...]


def subview(chance, array):
    return box(chance, array, [chance.randint((size + 2) // 3, size) for size in array.shape])


def random_slice(chance, size):
    """Bounds may be negative or out of range. Most of the empty results are drawn again."""
    while True:
        bounds = [None if chance.one_in(2) else chance.randint(-size - 2, size + 2) for _ in "ab"]
        item = slice(*bounds, chance.choice([None, None, 1, 2, 3, -1, -1, -2]))
        if range(size)[item] or chance.one_in(12):
            return item


def index_text(item):
    if not isinstance(item, slice):
        return "..." if item is ... else str(item)
    fields = [item.start, item.stop] + ([] if item.step is None else [item.step])
    return ":".join("" if field is None else str(field) for field in fields)


def basic_slice(chance, array):
    items = [
        chance.randrange(-size, size) if size and chance.one_in(5) else random_slice(chance, size)
        for size in array.shape
    ]
    if not items or chance.one_in(3):
        start = chance.randint(0, len(items))
        items[start : chance.randint(start, len(items))] = [...]
    elif chance.one_in(3):
        del items[chance.randint(1, len(items)) :]
    if chance.one_in(5):
        items.insert(chance.randint(0, len(items)), None)
    text = chance.choice([",", ", "]).join(map(index_text, items))
    # Without an ellipsis, NumPy would give a scalar for rank 0.
    return {"op": "slice", "index": text}, array[tuple(items if ... in items else [*items, ...])]


def as_strided(chance, array):
    if array.size == 0:
        return None
    shape = [chance.randint(1, 4) for _ in range(chance.randint(0, 3))]
    strides = [chance.randint(-4, 4) for _ in shape]
    (lowest, highest), (low, high) = reach(array.shape, strides_of(array)), reach(shape, strides)
    if high - low > highest - lowest:
        return None
    offset = chance.randint(lowest - low, highest - high)
    op = {"op": "as_strided", "shape": shape, "strides": strides, "offset": offset}
    return op, strided(strided(array, [2], [offset])[1:], shape, strides)


def gapless_as_strided(chance, array):
    low, high = byte_bounds(array)
    is_gapless = high - low == array.nbytes and is_injective(array)
    return as_strided(chance, array) if is_gapless else None


def coalesce(_, array):
    if array.size == 0:
        return None
    shape = []
    for axis, size in enumerate(array.shape):
        merged = [*shape[:-1], -1, *array.shape[axis + 1 :]]
        if shape and view_as(array, merged) is not None:
            shape[-1] *= size
        elif size != 1:
            shape.append(size)
    return {"op": "coalesce"}, array.reshape(shape, copy=False)


# What these select does not depend on how the source is stored, and they repeat no element.
SELECTING = [transpose, flip, unsqueeze, squeeze, subview, basic_slice, basic_slice]
WRITABLE = [*SELECTING, reshape, coalesce]
READABLE = [*WRITABLE, broadcast, copying_reshape, gapless_as_strided]
ON_LAYOUTS = [*WRITABLE, reshape, reshape, broadcast, as_strided]


def random_chain(chance, array, operations, longest=4):
    ops = []
    for _ in range(chance.randint(0, longest)):
        step = chance.choice(operations)(chance, array)
        if step and step[1].ndim <= MOST_RANK and step[1].size <= max(array.size, MOST_ELEMENTS):
            ops.append(step[0])
            array = step[1]
    return ops, array
