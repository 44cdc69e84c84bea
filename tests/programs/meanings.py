"""What each operation gives for Values. Axes and indices count from 1, as in Lua."""

import math

import numpy as np

from harness import elementwise, lua, reductions
from harness.cases import ERROR
from harness.dtypes import cast, computed_in, is_float, promote
from harness.expected import Near
from programs.values import (
    GRAIN,
    MOST_AXES,
    Value,
    exact,
    fault_of,
    holds_exactly,
    precision,
    require,
    require_room,
    rounded,
)

# These move by no more than their operands do.
GENTLE = {"negative", "abs", "add", "subtract", "minimum", "maximum", "where", "clip"}
# Functions of math.h, and a bound on each one's slope around these arguments.
SLOPES = {
    "tanh": lambda x: 1,
    "sin": lambda x: 1,
    "cos": lambda x: 1,
    "atan": lambda x: 1,
    "exp": lambda x: 1.1 * np.exp(x.array.astype("float64").max(initial=-99) + x.error),
    "log": lambda x: 1 / clearance(x),
}


def clearance(x: Value) -> float:
    """How far from 0 Neap's elements surely are."""
    least = float(np.abs(x.array.astype("float64")).min(initial=1e4))
    require(least > 2 * x.error)
    return least - x.error


def spread(name: str, values: list[Value]) -> float:
    """How far the errors of its operands can move a result."""
    a, b = values[0], values[-1]
    if name in ("multiply", "square"):
        return a.error * b.largest + b.error * a.largest + a.error * b.error
    if name == "divide":
        return (a.error + a.largest * b.error / clearance(b)) / clearance(b)
    if name == "sqrt":
        return a.error / math.sqrt(clearance(a))
    require(name in GENTLE and not (name == "where" and a.error))
    return sum(x.error for x in values)


def smooth(name: str, a: Value) -> Value:
    dtype = a.array.dtype
    require(is_float(dtype) and a.largest < 1e4)
    result = cast(elementwise.ROUNDED[name](a.array.astype("float64")), dtype)
    return rounded(result, a.error and a.error * SLOPES[name](a), 2 if dtype.itemsize == 2 else 6)


def mapped(name: str, *operands) -> Value:
    """An elementwise function of Values and numbers."""
    if name in SLOPES:
        return smooth(name, *operands)
    values = [x for x in operands if isinstance(x, Value)]
    require(values)
    if len(values) > 1 and values[0].array.shape != values[-1].array.shape:
        require_room(np.broadcast_shapes(*(x.array.shape for x in values)))
    if name == "copysign" and isinstance(operands[1], Value):  # a NaN may have either sign
        require(not math.isnan(operands[1].largest))
    if name == "sqrt" and values[0].is_varied:
        clearance(values[0])
    result = elementwise.reference(name, *(x.array if x in values else x for x in operands))
    require(result is not ERROR)
    if not any(x.error for x in values):
        return Value(result)
    return rounded(
        result, spread(name, [x if x in values else Value(np.array(x)) for x in operands])
    )


def converted(a: Value, dtype) -> Value:
    result = cast(a.array, str(dtype).strip('"'))
    return rounded(result, a.error) if a.error else Value(result)


def reinterpreted(a: Value, dtype: str) -> Value:
    require(not a.is_varied)
    [array] = exact(a)
    dtype = np.dtype(dtype.strip('"'))
    require(array.itemsize == dtype.itemsize and array.dtype != bool and not math.isnan(a.largest))
    return Value(array.view(dtype))


def moving(function):
    """The meaning of a NumPy function that only moves the elements of its first operand."""
    return lambda a, *settings: Value(np.asarray(function(a.array, *settings)), a.error)


def axis_of(a: np.ndarray, axis: int) -> int:
    """From 0. NumPy would let an array of rank 0 have an axis."""
    require(0 < abs(axis) <= a.ndim)
    return lua.from_zero(axis) % a.ndim


def is_summed_exactly(a: Value, count: int) -> bool:
    return holds_exactly(a.array.dtype, a.largest * GRAIN * count) and a.is_grainy()


def reduced(a: Value, name: str, axes: list[int], keepdims: bool) -> Value:
    axes = tuple(axis_of(a.array, axis) for axis in axes)
    count, dtype = math.prod(a.array.shape[axis] for axis in axes), a.array.dtype
    require(not a.error or name in ("sum", "mean", "max", "min"))
    require(a.array.size or name not in ("mean", "var"))
    if name in ("argmax", "argmin"):
        [axes] = axes
    if name == "sum" and is_float(dtype) and is_summed_exactly(a, count):
        return Value(cast(a.array.astype("float64").sum(axes, keepdims=keepdims) + 0.0, dtype))
    if is_float(dtype) and name in ("sum", "prod", "mean", "var"):
        require(name != "prod" and a.largest < 1e9)
    result = reductions.reference(name, a.array, axes, keepdims)
    require(result is not ERROR)
    if not isinstance(result, Near):
        return Value(result, a.error)
    error = float(result.tolerance.max(initial=0)) + a.error * (count if name == "sum" else 1)
    return rounded(cast(result.value, result.dtype), error)


def greatest(a: Value) -> Value:
    return reduced(a, "max", range(1, a.array.ndim + 1), False)


def total(a: Value) -> Value:
    return reduced(a, "sum", range(1, a.array.ndim + 1), False)


