"""Steps with a bad index, which must spoil the values that depend on it, and nothing else."""

from collections.abc import Callable

import numpy as np

from programs import indices, meanings, steps
from programs.arithmetic import apply, convert
from programs.author import Author
from programs.meanings import axis_of
from programs.tree import BAD_LINE, Assign, Call, Drop, Input, Literal, Node, Read, Variable
from programs.values import Value, require

# Meanings.


def complaint(index: int, length: int) -> str:
    if not index:
        return "index 0 is out of range: indices start at 1"
    return f"index {index} is out of range for an axis of size {length}"


def spoilt(meaning: Callable, axis: int) -> Callable:
    """Of an array and places along this axis. Their bad ones are equal, as any may be named."""

    def tolerant(a: Value, places: Value, *others) -> Value:
        require(places.array.dtype.kind in "iu")
        length, given = a.array.shape[axis_of(a.array, axis)], places.array
        is_bad = (given == 0) | (given > length) | (given < -length)
        [bad] = np.unique(given[is_bad]).tolist()
        value = meaning(a, Value(np.where(is_bad, 1, given)), *others)
        value.fault = complaint(bad, length)
        return value

    return tolerant


def along(axis: int, *places: Value) -> tuple:
    return meanings.key(*[()] * (axis - 1), *places)


# Operands.


def bad_places(g: Author, length: int, places: Node) -> Node:
    """With a bad index, as data or computed, most often in just one place and often in the last."""
    array = g.array(places)
    require(array.size)
    # Some of these would be in range if they lost their upper bits.
    limits, far = np.iinfo(array.dtype), 2 ** (4 * array.itemsize)
    near = [0, length + 1, -length - 1]
    bad = g.choose([*near, *near, limits.min, limits.max, max(far, length) + 1])
    is_bad = np.zeros(array.shape, bool)
    for _ in range(g.choose([1, 1, 1, 3])):
        is_bad.flat[g.choose([0, -1, -1, *g.random.choices(range(array.size), k=3)])] = True
    if isinstance(places, Input) and g.chance(0.7):
        return Input(Value(np.where(is_bad, bad, array)))
    return apply("where", Input(Value(is_bad)), Literal(bad), places)


def bad_call(template: str, meaning: Callable, axis: int, *parts: Node) -> Call:
    return Call(template + BAD_LINE, spoilt(meaning, axis), parts)


def choose_axis(g: Author, a: Node) -> tuple[int, str, list[int], int]:
    """An axis, the entries before it, the sizes from it on, and how many places there may be."""
    array = g.array(a)
    require(array.ndim and array.size)
    axis = g.random.randint(1, array.ndim)
    sizes = list(array.shape[axis - 1 :])
    return axis, "{}, " * (axis - 1), sizes, g.scale.most * sizes[0] // array.size


# Each of these makes one use of a bad index.


def gathering(g: Author, a: Variable) -> None:
    def gathered(a, *places):
        return Value(meanings.picked(a.array, along(axis, *places)), a.error)

    axis, before, sizes, most = choose_axis(g, a)
    first, *others = indices.places(g, sizes[: g.choose([1, 1, 2])], most)
    template = "%s[{" + before + "%s" + ", %s" * len(others) + "}]"
    g.define(bad_call(template, gathered, axis, a, bad_places(g, sizes[0], first), *others))


def gathering_along(g: Author, a: Variable) -> None:
    def taken(a, places):
        return meanings.taken_along(a, places, axis)

    axis, _, [length, *_], _ = choose_axis(g, a)
    shape = list(g.array(a).shape)
    shape[axis - 1] = g.choose([1, 2, 5])
    places = bad_places(g, length, indices.given_places(g, length, shape))
    g.define(bad_call(f"%s:take_along_axis(%s, {axis})", taken, axis, a, places))


def assigning(g: Author, a: Variable) -> None:
    """If it is of a few places, it would have been in place, under an old value that is held."""

    def assigned(a, places, values):
        return meanings.assigned(a, along(axis, places), values)

    axis, before, [length, *rest], most = choose_axis(g, a)
    [places] = indices.places(g, [length], g.choose([most, min(most, 3)]))
    values = g.partner((*g.array(places).shape, *rest), grow=False)
    if g.chance(0.5):
        steps.evaluate(g, [a.name])
    if g.chance(0.7):
        g.define(a)
    parts = a, bad_places(g, length, places), values
    g.add(Assign((bad_call("%s[{" + before + "%s}] = %s", assigned, axis, *parts),)))
    g.unread.add(a.name)


def accumulating(g: Author, a: Variable) -> None:
    def accumulated(a, places, values):
        return meanings.accumulated("add", a, places, values)

    array = g.array(a)
    require(array.ndim and array.size)
    [places] = indices.places(g, [len(array)], g.scale.most // array[0].size)
    values = g.partner(g.array(places).shape + array.shape[1:], grow=False)
    parts = a, bad_places(g, len(array), places), convert(values, array.dtype.name)
    g.define(bad_call("np.scatter_add(%s, %s, %s)", accumulated, 1, *parts))


USES = {gathering: 4, gathering_along: 1, assigning: 2, accumulating: 1}


# Steps.


def misstep(g: Author) -> None:
    g.weighted(USES)(g, g.pick(g.names(lambda x: x.ndim)))


def mistake(g: Author) -> None:
    """With work after it, some of which shares its kernels. Most programs then go on without it."""
    misstep(g)
    if count := g.choose([0, 1, 2, 3]):
        g.take_steps(steps.STRAIGHT, count)
    if g.chance(0.5):
        steps.evaluate(g, g.names()[-4:])
    names = [name for name in g.names() if g.scope.variables[name].fault]
    for name in [name for name in reversed(names) if g.chance(0.6)] or names[-1:]:
        g.add(Read((Variable(name),)))
    for name in names * (not g.depth and g.chance(0.7) and names != g.names()):
        g.add(Drop(name))
