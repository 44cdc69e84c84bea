"""Exports a function with free sizes, and calls what it imports at other sizes."""

import math
from collections.abc import Callable

import numpy as np

from harness import lua
from programs import control, variants
from programs.author import Author
from programs.tree import Call, Function, Input, Node, Variable
from programs.values import Value, require

NEED_SIZES = ("roll", "tril", "triu", "diagonal", "dynamic_slice")

# Meanings.


def fits(shape: list, array: np.ndarray, sizes: dict[str, int]) -> bool:
    pairs = zip(shape, array.shape, strict=True)
    return all(n == (sizes.setdefault(x, n) if isinstance(x, str) else x) for x, n in pairs)


def imported(shapes: list[list], examples: list[Value]) -> Callable:
    """Of a function, which then takes only arrays with these shapes and the examples' dtypes."""

    def meaning(function):
        def checked(*arguments):
            sizes = {}
            for shape, example, x in zip(shapes, examples, arguments, strict=True):
                require(x.array.dtype == example.array.dtype and fits(shape, x.array, sizes))
            return function(*arguments)

        function(*examples)  # Neap records it even if it is never called
        return checked

    return meaning


# Steps.


def closed(g: Author, function: Function) -> tuple[Function, list[Node]]:
    """With a further parameter for each array that it took from outside; and those arrays."""
    require(not function.mentions(*NEED_SIZES))
    taken = {name: Variable(name) for name in variants.outside_names(g, function)}

    def lifted(node):
        if not isinstance(node, Input):
            return node
        taken[name := g.new_name()] = node
        return Variable(name)

    parts = function.mapped(lifted).parts
    return Function([*function.parameters, *taken], parts), list(taken.values())


def ship(g: Author, function: Node, arguments: list[Node]) -> tuple[Variable, Callable]:
    """Frees one or two of the arguments' sizes. Also gives a function that draws new arguments."""
    examples = control.values_of(g, arguments)
    lengths = sorted({n for x in examples for n in x.array.shape} - {1})
    require(lengths)
    free = {g.choose(lengths): name for name in g.choose([['"n"'], ['"n"', '"m"']])}
    shapes = [[free.get(n, n) for n in x.array.shape] for x in examples]
    specs = [
        f'np.spec({lua.literal(shape)}, "{x.array.dtype}")'
        for shape, x in zip(shapes, examples, strict=True)
    ]
    template = f"shipped(%s, {', '.join(specs)})"

    def resized() -> list[Input]:
        sizes = {n: g.choose([0, 1, abs(n - 1), n + 1, n + 1, 2 * n, n + 16]) for n in free}
        return [anew(g, x.array, [sizes.get(n, n) for n in x.array.shape]) for x in examples]

    return g.define(Call(template, imported(shapes, examples), (function,))), resized


def anew(g: Author, array: np.ndarray, shape: list[int]) -> Input:
    """Signed integers keep their values, since they may be indices."""
    require(math.prod(shape) <= g.scale.most)
    if array.dtype.kind == "i":
        return Input(Value(np.resize(array, shape)))
    return g.input(shape, array.dtype)


def exporting(g: Author) -> None:
    count = g.random.randint(1, 2)
    body = control.function(g, [], lambda: [g.pick() for _ in range(count)], g.random.randint(1, 5))
    body, arguments = closed(g, body)
    shipped, resized = ship(g, body, arguments)

    def invoke(g, draw):
        control.call(g, "%s", control.invoked, [shipped, *draw()], count)

    if g.chance(0.4):
        invoke(g, lambda: arguments)
    require(sum(g.attempt(invoke, resized) for _ in range(2)))
