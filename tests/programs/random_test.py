"""A slice of scripts/random-programs, and the parts of it that no passing program exercises."""

import math

import pytest

from harness.cases import Case
from harness.selection import ALL, CPU_STEP, DEVICE, EXPORT, GPU_STEP, INTERPRET
from programs import steps
from programs.author import SCALES, Author
from programs.generator import STEPS, generate
from programs.shrink import shrink
from programs.sweep import Shares, sweep
from programs.tree import Program
from programs.ways import FIRST, INTERPRETED, Workers

MORE = 10 if ALL else 1


def is_plain(program):
    """Whether each of its results is an array that NumPy knows, and it can itself be exported."""
    is_known = not any(value.fault or value.error == math.inf for value in program.results)
    return is_known and "shipped" not in program.source


def as_case(seed, program):
    inputs = {f"in{k}": array for k, array in enumerate(program.inputs, 1)}
    prologue = f"""local inputs, plain = {{ {", ".join(inputs)} }}, emit
local function input(k) return inputs[k]:copy() end
local function emit(a, mask) plain(mask and a[mask] or a) end
"""
    results = [value.expected() for value in program.results]
    return Case(prologue + program.source, inputs, results, title=f"seed {seed}")


def test_random_programs(check, tmp_path):
    if EXPORT:
        programs = {seed: generate(seed) for seed in range(1, 141)}
        check(as_case(seed, program) for seed, program in programs.items() if is_plain(program))
        return
    if DEVICE == "cpu":
        rare = {scale.period * i for scale in SCALES for i in (1, 2, 3)}
        seeds = sorted({*range(1, 1500 * MORE // CPU_STEP), *(rare if CPU_STEP == 1 else ())})
        shares = Shares(jit=0 if INTERPRET else 0.2)
    else:
        seeds, shares = range(1, 180 * MORE // GPU_STEP), Shares(0, 1, [FIRST])
    outcome = sweep(seeds, shares, tmp_path)
    if outcome.reports:
        pytest.fail("\n".join(outcome.reports[:10]), pytrace=False)
    assert outcome.counts["programs"] == len(seeds)


on_cpu = pytest.mark.skipif(DEVICE != "cpu", reason="it does not depend on the device")


@on_cpu
@pytest.mark.parametrize("step", [*STEPS, *steps.EXPRESSIONS], ids=lambda step: step.__name__)
def test_no_step_is_always_unsuitable(step):
    def take(g):
        steps.source(g)
        steps.source(g)
        return step(g) if step in STEPS else g.define(step(g, g.pick()))

    assert sum(Author(seed).attempt(take) for seed in range(1, 21)) >= 2


@on_cpu
def test_a_wrong_result_is_found_and_shrunk():
    def is_faulty(program):
        """As if Neap took each minimum for a maximum."""
        source = program.source.replace("np.minimum", "np.maximum")
        faults = workers.check([(Program(**vars(program) | {"source": source}), INTERPRETED[:1])])
        return bool(faults) and faults[0].kind == "result"

    with Workers() as workers:
        programs = (generate(seed) for seed in range(1, 1000))
        program = next(p for p in programs if p.source.count("\n") > 25 and is_faulty(p))
        shrunk = shrink(program, is_faulty)
        assert is_faulty(shrunk)
    assert shrunk.source.count("\n") <= 3, shrunk.source
