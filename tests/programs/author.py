"""The state of a program that is being made up, and the small choices that all steps share."""

import contextlib
import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.dtypes import DTYPES, computed_in, is_float
from harness.values import awkward
from programs.tree import Define, Input, Literal, Node, Scope, Variable
from programs.values import Unsuitable, Value, require


@dataclass(frozen=True)
class Scale:
    name: str
    period: int  # of the seeds that have it
    sizes: list[int]  # of an axis
    least: int  # elements of a source
    most: int  # of any value
    steps: int  # at most, but for a few long programs


EDGES = [7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65]  # of vectors
SCALES = [
    # Results that are written past the cache, and loops with code for their very size.
    Scale(
        "huge", 1999, [2, 3, 20, 32, 1031, 2048, 4099, 70_001, 1_400_003], 2_100_000, 4_400_000, 2
    ),
    # Chains around a matrix product, in bands.
    Scale("wide", 331, [2, 3, 4, 5, 8], 0, 1_700_000, 1),
    # Sweeps of stencils, as waves.
    Scale("swept", 199, [3, 21, 97, 101, 333, 601, 2003, 40_001, 200_003], 100_000, 600_000, 1),
    # Threads, tiles and divided reductions.
    Scale(
        "large", 59, [2, 3, 4, 12, 64, 100, 257, 511, 513, 1025, 4099, 70_001], 30_000, 250_000, 5
    ),
    # Updates in place, and sums of several blocks.
    Scale("medium", 9, [1, 2, 3, 4, *EDGES, 100, 129, 513, 1025, 4099], 4100, 25_000, 7),
    Scale("tiny", 4, [1, 2, 3, 4, 5], 0, 1000, 9),
    Scale("small", 1, [1, 2, 3, 4, 5, *EDGES, 100], 0, 4000, 7),
]


def scale_of(seed: int) -> Scale:
    return next(scale for scale in SCALES if seed % scale.period == 0)


