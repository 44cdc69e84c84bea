"""Makes a random program from a seed, working out its results with NumPy as it goes."""

import numpy as np

from programs import control, gradients, mistakes, shipping, stencils, steps, variants
from programs.author import Author
from programs.tree import Block, Program

STEPS = control.RECORDED | {
    steps.source: 1.5,
    steps.reading: 2.5,
    control.repeating: 2,
    mistakes.mistake: 1.5,
    shipping.exporting: 2.5,
    gradients.differentiating: 2.5,
    variants.variations: 3,
    variants.near_misses: 7,
}


@np.errstate(all="ignore")
def generate(seed: int) -> Program:
    g = Author(seed)
    if g.scale.name in ("huge", "swept"):  # narrower elements would make too few bytes
        g.dtypes = [g.choose(["int64", "float64", "float64", "int32", "float32"])]
    if g.scale.name == "wide":  # a product of awkward values is not finite
        g.flavour = g.choose(["grainy", "grainy", "plain"])
        g.take_steps({steps.layers: 1}, 1)
    if g.scale.name == "swept":
        g.take_steps({stencils.sweeping: 1}, 1)
    if not g.statements:
        steps.source(g)
    most = g.scale.steps * (4 if g.scale.most < 100_000 and g.chance(0.06) else 1)
    g.take_steps(STEPS, g.random.randint(most // 4 + 1, most))
    steps.read_results(g)
    return Program.of(Block(tuple(g.statements)), g.scope.results)
