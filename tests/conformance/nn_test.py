"""np.nn against PyTorch: values, and first and second derivatives."""

import random
from typing import NamedTuple

import numpy as np
import pytest

from harness import pytorch
from harness.cases import Case
from harness.dtypes import cast, computed_in, finfo, ulp
from harness.expected import Near
from harness.lua import literal
from harness.selection import ALL, DEVICE, INTERPRET
from harness.values import generator, ordinary

# What the system's PyTorch is too old to have.
PRELUDE = """
def rms_norm(x, w, eps):
    return x / (x.square().mean(tuple(range(-w.dim(), 0)), True) + eps).sqrt() * w

def attention(q, k, v, causal=False, mask=None, scale=None):
    scores = q @ k.mT * (scale or q.shape[-1] ** -0.5)
    allowed = torch.ones(scores.shape, dtype=torch.bool)
    if causal:
        allowed = allowed.tril(k.shape[-2] - q.shape[-2])
    if mask is not None and mask.dtype == torch.bool:
        allowed = allowed & mask
    elif mask is not None:
        scores = scores + mask
    sees = allowed.any(-1, True)
    return (scores.masked_fill(~allowed & sees, -torch.inf).softmax(-1) * sees) @ v

def with_derivatives(f, *inputs):
    value = f(*(x.requires_grad_() for x in inputs))
    first = torch.autograd.grad(value.sin().sum(), inputs, create_graph=True)
    return value, *first, *torch.autograd.grad(sum(d.square().sum() for d in first), inputs)
"""
DERIVATIVES = """local first = np.grad(function(inputs)
  local {names} = table.unpack(inputs)
  return np.sin({call}):sum()
end)
local second = np.grad(function(inputs)
  local total = 0
  for _, d in ipairs(first(inputs)) do total = total + (d * d):sum() end
  return total
end)
np.tree_map(emit, np.eval {{ first {{ {names} }}, second {{ {names} }} }})"""


class Row(NamedTuple):
    lua: str
    python: str
    inputs: dict  # a shape stands for floats

    @property
    def floats(self):
        return ", ".join(name for name, given in self.inputs.items() if isinstance(given, tuple))


def row(lua, python, **inputs):
    return Row(f"np.nn.{lua}", python, inputs)


def with_options(name, operands, options, **inputs):
    """A function whose arguments are written alike in both."""
    quoted = {k: f'"{v}"' if isinstance(v, str) else v for k, v in options.items()}
    python = name if name == "attention" else f"F.{name}"
    return row(
        f"{name}({operands}, {literal(quoted)})", f"{python}({operands}, **{options})", **inputs
    )


def conv(x, w, **options):
    return with_options("conv2d", "x, w, b", options, x=x, w=w, b=w[:1])


def pool(kind, x, size, **options):
    return with_options(f"{kind}_pool2d", f"x, {size}", options, x=x)


def attend(q, k, v, **options):
    return with_options("attention", "q, k, v", options, q=q, k=k, v=v)


def random_conv(seed):
    """Large enough for the library, in the corners where it changes implementation."""
    rng = random.Random(seed)
    groups = rng.choice([1, 1, 2, 3, 16])
    inputs, outputs = (rng.choice([1, 3, 8, 17] if groups < 16 else [1, 1, 2]) for _ in range(2))
    taps, stride, dilation = (
        [rng.choice(c) for _ in range(2)] for c in ([1, 2, 3, 5], [1, 1, 2, 3], [1, 1, 2])
    )
    spans = [(t - 1) * d + 1 for t, d in zip(taps, dilation, strict=True)]
    padding = [rng.randint(0, span) for span in spans]
    size = [
        max(1, span - 2 * p) + rng.randrange(12) for span, p in zip(spans, padding, strict=True)
    ]
    work = groups * inputs * outputs * np.prod(taps) * np.prod(size) / np.prod(stride)
    x = (min(500, int(50_000 / work) + 1), groups * inputs, *size)
    w = (groups * outputs, inputs, *taps)
    return conv(x, w, stride=stride, padding=padding, dilation=dilation, groups=groups)


