"""What the daemon's arrays must hold, kept in NumPy."""

from dataclasses import dataclass

import numpy as np

import views
from elements import assert_same


@dataclass(frozen=True)
class Array:
    values: np.ndarray
    description: dict

    def positions(self):
        """Each element's row-major position, laid out as the daemon says that the array is.

        A view of this selects the positions that the same view of the array selects, and NumPy
        finds a reshape to be a view just where the daemon must.
        """
        shape = self.values.shape
        positions = views.addresses(shape, self.description["strides"], 0)
        positions[...] = np.arange(self.values.size).reshape(shape)
        return positions

    def writable(self):
        """The positions to write to, and the operations that may choose among them."""
        positions = self.positions()
        if views.is_injective(positions):
            return positions, views.WRITABLE
        return np.arange(positions.size).reshape(positions.shape), views.SELECTING

    def take(self, positions):
        return self.values.reshape(-1)[positions.reshape(-1)].reshape(positions.shape)


def assigned(values, positions, written):
    """A copy of `values` with `written` broadcast to the positions. The last write wins."""
    result = values.flatten()
    result[positions.reshape(-1)] = np.broadcast_to(written, positions.shape).reshape(-1)
    return result.reshape(values.shape)


class Model:
    def __init__(self, daemon):
        self.daemon = daemon
        self.arrays = {}

    def settle(self, changes, *, any_nan=False):
        """Checks that the daemon made these changes and no other, and then takes them on."""
        for name in self.arrays.keys() - changes.keys():
            assert self.daemon.describe(name) == self.arrays[name].description
            assert_same(self.daemon.fetch(name), self.arrays[name].values)
        for name, expected in changes.items():
            array = Array(self.daemon.fetch(name), self.daemon.describe(name))
            assert_same(array.values, expected, any_nan=any_nan)
            self._check_description(name, array)
            self.arrays[name] = array

    def _check_description(self, name, array):
        values, description = array.values, array.description
        facts = {"dtype": values.dtype.name, "shape": list(values.shape), "bytes": values.nbytes}
        assert description == description | facts | {"name": name}
        assert description["device"] in (self.daemon.devices or ["cpu"])
        before = self.arrays.get(name)
        if before and before.values.tobytes() != values.tobytes():
            assert description["version"] != before.description["version"]
