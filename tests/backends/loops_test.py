"""The shapes that compiled vector loops take on, which only long kernels or odd lengths reach."""

import numpy as np

from harness.cases import Case, case
from harness.values import ordinary

COMPILED = ["--jit never", "--jit always --threads 3"]


def small(dtype, *shape):
    """Whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(0, 9, shape).astype(dtype)


def test_a_last_vector_that_steps_back_updates_nothing_twice(check):
    def in_place(dtype, shape):
        a = small(dtype, *shape)
        code = """a = np.eval(a + 1)
        a[{ "...", { 2, -1 } }] = a[{ "...", { 2, -1 } }] * 3
        emit(np.eval(a) + 1)"""
        return Case(code, {"a": a}, [np.concatenate([a[..., :1] + 2, a[..., 1:] * 3 + 4], -1)])

    shapes = [(4133,), (211, 45), (300_007,)]
    dtypes = ["uint8", "float32", "int64"]
    check((in_place(dtype, shape) for dtype in dtypes for shape in shapes), COMPILED)


def test_long_work_on_short_or_even_rows(check):
    def rows(dtype, width):
        a, b = small(dtype, 1500, 1, width), small(dtype, 3000 // width, width)
        return case("(a * b + a):sum(2, { dtype = a.dtype })", (a * b + a).sum(1, dtype), a=a, b=b)

    dtypes, widths = ["uint8", "int16", "float32", "float64"], [5, 7, 8, 12, 16, 27, 32, 128]
    check((rows(dtype, width) for dtype in dtypes for width in widths), COMPILED)


def test_rows_that_are_kept_from_strided_loads(check):
    def centred(width):
        a = ordinary("int32", (37, 7 * width))
        code = """local x = a[{ {}, { 1, -1, 7 } }] // 3
        emit(x - x:max { axis = 2, keepdims = true })"""
        x = a[:, ::7] // 3
        return Case(code, {"a": a}, [x - x.max(1, keepdims=True)])

    check(map(centred, [17, 45, 131]), COMPILED)


def test_gathers_of_whole_short_rows(check):
    def gathered(dtype, width):
        a, places = small(dtype, 9, width), small("int32", 1003)
        return case("a[places + 1] * 2", a[places] * 2, a=a, places=places)

    dtypes = ["uint8", "int16", "float32", "float64"]
    check((gathered(dtype, width) for dtype in dtypes for width in (1, 2, 3, 4)), COMPILED)


def test_columns_that_are_picked_in_runs(check):
    def picked(dtype, width):
        a = small(dtype, 33, width) * np.arange(width).astype(dtype)
        places = np.r_[width - 21 : width, 0:40, 5, 5, 4, 3:19, width - 1 : 0 : -1, 0:width]
        code = "emit(a[{ {}, places + 1 }] + 1) emit(a:roll(-3, 2) + a:roll(20, 2))"
        rolled = np.roll(a, -3, 1) + np.roll(a, 20, 1)
        return Case(code, {"a": a, "places": places}, [a[:, places] + 1, rolled])

    dtypes = ["uint8", "float32", "int64"]
    check((picked(dtype, width) for dtype in dtypes for width in (131, 160)), COMPILED)


def test_integer_division_by_a_reciprocal_is_exact_at_every_multiple(check):
    def near_multiples(dtype):
        info = np.iinfo(dtype)
        b = np.r_[1:200, info.max - 2 : info.max + 1, info.max // 3].clip(1, info.max)[:, None]
        multiples = info.max // b * np.arange(41) // 40 * b
        a = np.concatenate([multiples, multiples - 1, -multiples, 1 - multiples], 1).astype(dtype)
        return case("a // b", a // b.astype(dtype), a=a, b=b.astype(dtype))

    check(map(near_multiples, ["int8", "uint8", "int16", "uint16", "int32", "uint32"]), COMPILED)


def test_pieces_that_take_turns_in_short_rows(check):
    def stacked(dtype, shape, count):
        a = small(dtype, *shape)
        pieces = ", ".join(f"a + {i}" for i in range(count))
        return case(f"np.stack({{ {pieces} }}, 2)", np.stack([a + i for i in range(count)], 1), a=a)

    rows = [((1003,), 2), ((1003,), 3), ((70_001,), 4), ((99,), 7), ((301, 2), 2), ((301, 3), 5)]
    check((stacked(dtype, *row) for dtype in ["uint8", "float64"] for row in rows), COMPILED)