def labels(classes, *shape):
    return generator(classes, shape).integers(1, classes + 1, shape)


MASK = generator("mask").random((5, 9)) < 0.6
MASK[2] = False
ROWS = {
    "activations": [
        *(row(f"{f}(x * 4)", f"F.{f}(x * 4)", x=(7, 33)) for f in ("relu", "gelu", "silu")),
        row("sigmoid(x * 4)", "torch.sigmoid(x * 4)", x=(7, 33)),
        with_options("gelu", "x * 4", {"approximate": "tanh"}, x=(7, 33)),
    ],
    "softmax": [
        row("softmax(x)", "x.softmax(-1)", x=(3, 5, 70)),
        row("log_softmax(x, 2)", "x.log_softmax(1)", x=(3, 5, 7)),
    ],
    "normalisation": [
        row("layer_norm(x, w, b)", "F.layer_norm(x, [70], w, b)", x=(3, 4, 70), w=(70,), b=(70,)),
        row("rms_norm(x, w, {eps = 0.5})", "rms_norm(x, w, 0.5)", x=(3, 4, 7), w=(4, 7)),
        row("layer_norm(x, {eps = 0.5})", "F.layer_norm(x, [9], eps=0.5)", x=(9,)),
        row("layer_norm(x, nil, b)", "F.layer_norm(x, [4, 7]) + b", x=(3, 4, 7), b=(4, 7)),
    ],
    "cross_entropy": [
        row("cross_entropy(x, y)", "F.cross_entropy(x, y - 1)", x=(33, 10), y=labels(10, 33)),
        row(
            'cross_entropy(x, y, {reduction = "none"})',
            'F.cross_entropy(x, y - 1, reduction="none")',
            x=(2, 5, 3, 4),
            y=labels(5, 2, 3, 4),
        ),
        row("cross_entropy(x, 3)", "F.cross_entropy(x, torch.tensor(2))", x=(6,)),
        with_options("cross_entropy", "x, p * p", {"reduction": "sum"}, x=(9, 4), p=(9, 4)),
    ],
    "attention": [
        attend((2, 40, 16), (2, 70, 16), (2, 70, 8), causal=True),
        row(
            "attention(q, k, v, {mask = m, scale = 0.5})",
            "attention(q, k, v, mask=m, scale=0.5)",
            q=(2, 3, 5, 4),
            k=(2, 1, 9, 4),
            v=(9, 6),
            m=MASK,
        ),
        attend((2, 300, 8), (2, 330, 8), (330, 4), causal=True),
        attend((7, 4), (3, 4), (3, 2), causal=True),
        row(
            "attention(q, k, k, {mask = m})",
            "attention(q, k, k, mask=m)",
            q=(5, 4),
            k=(9, 4),
            m=(9,),
        ),
    ],
    "conv2d": [
        conv(
            (3, 6, 13, 11), (10, 3, 3, 2), stride=(2, 1), padding=(1, 2), dilation=(1, 2), groups=2
        ),
        conv((2, 5, 4), (3, 2, 2, 3), padding="same"),
        conv((4, 8, 9, 9), (16, 8, 3, 3), padding=1),
        conv((4, 1, 8, 8), (16, 1, 3, 3), padding=1),
        conv((2, 2, 3, 3), (2, 2, 1, 2), padding=3, stride=4),
        *map(random_conv, range(200 if ALL and DEVICE == "cpu" else 3)),
    ],
    "pooling": [
        pool("max", (2, 3, 8, 7), 2),
        pool("avg", (2, 3, 8, 7), 3, stride=2, padding=1, ceil_mode=True),
        pool("max", (3, 11, 9), 3, stride=(2, 3), padding=1, dilation=(2, 1), ceil_mode=True),
        pool("avg", (3, 6, 6), 2),
        pool("avg", (3, 5, 6), 2, padding=1, ceil_mode=True, count_include_pad=False),
    ],
}
if DEVICE != "cpu" and not ALL:  # a GPU's kernels are slow to compile
    ROWS = {group: ROWS[group][:1] for group in ("cross_entropy", "attention", "conv2d", "pooling")}
