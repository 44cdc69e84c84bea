"""Random expressions that move elements: each function makes one from an Author and an operand."""

import math

import numpy as np

from harness.lua import from_zero
from programs import indices, meanings
from programs.author import Author
from programs.meanings import axis_of
from programs.tree import Call, Literal, Node
from programs.values import require


def moved(template: str, function, *parts: Node) -> Call:
    return Call(template, meanings.moving(function), parts)


def transposed(a: Node) -> Call:
    return moved("%s.T", np.transpose, a)


def permuted(a: Node, order: Literal) -> Call:
    return moved("%s:transpose(%s)", lambda x, axes: x.transpose(from_zero(axes)), a, order)


def reshaped(a: Node, shape: Literal) -> Call:
    return moved("%s:reshape(%s)", np.reshape, a, shape)


def expanded(a: Node, axis: int) -> Call:
    return moved("%s:expand_dims(%s)", lambda x, i: np.expand_dims(x, i - 1), a, Literal(axis))


def permutation(g: Author, a: Node) -> Call:
    rank = g.array(a).ndim
    require(rank > 1)
    if g.chance(0.3):
        return transposed(a)
    return permuted(a, g.literal(lambda: g.random.sample(range(1, rank + 1), rank)))


def flip(g: Author, a: Node) -> Call:
    axis = g.position(g.array(a).ndim)
    return moved("%s:flip(%s)", lambda x, i: np.flip(x, axis_of(x, i)), a, axis)


def broadcast(g: Author, a: Node) -> Call:
    shape = (1, *g.array(a).shape)
    sizes = g.literal(lambda: [g.choose([1, 3, 17]) if n == 1 else n for n in shape])
    return moved("%s:broadcast_to(%s)", np.broadcast_to, a, sizes)


def reshape(g: Author, a: Node) -> Call:
    array = g.array(a)

    def draw():
        shape, left = [], array.size
        for _ in range(g.random.randrange(4)):
            shape.append(
                g.choose([n for n in (*range(1, 18), *array.shape) if n and left % n == 0])
            )
            left //= shape[-1]
        shape.insert(g.random.randint(0, len(shape)), g.choose([left, -1]))
        return shape

    return reshaped(a, g.literal(draw))


def slice_(g: Author, a: Node) -> Call:
    return indices.indexed(a, indices.basic_index(g, g.array(a).shape))


def gather(g: Author, a: Node) -> Call:
    return indices.indexed(a, indices.array_index(g, g.array(a).shape))


def gather_along(g: Author, a: Node) -> Call:
    shape = list(g.array(a).shape)
    axis = g.position(len(shape))
    length, shape[from_zero(axis.value)] = shape[from_zero(axis.value)], g.choose([1, 2, 5])
    places = indices.given_places(g, length, shape)
    return Call("%s:take_along_axis(%s, %s)", meanings.taken_along, (a, places, axis))


def dynamic_slice(g: Author, a: Node) -> Call:
    shape = g.array(a).shape
    axis = g.position(len(shape))
    size = g.between(1, shape[from_zero(axis.value)])
    source = g.pick(g.names(lambda x: x.dtype.kind in "iu" and x.size))
    greatest = Call("%s:max()", meanings.greatest, (source,))
    first = indices.wrapped(greatest, shape[from_zero(axis.value)] - size.value + 1)
    return Call("%s:dynamic_slice(%s, %s, %s)", meanings.window, (a, first, size, axis))


def windows(g: Author, a: Node) -> Call:
    def slide(x, size):
        return np.lib.stride_tricks.sliding_window_view(x, size, axis_of(x, -1))

    return moved("%s:sliding_window(%s)", slide, a, g.between(1, 5))


def roll(g: Author, a: Node) -> Call:
    shift, axis = g.one_of([1, -1, 1, -1, 2, -3, 17, 0]), g.position(g.array(a).ndim)
    return moved("%s:roll(%s, %s)", lambda x, n, i: np.roll(x, n, axis_of(x, i)), a, shift, axis)


def pad(g: Author, a: Node) -> Call:
    def padded(x, widths, mode):
        require(len(widths) == x.ndim > 0 and x.size)
        require(math.prod(n + sum(w) for n, w in zip(x.shape, widths, strict=True)) <= g.scale.most)
        return np.pad(x, widths, mode.strip('"'))

    rank = g.array(a).ndim
    widths = g.literal(lambda: [g.random.choices([0, 0, 1, 1, 3], k=2) for _ in range(rank)])
    modes = ['"constant"', '"constant"', '"edge"', '"reflect"', '"symmetric"', '"wrap"']
    return moved("%s:pad(%s, %s)", padded, a, widths, g.one_of(modes))


def repetition(g: Author, a: Node) -> Call:
    array, count = g.array(a), g.between(1, 3)
    require(array.size * count.value <= g.scale.most)
    if g.chance(0.5):
        return moved("%s:tile(%s)", np.tile, a, count)
    axis = g.position(array.ndim)
    return moved("%s:repeat_(%s, %s)", lambda x, n, i: x.repeat(n, axis_of(x, i)), a, count, axis)


def triangle(g: Author, a: Node) -> Call:
    def cut(x, name, offset):
        require(x.ndim > 1)
        return getattr(np, name)(x, offset).astype(x.dtype)

    return moved("%s:%s(%s)", cut, a, g.one_of(["tril", "triu", "diagonal"]), g.between(-1, 2))


def join(g: Author, a: Node) -> Call:
    shape, name = g.array(a).shape, g.choose(["concatenate", "concatenate", "stack"])
    require(math.prod(shape) * 2 <= g.scale.most)
    axis, alike = g.position(len(shape)), g.names(lambda x: x.shape == shape)
    parts, before = [a], from_zero(axis.value) % len(shape)
    for _ in range(g.random.randint(1, 2)):
        part = g.pick(alike) if alike else g.input(shape)
        if name == "concatenate" and g.chance(0.5):
            entries = [indices.ALL] * before + [indices.span(g, shape[before])]
            part = indices.indexed(part, indices.index(entries))
        parts.append(part)
    g.random.shuffle(parts)
    template = "np.%s({ " + ", ".join(["%s"] * len(parts)) + " }, %s)"
    return Call(template, meanings.joined, (Literal(name), *parts, axis))
