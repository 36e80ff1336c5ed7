"""The element types, sample values, and what a conversion must give."""

import functools

import ml_dtypes
import numpy as np

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
ML_FLOATS = ["float8_e4m3fn", "float8_e5m2", "bfloat16"]  # NumPy lacks these, and so does .npy
FLOATS = [*ML_FLOATS, "float16", "float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
DTYPES = {name: np.dtype(name) for name in ["bool", *INTEGERS, *FLOATS, *COMPLEXES]}

quietly = np.errstate(all="ignore")


def targets_of(name):
    return COMPLEXES if name in COMPLEXES else list(DTYPES)


def sources_of(name):
    return [source for source in DTYPES if name in targets_of(source)]


def parts(values):
    """The real numbers in an array, in a row."""
    flat = np.ascontiguousarray(values).reshape(-1)
    return flat.view(flat.real.dtype) if values.dtype.kind == "c" else flat


def bits(values):
    flat = parts(values)
    return flat.view(f"u{flat.itemsize}")


def round_to_odd(values):
    """As float64, but such that rounding again to a narrow float is like rounding once."""
    if values.dtype.name not in ("int64", "uint64"):
        return values.astype(np.float64)
    magnitude = np.abs(values).astype(np.uint64)
    odd = np.where(magnitude & 2047, (magnitude >> 11 | 1) << 11, magnitude)
    return np.copysign(np.where(magnitude >> 53, odd, magnitude).astype(np.float64), values)


def to_ml_float(values, dtype):
    """Rounds by arithmetic, because ml_dtypes can round twice and does not saturate."""
    info, wide = ml_dtypes.finfo(dtype), round_to_odd(values)
    last_place = np.maximum(np.frexp(wide)[1] - 1, info.minexp) - info.nmant
    rounded = np.ldexp(np.rint(np.ldexp(wide, -last_place)), last_place)
    overflow = float(info.max) if dtype.name == "float8_e4m3fn" else np.inf
    is_past = np.abs(rounded) > float(info.max)
    return np.where(is_past, np.copysign(overflow, wide), rounded).astype(dtype)


def to_integer(values, dtype):
    info = np.iinfo(dtype)
    if values.dtype.name in INTEGERS:
        own = np.iinfo(values.dtype)
        return np.clip(values, max(info.min, own.min), min(info.max, own.max)).astype(dtype)
    wide = np.nan_to_num(values.astype(np.float64))
    is_past = wide >= float(info.max + 1)
    inside = np.where(is_past, 0, np.maximum(wide, info.min)).astype(dtype)
    return np.where(is_past, dtype.type(info.max), inside)


@quietly
def convert(values, name):
    dtype = DTYPES[name]
    if values.dtype == dtype:
        return values.copy()
    flat = values.reshape(-1)
    if flat.dtype.name in ML_FLOATS:
        flat = flat.astype(np.float32)
    rule = to_ml_float if name in ML_FLOATS else to_integer if name in INTEGERS else np.astype
    return rule(flat, dtype).reshape(values.shape)


def float_boundaries():
    """Doubles on and beside the points where a conversion changes its result."""
    points = [0.0, np.inf, np.nan, *(2.0**power for power in range(65))]
    points += [2.0**power + step for power in (0, 7, 8, 15, 16, 31, 32) for step in (-1, -0.5)]
    for name in FLOATS[:-1]:
        info = ml_dtypes.finfo(DTYPES[name])
        half = float(info.eps) / 2
        points += [float(info.smallest_subnormal) * factor for factor in (0.5, 1, 1.5, 2.5)]
        points += [float(info.max), float(info.max) + half * 2.0 ** (info.maxexp - 1)]
        points += [1 + half, 1 + 3 * half, float(info.smallest_normal) * (1 - half)]
    points = np.array(points)
    points = np.concatenate([points, np.nextafter(points, 0), np.nextafter(points, np.inf)])
    return np.concatenate([points, -points])


def integer_boundaries(name):
    """Powers of two and the midpoints of each float format, with their neighbours."""
    info = np.iinfo(name)
    points = {2**power + (2**power >> tie) for power in range(65) for tie in (4, 8, 11, 24, 53, 99)}
    near = {sign * (point + step) for point in points for step in (-1, 0, 1) for sign in (1, -1)}
    return np.array(sorted(value for value in near if info.min <= value <= info.max), name)


@functools.cache
@quietly
def samples(name):
    """Boundary values, everyday values and arbitrary bits, NaN payloads among them."""
    generator = np.random.default_rng(list(name.encode()))
    if name == "bool":
        return np.array([False, True])
    if name in COMPLEXES:
        part = samples(np.finfo(name).dtype.name)
        return np.stack([part, generator.permutation(part)], axis=1).view(name).reshape(-1)
    edges = integer_boundaries(name) if name in INTEGERS else convert(float_boundaries(), name)
    everyday = convert(generator.normal(0, 60, 1024), name)
    arbitrary = np.frombuffer(generator.bytes(1024 * DTYPES[name].itemsize), name)
    return np.concatenate([edges, everyday, arbitrary])


def random_values(chance, name, shape):
    pool = samples(name)
    return pool[chance.numpy.integers(len(pool), size=int(np.prod(shape)))].reshape(shape)


@quietly
def assert_same(actual, expected, *, any_nan=False):
    """Bit for bit. JSON and conversions promise no NaN's payload or sign: pass `any_nan`."""
    assert (actual.dtype.name, actual.shape) == (expected.dtype.name, expected.shape)
    wrong = np.flatnonzero(bits(actual) != bits(expected))
    if any_nan and wrong.size:
        wrong = wrong[~(np.isnan(parts(actual)[wrong]) & np.isnan(parts(expected)[wrong]))]
    assert wrong.size == 0, (
        f"{wrong.size} of {actual.dtype}{list(actual.shape)} differ, from {wrong[:5]} on: "
        f"got {parts(actual)[wrong[:5]]}, not {parts(expected)[wrong[:5]]}"
    )
