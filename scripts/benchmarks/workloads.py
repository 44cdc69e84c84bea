"""The peers' side of each workload; workloads.lua holds Neap's side under the same names.

A workload is a class. `inputs` makes its data and `array` computes it with NumPy-style
calls on `xp` (numpy, jax.numpy or torch). A `numpy`, `jax` or `torch` method replaces
`array` where that peer has a better idiom, so every peer competes at its best.
"""

import math
from collections.abc import Callable
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.random import Generator

# The peers share no types: an array, or a tuple of them, and the module that it belongs to.
Array = Any
Library = Any

F32 = np.float32


def erf(xp: Library, x: Array) -> Array:
    if xp is np:
        from scipy.special import erf as f
    elif xp.__name__ == "torch":
        f = xp.erf
    else:
        import jax.scipy.special

        f = jax.scipy.special.erf
    return f(x)


def softmax_rows(xp: Library, x: Array) -> Array:
    e = xp.exp(x - xp.amax(x, axis=-1, keepdims=True))
    return e / xp.sum(e, axis=-1, keepdims=True)


def normal(rng: Generator, *shape: int, scale: float = 1.0) -> Array:
    return (rng.standard_normal(shape) * scale).astype(F32)


class chain:
    """Five arithmetic operations over 16M floats: bound by memory."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.random(1 << 24, F32) for _ in range(4)]

    @staticmethod
    def array(xp: Library, a: Array, b: Array, c: Array, d: Array) -> Array:
        return 2.5 * a + b * c - d / 3


class black_scholes:
    """Call and put prices of 4M options: bound by exp, log and erf."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        ranges = (5, 30), (1, 100), (0.25, 10)
        return [rng.uniform(low, high, 1 << 22).astype(F32) for low, high in ranges]

    @staticmethod
    def array(xp: Library, s: Array, k: Array, t: Array) -> Array:
        rate, vol = 0.02, 0.3
        spread = vol * xp.sqrt(t)
        d1 = (xp.log(s / k) + (rate + 0.5 * vol * vol) * t) / spread
        n1, n2 = (0.5 * (1 + erf(xp, d * math.sqrt(0.5))) for d in (d1, d1 - spread))
        strike = k * xp.exp(-rate * t)
        call = s * n1 - strike * n2
        return call, call - s + strike


class softmax:
    """Row softmax of 8192 x 1024: two reductions and a map in one pass."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 8192, 1024)]

    @staticmethod
    def array(xp: Library, x: Array) -> Array:
        return softmax_rows(xp, x)

    @staticmethod
    def torch(torch: Library, x: Array) -> Array:
        return torch.softmax(x, -1)


class norm_gelu:
    """Residual add, layer norm and tanh GELU over 8192 x 768."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 8192, 768), normal(rng, 8192, 768), normal(rng, 768), normal(rng, 768)]

    @staticmethod
    def array(xp: Library, x: Array, r: Array, g: Array, b: Array) -> Array:
        x = x + r
        d = x - xp.mean(x, axis=-1, keepdims=True)
        y = d / xp.sqrt(xp.mean(d * d, axis=-1, keepdims=True) + 1e-5) * g + b
        return 0.5 * y * (1 + xp.tanh(0.7978845608 * (y + 0.044715 * y * y * y)))

    @staticmethod
    def torch(torch: Library, x: Array, r: Array, g: Array, b: Array) -> Array:
        f = torch.nn.functional
        return f.gelu(f.layer_norm(x + r, (768,), g, b), approximate="tanh")


class column_stats:
    """Standardise the columns of a 1M x 12 float64 table: narrow rows, outer-axis sums."""

    passes = 2

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.normal(100, 15, (1_000_000, 12))]

    @staticmethod
    def array(xp: Library, x: Array) -> Array:
        d = x - xp.mean(x, axis=0)
        return d / xp.sqrt(xp.mean(d * d, axis=0))


class jacobi:
    """20 five-point sweeps of a 1500 x 1500 float64 grid, by slice assignment."""

    passes = 20

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.random((1500, 1500))]

    @staticmethod
    def inner(u: Array) -> Array:
        return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])

    @staticmethod
    def array(xp: Library, u: Array) -> Array:
        u = u * 1
        for _ in range(20):
            u[1:-1, 1:-1] = jacobi.inner(u)
        return u

    @staticmethod
    def jax(jnp: Library, u: Array) -> Array:
        from jax import lax

        return lax.fori_loop(0, 20, lambda _, u: u.at[1:-1, 1:-1].set(jacobi.inner(u)), u)


class nbody:
    """Accelerations of 4096 bodies: an N x N broadcast that need never be stored."""

    flops = 18 * 4096**2

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 4096) for _ in range(3)] + [rng.random(4096, F32)]

    @staticmethod
    def array(xp: Library, x: Array, y: Array, z: Array, m: Array) -> Array:
        dx, dy, dz = (p[None, :] - p[:, None] for p in (x, y, z))
        r2 = dx * dx + dy * dy + dz * dz + 0.01
        w = m / (r2 * xp.sqrt(r2))
        return tuple(xp.sum(d * w, axis=1) for d in (dx, dy, dz))


