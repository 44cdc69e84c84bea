"""Random expressions that draw from np.random, each from a generator with a seed of its own.

The meanings follow lua/lib/random*.lua, since what is in doubt is how the VM runs those.
"""

import math

import numpy as np

from harness.dtypes import SIGNED, UNSIGNED
from programs.author import Author
from programs.tree import Call, Node
from programs.values import Value, require, rounded

ROTATIONS = [13, 15, 26, 6, 17, 29, 16, 24]

# Meanings.


def mix(seed: int, n: int) -> int:
    """Word n of SplitMix64."""
    word = (seed + n * 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def words(seed: int, shape: tuple, which: int = 1) -> np.ndarray:
    """Of a generator's first draw: Threefry-2x32 of each element's position."""
    upper, lower = divmod(mix(mix(mix(seed, 1), 1), which), 2**32)
    keys = [lower, upper, lower ^ upper ^ 0x1BD11BDA]
    low = np.arange(math.prod(shape), dtype="uint32") + keys[0]
    high = np.full_like(low, keys[1])
    for i in range(20):
        low += high
        high = (high << ROTATIONS[i % 8] | high >> 32 - ROTATIONS[i % 8]) ^ low
        if i % 4 == 3:
            turn = i // 4 + 1
            low += keys[turn % 3]
            high += (keys[(turn + 1) % 3] + turn) % 2**32
    return (high.astype("uint64") << 32 | low).reshape(shape)


def uniform(seed: int, shape: tuple, dtype: str) -> Value:
    dtype = np.dtype(dtype.strip('"'))
    bits = np.finfo(dtype).nmant + 1
    return Value(np.asarray((words(seed, shape) >> 64 - bits) / 2.0**bits, dtype))


def normal(seed: int, shape: tuple, dtype: str) -> Value:
    dtype, radii = np.dtype(dtype.strip('"')), words(seed, shape)
    if dtype == "float32":
        radii, turns = radii >> 32, radii.astype("int32")
    else:
        turns = words(seed, radii.shape, 2).astype("int64")
    scale = 2.0 ** (-8 * dtype.itemsize)
    unit = ((radii.astype(dtype) + 0.5) * scale).astype("float64")
    angle = (turns.astype(dtype) * (2 * math.pi * scale)).astype("float64")
    return rounded(np.asarray(np.sqrt(-2 * np.log(unit)) * np.cos(angle), dtype), 0, 8)


def integers(seed: int, low: int, high: int, shape: tuple, dtype: str) -> Value:
    bits, span = words(seed, shape), high - low + 1
    offsets = (bits >> 32) * span + ((bits & 2**32 - 1) * span >> 32) >> 32
    return Value(np.asarray(offsets + low, dtype.strip('"')))


def permutation(seed: int, a: Value) -> Value:
    require(a.array.ndim)
    return Value(a.array[np.argsort(words(seed, a.array.shape[:1]), kind="stable")], a.error)


# Expressions.


def draw(g: Author, a: Node) -> Call:
    """Most take only the shape of `a`."""

    def from_generator(template, meaning, *parts):
        return Call("np.random.generator(%s):" + template, meaning, (g.between(-9, 999), *parts))

    if g.chance(0.2):
        return from_generator("permutation(%s)", permutation, a)
    if g.chance(0.35):
        dtypes = [f'"{name}"' for name in g.dtypes if name in SIGNED + UNSIGNED] or ['"int64"']
        parts = g.between(0, 3), g.between(3, 100), shape_of(a), g.one_of(dtypes)
        return from_generator("integers(%s, %s, %s, { dtype = %s })", integers, *parts)
    meaning = g.choose([uniform, uniform, normal])
    dtypes = [f'"{name}"' for name in g.dtypes if name in ("float32", "float64")] or ['"float32"']
    template = meaning.__name__ + "(%s, { dtype = %s })"
    return from_generator(template, meaning, shape_of(a), g.one_of(dtypes))


def shape_of(a: Node) -> Call:
    return Call("%s.shape", lambda x: x.array.shape, (a,))
