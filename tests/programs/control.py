"""Steps that add control flow: Neap's, whose bodies are recorded, and Lua's own loops."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from programs import arithmetic, meanings, mistakes, steps
from programs.arithmetic import apply, combine
from programs.author import Author
from programs.tree import Block, Call, Function, Literal, Node, Repeat, Scope, Variable
from programs.values import Value, fault_of, require

MOST_ROUNDS, DEEPEST = 40, 2

# Meanings.


def is_true(predicate: Value) -> bool:
    require(predicate.kind == (bool, ()))
    return bool(predicate.array)


def require_alike(values: tuple, others: tuple) -> None:
    require([x.kind for x in values] == [x.kind for x in others])


def cond(predicate: Value, if_true: Callable, if_false: Callable, *arguments: Value) -> tuple:
    yes, no = if_true(*arguments), if_false(*arguments)
    require_alike(yes, no)
    return yes if is_true(predicate) else no


def while_loop(test: Callable, body: Callable, *carries: Value) -> tuple:
    for _ in range(MOST_ROUNDS):
        following = body(*carries)  # Neap records it even if it never runs
        require_alike(following, carries)
        if not is_true(*test(*carries)):
            return carries
        carries = following
    return require(False)


def rows_of(xs: Value) -> list[Value]:
    require(xs.array.ndim and 0 < len(xs.array) <= MOST_ROUNDS)
    return [Value(np.asarray(row), xs.error).following([xs]) for row in xs.array]


def scan(body: Callable, carry: Value, xs: Value) -> tuple:
    ys = []
    for x in rows_of(xs):
        following, y = body(carry, x)
        require_alike([following], [carry])
        carry = following
        ys.append(y)
    array = np.stack([y.array for y in ys])
    return carry, Value(array, max(y.error for y in ys)).following(ys)


def as_one_call(meaning: Callable) -> Callable:
    """A bad index inside it spoils every result."""

    def whole(*operands):
        require(not any(map(fault_of, operands)))
        results = meaning(*operands)
        if not any(map(fault_of, results)):
            return results
        return tuple(replace(x).following(results) for x in results)

    return whole


def invoked(compiled: Callable, *arguments: Value) -> tuple:
    results = compiled(*arguments)
    # In an exported program it is part of its caller, where each result stands alone.
    require(len(set(map(fault_of, results))) == 1)
    return results


# Bodies.


def function(g: Author, arguments: list[Value], results: Callable, length: int) -> Function:
    """`results` makes them from the parameters, once the body has had its steps."""
    require(g.depth < DEEPEST)
    names = [g.new_name() for _ in arguments]
    with g.apart(g.scope.inner(dict(zip(names, arguments, strict=True)))) as statements:
        g.take_steps(IN_FUNCTIONS, length)
        returned = results(*map(Variable, names))
    return Function(names, (Block(tuple(statements)), *returned))


def fitted(g: Author, like: Node) -> Node:
    """Something that has its shape and dtype: most often made from what was just computed."""
    wanted = g.array(like)
    if g.chance(0.25):  # a carry that stays, changes places, or comes from outside
        return g.pick(g.names(lambda x: (x.dtype, x.shape) == (wanted.dtype, wanted.shape)))
    value = g.pick()
    shape = g.array(value).shape
    if shape != wanted.shape[max(wanted.ndim - len(shape), 0) :]:
        value = Call("%s:max()", meanings.greatest, (value,))
    if g.array(value).shape != wanted.shape or g.chance(0.5):
        value = combine(g, steps.elsewhere(g, like) if g.chance(0.2) else like, value)
    is_same = g.array(value).dtype == wanted.dtype
    return value if is_same else arithmetic.convert(value, wanted.dtype.name)


def predicate(g: Author, a: Node) -> Node:
    return arithmetic.condition(g, Call("%s:max()", meanings.greatest, (a,)))


def values_of(g: Author, expressions: list[Node]) -> list[Value]:
    return [expression.run(g.scope) for expression in expressions]


def call(g: Author, name: str, meaning: Callable, parts: list[Node], count: int) -> list[Variable]:
    template = f"{name}({', '.join(['%s'] * (len(parts) - name.count('%s')))})"
    names = [g.new_name() for _ in range(count)]
    return g.define_all(Call(template, as_one_call(meaning), tuple(parts)), names)


def rounds(g: Author) -> int:
    """Many rounds take a loop of small steps to its quickest form."""
    return 20 if g.scale.name == "tiny" and g.chance(0.1) else g.choose([0, 1, 2, 2, 3])


# Steps.


def branching(g: Author) -> None:
    a = g.pick()
    branches = [
        function(g, values_of(g, [a]), lambda x: [fitted(g, x)], g.random.randint(0, 2))
        for _ in range(2)
    ]
    call(g, "np.cond", cond, [predicate(g, g.pick()), *branches, a], 1)


def looping(g: Author) -> None:
    def test(counter, first, *_):
        holds = apply("lt", counter, Literal(rounds(g)))
        return [apply("logical_and", holds, predicate(g, first)) if g.chance(0.2) else holds]

    def body(counter, *others):
        return [apply("add", counter, Literal(1)), *(fitted(g, x) for x in others)]

    counter = Call("np.array(0)", lambda: Value(np.array(0)), ())
    carries = [counter, *(g.pick() for _ in range(g.random.randint(1, 3)))]
    values = values_of(g, carries)
    functions = [function(g, values, test, 0), function(g, values, body, g.random.randint(0, 3))]
    call(g, "np.while_loop", while_loop, [*functions, *carries], len(carries))


def scanning(g: Author) -> None:
    carry, short = g.pick(), g.names(lambda x: x.ndim and 0 < len(x) <= 5)
    shape = g.array(carry).shape
    xs = g.pick(short) if short and g.chance(0.6) else g.input([rounds(g) + 1, *shape[1:]])
    arguments = [carry.run(g.scope), rows_of(xs.run(g.scope))[0]]
    body = function(g, arguments, lambda c, x: [fitted(g, c), g.pick()], g.random.randint(0, 3))
    call(g, "np.scan", scan, [body, carry, xs], 2)


def compiling(g: Author) -> None:
    """Called again with other arguments, and after an assignment into what it may have captured."""
    arguments, count = [g.pick() for _ in range(g.random.randint(1, 2))], g.random.randint(1, 2)
    length = g.random.randint(1, 4)
    body = function(g, values_of(g, arguments), lambda *_: [g.pick() for _ in range(count)], length)
    compiled = g.define(Call("np.compile(%s)", lambda f: f, (body,)))

    def invoke(g, arguments):
        call(g, "%s", invoked, [compiled, *arguments], count)

    invoke(g, arguments)
    for _ in range(g.random.randint(0, 2)):
        if g.chance(0.3):
            g.attempt(steps.assignment)
        shapes = [g.array(a).shape for a in arguments]
        g.attempt(invoke, [g.partner(shape, grow=False) for shape in shapes])


def repeat(g: Author, body: Callable, count: int) -> None:
    """A loop of Lua's, which meets its own plans and buffers again."""
    require(not g.depth)
    scope = g.scope
    with g.apart(Scope(dict(scope.variables), set(scope.writable), [], scope.most)) as statements:
        body()
        unread = g.unread
    g.add(Repeat(count, (Block(tuple(statements)),)))
    g.unread |= unread


def repeating(g: Author) -> None:
    def body():
        state = g.pick()
        g.take_steps(steps.STRAIGHT, g.random.randint(1, 3))
        if g.chance(0.7):
            g.define(fitted(g, state), state.name)
        if g.chance(0.5):
            steps.evaluation(g)

    # Hundreds of pending operations fill kernels, and are evaluated early.
    repeat(g, body, 150 if g.scale.name == "tiny" and g.chance(0.15) else max(rounds(g), 2))


RECORDED = steps.STRAIGHT | {branching: 1.5, looping: 1.5, scanning: 1.5, compiling: 1}
IN_FUNCTIONS = RECORDED | {mistakes.misstep: 3}
