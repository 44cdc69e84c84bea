"""What NumPy makes of a value, with a bound on how far Neap's may be from it.

The bound is 0 until a function of math.h, or a float sum that rounds, is involved. Only exact
values reach comparisons, indices and other steps that would turn a small difference into a large
one, so integers are always checked exactly.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np

from harness.dtypes import computed_in, finfo, is_float
from harness.expected import Near

MOST_ELEMENTS, MOST_AXES = 6_000_000, 6
GRAIN = 16  # sums of small multiples of 1 / GRAIN do not round


class Unsuitable(Exception):
    """This step does not suit its operands: Neap would refuse it, or its result is unknowable."""


def require(condition):
    if not condition:
        raise Unsuitable


@dataclass(eq=False)
class Value:
    array: np.ndarray
    error: float = 0
    is_loose: bool = False  # it has been through a product that rounds, so its bits may vary
    fault: str | None = None  # the error that reading it raises, if it depends on a bad index
    is_varied: bool = False  # it depends on an argument that is being moved, to find a slope

    def following(self, sources) -> "Value":
        """Takes on what has befallen those that it was made from."""
        self.is_loose |= any(isinstance(x, Value) and x.is_loose for x in sources)
        if any(isinstance(x, Value) and x.is_varied for x in sources):
            self.is_varied = is_float(self.array.dtype)
        if self.is_varied:  # a narrower float would hide so small a move
            require(self.array.dtype == "float64" and self.largest < 1e9)
        if self.fault or any(map(fault_of, sources)):
            self.fault, *others = {fault_of(x) for x in (self, *sources)} - {None}
            # Either of two errors may come first, and an empty array depends on nothing.
            require(not others)
            require(all(x.array.size for x in (self, *sources) if isinstance(x, Value)))
        return self

    @functools.cached_property
    def largest(self) -> float:
        """NaN if any element is."""
        plain = self.array if self.array.itemsize >= 4 else self.array.astype("float32")
        return max(float(plain.max(initial=0)), -float(plain.min(initial=0)))

    @property
    def kind(self) -> tuple:
        return self.array.dtype, self.array.shape

    def expected(self) -> np.ndarray | Near:
        return Near(self.array, self.array.dtype, 2 * self.error) if self.error else self.array

    def is_grainy(self) -> bool:
        scaled = self.array.astype(computed_in(self.array.dtype)) * GRAIN
        return not self.error and bool((np.rint(scaled) == scaled).all())


def fault_of(operand) -> str | None:
    return getattr(operand, "fault", None)


@functools.cache
def precision(dtype: np.dtype) -> tuple[float, float]:
    """The spacing at 1, and at 0."""
    return float(finfo(dtype).eps), float(finfo(dtype).smallest_subnormal)


def exact(*values: Value) -> list[np.ndarray]:
    require(not any(value.error for value in values))
    return [value.array for value in values]


def rounded(array, error: float, ulps: float = 2) -> Value:
    """A result that both sides have rounded, from operands that move it by at most `error`."""
    value = Value(np.asarray(array))
    require(is_float(value.array.dtype) and value.largest < 1e4)
    spacing, least = precision(value.array.dtype)
    value.error = error + ulps * (value.largest * spacing + least)
    require(value.error < 0.03 * value.largest + 1e-3)
    return value


def holds_exactly(dtype: np.dtype, grains: float) -> bool:
    """Whether sums of up to this many grains come out the same in any order."""
    return grains * precision(computed_in(dtype))[0] < 1


def require_room(shape) -> None:
    require(math.prod(shape) <= MOST_ELEMENTS)
