"""Compiled calls and loops of small steps, beside jax.jit and jax.lax.

With arguments, this is JAX's side of one row. programs.lua is Neap's.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

from processes import BUILD, HERE, WARM_HEAP, run_for_figures
from time_peer import measure

STEPS, CALLS = 1_000_000, 100_000
# Each has its arguments, and the count of what is timed.
ROWS = {
    "call, 16 floats": (["call"], CALLS),
    "while_loop, 1 float": (["while_loop"], STEPS),
    "while_loop, 16 floats": (["while_loop", "16"], STEPS),
    "scan, 1 float": (["scan"], STEPS),
    "scan, 16 floats": (["scan", "16"], STEPS),
}


def bind_jax(name: str, shape: tuple[int, ...]) -> Callable[[], Any]:
    import jax
    import jax.numpy as jnp

    def full(sizes: tuple[int, ...], value: float) -> Any:
        return jnp.full(sizes, value, jnp.float32)

    def logistic_map(start: Any) -> Any:
        return jax.lax.while_loop(
            lambda c: c[0] < STEPS, lambda c: (c[0] + 1, 2.9 * c[1] * (1 - c[1])), (0, start)
        )[1]

    def moving_average(rows: Any) -> Any:
        return jax.lax.scan(lambda mean, x: (0.9 * mean + 0.1 * x,) * 2, full(shape, 0), rows)[1]

    step, quarter = jax.jit(lambda a, b: a * b + 1), full((16,), 0.25)

    def calls(result: Any) -> Any:
        for _ in range(CALLS):
            result = step(result, quarter)
        return result

    function, argument = {
        "call": (calls, full((16,), 0.5)),
        "while_loop": (jax.jit(logistic_map), full(shape, 0.3)),
        "scan": (jax.jit(moving_average), full((STEPS, *shape), 1)),
    }[name]
    return lambda: function(argument).block_until_ready()


def print_programs() -> dict[str, dict[str, float]]:
    print(f"{'programs, ns each':24} {'neap':>9} {'jax':>9}")
    figures = {}
    for row, (words, count) in ROWS.items():
        own, got = run_for_figures([str(BUILD / "neap"), str(HERE / "programs.lua"), *words], {})
        peer, wanted = run_for_figures([sys.executable, __file__, *words], WARM_HEAP)
        if not math.isclose(got, wanted, rel_tol=1e-4):
            raise RuntimeError(f"{row}: Neap gave {got}, and JAX {wanted}")
        figures[row] = {"neap": own / count, "jax": peer / count}
        print(f"{row:24} {own / count * 1e9:9.1f} {peer / count * 1e9:9.1f}", flush=True)
    return figures


if __name__ == "__main__":
    timed = bind_jax(sys.argv[1], tuple(map(int, sys.argv[2:])))
    print(measure(timed)[1], float(timed().mean()))