def scanned(a: Value, name: str, axis: int) -> Value:
    axis, dtype = axis_of(a.array, axis), a.array.dtype
    plain, count = a.array.astype(computed_in(dtype)), a.array.shape[axis]
    if is_float(dtype):  # NumPy does not order the zeros, or agree on the sum of negative ones
        require(not np.signbit(plain[plain == 0]).any())
    if name != "cumsum":
        ufunc = np.maximum if name == "cummax" else np.minimum
        return Value(ufunc.accumulate(plain, axis).astype(dtype), a.error)
    if not is_float(dtype):
        return Value(plain.cumsum(axis))
    result = cast(plain.astype("float64").cumsum(axis), dtype)
    if is_summed_exactly(a, count):
        return Value(result)
    return rounded(result, count * (a.error + count * a.largest * 2**-52))


def ordered(a: Value, name: str, axis: int) -> Value:
    axis = axis_of(a.array, axis)
    order = np.argsort(a.array.astype(computed_in(a.array.dtype)), axis, kind="stable")
    if name == "sort":
        return Value(np.take_along_axis(a.array, order, axis), a.error)
    exact(a)
    return Value(order + 1)


def product(a: Value, b: Value) -> Value:
    dtype = promote(a.array, b.array)
    require(a.array.ndim and b.array.ndim)
    work = a.array.size * math.prod(b.array.shape[-1:] if b.array.ndim > 1 else [])
    if not is_float(dtype):
        require(work < 1e6)
        return Value(np.asarray(a.array.astype(dtype) @ b.array.astype(dtype)))
    require(work < 3e7)
    a, b, depth = converted(a, dtype), converted(b, dtype), a.array.shape[-1]
    result = cast(a.array.astype("float64") @ b.array.astype("float64") + 0.0, dtype)
    reach = depth * a.largest * b.largest
    if holds_exactly(dtype, reach * GRAIN**2) and a.is_grainy() and b.is_grainy():
        return Value(result)
    rounding = reach * precision(computed_in(dtype))[0] * (4 + math.sqrt(depth))
    value = rounded(result, depth * spread("multiply", [a, b]) + rounding)
    value.is_loose = True
    return value


def joined(name: str, *operands) -> Value:
    *values, axis = operands
    axis_of(values[0].array, axis)
    dtype = promote(*(x.array for x in values))
    array = getattr(np, name)([cast(x.array, dtype) for x in values], lua.from_zero(axis))
    return Value(array, max(x.error for x in values))


def segment_sums(a: Value, lengths: Value) -> Value:
    [array, counts] = exact(a, lengths)
    require(array.ndim and counts.ndim == 1 and counts.dtype == "int64")
    require(counts.sum() == len(array) and counts.min(initial=0) >= 0)
    sums = [reduced(Value(part), "sum", [1], False) for part in np.split(array, counts.cumsum())]
    return Value(np.stack([x.array for x in sums])[:-1], max(x.error for x in sums))


class Key(tuple):
    """NumPy's form of an index."""

    fault: str | None = None


def key(*entries) -> Key:
    def form(entry):
        if isinstance(entry, Value):
            require(entry.array.dtype.kind in "iu" and entry.array.all())
            require(entry.largest < 2**40)
            return np.array(lua.from_zero(entry.array), order="C")
        if isinstance(entry, str):
            return None if entry == "np.newaxis" else ...
        return lua.to_slice(*entry) if isinstance(entry, tuple) else lua.from_zero(entry)

    index = Key(map(form, entries))
    if faults := [x.fault for x in entries if fault_of(x)]:
        [index.fault] = set(faults)
    return index


def picked(array: np.ndarray, index: tuple) -> np.ndarray:
    result = np.asarray(array[index])
    require(result.ndim <= MOST_AXES)
    # NumPy does not check the indices of an empty result.
    require(result.size or not any(isinstance(x, np.ndarray) and x.size for x in index))
    return result


def assigned(a: Value, index: tuple, values: Value | float) -> Value:
    old = picked(a.array, index)
    # Values that go nowhere, or that are all replaced, are no longer depended on.
    require(old.size or not fault_of(values))
    require(old.size < a.array.size or not a.fault)
    if not isinstance(values, Value):
        require(promote(a.array, values) == a.array.dtype)
        values = Value(np.array(values))
    values, array = converted(values, a.array.dtype), a.array.copy()
    # NumPy writes repeated indices in the order of memory, so both sides must be row-major.
    array[index] = np.broadcast_to(values.array, old.shape).copy()
    return Value(array, max(a.error, values.error))


def masked(a: Value, mask: Value, number: int) -> Value:
    require(mask.kind == (bool, a.array.shape) and a.array.ndim)
    return Value(np.where(mask.array, cast(number, a.array.dtype), a.array), a.error)


def accumulated(name: str, a: Value, places: Value, values: Value) -> Value:
    array, _, addends = exact(a, places, values)
    require(array.dtype == addends.dtype != bool and computed_in(array.dtype) == array.dtype)
    require(name == "add" or not is_float(array.dtype))
    array, index = array.copy(), key(places)
    ufunc = {"add": np.add, "min": np.minimum, "max": np.maximum}[name]
    ufunc.at(array, index, np.broadcast_to(addends, picked(array, index).shape).copy())
    return Value(array)


def window(a: Value, first: Value, size: int, axis: int) -> Value:
    [start], axis = key(first), axis_of(a.array, axis)
    require(start.ndim == 0 and 0 <= start <= a.array.shape[axis] - size)
    return Value(a.array.take(range(start, start + size), axis), a.error)


def taken_along(a: Value, places: Value, axis: int) -> Value:
    [index] = key(places)
    require(a.array.size and index.size)
    return Value(np.take_along_axis(a.array, index, axis_of(a.array, axis)), a.error)
