"""A program as a tree, which can be written as Lua and run with NumPy.

Running raises Unsuitable for a tree that is no valid program. So the generator, its variants and
the shrinker may try any change, and keep those that run.
"""

import dataclasses
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from harness import lua
from programs.values import MOST_AXES, MOST_ELEMENTS, Unsuitable, Value, fault_of, require

node = dataclass(eq=False, slots=True)
BAD_LINE = " --[[bad]]"  # follows each use of a bad index, whose error must name that line


@dataclass
class Scope:
    variables: dict = field(default_factory=dict)
    writable: set = field(default_factory=set)
    results: list | None = field(default_factory=list)  # None in a function, which may not read
    most: int = MOST_ELEMENTS

    def inner(self, arguments: dict) -> "Scope":
        """A call may fail for anything spoilt that it captures, or not, so none is in sight."""
        sound = {name: x for name, x in self.variables.items() if not fault_of(x)}
        return Scope(sound | arguments, set(), None, self.most)


@dataclass
class Page:
    """What writing a program gathers, and where it has got to."""

    inputs: list = field(default_factory=list)
    indent: str = ""
    is_in_function: bool = False

    def inner(self, is_function: bool) -> "Page":
        return Page(self.inputs, self.indent + "  ", self.is_in_function or is_function)


class Node:
    __slots__ = ()
    parts: tuple = ()

    def walk(self, path: tuple = ()) -> Iterator[tuple[tuple, "Node"]]:
        yield path, self
        for i, part in enumerate(self.parts):
            yield from part.walk((*path, i))

    def mentions(self, *words: str) -> bool:
        calls = [node for _, node in self.walk() if isinstance(node, Call)]
        texts = [x.template for x in calls]
        texts += [str(part.value) for x in calls for part in x.parts if isinstance(part, Literal)]
        return any(word in text for text in texts for word in words)

    def with_parts(self, parts) -> "Node":
        return dataclasses.replace(self, parts=tuple(parts))

    def replaced(self, path: tuple, new: "Node") -> "Node":
        if not path:
            return new
        parts = list(self.parts)
        parts[path[0]] = parts[path[0]].replaced(path[1:], new)
        return self.with_parts(parts)

    def mapped(self, change: Callable) -> "Node":
        """With each leaf passed through `change`."""
        return self.with_parts(p.mapped(change) for p in self.parts) if self.parts else change(self)


# Expressions.


@node
class Literal(Node):
    value: object  # as harness.lua spells it
    redraw: Callable | None = None  # gives another that might stand here

    def run(self, scope):
        return self.value

    def write(self, page):
        return lua.literal(self.value)


@node
class Variable(Node):
    name: str

    def run(self, scope):
        require(self.name in scope.variables)
        return scope.variables[self.name]

    def write(self, page):
        return self.name


@node
class Input(Node):
    value: Value

    def run(self, scope):
        return self.value

    def write(self, page):
        if self.value not in page.inputs:
            page.inputs.append(self.value)
        return f"input({page.inputs.index(self.value) + 1})"


@node
class Call(Node):
    template: str  # Lua, with %s for each part
    meaning: Callable  # of what the parts give
    parts: tuple
    operands: list | None = field(default=None, init=False)  # of the last run, and what it gave
    value: object = field(default=None, init=False)

    def run(self, scope):
        operands = [part.run(scope) for part in self.parts]
        if self.operands is not None and all(map(operator.is_, operands, self.operands)):
            return self.value
        try:
            value = self.meaning(*operands)
        except (ValueError, IndexError) as refusal:
            raise Unsuitable from refusal
        if isinstance(value, Value):
            require(value.array.size <= scope.most and value.array.ndim <= MOST_AXES)
            value.following(operands)
        self.operands, self.value = operands, value
        return value

    def write(self, page):
        return self.template % tuple(part.write(page) for part in self.parts)

    @property
    def is_read_only(self) -> bool:
        return self.template.startswith(("%s[", "%s.T"))


