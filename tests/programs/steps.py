"""Steps that add straight-line statements to a program."""

import math
from collections.abc import Callable

import numpy as np

from programs import arithmetic, draws, indices, meanings, views
from programs.arithmetic import apply, combine, reduce_anyhow
from programs.author import Author
from programs.indices import indexed
from programs.tree import Assign, Call, Drop, Effect, Literal, Node, Read, Variable
from programs.values import Value, require

MAX, SUM = Literal("max"), Literal("sum")
EXPRESSIONS = {
    arithmetic.unary: 4,
    arithmetic.with_number: 6,
    arithmetic.binary: 14,
    arithmetic.choice: 2,
    arithmetic.conversion: 2,
    arithmetic.reduction: 5,
    arithmetic.along_axis: 1,
    arithmetic.product: 1.5,
    arithmetic.accumulation: 0.7,
    arithmetic.segments: 0.4,
    views.permutation: 4,
    views.flip: 1.5,
    views.broadcast: 1,
    views.reshape: 3,
    views.slice_: 3.5,
    views.gather: 2.5,
    views.gather_along: 0.4,
    views.dynamic_slice: 0.7,
    views.windows: 0.6,
    views.roll: 1.5,
    views.pad: 0.8,
    views.repetition: 0.5,
    views.triangle: 0.5,
    views.join: 2,
    draws.draw: 1,
}


def spent_names(g: Author) -> list[str]:
    return [name for name in g.names() if name not in g.unread]


def evaluating(g: Author, names: list[str]) -> Effect:
    variables = tuple(map(Variable, names))
    if any(g.scope.variables[name].fault for name in names):
        return Effect("pcall", (Literal("np.eval"), *variables))
    return Effect("np.eval", variables)


def evaluate(g: Author, names: list[str]) -> None:
    g.add(evaluating(g, names))


def source(g: Author) -> None:
    def counted(shape):
        return Value(np.arange(math.prod(shape)).reshape(shape) % 23)

    shape, dtype = g.shape(), g.choose(g.dtypes)
    if g.chance(0.85):
        for _ in range(g.choose([1, 1, 2])):
            g.define(g.input(shape, dtype))
        return
    template = f"np.remainder(np.arange({math.prod(shape)}), 23):reshape(%s)"
    made = Call(template, counted, (Literal(shape),))
    if g.chance(0.5):
        made = Call("np.ones(%s)", lambda shape: Value(np.ones(shape)), (Literal(shape),))
    g.define(arithmetic.convert(made, dtype))


def expression(g: Author) -> None:
    """Gives it a new variable, or an old one, whose array then becomes garbage."""
    value = g.weighted(EXPRESSIONS)(g, g.pick())
    spent = [] if g.depth else spent_names(g)
    g.define(value, g.choose(spent) if spent and g.chance(0.25) else None)


def outer(g: Author) -> None:
    """Each element with each other along one axis, often reduced at once."""
    a = g.pick(g.names(lambda x: x.ndim))
    array = g.array(a)
    axis = g.random.randint(1, array.ndim)
    require(array.size * array.shape[axis - 1] <= g.scale.most)
    value = combine(g, views.expanded(a, axis), views.expanded(a, axis + 1))
    g.define(reduce_anyhow(g, value, g.between(axis, axis + 1), False) if g.chance(0.7) else value)


def siblings(g: Author) -> None:
    """Reductions that can share their loops."""
    a = g.pick()
    axis = g.position(g.array(a).ndim)
    for _ in range(2):
        g.define(reduce_anyhow(g, a, axis, g.chance(0.3)))


def normalisation(g: Author) -> None:
    """Reduce and broadcast back, once or more, as softmax and layer norm do."""
    a = g.pick()
    axis = Literal(-1) if g.chance(0.5) else g.position(g.array(a).ndim)
    if g.chance(0.15):
        a = g.define(apply("exp", apply("subtract", a, arithmetic.reduce(a, MAX, axis, True))))
        g.define(apply("divide", a, arithmetic.reduce(a, SUM, axis, True)))
        g.unread.discard(a.name)
        return
    for _ in range(g.random.randint(1, 3)):
        g.unread.discard(a.name)
        a = g.define(combine(g, a, reduce_anyhow(g, a, axis, True)))
        axis = axis if g.chance(0.8) else g.position(g.array(a).ndim)


