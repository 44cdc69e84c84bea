"""Times Neap beside NumPy, JAX, PyTorch and torch.compile on the same data, then Neap's overheads.

Each contestant has a process of its own, all cores and an empty kernel cache. Its results
must match NumPy's in float64. Single operations, such as sort, are timed beside NumPy alone.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from embedding import print_embedding
from operation_tables import print_growth, print_operations
from operations import OPERATIONS
from processes import HERE, WARM_HEAP, run_for_figures
from suites import SUITES, WORKLOADS
from time_peer import PEERS, bind, open_peer
from workloads import Array

TOLERANCE = {"float32": 1e-4, "float64": 1e-10}
OVERHEADS = {
    "start_up": "neap -e 'print(np.ones(3):sum())', the median of 51 runs",
    "deep_graph": "x = x + 1 300,000 times, then one read",
    "recomputation": "20,000 steps that update x and read only x:sum()",
    "copying": "x[i] = x[i - 1] + 1 20,000 times, in 10^7 elements",
    "unseen_buffers": "2,000 arrays of 40 MB, with no collectgarbage",
}
# Tables that measure and print themselves.
TABLES = {"embedding": print_embedding}


class Timing(NamedTuple):
    first: float
    median: float


class Overhead(NamedTuple):
    seconds: float
    resident_bytes: float | None = None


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


def measure_workload(name: str, commands: dict[str, list[str]]) -> dict[str, Timing]:
    """The timing of each contestant that gave the right results."""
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
    return row


def print_workloads(
    suite: str, names: list[str], peers: list[str], neap: list[str]
) -> dict[str, dict[str, Timing]]:
    commands = {peer: [sys.executable, str(HERE / "time_peer.py"), peer] for peer in peers}
    commands["neap"] = [*neap, str(HERE / "time.lua"), str(HERE / f"{suite}.lua")]
    print(f"{'median ms':14}", *(f"{who:>13}" for who in commands), "  best peer / neap")
    rows, ratios = {}, []
    for name in names:
        row = rows[name] = measure_workload(name, commands)
        cells = [
            f"{row[c].median * 1e3:13.2f}" if c in row else f"{'failed':>13}" for c in commands
        ]
        rivals = [row[peer].median for peer in peers if peer in row]
        if "neap" in row and rivals:
            ratios.append(min(rivals) / row["neap"].median)
            cells.append(f"{ratios[-1]:17.2f}x")
        print(f"{name:14}", *cells, flush=True)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(
            f"geomean {mean:.2f}x, worst {min(ratios):.2f}x, {len(ratios)} of {len(rows)} workloads"
        )
    return rows


def time_start_up(neap: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([*neap, "-e", "print(np.ones(3):sum())"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure_overhead(name: str, neap: list[str]) -> Overhead:
    if name == "start_up":
        return Overhead(statistics.median(time_start_up(neap) for _ in range(51)))
    return Overhead(*run_for_figures([*neap, str(HERE / "hazards.lua"), name], {}))


def print_overheads(names: list[str], neap: list[str]) -> dict[str, Overhead]:
    print(f"{'neap alone':14} {'ms':>13} {'resident MB':>13}")
    rows = {}
    for name in names:
        try:
            seconds, resident = rows[name] = measure_overhead(name, neap)
        except (RuntimeError, OSError, subprocess.CalledProcessError) as reason:
            print(f"{name:14} failed: {reason}", flush=True)
            continue
        megabytes = "" if resident is None else f"{resident / 1e6:.0f}"
        print(f"{name:14} {seconds * 1e3:13.2f} {megabytes:>13}   {OVERHEADS[name]}", flush=True)
    return rows


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    rows = [*WORKLOADS, *OPERATIONS, *OVERHEADS, *TABLES]
    built = str(HERE.parents[1] / "build/neap")
    parser.add_argument("names", nargs="*", default=rows, help=f"default: {', '.join(rows)}")
    parser.add_argument(
        "--neap", type=shlex.split, default=[built], help="the command, with any options"
    )
    parser.add_argument("--peers", default=",".join(PEERS), help="default: %(default)s")
    parser.add_argument(
        "--json", type=Path, help="also write the figures here, first calls included"
    )
    parser.add_argument(
        "--growth",
        action="store_true",
        help="also check single operations from 10^6 to 10^8 elements",
    )
    arguments = parser.parse_intermixed_args()
    arguments.peers = [peer for peer in arguments.peers.split(",") if peer]
    for given, known in ((arguments.names, rows), (arguments.peers, PEERS)):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"'{unknown[0]}' is not one of {', '.join(known)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    contests = [name for name in arguments.names if name in WORKLOADS]
    solos = [name for name in arguments.names if name in OVERHEADS]
    timings: dict[str, dict[str, Timing]] = {}
    for suite, members in SUITES.items():
        if chosen := [name for name in contests if name in members]:
            print(end="\n" if timings else "")
            timings |= print_workloads(suite, chosen, arguments.peers, arguments.neap)
    singles = [name for name in arguments.names if name in OPERATIONS]
    if contests and singles:
        print()
    operations = print_operations(singles, arguments.neap) if singles else {}
    growing = singles if arguments.growth else []
    if growing:
        print()
    growth = print_growth(growing, arguments.neap) if growing else {}
    if (contests or singles) and solos:
        print()
    overheads = print_overheads(solos, arguments.neap) if solos else {}
    tables = {name: TABLES[name]() for name in arguments.names if name in TABLES}
    if arguments.json:
        figures = {
            "workloads": {
                n: {who: t._asdict() for who, t in row.items()} for n, row in timings.items()
            },
            "operations": operations,
            "growth": growth,
            "overheads": {name: overhead._asdict() for name, overhead in overheads.items()},
            **tables,
        }
        arguments.json.write_text(json.dumps(figures, indent=1))
    all_ran = all("neap" in row for row in timings.values()) and overheads.keys() == set(solos)
    all_passed = operations.keys() == set(singles) and growth.keys() == set(growing)
    return 0 if all_ran and all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
