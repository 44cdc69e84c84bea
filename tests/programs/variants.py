"""Work that is done again with one small change, which no cache may take for the original."""

import dataclasses
from collections.abc import Callable

import numpy as np

from programs import control, steps
from programs.author import Author
from programs.tree import Block, Call, Define, Input, Literal, Node, Read, Variable
from programs.values import Value, require


def found(g: Author, block: Block, suits) -> tuple[tuple, Node]:
    places = [(path, node) for path, node in block.walk() if suits(node)]
    require(places)
    return g.choose(places)


def rewired(g: Author, block: Block) -> Block:
    """One use of a variable becomes a use of a similar one."""
    known = set(g.names())
    used = [x.name for _, x in block.walk() if isinstance(x, Variable) and x.name in known]
    path, old = found(g, block, lambda node: isinstance(node, Variable) and node.name in known)
    kind = old.run(g.scope).kind
    others = [name for name in used if name != old.name and g.scope.variables[name].kind == kind]
    require(others)
    return block.replaced(path, Variable(g.choose(others)))


def swapped(g: Author, block: Block) -> Block:
    def is_binary(node):
        return isinstance(node, Call) and node.template == "np.%s(%s, %s)"

    path, call = found(g, block, is_binary)
    return block.replaced(path, call.with_parts([call.parts[0], *call.parts[:0:-1]]))


def redrawn(g: Author, block: Block) -> Block:
    """One number, slice, axis or function changes."""
    path, old = found(g, block, lambda node: isinstance(node, Literal) and node.redraw)
    values = (old.redraw() for _ in range(5))
    value = next((x for x in values if repr(x) != repr(old.value)), None)
    require(value is not None)
    return block.replaced(path, dataclasses.replace(old, value=value))


def resized(array: np.ndarray, sizes: dict[int, int]) -> Input:
    """With each of these sizes changed, wherever it stands."""
    return Input(Value(np.resize(array, [sizes.get(n, n) for n in array.shape])))


def outside_names(g: Author, block: Node) -> list[str]:
    nodes = [node for _, node in block.walk()]
    own = {name for node in nodes if isinstance(node, Define) for name in node.names}
    used = {node.name for node in nodes if isinstance(node, Variable)} - own
    return [name for name in g.names() if name in used]


def reshaped(g: Author, block: Block) -> Block:
    """Its operands get new arrays, with one size changed or two exchanged, or of another dtype."""
    arrays = {name: g.scope.variables[name].array for name in outside_names(g, block)}
    lengths = sorted({n for array in arrays.values() for n in array.shape})
    require(lengths)
    one, other = g.choose(lengths), g.choose(lengths)
    sizes = g.choose([{one: other, other: one}, {one: max(one + g.choose([-1, 1, 16]), 0)}, {}])
    require(all(a.size * 2 <= g.scale.most or sizes.get(one, 0) <= one for a in arrays.values()))
    dtype = None if sizes else g.choose(g.dtypes)

    def anew(array):
        return g.input([sizes.get(n, n) for n in array.shape], dtype or array.dtype)

    block = block.mapped(lambda x: resized(x.value.array, sizes) if isinstance(x, Input) else x)
    return Block((*(Define([name], (anew(a),)) for name, a in arrays.items()), *block.parts))


CHANGES = [rewired, rewired, swapped, redrawn, redrawn, redrawn, redrawn, reshaped]


def replay(g: Author, block: Block) -> None:
    for statement in g.choose(CHANGES)(g, block).parts:
        g.add(statement)


def repeat_with_changes(g: Author, make: Callable, count: int) -> None:
    start, unread, g.unread = len(g.statements), g.unread, set()
    with g.keeping_variables():
        make()
    for name in g.names():
        if name in g.unread:
            g.add(Read((Variable(name),)))
    block, g.unread = Block(tuple(g.statements[start:])), unread
    # With its operands stored, it is the same bytecode the first time as later.
    g.statements.insert(start, steps.evaluating(g, outside_names(g, block)))
    for _ in range(3 * count):
        count -= count and g.attempt(replay, block)


def variations(g: Author) -> None:
    """Of a few steps."""
    choices = control.RECORDED if g.chance(0.2) else steps.STRAIGHT
    repeat_with_changes(g, lambda: g.take_steps(choices, g.random.randint(1, 4)), g.choose([1, 2]))


def near_misses(g: Author) -> None:
    """Of one operation, with rare ones as likely as any, so that each of its settings is varied."""

    def make():
        if g.chance(0.3):
            steps.assignment(g)
        else:
            g.define(g.choose(list(steps.EXPRESSIONS))(g, g.pick()))

    repeat_with_changes(g, make, g.random.randint(2, 4))