def elsewhere(g: Author, a: Node) -> Node:
    """The same shape and elements, in other places."""
    shape = g.array(a).shape
    moves = [views.flip, views.roll]
    if len(shape) > 1:
        moves += [lambda g, a: views.reshaped(views.transposed(a), Literal(list(shape)))]
        moves += [lambda g, a: views.transposed(a)] * 2 * (shape == shape[::-1])
    return g.choose(moves)(g, a)


def fork(g: Author) -> None:
    """Pending work that is used in several ways at once, which fusion may share or repeat."""
    a = g.pick(g.names(lambda x: x.ndim))
    shape = g.array(a).shape
    for _ in range(g.choose([1, 2, 4, 5])):  # cheap work is repeated, and costly work is not
        if g.chance(0.5):
            a = combine(g, a, g.partner(shape, grow=False))
        else:
            a = g.choose([arithmetic.unary, arithmetic.with_number])(g, a)
    a = g.define(a)
    g.unread.discard(a.name)
    axis = Literal(-1) if g.chance(0.5) else g.position(len(shape))

    def use():
        seen = a if g.chance(0.4) else elsewhere(g, a)
        if g.chance(0.15):
            return indexed(seen, indices.index([indices.span(g, n, 1) for n in shape[:1]]))
        return reduce_anyhow(g, seen, axis, True) if g.chance(0.45) else seen

    value = combine(g, use(), use())
    g.define(combine(g, value, use()) if g.chance(0.5) else value)


def recycle(g: Author, a: Node, use: Callable) -> None:
    """The last use of a stored array, whose buffer the result may take if it reads it in order."""
    a = g.define(arithmetic.with_number(g, a))
    evaluate(g, [a.name])
    other = use(g, a)
    g.define(combine(g, a, other) if g.chance(0.8) else arithmetic.unary(g, other), a.name)
    g.add(Effect("collectgarbage"))
    if g.chance(0.7):
        evaluate(g, [a.name])


def recycling(g: Author) -> None:
    uses = [elsewhere, elsewhere, views.slice_, arithmetic.reduction]
    recycle(g, g.pick(g.names(lambda x: x.ndim)), g.choose(uses))


def recycling_rows(g: Author) -> None:
    """Each row needs a reduction of another, which an earlier turn may have overwritten."""

    def of_other_rows(g, a):
        return reduce_anyhow(g, views.permuted(a, Literal([2, 1, 3])), Literal(-1), True)

    side = g.choose([7, 8, 9])
    recycle(g, g.input([side, side, g.choose([24, 33, 48])]), of_other_rows)


def centred(g: Author, a: Node) -> Call:
    return combine(g, a, reduce_anyhow(g, a, Literal(-1), True))


ON_ROWS = [arithmetic.unary, arithmetic.with_number, arithmetic.binary, centred, centred, elsewhere]


def layers(g: Author) -> None:
    """A tall matrix, a wide product of it, work on its rows, and something narrow again."""
    dtype, depth = g.choose(["float32", "float64"]), g.choose([2, 3, 8])
    width, count = g.random.randint(100, 700), g.choose([540_000, 540_000, 540_000, 1_600_000])
    batch = g.choose([[], [], [3], [2, 5]])
    rows = count // width // math.prod(batch)
    a = g.define(g.input([*batch, rows, depth], dtype))
    weights = g.input([*batch * g.chance(0.5), depth, width], dtype)
    a = g.define(arithmetic.multiply(a if g.chance(0.6) else arithmetic.unary(g, a), weights))
    for _ in range(g.random.randint(0, 3)):
        g.attempt(lambda g: g.define(g.choose(ON_ROWS)(g, g.pick(g.names()[-1:]))))
    *wide, last = g.names()[1:]
    g.unread.clear()
    g.define(g.choose([arithmetic.product, arithmetic.reduction])(g, Variable(last)))
    for name in [*wide, last] * g.chance(0.8):  # lest they be read, and so stored whole
        g.add(Drop(name))


# Assignments.


def assign(g: Author, target: Variable, index: Call, values: Node) -> None:
    g.add(Assign((Call("%s[%s] = %s", meanings.assigned, (target, index, values)),)))
    g.unread.add(target.name)