class Author:
    def __init__(self, seed: int):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.choose, self.scale = self.random.choice, scale_of(seed)
        self.scope, self.statements = Scope(most=self.scale.most), []
        self.unread, self.serial, self.depth = set(), 0, 0
        self.favour = {}  # each program favours some steps, so that rare mixtures become common
        self.dtypes = self.choose(
            [[dtype] for dtype in ("int32", "int64", "float32", "float32", "float64")]
            + [["int32", "float32"], [self.choose(DTYPES)]]
            + [self.random.sample(DTYPES[:9], 3), self.random.sample(DTYPES, 3)]
        )
        self.flavour = self.choose(["grainy", "grainy", "plain", "plain", "awkward"])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def weighted(self, weights: dict[Callable, float]) -> Callable:
        if (steps := tuple(weights)) not in self.favour:
            self.favour[steps] = [w * self.choose([0.2, 1, 1, 4]) for w in weights.values()]
        return self.random.choices(steps, self.favour[steps])[0]

    # Statements.

    def add(self, statement: Node) -> None:
        statement.run(self.scope)
        self.statements.append(statement)

    def attempt(self, step: Callable, *arguments) -> bool:
        """Take a step, or leave no trace of it."""
        scope, length = self.scope, len(self.statements)
        kept = dict(scope.variables), set(scope.writable), set(self.unread)
        reads = len(scope.results or ())
        try:
            step(self, *arguments)
        except Unsuitable:
            scope.variables, scope.writable, self.unread = kept
            del self.statements[length:], (scope.results or [])[reads:]
            return False
        return True

    def take_steps(self, steps: dict[Callable, float], count: int) -> None:
        for _ in range(20 * count):
            count -= self.attempt(self.weighted(steps))
            if not count:
                break

    @contextlib.contextmanager
    def keeping_variables(self):
        """For statements that may run again: they drop no variable, and reuse no name."""
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    @contextlib.contextmanager
    def apart(self, scope: Scope):
        """Gathers statements in a list of their own."""
        kept = self.scope, self.statements, self.unread
        self.scope, self.statements, self.unread = scope, [], set()
        try:
            with self.keeping_variables():
                yield self.statements
        finally:
            self.scope, self.statements, self.unread = kept

    def new_name(self) -> str:
        self.serial += 1
        return f"v{self.serial}"

    def define(self, source: Node, name: str | None = None) -> Variable:
        return self.define_all(source, [name or self.new_name()])[0]

    def define_all(self, source: Node, names: list[str]) -> list[Variable]:
        self.add(Define(names, (source,)))
        for name in names:  # the newest come last
            self.scope.variables[name] = self.scope.variables.pop(name)
        self.unread.update(names)
        return [Variable(name) for name in names]

    # Operands.

    def array(self, expression: Node) -> np.ndarray:
        return expression.run(self.scope).array

    def names(self, suits: Callable = lambda array: True) -> list[str]:
        variables = self.scope.variables.items()
        return [name for name, x in variables if isinstance(x, Value) and suits(x.array)]

    def pick(self, names: list[str] | None = None) -> Variable:
        """Most often the newest, which makes long chains."""
        names = self.names() if names is None else names
        require(names)
        name = names[-1] if self.chance(0.55) else self.choose(names)
        self.unread.discard(name)
        return Variable(name)

    def partner(self, shape: tuple, grow: bool = True) -> Node:
        """Something that broadcasts with `shape`; without `grow`, to it."""

        def suits(array):
            count, extra = 1, array.ndim - len(shape)
            for ours, theirs in zip((1,) * extra + shape, (1,) * -extra + array.shape, strict=True):
                if theirs not in (1, ours) and not (grow and ours == 1):
                    return False
                count *= max(ours, theirs)
            return count <= self.scale.most and (grow or extra <= 0)

        names = self.names(suits)
        if names and self.chance(0.8):
            return Variable(self.choose(names))
        return self.input([1 if self.chance(0.3) else n for n in shape[self.choose([0, 0, 1]) :]])

    def shape(self) -> list[int]:
        scale = self.scale
        most = scale.most * (1 if scale.name == "huge" else 0.6)
        while True:
            shape = self.random.choices(scale.sizes, k=self.choose([1, 2, 2, 2, 3, 3, 4]))
            if self.chance(0.3):  # squares meet their own transposes
                shape[0] = shape[-1]
            elif self.chance(0.3):
                shape[-1] = self.random.randint(1, shape[-1])
            if scale.least <= math.prod(shape) <= most:
                break
        if self.chance(0.03) and not scale.least:
            shape[self.random.randrange(len(shape))] = 0
        return shape

    def input(self, shape, dtype=None) -> Input:
        require(math.prod(shape) <= self.scale.most)
        dtype = np.dtype(dtype or self.choose(self.dtypes))
        if not is_float(dtype):
            array = self.numbers.integers(
                *(0, 2) if dtype.kind == "b" else (-99, 100), shape, "int8"
            )
        elif self.flavour == "grainy":
            array = self.numbers.integers(-6, 7, shape, "int8") * np.float32(0.5)
        else:
            array = self.numbers.standard_normal(shape, computed_in(dtype))
        array = np.array(array, dtype)
        if self.flavour == "awkward":
            few = array.reshape(-1)[self.random.randrange(5) :: 5][:2000]
            few[:] = self.numbers.choice(awkward(dtype.name), few.size)
        return Input(Value(array))

    # Literals, each of which remembers how it was drawn.

    def literal(self, draw: Callable) -> Literal:
        return Literal(draw(), draw)

    def one_of(self, choices) -> Literal:
        return self.literal(lambda: self.choose(choices))

    def between(self, least: int, most: int) -> Literal:
        require(least <= most)
        return self.literal(lambda: self.random.randint(least, most))

    def position(self, length: int) -> Literal:
        """Of an element or an axis: from 1, or from the end."""
        require(length)
        return self.literal(
            lambda: self.random.randint(1, length) - (length + 1) * self.chance(0.3)
        )