OTHER_DTYPES = ["float64", "float16", "bfloat16"]


def inputs_of(one, dtype):
    return {
        name: ordinary(dtype, given, salt) if isinstance(given, tuple) else given
        for salt, (name, given) in enumerate(one.inputs.items())
    }


def chosen(group):
    """Each row in float32, and the first in the other dtypes."""
    rows = ROWS[group]
    others = [(one, dtype) for one in rows[: 6 if ALL else 1] for dtype in OTHER_DTYPES]
    return [(one, "float32") for one in rows] + (others if DEVICE == "cpu" or ALL else [])


@pytest.fixture(scope="module")
def answers():
    """PyTorch takes seconds to start, so it is asked everything at once."""
    if INTERPRET and not ALL:
        pytest.skip("under the sanitizers, the digits example and the Lua tests cover this code")
    keys = [(group, *pair) for group in ROWS for pair in chosen(group)]
    questions = [
        (
            f"with_derivatives(lambda {one.floats}: {one.python}, {one.floats})",
            inputs_of(one, dtype),
        )
        for _, one, dtype in keys
    ]
    found = {group: [] for group in ROWS}
    for (group, *pair), answer in zip(keys, pytorch.evaluate(questions, PRELUDE), strict=True):
        found[group].append((*pair, answer))
    return found


def near(value, dtype, ulps):
    """A 16-bit result is rounded once."""
    error = ulps * float(finfo(computed_in(dtype)).eps) * np.abs(value).max()
    return Near(value, np.dtype(dtype), error + 0.51 * ulp(value, dtype))


@pytest.mark.parametrize("group", ROWS)
def test_agrees_with_pytorch(check, answers, group):
    same_bits = group not in ("attention", "conv2d")
    check(
        Case(f"emit({one.lua})", inputs_of(one, dtype), [near(answer[0], dtype, 32)], same_bits)
        for one, dtype, answer in answers[group]
    )


@pytest.mark.parametrize("group", ROWS if DEVICE == "cpu" or ALL else ["conv2d"])
def test_derivatives_agree_with_pytorch(check, answers, group):
    cases = [
        Case(
            DERIVATIVES.format(names=one.floats, call=one.lua),
            inputs_of(one, dtype),
            [near(derivative, dtype, 1000) for derivative in answer[1:]],
            same_bits=False,
        )
        for one, dtype, answer in answers[group]
        if dtype in ("float32", "float64")
    ]
    if ALL:
        check(cases)
    elif DEVICE == "cpu":  # each has dozens of kernels to compile
        check(cases, ["--jit never"])
    else:
        check(cases[:1], [f"--device {DEVICE} --jit never"])


def test_extreme_values(check):
    x = np.array([-np.inf, -1e30, -200, -0.0, 200, 1e30, np.inf, np.nan], "float32")
    wanted = {
        "relu(x)": [0, 0, 0, 0, 200, 1e30, np.inf, np.nan],
        "sigmoid(x)": [0, 0, 0, 0.5, 1, 1, 1, np.nan],
        "silu(x[{ {2} }])": [-0.0, -0.0, -0.0, 200, 1e30, np.inf, np.nan],
        'gelu(x[{ {2} }], { approximate = "tanh" })': [-0.0, -0.0, -0.0, 200, 1e30, np.inf, np.nan],
        "softmax(x[{ {1, 6} }])": [0, 0, 0, 0, 0, 1],
        "log_softmax(x[{ {1, 5} }])": [-np.inf, -1e30, -400, -200, 0],
        "cross_entropy(x[{ {1, 5} }], 3)": 400,
    }
    code = "\n".join(f"emit(np.nn.{call})" for call in wanted)
    check([Case(code, {"x": x}, [cast(values, "float32") for values in wanted.values()])])
