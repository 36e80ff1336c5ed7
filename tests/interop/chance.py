"""Seeded choices. TEST_SEED and TEST_FULL work as they do for the C tests."""

import os
import random

import numpy as np


def rounds(quick, full):
    return range(full if "TEST_FULL" in os.environ else quick)


class Chance(random.Random):
    def __init__(self, label):
        super().__init__(f"{os.environ.get('TEST_SEED', '1')} {label}")
        self.numpy = np.random.default_rng(self.getrandbits(64))

    def one_in(self, count):
        return self.randrange(count) == 0

    def permutation(self, count):
        return self.sample(range(count), count)

    def shape(self):
        """Small, but at times wider than a vector, and at times empty."""
        shape = [self.choice([1, 2, 2, 3, 4, 5, 6]) for _ in range(self.choice([0, 1, 2, 2, 3, 4]))]
        if shape and self.one_in(4):
            shape[self.randrange(len(shape))] = self.choice([0, 16, 17, 33, 70])
        return shape

    def index(self, shape):
        return [self.randrange(size) for size in shape]
