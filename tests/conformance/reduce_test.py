"""Every reduction, over every set of axes."""

import itertools

import numpy as np
import pytest

from harness.cases import case
from harness.dtypes import DTYPES, FLOATS, cast, is_float, widen
from harness.lua import from_zero, literal
from harness.reductions import LOGICAL, NAMES, ORDERED, reference
from harness.selection import ALL, combinations, covering
from harness.values import LAYOUTS, awkward_pairs, generator, laid_out, ordinary

SMALL = [(), (1,), (7,), (5, 1), (17, 65), (130, 3), (3, 130), (4, 5, 6), (3, 2, 4, 5)]
LENGTHS = [2, 15, 16, 17, 63, 64, 65, 511, 512, 513, 1023, 1025, 4097, 16_385]
LARGE = [(300_007,), (601, 499), (60_003, 4), (3, 70_001), (37, 83, 67)]
THREADED = ["--jit never --threads 1", "--jit never --threads 2", "--jit always --threads 3"]


def axis_sets(shapes):
    """Each shape with None and with each set of its axes, counted from 1."""
    return [
        (shape, axes or None)
        for shape in shapes
        for count in range(len(shape) + 1)
        for axes in itertools.combinations(range(1, len(shape) + 1), count)
    ]


def data(name, dtype, shape):
    """Values that keep this reduction's result informative."""
    a, rng = ordinary(dtype, shape), generator(name, shape)
    rare = rng.random(shape) < 2 / max(shape, default=1)
    if name in LOGICAL:
        return np.where(rare == (name == "all"), np.zeros_like(a), a)
    if name == "prod":
        if is_float(dtype):
            return cast(np.copysign(1 + widen(a) / 512, widen(a)), dtype)
        return np.asarray(a | ~rare if dtype == "bool" else a | 1)
    if name.startswith("nan") and is_float(dtype):
        return np.where(rng.random(shape) < 0.3, np.array(np.nan, dtype), a)
    return a


def reduced(name, a, axes, layout="plain", **options):
    if name == "logsumexp" and not is_float(a.dtype):
        a = cast(a, "int8").astype("float64")
    if axes and (len(axes) == 1 or name.startswith("arg")):
        axes = axes[-1]
    view, stored = laid_out("a", a, layout)
    arguments = ", ".join([view] + [literal(x) for x in (axes, options) if x])
    return case(f"np.{name}({arguments})", reference(name, a, from_zero(axes), **options), a=stored)


@pytest.mark.parametrize("name", NAMES)
def test_every_dtype_and_set_of_axes(check, name):
    places = axis_sets(SMALL)
    if not ALL:  # each reduction takes its own share
        places = places[NAMES.index(name) % 4 :: 4]
    rows = covering(DTYPES, places, LAYOUTS, [False, True], rounds=4 if ALL else 1)
    check(
        reduced(
            name, data(name, dtype, shape), axes, layout, **({"keepdims": True} if keep else {})
        )
        for dtype, (shape, axes), layout, keep in rows
    )


def test_awkward_values(check):
    def of_pairs(name, dtype, axis):
        return reduced(name, np.stack(awkward_pairs(dtype, dtype), axis - 1), (axis,))

    rows = combinations(ORDERED + LOGICAL, DTYPES, [1, 2], rounds=3)
    rows += combinations(["sum", "prod"], DTYPES[:9], [1, 2])
    check(itertools.starmap(of_pairs, rows))


def test_one_special_value_is_found_wherever_it_lies(check):
    """Row i has it in place i, so it visits every lane, every block and the tail."""

    def diagonal(name, dtype, special, axis):
        usual = -special if special == 0 else 1.5
        return reduced(name, cast(np.where(np.eye(131), special, usual), dtype), (axis,))

    specials = [np.nan, np.inf, -np.inf, 0.0, -0.0]
    names = [*ORDERED, "sum", "nansum", "mean", "logsumexp", "all"]
    rows = combinations(names, FLOATS, specials, [1, 2], rounds=4)
    check(itertools.starmap(diagonal, rows))


def test_a_sum_of_one_negative_zero_is_positive(check):
    check(
        case(f"np.{name}(a)", np.zeros((), dtype), a=cast(np.full(shape, -0.0), dtype))
        for name, dtype, shape in covering(["sum", "mean"], FLOATS, [(), (1,)], rounds=2)
    )


def test_the_first_of_equals_wins_across_blocks_and_threads(check):
    def tied(name, dtype, shape, axes):
        return reduced(name, cast(generator(shape).integers(0, 3000, shape) // 30, dtype), axes)

    rows = covering(["argmin", "argmax"], ["uint8", "int64", "float32"], axis_sets(LARGE[:4]))
    check((tied(name, dtype, *place) for name, dtype, place in rows), THREADED)


def test_lengths_around_lanes_and_blocks(check):
    rows = combinations(["sum", "prod", "max", "argmin", "var"], ["int16", "float32", "float64"])
    places = [place for n in LENGTHS for place in [((n,), None), ((3, n), (2,)), ((n, 3), (1,))]]
    check(
        reduced(name, data(name, dtype, shape), axes)
        for name, dtype in rows
        for shape, axes in places
    )


def test_threads_share_large_reductions(check):
    places = axis_sets(LARGE)
    rows = covering(NAMES, DTYPES, places, LAYOUTS, rounds=8 if ALL else 1)
    rows += covering(["sum"], FLOATS, places, LAYOUTS, rounds=3 if ALL else 1)
    check(
        (reduced(name, data(name, t, shape), axes, view) for name, t, (shape, axes), view in rows),
        THREADED,
    )


def test_empty_axes(check):
    places = axis_sets([(0,), (0, 3), (3, 0)])
    names = [name for name in NAMES if name != "logsumexp"]
    rows = combinations(names, ["bool", "int32", "float32"], places, rounds=6)
    check(reduced(name, np.zeros(shape, dtype), axes) for name, dtype, (shape, axes) in rows)


def test_rank_eight(check):
    shape = (2, 3, 2, 2, 3, 2, 2, 3)
    places = [(1, 3, 5, 7), (2, 4, 6, 8), (1, 8), (4, 5), (-1, -8), (6, 2), None]
    rows = combinations(["sum", "max", "mean"], ["int32", "float32"], places)
    check(reduced(name, ordinary(dtype, shape), axes) for name, dtype, axes in rows)


def test_variance_is_as_accurate_as_two_passes(check):
    def offset(name, dtype, axes, ddof):
        a = cast(ordinary("float64", (500, 9)) + (1e3 if dtype == "float32" else 1e9), dtype)
        return reduced(name, a, axes, ddof=ddof)

    rows = combinations(["var", "std", "nanstd"], FLOATS[2:], [None, (1,), (2,)], [0, 1], rounds=3)
    check(itertools.starmap(offset, rows))


def test_logsumexp_does_not_overflow(check):
    rows = [[1000, 1000], [-1000, -1001], [-np.inf, 2], [-np.inf, -np.inf], [np.inf, np.inf]]
    check(reduced("logsumexp", cast(rows, dtype), (2,)) for dtype in FLOATS)