def writable_names(g: Author) -> list[str]:
    return [name for name in g.names() if name in g.scope.writable]


def assignment(g: Author) -> None:
    a = g.pick(writable_names(g))
    shape = g.array(a).shape
    if g.chance(0.12):
        mask = arithmetic.condition(g, g.pick(g.names(lambda x: x.shape == shape)))
        g.add(Assign((Call("%s[%s] = %s", meanings.masked, (a, mask, g.between(0, 1))),)))
        g.unread.add(a.name)
        return
    index = g.choose([indices.basic_index] * 2 + [indices.array_index])(g, shape)
    old = indexed(a, index)
    if g.chance(0.3):
        assign(g, a, index, arithmetic.number_for(g, a))
        return
    values = g.partner(g.array(old).shape, grow=False) if g.chance(0.85) else elsewhere(g, old)
    assign(g, a, index, combine(g, old, values) if g.chance(0.4) else values)


def stencil(g: Author) -> None:
    """Combine shifted slices of one array, and perhaps write the result back into it."""
    a = g.pick(g.names(lambda x: x.ndim and max(x.shape) > 2))
    shape = g.array(a).shape

    def shifted():
        spans = [(1, -3), (2, -2), (3, -1)]
        return indices.index([g.one_of(spans) if n > 2 else indices.ALL for n in shape])

    value = indexed(a, shifted())
    for _ in range(g.choose([0, 1, 1, 1, 3])):
        value = combine(g, value, indexed(a, shifted()))
    if a.name in g.scope.writable and g.chance(0.6):
        assign(g, a, shifted(), value)
    else:
        g.define(value)


def patches(g: Author) -> None:
    """Small updates to the largest array, while old values of it are held, unread."""
    names = writable_names(g)
    require(names)
    a = Variable(max(names, key=lambda name: g.scope.variables[name].array.size))
    shape = g.array(a).shape
    if g.chance(0.7):
        evaluate(g, [a.name])
    for _ in range(g.random.randint(1, 3)):
        if g.chance(0.7):
            held = [a, views.slice_(g, a), views.transposed(a), arithmetic.with_number(g, a)]
            g.define(g.choose(held))
        index = indices.basic_index(g, shape, few=True)
        if shape and g.chance(0.25):
            index = indices.index([indices.given_places(g, n, [3]) for n in shape])
        old = indexed(a, index)
        new = arithmetic.with_number(g, old) if g.chance(0.5) else g.input(g.array(old).shape)
        assign(g, a, index, new)
        if g.chance(0.5) and g.scope.results is not None:
            g.add(Read((old,)))


# Steps that decide when work runs, and what is still held then.


def evaluation(g: Author) -> None:
    require(g.names())
    evaluate(g, g.random.choices(g.names(), k=g.random.randint(1, 3)))


def reading(g: Author) -> None:
    a = g.pick()
    if g.chance(0.8):
        g.add(Read((a,)))
        return
    shape = g.array(a).shape
    test = g.pick(g.names(lambda x: x.ndim and x.shape == shape[: x.ndim]))
    g.add(Read((a, arithmetic.condition(g, test))))


def collection(g: Author) -> None:
    spent = [] if g.depth else spent_names(g)[1:]
    for name in g.random.sample(spent, g.random.randint(0, len(spent))):
        g.add(Drop(name))
    g.add(Effect("collectgarbage", g.choose([(), (Literal('"step"'),)])))


def read_results(g: Author) -> None:
    """All that nothing has used, and some of the rest."""
    names = [name for name in g.names() if name in g.unread or g.chance(0.1)] or g.names()[-1:]
    g.random.shuffle(names)
    if g.chance(0.4):
        collection(g)
    names = [name for name in names if name in g.scope.variables]
    if g.chance(0.6):
        evaluate(g, names)
    for name in names:
        g.add(Read((Variable(name),)))
    g.unread.clear()


# These may stand in a function that is being recorded.
STRAIGHT = {
    expression: 55,
    outer: 2,
    siblings: 1.5,
    normalisation: 3,
    fork: 6,
    recycling: 2.5,
    recycling_rows: 0.4,
    assignment: 5,
    stencil: 3,
    patches: 1.5,
    evaluation: 1.5,
    collection: 1.5,
}
