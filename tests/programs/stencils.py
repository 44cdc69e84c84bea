"""A step that sweeps stencils over grids in a loop, which at size the CPU runs as a wave."""

from collections.abc import Callable

from harness.dtypes import is_float
from programs import arithmetic, control, indices, meanings, steps, views
from programs.arithmetic import apply
from programs.author import Author
from programs.indices import indexed
from programs.tree import Call, Literal, Node, Variable
from programs.values import require


def mixed(g: Author, parts: list[Node]) -> Node:
    """So that none cancels another, and a stale row shows at the end."""
    value, *others = parts
    value = apply("multiply", value, Literal(0.3 if is_float(g.array(value).dtype) else 3))
    for part in others:
        value = apply(g.one_of(["add", "subtract"]), value, part)
    return value


def shifts(g: Author, margins: list[int], step: int = 1) -> Callable:
    """Gives a function that draws indices of one shape, each short of the whole by the margins."""

    def span(margin, step):
        first = g.random.randint(1, margin + 1)
        return Literal((first, first - margin - 2, step))

    def shifted():
        return indices.index([span(n, 1 if axis else step) for axis, n in enumerate(margins)])

    return shifted


def margins_for(g: Author, shape: tuple) -> list[int]:
    return [min(g.choose([0, 1, 2, 2, 2, 4, 11]), n - 1) for n in shape]


def into_itself(g: Author, target: Variable, source: Variable) -> None:
    shape = g.array(target).shape
    shifted = shifts(g, margins_for(g, shape), g.choose([1, 1, 1, 2]))
    parts = [
        indexed(g.choose([source, source, target]), shifted()) for _ in range(g.choose([1, 2, 3]))
    ]
    if len(shape) > 1 and g.chance(0.1):
        parts.append(arithmetic.reduce(parts[0], steps.MAX, Literal(-1), True))
    if g.chance(0.05):  # which breaks the wave
        parts[-1] = views.flip(g, parts[-1])
    steps.assign(g, target, shifted(), mixed(g, parts))


def through_padding(g: Author, target: Variable, source: Variable) -> None:
    padded = g.define(views.pad(g, source))
    shape = g.array(padded).shape
    shifted = shifts(g, [n - m for n, m in zip(shape, g.array(target).shape, strict=True)])
    g.define(mixed(g, [indexed(padded, shifted()) for _ in range(g.choose([2, 3]))]), target.name)
    g.unread.discard(padded.name)


def with_ends_joined(g: Author, target: Variable, source: Variable) -> None:
    last, first = (indexed(source, indices.index([Literal((i, i))])) for i in (-1, 1))
    parts = Literal("concatenate"), last, source, first, Literal(1)
    ring = g.define(Call("np.%s({ %s, %s, %s }, %s)", meanings.joined, parts))
    shifted = shifts(g, [2])
    g.define(mixed(g, [indexed(ring, shifted()) for _ in range(2)]), target.name)
    g.unread.discard(ring.name)


def at_an_edge(g: Author, target: Variable, source: Variable) -> None:
    """A boundary's condition."""
    before = [indices.ALL] * g.random.randrange(g.array(target).ndim)
    edge, inner = (indices.index([*before, g.one_of([1, 2, -2, -1])]) for _ in range(2))
    steps.assign(g, target, edge, indexed(source, inner))


SWEEPS = {into_itself: 6, through_padding: 1.5, with_ends_joined: 1, at_an_edge: 1}
HELD = [lambda g, a: a, arithmetic.reduction, views.slice_]


def sweeping(g: Author) -> None:
    """Over one grid or two, of which an old value or a sum may be held."""
    shape, dtype = g.shape(), g.choose(g.dtypes)
    grids = [g.define(g.input(shape, dtype)) for _ in range(g.choose([1, 1, 2]))]

    def body():
        for _ in range(g.choose([1, 2, 2, 3])):
            g.attempt(g.weighted(SWEEPS), g.choose(grids), g.choose(grids))
            if g.chance(0.15):
                g.attempt(lambda g: g.define(g.choose(HELD)(g, g.choose(grids))))
        require(g.statements)

    control.repeat(g, body, g.choose([3, 3, 4, 7]))
