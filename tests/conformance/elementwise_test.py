"""Every elementwise function, on the awkward values of every dtype."""

import re

import numpy as np
import pytest

from harness.cases import case
from harness.command import ROOT
from harness.dtypes import DTYPES, FLOATS, cast, computed_in
from harness.elementwise import ARITY, ROUNDED, reference
from harness.lua import literal
from harness.selection import ALL, combinations
from harness.values import awkward, awkward_pairs, spread

OPERATORS = {
    "a + b": "add",
    "a - b": "subtract",
    "a * b": "multiply",
    "a / b": "divide",
    "a // b": "floor_divide",
    "a % b": "remainder",
    "a ^ b": "pow",
    "-a": "negative",
    "a & b": "bitwise_and",
    "a | b": "bitwise_or",
    "a ~ b": "bitwise_xor",
    "~a": "invert",
    "a << b": "left_shift",
    "a >> b": "right_shift",
}
OLDER_SPELLINGS = {
    "power": "pow",
    "mod": "remainder",
    "true_divide": "divide",
    "absolute": "abs",
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
} | {"arc" + name[1:]: name for name in "asin acos atan atan2 asinh acosh atanh".split()}


def awkward_case(name, dtype, expression=None):
    operands = [awkward(dtype)] if ARITY[name] == 1 else list(awkward_pairs(dtype, dtype))
    if ARITY[name] == 3:
        operands.append(np.random.default_rng(0).permutation(operands[0]))
    inputs = dict(zip("abc", operands, strict=False))
    expression = expression or f"np.{name}({', '.join(inputs)})"
    return case(expression, reference(name, *operands), **inputs)


def test_every_op_in_the_table_has_a_reference():
    source = (ROOT / "compiler/ops.h").read_text()
    table = re.search(r"#define ELEMENTWISE_OPS\(X\)(.*\\\n)*.*", source).group()
    names = re.findall(r'X\(\s*\w+,\s*\w+,\s*"(\w+)"', table)
    assert "add" in names
    assert set(names) - set(ARITY) == set()


@pytest.mark.parametrize("dtype", DTYPES)
def test_awkward_values(check, dtype):
    # Of integers, the functions of math.h only add a cast, so the default run takes a few.
    spared = [] if ALL or dtype in FLOATS else sorted(set(ROUNDED) - {"pow"})
    del spared[DTYPES.index(dtype) % 9 :: 9]
    check(awkward_case(name, dtype) for name in ARITY if name not in spared)


@pytest.mark.parametrize("dtype", FLOATS if ALL else FLOATS[2:])
def test_accuracy_over_the_whole_domain(check, dtype):
    def sample(name):
        a = spread(dtype, (20_000 if ALL else 2_000) // (10 if "erf" in name else 1))
        inputs = dict(zip("ab", [a, np.roll(a, 1)][: ARITY[name]], strict=False))
        return case(f"np.{name}({', '.join(inputs)})", reference(name, *inputs.values()), **inputs)

    check(map(sample, [*ROUNDED, "sqrt", "divide", "floor_divide", "remainder", "rint"]))


def test_operators_are_the_functions(check):
    pairs = combinations(list(OPERATORS), ["bool", "int32", "uint8", "float32"], rounds=2)
    check(awkward_case(OPERATORS[text], dtype, text) for text, dtype in pairs)


def test_older_spellings_are_the_same_functions(check):
    check(
        awkward_case(name, "float32", f"a:{older}({'b' * (ARITY[name] - 1)})")
        for older, name in OLDER_SPELLINGS.items()
    )


def test_constant_operands_change_no_result(check):
    """These are the operands that tempt a compiler to rewrite the operation."""
    floats = [("pow", k) for k in (0, 1, 2, 3, -1, -2, 0.5, -0.5, -1.5, 2.0)]
    floats += [("add", 0), ("add", -0.0), ("subtract", 0), ("multiply", 0), ("multiply", 1)]
    floats += [("multiply", -1), ("divide", 1), ("divide", 3), ("divide", 4), ("maximum", 0)]
    integers = [("pow", k) for k in (0, 1, 2, 3, 65)] + [("multiply", 0), ("bitwise_and", 0)]
    integers += [(name, k) for name in ("floor_divide", "remainder") for k in (0, 1, 2, 7, 64)]
    integers += [(name, k) for name in ("left_shift", "right_shift") for k in (0, 7, 8, 32, 64)]
    rows = combinations(floats, FLOATS, rounds=2) + combinations(integers, DTYPES[1:9], rounds=2)
    check(
        case(f"np.{name}(a, {literal(k)})", reference(name, awkward(dtype), k), a=awkward(dtype))
        for (name, k), dtype in rows
    )


def test_an_operand_used_twice_changes_no_result(check):
    names = ["subtract", "divide", "floor_divide", "eq", "ne", "le", "bitwise_xor", "minimum"]
    rows = combinations(names, ["int16", "float32", "float64"], rounds=2)
    check(
        case(f"np.{name}(a, a)", reference(name, awkward(dtype), awkward(dtype)), a=awkward(dtype))
        for name, dtype in rows
    )


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_fused_chain_rounds_after_each_operation(check, dtype):
    a, b, c = (np.roll(spread(dtype, 500), shift) for shift in range(3))
    product, total = reference("multiply", a, b), reference("add", a, b)
    check(
        [
            case("a * b + c", reference("add", product, c), a=a, b=b, c=c),
            case("a * b / c", reference("divide", product, c), a=a, b=b, c=c),
            case("a + b - b", reference("subtract", total, b), a=a, b=b),
            case("(a * b):astype('float64')", cast(product, "float64"), a=a, b=b),
        ]
    )


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
def test_isclose(check, dtype):
    values = [0, 1e-9, 1e-7, 1, 1.000001, 1.0001, 1.4, 1e6, 1e6 + 1, -1, np.inf, -np.inf, np.nan]
    a, b = (cast(x, dtype) for x in np.meshgrid(values, values))
    x, y = (v.astype(computed_in(dtype)) for v in (a, b))
    options = [{"rtol": 0.3}, {"atol": 0.5, "rtol": 0}, {"equal_nan": True}]
    check(
        [case("np.isclose(a, b)", np.isclose(x, y), a=a, b=b)]
        + [case(f"a:isclose(b, {literal(o)})", np.isclose(x, y, **o), a=a, b=b) for o in options]
    )
