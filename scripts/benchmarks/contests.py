"""Whole workloads, each timed in every contestant on the same data."""

import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from machine import describe_share, limits
from processes import HERE, WARM_HEAP, run_for_figures
from suites import WORKLOADS
from time_peer import PEERS, bind, open_peer
from workloads import Array

TOLERANCE = {"float32": 1e-4, "float64": 1e-10}


class Timing(NamedTuple):
    first: float
    median: float
    memory: float  # bytes that one call needs beyond its inputs


Row = dict[str, Timing]


def check_results(folder: Path, expected: tuple[Array, ...], dtype: str) -> None:
    for number, want in enumerate(expected, 1):
        got = np.load(folder / f"out{number}.npy")
        if (got.shape, got.dtype.name) != (want.shape, dtype):
            raise RuntimeError(
                f"result {number} is {got.dtype}{got.shape}, not {dtype}{want.shape}"
            )
        if dtype not in TOLERANCE:
            if not np.array_equal(got, want):
                raise RuntimeError(f"result {number} differs")
            continue
        error = np.linalg.norm(got - want) / np.linalg.norm(want)
        if not error < TOLERANCE[dtype]:
            raise RuntimeError(f"result {number} has relative error {error:.1e}")


def neap_command(neap: list[str], suite: str) -> list[str]:
    return [*neap, str(HERE / "time.lua"), str(HERE / f"{suite}.lua")]


def measure_workload(name: str, commands: dict[str, list[str]]) -> tuple[Row, str]:
    """The timing of each contestant that gave the right results, and Neap's share of the limit."""
    inputs = WORKLOADS[name].inputs(np.random.default_rng(1))
    wide = [a.astype("float64") if a.dtype.kind == "f" else a for a in inputs]
    expected = bind(WORKLOADS[name], open_peer("numpy"))(*wide)
    row = {}
    with tempfile.TemporaryDirectory() as folder:
        for number, array in enumerate(inputs, 1):
            np.save(f"{folder}/in{number}.npy", array)
        for who, command in commands.items():
            for stale in Path(folder).glob("out*.npy"):
                stale.unlink()
            try:
                tuning = WARM_HEAP if who in PEERS else {}
                figures = run_for_figures([*command, name, folder, str(len(inputs))], tuning)
                check_results(Path(folder), expected, inputs[0].dtype.name)
                row[who] = Timing(*figures)
            except (RuntimeError, OSError) as reason:
                print(f"{name}: {who} failed: {reason}", file=sys.stderr)
    if "neap" not in row:
        return row, ""
    size = inputs[0].itemsize
    least = sum(a.nbytes for a in inputs) + sum(a.size * size for a in expected)
    return row, describe_share(WORKLOADS[name], least, size, row["neap"].median)


def best_peer(row: Row, figure: str) -> float:
    return min(float(getattr(timing, figure)) for who, timing in row.items() if who != "neap")


def print_summary(rows: list[Row], count: int) -> None:
    ratios = [best_peer(row, "median") / row["neap"].median for row in rows]
    mean = statistics.geometric_mean(ratios)
    print(f"geomean {mean:.2f}x, worst {min(ratios):.2f}x, {len(rows)} of {count} workloads")
    if sooner := [row["jax"].first / row["neap"].first for row in rows if "jax" in row]:
        print(f"first calls end {statistics.geometric_mean(sooner):.1f}x sooner than JAX's")
    excess = max(row["neap"].memory - best_peer(row, "memory") for row in rows)
    print(f"memory is at most {excess / 1e6:+.1f} MB from the leanest peer's")


def print_workloads(
    suite: str, names: list[str], peers: list[str], neap: list[str]
) -> dict[str, Row]:
    commands = {peer: [sys.executable, str(HERE / "time_peer.py"), peer] for peer in peers}
    commands["neap"] = neap_command(neap, suite)
    limits()
    print(
        f"{'median ms':14}",
        *(f"{who:>13}" for who in commands),
        "  ratio   first      MB leanest",
    )
    rows, contested = {}, []
    for name in names:
        row, share = measure_workload(name, commands)
        rows[name] = row
        cells = [
            f"{row[c].median * 1e3:13.2f}" if c in row else f"{'failed':>13}" for c in commands
        ]
        if "neap" in row and len(row) > 1:
            contested.append(row)
            first, median, memory = row["neap"]
            cells.append(f"{best_peer(row, 'median') / median:6.2f}x {first * 1e3:7.0f}")
            cells.append(f"{memory / 1e6:7.1f} {best_peer(row, 'memory') / 1e6:7.1f}")
        print(f"{name:14}", *cells, f" {share}", flush=True)
    if contested:
        print_summary(contested, len(rows))
    return rows
