"""A step that differentiates a function.

NumPy does not know the gradient's elements, so each way must only give the same ones. But for
float64, differences of the function give the gradient's product with a random direction.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.dtypes import is_float
from programs import arithmetic, control, meanings, shipping
from programs.author import Author
from programs.tree import BAD_LINE, Call, Function, Input, Node, Read
from programs.values import Value, require, rounded

STEP = 2.0**-24
CANCELLING = 1e-10  # terms that cancel exactly in a function may round on the way back

# Meanings.


@dataclass(eq=False)
class Gradient:
    function: Callable
    at: Value
    is_loose: bool


def with_gradient(function: Callable, has_products: bool) -> Callable:
    def both(x: Value, *others: Value) -> tuple:
        [loss] = function(x, *others)
        require(is_float(x.array.dtype) and is_float(loss.array.dtype) and not loss.array.ndim)
        return loss, Gradient(lambda x: function(x, *others)[0], x, has_products or loss.is_loose)

    return both


def unknown(gradient: Gradient) -> Value:
    require(isinstance(gradient, Gradient))
    return Value(np.zeros_like(gradient.at.array), math.inf, gradient.is_loose)


def slope(gradient: Gradient, direction: Value) -> Value:
    require(isinstance(gradient, Gradient))
    require(gradient.at.kind == direction.kind and direction.array.dtype == "float64")
    points = (gradient.at.array + step * direction.array for step in (-STEP, 0, STEP))
    losses = [gradient.function(Value(np.asarray(x), is_varied=True)) for x in points]
    left, right = np.diff([loss.array for loss in losses]) / STEP
    # The two sides differ by the curvature, and by any corner between them.
    error = abs(left - right) + max(x.error for x in losses) / STEP
    value = rounded((left + right) / 2, error + CANCELLING)
    value.is_loose = gradient.is_loose
    return value


# Steps.


def scattered(g: Author, shape: tuple, dtype: str) -> Input:
    """With no ties or zeros, where a function may have no derivative."""
    return Input(Value(np.asarray(g.numbers.standard_normal(shape), dtype)))


def derived(function: Function) -> Call:
    require(not function.mentions("while_loop", BAD_LINE))
    has_products = function.mentions("matmul")
    return Call("np.value_and_grad(%s)", lambda f: with_gradient(f, has_products), (function,))


def differentiating(g: Author) -> None:
    """Sometimes it is exported, and so differentiated before its sizes are known."""

    def loss(_) -> list[Node]:
        y = g.pick(g.names(lambda a: is_float(a.dtype)))
        weighted = arithmetic.apply("multiply", y, scattered(g, g.array(y).shape, dtype))
        return [Call("%s:sum()", meanings.total, (weighted,))]

    shape = g.array(g.pick()).shape
    dtype = g.choose([name for name in g.dtypes if is_float(name)] + ["float64"] * 2)
    x, others = scattered(g, shape, dtype), []
    function = control.function(g, [x.value], loss, g.random.randint(1, 6))
    if g.chance(0.3):
        function, taken = shipping.closed(g, function)
        both, resized = shipping.ship(g, derived(function), [x, *taken])
        like, *others = resized()
        x = scattered(g, shape := g.array(like).shape, dtype)
    else:
        both = derived(function)
    _, gradient = control.call(g, "%s", control.invoked, [both, x, *others], 2)
    along = Call("(%s * %s):sum()", slope, (gradient, scattered(g, shape, dtype)))
    for value in g.random.sample([along, Call("%s", unknown, (gradient,))], 2):
        g.attempt(Author.add, Read((value,)))
