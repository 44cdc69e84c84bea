"""Averages, covariance, differences and curves."""

import itertools
import warnings

import numpy as np

from harness.cases import Case, case
from harness.dtypes import DTYPES, FLOATS, cast, computed_in, finfo, is_float, promote, ulp
from harness.expected import Near
from harness.lua import from_zero, literal
from harness.selection import ALL, DEVICE, combinations
from harness.values import LAYOUTS, awkward, generator, laid_out, ordinary


def wide(a):
    return cast(a, "float64")


def float_of(dtype):
    return np.dtype(dtype if is_float(dtype) else "float64")


def near(value, dtype, scale):
    """`value` from float64, after a few roundings of terms as large as `scale`, and a last one."""
    error = 32 * float(finfo(computed_in(dtype)).eps) * scale
    return Near(np.asarray(value), np.dtype(dtype), error + ulp(value, dtype) * 0.51)


def largest(a):
    return np.nanmax(np.abs(wide(a)), initial=0)


def test_average(check):
    def average(dtype, weights_dtype, place, layout, keepdims):
        shape, axes, weights_shape = place
        a = ordinary(dtype, shape)
        w = cast(generator(shape).integers(1, 9, weights_shape), weights_dtype)
        weights = None if weights_shape is None else wide(w)
        results = np.average(wide(a), from_zero(axes), weights, True, keepdims=keepdims)
        result = promote(a, w) if is_float(dtype) and weights is not None else float_of(dtype)
        view, stored = laid_out("a", a, layout)
        options = {"weights": None if weights is None else "w", "keepdims": keepdims}
        call = f"np.average({view}, {literal(axes)}, {literal(options | {'returned': True})})"
        wanted = [near(results[0], result, largest(a)), near(results[1], result, 0)]
        return Case(
            f"local mean, total = {call} emit(mean) emit(total)", {"a": stored, "w": w}, wanted
        )

    places = [((9,), None, (9,)), ((5, 7), 1, (5,)), ((5, 7), -1, (5, 7)), ((5, 7), 2, None)]
    places += [((3, 4, 5), (1, 3), (3, 4, 5)), ((3, 4, 5), 2, (4,)), ((), None, ())]
    rows = combinations(DTYPES, ["bool", "int32", *FLOATS[::2]], places, LAYOUTS[:2], [False, True])
    check(itertools.starmap(average, rows))


def test_covariance_and_correlation(check):
    def paired(call, dtype, layout):
        name, shape, other, options = call
        a = ordinary(dtype, shape)
        y = None if other is None else ordinary(dtype, other, 1)
        value = getattr(np, name)(wide(a), None if y is None else wide(y), **options)
        scale = 1 if name == "corrcoef" else largest(a) ** 2
        view, stored = laid_out("a", a, layout)
        code = f"emit(np.{name}({view}, y, {literal(options)}))"
        inputs = {"a": stored} | ({} if y is None else {"y": y})
        return Case(code, inputs, [near(value, "float64", scale)], same_bits=False)

    counts, trust = [1, 3, 0, 2, 1, 1], [0.5, 1, 2, 0.25, 1, 3]
    calls = [
        (name, *operands)
        for name in ("cov", "corrcoef")
        for operands in [
            ((40,), None, {}),
            ((40,), (40,), {}),
            ((3, 70), (70,), {}),
            ((70, 3), (70, 2), {"rowvar": False}),
            ((2, 1), None, {}),
        ]
    ]
    weightings = [{"bias": True}, {"ddof": 2}, {"fweights": counts}, {"aweights": trust}]
    weightings.append({"fweights": counts, "aweights": trust, "ddof": 0})
    calls += [("cov", (2, 6), None, options) for options in weightings]
    check(itertools.starmap(paired, combinations(calls, DTYPES, LAYOUTS)))


def test_diff(check):
    def diff(dtype, place, n, layout):
        shape, axis = place
        a = ordinary(dtype, shape)
        view, stored = laid_out("a", a, layout)
        want = cast(np.diff(a.astype(computed_in(dtype)), n, from_zero(axis or -1)), dtype)
        return case(f"np.diff({view}, {literal(axis)}, {{n = {n}}})", want, a=stored)

    places = [((0,), None), ((1,), 1), ((70,), None), ((6, 5), 1), ((3, 4, 5), 2), ((0, 4), -1)]
    check(itertools.starmap(diff, combinations(DTYPES, places, [0, 1, 2, 5], LAYOUTS)))


