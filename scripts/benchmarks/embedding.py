"""What a host pays for libneap, as embedding.c measures it."""

import math
import os
import subprocess
import tempfile

from processes import build_program

# Each has its unit, the scale to that, its target and what it is.
ROWS = {
    "open": ("ms", 1e3, 2, "neap_open"),
    "open_and_load": ("ms", 1e3, 2, "with the Lua state and a first script"),
    "call": ("us", 1e6, 5, "wrap, neap_call of gain, read and free, for 256 samples"),
    "growth": ("MB", 1e-6, 1, "in resident memory, from call 10^5 to call 10^6"),
}


def print_embedding() -> dict[str, float]:
    program = build_program("bench_embedding")
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"NEAP_CACHE_DIR": cache}
        lines = subprocess.check_output([program], env=env, text=True)
    figures = {name: float(figure) for name, figure in map(str.split, lines.splitlines())}
    sample = figures.pop("sample")  # each call has fed the next
    if not (sample > 0 and math.isclose(sample, math.tanh(2 * sample), rel_tol=1e-6)):
        raise RuntimeError(f"gain ended at {sample}, which is not its fixed point")
    print(f"{'embedding':14} {'median':>13} {'target':>13}")
    for name, (unit, scale, target, meaning) in ROWS.items():
        print(f"{name:14} {figures[name] * scale:10.3f} {unit} {target:10} {unit}   {meaning}")
    return figures
