"""Neap beside hand-written C: a loop that memory bounds, a second thread, and a launch."""

from contests import measure_workload, neap_command
from machine import measure_limits
from processes import BUILD, build_program, run_for_figures

COMPUTE_BOUND = ["black_scholes", "nbody", "nearest", "logistic_map", "mlp"]


def median_seconds(name: str, *options: list[str]) -> list[float]:
    commands = {
        " ".join(words): neap_command([str(BUILD / "neap"), *words], "workloads")
        for words in options
    }
    row, _ = measure_workload(name, commands)
    return [row[who].median for who in commands]


def print_efficiency() -> dict[str, float]:
    (chain,) = median_seconds("chain", [])
    limits = measure_limits()
    print(f"chain: {chain * 1e3:.2f} ms, {limits.chain / chain:.0%} of a C loop's speed")
    figures = {"chain": limits.chain / chain, "c_scaling": limits.scaling}
    print(f"two threads against one: C {limits.scaling:.2f}x", end="")
    for name in COMPUTE_BOUND:
        one, two = median_seconds(name, ["--threads", "1"], ["--threads", "2"])
        figures[f"{name}_scaling"] = one / two
        print(f", {name} {one / two:.2f}x", end="", flush=True)
    (figures["launch"],) = run_for_figures([build_program("bench_launch")], {})
    print(f"\na cached launch, with its kernel: {figures['launch'] * 1e6:.2f} us")
    return figures