class nearest:
    """Distance from each of 100,000 points to the nearest of 64 centres in 16 dimensions."""

    flops = 3 * 100_000 * 64 * 16

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 100_000, 16), normal(rng, 64, 16)]

    @staticmethod
    def array(xp: Library, p: Array, c: Array) -> Array:
        d = p[:, None, :] - c[None, :, :]
        return xp.amin(xp.sum(d * d, axis=2), axis=1)


class logistic_map:
    """40 steps of a damped map over 1M floats: a long chain that stays in registers."""

    flops = 3 * 40 << 20

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [
            rng.uniform(0.1, 0.9, 1 << 20).astype(F32),
            rng.uniform(2, 2.9, 1 << 20).astype(F32),
        ]

    @staticmethod
    def array(xp: Library, x: Array, r: Array) -> Array:
        for _ in range(40):
            x = r * x * (1 - x)
        return x


class hash_grid:
    """Multiresolution hash encoding of 131,072 points: uint32 hashing, gathers, blending."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        scales = np.floor(16 * 1.38 ** np.arange(16)).astype(F32)
        points = [(rng.integers(0, 4096, 1 << 17) / 4096).astype(F32) for _ in range(3)]
        return [*points, scales, normal(rng, 16 << 16, 2)]

    @staticmethod
    def array(xp: Library, x: Array, y: Array, z: Array, scales: Array, table: Array) -> Array:
        const: Callable[[int], Array]
        if xp.__name__ == "torch":  # torch has no uint32 arithmetic
            whole, const = methodcaller("long"), int
            base = xp.arange(16, device=x.device) << 16
        else:
            whole, const = methodcaller("astype", "uint32"), np.uint32
            base = xp.arange(16, dtype="uint32") << 16
        scaled = [p[:, None] * scales for p in (x, y, z)]
        cell = [xp.floor(s) for s in scaled]
        out = 0
        for corner in range(8):
            key: Array = 0
            weight: Array = 1
            for axis, prime in enumerate((1, 2654435761, 805459861)):
                bit, frac = corner >> axis & 1, scaled[axis] - cell[axis]
                key = key ^ (whole(cell[axis]) + bit) * const(prime)
                weight = weight * (frac if bit else 1 - frac)
            out = out + table[base + (key & 0xFFFF)] * weight[:, :, None]
        return out


class ragged_mean:
    """The mean of tanh over each of 10,000 sequences of 1 to 39 rows, 96 wide."""

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        lengths = rng.integers(1, 40, 10_000)
        return [normal(rng, int(lengths.sum()), 96), lengths]

    @staticmethod
    def numpy(xp: Library, rows: Array, lengths: Array) -> Array:
        sums = xp.add.reduceat(xp.tanh(rows), lengths.cumsum() - lengths)
        return sums / lengths.astype(rows.dtype)[:, None]

    @staticmethod
    def jax(jnp: Library, rows: Array, lengths: Array) -> Array:
        from jax.ops import segment_sum

        owners = jnp.repeat(jnp.arange(len(lengths)), lengths, total_repeat_length=len(rows))
        sums = segment_sum(jnp.tanh(rows), owners, len(lengths), indices_are_sorted=True)
        return sums / lengths.astype(rows.dtype)[:, None]

    @staticmethod
    def torch(torch: Library, rows: Array, lengths: Array) -> Array:
        bag = torch.nn.functional.embedding_bag
        return bag(torch.arange(len(rows)), rows.tanh(), lengths.cumsum(0) - lengths, mode="mean")


class mlp:
    """Two dense layers, 256 x 768 x 3072 x 768, with bias, ReLU and a residual."""

    flops = 4 * 256 * 768 * 3072

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        w1, w2 = normal(rng, 768, 3072, scale=0.03), normal(rng, 3072, 768, scale=0.02)
        return [normal(rng, 256, 768), w1, normal(rng, 3072), w2, normal(rng, 768)]

    @staticmethod
    def array(xp: Library, x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
        return x + xp.clip(x @ w1 + b1, 0, None) @ w2 + b2

    @staticmethod
    def torch(torch: Library, x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
        return x + torch.addmm(b2, torch.relu(torch.addmm(b1, x, w1)), w2)


class attention:
    """12 heads of 512 x 64 attention."""

    flops = 4 * 12 * 512 * 512 * 64

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [normal(rng, 12, 512, 64) for _ in range(3)]

    @staticmethod
    def array(xp: Library, q: Array, k: Array, v: Array) -> Array:
        return softmax_rows(xp, q @ xp.swapaxes(k, 1, 2) * 0.125) @ v

    @staticmethod
    def torch(torch: Library, q: Array, k: Array, v: Array) -> Array:
        return torch.nn.functional.scaled_dot_product_attention(q[None], k[None], v[None])[0]


class small_steps:
    """2,000 oscillator steps on 16 floats, each read back: the cost of dispatch alone."""

    host_loop = True

    @staticmethod
    def inputs(rng: Generator) -> list[Array]:
        return [rng.random(16), rng.random(16)]

    @staticmethod
    def step(xp: Library, x: Array, v: Array) -> Array:
        v = v - 0.01 * x
        x = x + 0.01 * v
        return x, v, xp.sum(x * x + v * v)

    @staticmethod
    def loop(step: Callable[..., Array], x: Array, v: Array) -> Array:
        for _ in range(2000):
            x, v, energy = step(x, v)
            float(energy)
        return x, v


WORKLOADS: dict[str, Any] = {name: w for name, w in globals().items() if hasattr(w, "inputs")}