@node
class Function(Node):
    parameters: list
    parts: tuple  # a Block, and then the results

    def run(self, scope):
        def call(*arguments):
            inner = scope.inner(dict(zip(self.parameters, arguments, strict=True)))
            results = tuple([part.run(inner) for part in self.parts][1:])
            # What an outer function does not use of this one's work may or may not run.
            require(scope.results is not None or not any(map(fault_of, results)))
            return results

        return call

    def write(self, page):
        inner = page.inner(is_function=True)
        body, *results = (part.write(inner) for part in self.parts)
        head, end = f"function({', '.join(self.parameters)})", f"return {', '.join(results)}"
        return (
            f"{head}\n{body}{inner.indent}{end}\n{page.indent}end" if body else f"{head} {end} end"
        )


# Statements.


@node
class Block(Node):
    parts: tuple

    def run(self, scope):
        for statement in self.parts:
            statement.run(scope)

    def write(self, page):
        return "".join(f"{page.indent}{statement.write(page)}\n" for statement in self.parts)


@node
class Define(Node):
    names: list
    parts: tuple

    def run(self, scope):
        [source] = self.parts
        values = source.run(scope)
        values = values if isinstance(values, tuple) else [values]
        require(len(values) == len(self.names))
        scope.variables.update(zip(self.names, values, strict=True))
        if isinstance(source, Call) and source.is_read_only:
            scope.writable.difference_update(self.names)
        else:
            scope.writable.update(self.names)

    def write(self, page):
        [source] = self.parts
        copy = ":copy()" * isinstance(source, Variable)  # two names would be one array
        return (
            f"{'local ' * page.is_in_function}{', '.join(self.names)} = {source.write(page)}{copy}"
        )


@node
class Assign(Node):
    parts: tuple  # a Call that is written as the assignment, and gives its first part's new value

    def run(self, scope):
        [update] = self.parts
        require(isinstance(update, Call) and " = " in update.template)
        target = update.parts[0]
        require(isinstance(target, Variable) and target.name in scope.writable)
        scope.variables[target.name] = update.run(scope)

    def write(self, page):
        return self.parts[0].write(page)


@node
class Read(Node):
    parts: tuple  # an array, and perhaps a mask for it

    def run(self, scope):
        require(scope.results is not None)
        value, *masks = (part.run(scope) for part in self.parts)
        require(isinstance(value, Value))
        for mask in masks:
            shape = mask.array.shape
            require(mask.array.dtype == bool and shape and shape == value.array.shape[: len(shape)])
            value = Value(value.array[mask.array], value.error).following([value, mask])
        scope.results.append(value)

    def write(self, page):
        return f"emit({', '.join(part.write(page) for part in self.parts)})"


@node
class Effect(Node):
    """A call that should change no result, and that only under pcall may fail."""

    function: str
    parts: tuple = ()

    def run(self, scope):
        operands = [part.run(scope) for part in self.parts]
        require(self.function == "pcall" or not any(map(fault_of, operands)))

    def write(self, page):
        return f"{self.function}({', '.join(part.write(page) for part in self.parts)})"


@node
class Drop(Node):
    name: str

    def run(self, scope):
        require(scope.results is not None)
        scope.variables.pop(self.name, None)

    def write(self, page):
        return f"{self.name} = nil"


@node
class Repeat(Node):
    count: int
    parts: tuple  # a Block

    def run(self, scope):
        require(scope.results is not None)
        for _ in range(self.count):
            self.parts[0].run(scope)

    def write(self, page):
        body = self.parts[0].write(page.inner(is_function=False))
        return f"for _ = 1, {self.count} do\n{body}{page.indent}end"


@dataclass
class Program:
    """Its Lua calls `input(k)` for a new array of the k-th input, `emit(a[, mask])` to read, and
    `shipped(fn, spec, ...)` to export and import."""

    block: Block
    results: list[Value]
    source: str
    inputs: list[np.ndarray]

    @classmethod
    def of(cls, block: Block, results: list[Value] | None = None) -> "Program":
        if results is None:
            block.run(scope := Scope())
            results = scope.results
        source = block.write(page := Page())
        return cls(block, results, source, [value.array for value in page.inputs])