def test_diff_with_ends(check):
    a, b = ordinary("float32", (3, 4)), ordinary("float64", (2, 4))
    check(
        [
            case("a:diff { prepend = 0 }", np.diff(a, prepend=np.float32(0)), a=a),
            case("a:diff(1, { prepend = b, append = 2 })", np.diff(a, 1, 0, b, 2), a=a, b=b),
        ]
    )


def test_gradient(check):
    def gradient(dtype, call, edge_order, layout):
        shape, spacings, axes = call
        a = ordinary(dtype, shape)
        slopes = np.gradient(wide(a), *spacings, axis=from_zero(axes), edge_order=edge_order)
        slopes = slopes if isinstance(slopes, tuple) else [slopes]
        view, stored = laid_out("a", a, layout)
        arguments = [
            view,
            *map(literal, spacings),
            literal({"axis": axes, "edge_order": edge_order}),
        ]
        code = (
            f"for _, slope in ipairs {{ np.gradient({', '.join(arguments)}) }} do emit(slope) end"
        )
        wanted = [near(slope, float_of(dtype), 4 * largest(a)) for slope in slopes]
        return Case(code, {"a": stored}, wanted)

    uneven = [0, 0.5, 2, 2.25, 5]
    calls = [((3,), [], None), ((70,), [0.5], None), ((5,), [uneven], None), ((4, 5), [], None)]
    calls += [((5, 3, 4), [2, uneven], (-1, 1)), ((0, 5), [uneven], 2), ((3, 3), [3], None)]
    check(itertools.starmap(gradient, combinations(DTYPES, calls, [1, 2], LAYOUTS)))


def test_polyval(check):
    def polyval(dtype, count, shape, layout):
        p, x = ordinary(dtype, (count,), 1), ordinary(dtype, shape)
        want = np.polyval(p.astype(computed_in(dtype)), x.astype(computed_in(dtype)))
        view, stored = laid_out("x", x, layout)
        return case(f"np.polyval(p, {view})", cast(want, dtype), p=p, x=stored)

    rows = combinations(DTYPES, [0, 1, 2, 5], [(), (0,), (70,), (3, 4)], LAYOUTS)
    check(itertools.starmap(polyval, rows))


def test_interp(check):
    def interp(dtype, count, options, layout):
        xp, fp = np.sort(wide(ordinary(dtype, (count,), 1))), ordinary(dtype, (count,), 2)
        x = np.concatenate([ordinary(dtype, (60,)), cast(xp, dtype)]).reshape(-1, 1)
        if "period" in options:  # NumPy orders points that coincide as it likes
            xp = xp / largest(xp) * 9 + np.arange(count) / 7 if largest(xp) else xp
        want = np.interp(wide(x), xp, wide(fp), **options)
        view, stored = laid_out("x", x, layout)
        code = f"np.interp({view}, xp, fp, {literal(options)})"
        return case(code, near(want, "float64", largest(fp)), x=stored, xp=xp, fp=fp)

    choices = [{}, {"left": -7, "right": 0.5}, {"period": 2.5}]
    check(itertools.starmap(interp, combinations(DTYPES, [1, 2, 9], choices, LAYOUTS)))


def test_interp_beside_infinities_and_steps(check):
    x, xp = awkward("float64"), np.array([-7, -2, -1, 0.5, 0.5, 1, 2, 3, 89])
    fp = np.array([np.inf, np.inf, 1, 2, 4, -np.inf, 3, np.nan, 5])
    want = near(np.interp(x, xp, fp), "float64", 1)
    check([case("np.interp(x, xp, fp)", want, x=x, xp=xp, fp=fp)])


def test_polyfit(check):
    def polyfit(x, y, degree, w=None):
        with warnings.catch_warnings(action="ignore"):  # of too few points
            want = np.polyfit(wide(x), wide(y), degree, w=w)
        code = f"np.polyfit(x, y, {degree}{'' if w is None else ', { w = w }'})"
        inputs = {"x": x, "y": y} | ({} if w is None else {"w": w})
        tolerance = np.full(want.shape, 1e-9 * abs(want).max())
        return case(code, Near(want, np.dtype("float64"), tolerance), **inputs)

    x, y, w = generator(70, "polyfit").uniform(1, 4, (3, 70))
    cases = [polyfit(x.astype("float32"), np.stack([y, w], 1), 2, w), polyfit(x // 2, y, 3)]
    if DEVICE == "cpu" or ALL:
        cases += [
            polyfit(x, y, 6),
            polyfit(x[:2], y[:2], 4),
            polyfit(x * 0 + 2, y.astype("int8"), 1),
        ]
    check(cases)
