"""What the machine allows, as machine.c measures it, and how near a workload comes to that."""

import functools
import subprocess
from typing import Any, NamedTuple

from processes import build_program


class Limits(NamedTuple):
    chain: float  # seconds, for a hand-written loop
    bandwidth: float  # bytes a second, in that loop
    peak: float  # float32 operations a second, all in multiply-adds
    scaling: float  # of those, from one thread to two


def measure_limits() -> Limits:
    lines = subprocess.check_output([build_program("bench_machine")], text=True).splitlines()
    return Limits(**{name: float(figure) for name, figure in map(str.split, lines)})


@functools.cache
def limits() -> Limits:
    found = measure_limits()
    print(
        f"C loops reach {found.bandwidth / 1e9:.0f} GB/s and {found.peak / 1e9:.0f} GFLOP/s"
        " in float32\n"
    )
    return found


def describe_share(workload: Any, least_bytes: int, itemsize: int, seconds: float) -> str:
    """Of the peak if the workload counts its `flops`, and else of the bandwidth.

    `least_bytes` is one pass over the inputs and results. `passes` says if it must make more.
    """
    if hasattr(workload, "flops"):
        return f"{workload.flops / seconds / (limits().peak * 4 / itemsize):4.0%} of peak"
    moved = least_bytes * getattr(workload, "passes", 1)
    return f"{moved / seconds / limits().bandwidth:4.0%} of bandwidth"
