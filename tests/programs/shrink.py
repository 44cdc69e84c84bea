"""Makes a failing program as small as it can be while it fails in the same way."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from programs.tree import (
    Block,
    Call,
    Define,
    Effect,
    Function,
    Input,
    Literal,
    Node,
    Program,
    Read,
    Repeat,
    Scope,
    Variable,
)
from programs.values import Unsuitable, Value
from programs.variants import resized

PATIENCE = 120  # seconds


def salvaged(statements: tuple) -> Block:
    """Without those that can no longer run."""
    scope, kept = Scope(), []
    for statement in statements:
        variables, writable = dict(scope.variables), set(scope.writable)
        try:
            statement.run(scope)
            kept.append(statement)
        except Unsuitable:
            scope.variables, scope.writable = variables, writable
    return Block(tuple(kept))


def deletions(block: Block) -> Iterator[Block]:
    statements, length = block.parts, len(block.parts)
    while length > 1:
        length = (length + 1) // 2
        for end in range(len(statements), 0, -length):
            yield salvaged(statements[: max(end - length, 0)] + statements[end:])
    for path, node in block.walk():
        if path and isinstance(node, Block | Effect):
            for i in range(len(node.parts)):
                yield block.replaced(path, node.with_parts(node.parts[:i] + node.parts[i + 1 :]))


def earlier_reads(block: Block) -> Iterator[Block]:
    """Ends it at a read of a value that the wrong one may have come from."""
    for i, statement in enumerate(block.parts[:-2]):
        for name in statement.names if isinstance(statement, Define) else []:
            yield Block((*block.parts[: i + 1], Read((Variable(name),))))


def unrollings(block: Block) -> Iterator[Block]:
    for i, statement in enumerate(block.parts):
        if isinstance(statement, Repeat):
            for count in sorted({1, 2, min(statement.count, 20)}):
                body = statement.parts[0].parts * count
                yield Block(block.parts[:i] + body + block.parts[i + 1 :])


def is_array(node: Node) -> bool:
    return isinstance(node, Variable | Input) or isinstance(getattr(node, "value", None), Value)


def simplifications(block: Block) -> Iterator[Block]:
    """Puts its result, or one of its operands, in the place of a call."""
    Program.of(block)  # which leaves each call with its value
    for path, node in [(path, x) for path, x in block.walk() if isinstance(x, Call)]:
        if is_array(node):
            for simpler in (Input(Value(node.value.array)), *filter(is_array, node.parts)):
                yield block.replaced(path, simpler)
    scope = Scope()
    for i, statement in enumerate(block.parts):
        statement.run(scope)
        if isinstance(statement, Define) and not is_array(statement.parts[0]):
            values = [(name, scope.variables[name]) for name in statement.names]
            if all(isinstance(x, Value) for _, x in values):
                given = (Define([name], (Input(Value(x.array)),)) for name, x in values)
                yield Block((*block.parts[:i], *given, *block.parts[i + 1 :]))


def isolations(block: Block) -> Iterator[Block]:
    """Nothing but one call from inside a function, on the operands that it last had."""
    Program.of(block)
    bodies = [node for _, node in block.walk() if isinstance(node, Function)]
    for call in [x for body in bodies for _, x in body.walk() if isinstance(x, Call)]:
        if is_array(call):
            pairs = zip(call.parts, call.operands, strict=True)
            parts = (Input(Value(x.array)) if isinstance(x, Value) else part for part, x in pairs)
            yield Block((Read((call.with_parts(parts),)),))


def inlinings(block: Block) -> Iterator[Block]:
    for i, statement in enumerate(block.parts):
        if isinstance(statement, Define) and len(statement.names) == 1:
            rest = Block(block.parts[i + 1 :])
            uses = [
                p for p, x in rest.walk() if isinstance(x, Variable) and x.name in statement.names
            ]
            if len(uses) == 1 and is_array(statement.parts[0]):
                yield Block(block.parts[:i] + rest.replaced(uses[0], statement.parts[0]).parts)


def with_size(block: Block, old: int, new: int) -> Block:
    def change(node):
        if isinstance(node, Literal) and isinstance(node.value, list):
            return Literal([new if n == old else n for n in node.value])
        return resized(node.value.array, {old: new}) if isinstance(node, Input) else node

    return block.mapped(change)


def smaller_inputs(block: Block) -> Iterator[Block]:
    inputs = [node.value.array for _, node in block.walk() if isinstance(node, Input)]
    for size in sorted({n for array in inputs for n in array.shape}, reverse=True):
        for smaller in sorted(n for n in {2, size // 2, size * 3 // 4} if 1 < n < size):
            yield with_size(block, size, smaller)


@np.errstate(all="ignore")
def shrink(program: Program, fails: Callable[[Program], bool]) -> Program:
    deadline, tried = time.monotonic() + PATIENCE, set()

    def improved(change: Callable) -> Program | None:
        for block in change(program.block):
            try:
                candidate = Program.of(block)
            except Unsuitable:
                continue
            key = candidate.source, *(a.shape for a in candidate.inputs)
            if time.monotonic() > deadline:
                return None
            if key not in tried:
                tried.add(key)
                if fails(candidate):
                    return candidate
        return None

    while True:
        before = program
        for change in (
            deletions,
            earlier_reads,
            unrollings,
            isolations,
            simplifications,
            inlinings,
            smaller_inputs,
        ):
            while better := improved(change):
                program = better
        if program is before:
            return program
