"""np.linalg against NumPy. It runs only on the CPU, and so is not in conformance/."""

import numpy as np
import pytest

from harness.cases import Case
from harness.expected import Near
from harness.values import generator

MODES = ["--jit never --threads 1", "--jit never --threads 3"]
SQUARE = [(1, 1), (3, 3), (2, 3, 37, 37), (700, 2, 2), (260, 260), (0, 0), (2, 0, 0), (0, 3, 3)]
OBLONG = [(5, 1), (1, 5), (3, 40, 7), (2, 7, 40), (3, 0), (2, 0, 3)]


def random(*shape):
    return generator(shape, "linalg").standard_normal(shape)


def well_posed(*shape):
    a = random(*shape)
    return a / max(shape[-1], 1) ** 0.5 + 3 * np.eye(*shape[-2:])


def near(value, dtype="float64"):
    value = np.asarray(value, "float64")
    error = 1e-9 if dtype == "float64" else 4 * float(np.finfo(dtype).eps)
    return Near(value, np.dtype(dtype), np.full(value.shape, error * abs(value).max(initial=1e-3)))


def gives(call, wanted, dtype="float64", **inputs):
    wanted = wanted if isinstance(wanted, tuple) else (wanted,)
    code = f"for _, result in ipairs {{ np.linalg.{call} }} do emit(result) end"
    return Case(code, inputs, [near(value, dtype) for value in wanted], same_bits=False)


def test_square_matrices(check):
    def cases(shape):
        a = well_posed(*shape)
        vector, sides = random(shape[-1]), random(*shape[:-1], 4)
        definite = a @ a.mT + np.triu(random(*shape), 1)  # which has the upper triangle wrong
        yield gives("solve(a, b)", np.linalg.solve(a, vector), a=a, b=vector)
        yield gives("solve(a, b)", np.linalg.solve(a, sides), a=a, b=sides)
        yield gives("inv(a)", np.linalg.inv(a), a=a)
        yield gives("det(a)", np.linalg.det(random(*shape)), a=random(*shape))
        yield gives("cholesky(a)", np.linalg.cholesky(definite), a=definite)
        upper = np.linalg.cholesky(definite.mT, upper=True)
        yield gives("cholesky(a:swapaxes(-1, -2), { upper = true })", upper, a=definite)

    check([one for shape in SQUARE for one in cases(shape)], MODES)


def test_the_batches_of_a_solve_broadcast(check):
    pairs = [
        ((4, 4), (900, 4, 2)),
        ((5, 4, 4), (4, 2)),
        ((2, 1, 4, 4), (3, 4, 1)),
        ((2, 2), (2, 0)),
    ]
    operands = [(well_posed(*a), random(*b)) for a, b in pairs]
    check([gives("solve(a, b)", np.linalg.solve(a, b), a=a, b=b) for a, b in operands], MODES)


def test_qr(check):
    def cases(a):
        for mode in ["reduced", "complete", "r"]:
            yield gives(f"qr(a, '{mode}')", np.linalg.qr(a, mode), a=a)

    check([one for shape in SQUARE + OBLONG for one in cases(random(*shape))], MODES)


# The signs of vectors depend on the build of LAPACK, so these check what defines them.
GRAM = "local function gram(m) return m:swapaxes(-1, -2):matmul(m) end\n"


def identity(a, size):
    return near(np.broadcast_to(np.eye(size), (*a.shape[:-2], size, size)))


@pytest.mark.parametrize("full", [True, False])
def test_svd(check, full):
    def one(a):
        u, s, vh = np.linalg.svd(a, full_matrices=full)
        code = f"""local u, s, vh = np.linalg.svd(a, {{ full_matrices = {str(full).lower()} }})
        local k = {{ 1, s.shape[s.ndim] }}
        emit((u[{{ "...", k }}] * s:expand_dims(-2)):matmul(vh[{{ "...", k, {{}} }}]))
        emit(s) emit(np.linalg.svd(a, {{ compute_uv = false }}))
        emit(gram(u)) emit(gram(vh:swapaxes(-1, -2)))"""
        results = [near(a), near(s), near(s), identity(a, u.shape[-1]), identity(a, vh.shape[-2])]
        return Case(GRAM + code, {"a": a}, results, same_bits=False)

    check([one(random(*shape)) for shape in SQUARE + OBLONG], MODES)


def test_eigh(check):
    def one(a, side):
        w, v = np.linalg.eigh(a, side)
        code = f"""local w, v = np.linalg.eigh(a, "{side}")
        emit(w) emit(gram(v)) emit((v * w:expand_dims(-2)):matmul(v:swapaxes(-1, -2)))"""
        results = [near(w), identity(a, a.shape[-1]), near(v * w[..., None, :] @ v.mT)]
        return Case(GRAM + code, {"a": a}, results, same_bits=False)

    check([one(random(*shape), "LU"[i % 2]) for i, shape in enumerate(SQUARE)], MODES)


def test_lstsq(check):
    def one(a, b, rcond=None):
        x, _, rank, s = np.linalg.lstsq(a, b, rcond)
        residuals = np.atleast_1d(((a @ x - b) ** 2).sum(0))
        wanted = gives(f"lstsq(a, b, {{ rcond = {rcond or 'nil'} }})", (x, residuals, s), a=a, b=b)
        wanted.results.insert(2, np.asarray(rank, "int64"))
        return wanted

    matrices = [random(40, 7), random(3, 9), random(20, 2) @ random(2, 5), np.zeros((3, 2))]
    cases = [one(a, random(len(a), *sides)) for a in matrices for sides in [(), (3,)]]
    cases += [one(random(9, 6), random(9), 0.5), one(random(3, 0), random(3))]
    a, b = random(3, 8, 4), random(8)
    code = "emit((np.linalg.lstsq(a, b)))"
    check([*cases, Case(code, {"a": a, "b": b}, [near(np.linalg.pinv(a) @ b)], False)], MODES)


def test_norms_of_singular_values(check):
    a = random(4, 3, 5)
    cases = [
        gives(f"norm(a, {order!r}, {{ 3, 1 }})", np.linalg.norm(a, order, (2, 0)), a=a)
        for order in [2, -2, "nuc"]
    ]
    check(cases, MODES)


def test_dtypes(check):
    a = np.array([[4, 1], [2, 3]])
    kept = {"float16": "float16", "float32": "float32", "int8": "float64", "uint64": "float64"}
    cases = [gives("inv(a)", np.linalg.inv(a), kept[name], a=a.astype(name)) for name in kept]
    weak = gives("solve(a, { 1, 2 })", np.linalg.solve(a, [1, 2]), "float32", a=a.astype("float32"))
    check([*cases, weak], MODES)
