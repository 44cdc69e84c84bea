"""Neap beside hand-written C: a loop that memory bounds, a second thread, and a launch."""

import statistics

from contests import measure_workload, neap_command
from machine import measure_limits
from processes import BUILD, build_program, run_for_figures

TURNS = 3
COMPUTE_BOUND = ["black_scholes", "nbody", "nearest", "logistic_map", "mlp"]


def median_seconds(name: str, *options: list[str]) -> list[float]:
    """For each set of options. They take turns, as the machine's speed drifts."""
    commands = {
        f"{turn} {words}": neap_command([str(BUILD / "neap"), *words], "workloads")
        for turn in range(TURNS)
        for words in options
    }
    row, _ = measure_workload(name, commands)
    return [
        statistics.median(row[f"{turn} {words}"].median for turn in range(TURNS))
        for words in options
    ]


def print_efficiency() -> dict[str, float]:
    before, (chain,), after = measure_limits(), median_seconds("chain", []), measure_limits()
    by_hand, scaling = (before.chain + after.chain) / 2, (before.scaling + after.scaling) / 2
    print(f"chain: {chain * 1e3:.2f} ms, {by_hand / chain:.0%} of a C loop's speed")
    figures = {"chain": by_hand / chain, "c_scaling": scaling}
    print(f"two threads against one: C {scaling:.2f}x", end="")
    for name in COMPUTE_BOUND:
        one, two = median_seconds(name, ["--threads", "1"], ["--threads", "2"])
        figures[f"{name}_scaling"] = one / two
        print(f", {name} {one / two:.2f}x", end="", flush=True)
    (figures["launch"],) = run_for_figures([build_program("bench_launch")], {})
    print(f"\na cached launch, with its kernel: {figures['launch'] * 1e6:.2f} us")
    return figures
