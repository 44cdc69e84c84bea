"""Workloads with awkward layouts, small integers and solver loops, in the form of workloads.py.

science.lua holds Neap's side under the same names.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from workloads import Array, Library, normal

SHIFTS = [slice(0, -2), slice(1, -1), slice(2, None)]
ALL, INNER, HEAD, TAIL = slice(None), SHIFTS[1], slice(0, -1), slice(1, None)


def cast(xp: Library, x: Array, dtype: str) -> Array:
    return x.to(getattr(xp, dtype)) if xp.__name__ == "torch" else x.astype(dtype)


def assign(x: Array, place: Any, values: Array) -> Array:
    if hasattr(x, "at"):
        return x.at[place].set(values)
    x[place] = values
    return x


def repeat(xp: Library, count: int, step: Any, state: Any) -> Any:
    """A loop as each peer writes it best: JAX's is compiled once, and not unrolled."""
    if xp.__name__ == "jax.numpy":
        from jax import lax

        return lax.fori_loop(0, count, step, state)
    for i in range(count):
        state = step(i, state)
    return state


class reflect:
    """Reflects 2M rays in as many planes: rows of 3."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 1 << 21, 3), normal(rng, 1 << 21, 3)]

    @staticmethod
    def array(xp: Library, rays: Array, normals: Array) -> Array:
        unit = normals / xp.sqrt(xp.sum(normals * normals, axis=-1, keepdims=True))
        return rays - 2 * xp.sum(rays * unit, axis=-1, keepdims=True) * unit


class symmetrise:
    """The scaled symmetric part of 3000 x 3000: a transposed read."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 3000, 3000), normal(rng, 3000)]

    @staticmethod
    def array(xp: Library, a: Array, scale: Array) -> Array:
        return (a + a.T) * 0.5 * scale[:, None] * scale


class batch_norm:
    """Batch norm and ReLU of 32 x 56 x 56 x 128, channels last: sums over outer axes."""

    passes = 2

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 32, 56, 56, 128), normal(rng, 128), normal(rng, 128)]

    @staticmethod
    def array(xp: Library, x: Array, gain: Array, bias: Array) -> Array:
        d = x - xp.mean(x, axis=(0, 1, 2))
        return xp.clip(d / xp.sqrt(xp.mean(d * d, axis=(0, 1, 2)) + 1e-5) * gain + bias, 0, None)


class sobel:
    """Edges of a 4096 x 4096 uint8 image, in int16."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.integers(0, 64, (4096, 4096), "uint8")]

    @staticmethod
    def array(xp: Library, image: Array) -> Array:
        wide = cast(xp, image, "int16")
        at = [[wide[row, column] for column in SHIFTS] for row in SHIFTS]
        across = at[0][2] + 2 * at[1][2] + at[2][2] - at[0][0] - 2 * at[1][0] - at[2][0]
        down = at[2][0] + 2 * at[2][1] + at[2][2] - at[0][0] - 2 * at[0][1] - at[0][2]
        return cast(xp, xp.clip(xp.abs(across) + xp.abs(down), 0, 255), "uint8")


class life:
    """20 generations of Life on 2048 x 2048 booleans."""

    passes = 20

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.random((2048, 2048)) < 0.3]

    @staticmethod
    def array(xp: Library, cells: Array) -> Array:
        def step(_: int, cells: Array) -> Array:
            alive = cast(xp, cells, "uint8")
            around = sum(alive[row, column] for row in SHIFTS for column in SHIFTS)
            born = (around == 3) | (cells[INNER, INNER] & (around == 4))
            return assign(cells, (INNER, INNER), born)

        return repeat(xp, 20, step, cells | cells)


class fdtd:
    """20 steps of Maxwell's equations on 1000 x 1200 in float64: three slice updates a step."""

    passes = 20

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.random((1000, 1200)) for _ in range(3)]

    @staticmethod
    def array(xp: Library, *fields: Array) -> Array:
        def step(_: int, fields: Array) -> Array:
            ex, ey, hz = fields
            ey = assign(ey, TAIL, ey[TAIL] - 0.5 * (hz[TAIL] - hz[HEAD]))
            ex = assign(ex, (ALL, TAIL), ex[:, TAIL] - 0.5 * (hz[:, TAIL] - hz[:, HEAD]))
            curl = ex[HEAD, TAIL] - ex[HEAD, HEAD] + ey[TAIL, HEAD] - ey[HEAD, HEAD]
            return ex, ey, assign(hz, (HEAD, HEAD), hz[HEAD, HEAD] - 0.7 * curl)

        return repeat(xp, 20, step, tuple(field * 1 for field in fields))


class solve:
    """30 conjugate-gradient steps on a dense float64 system of 2500."""

    passes = 30

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        noise = rng.standard_normal((2500, 2500))
        return [noise + noise.T + 160 * np.eye(2500), rng.standard_normal(2500)]

    @staticmethod
    def array(xp: Library, a: Array, b: Array) -> Array:
        def step(_: int, state: Array) -> Array:
            x, r, p, size = state
            q = a @ p
            length = size / xp.sum(p * q)
            x, r = x + length * p, r - length * q
            next_size = xp.sum(r * r)
            return x, r, r + next_size / size * p, next_size

        return repeat(xp, 30, step, (b * 0, b, b, xp.sum(b * b)))[0]


class shortest_paths:
    """Floyd and Warshall's method on 512 nodes, in int32: a row and a column for each step."""

    passes = 512

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.integers(1, 1000, (512, 512), "int32")]

    @staticmethod
    def array(xp: Library, d: Array) -> Array:
        return repeat(xp, len(d), lambda k, d: xp.minimum(d, d[:, k][:, None] + d[k]), d)


WORKLOADS: dict[str, Any] = {name: w for name, w in globals().items() if hasattr(w, "inputs")}
