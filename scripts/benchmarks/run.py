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
import time
from pathlib import Path
from typing import NamedTuple

from contests import Row, print_workloads
from efficiency import print_efficiency
from embedding import print_embedding
from networks import NETWORKS, print_networks
from operation_tables import print_growth, print_operations
from operations import OPERATIONS
from processes import HERE, run_for_figures
from programs import print_programs
from suites import SUITES, WORKLOADS
from time_peer import PEERS
from tracing import print_tracing

OVERHEADS = {
    "start_up": "neap -e 'print(np.ones(3):sum())', the median of 51 runs",
    "deep_graph": "x = x + 1 300,000 times, then one read",
    "recomputation": "20,000 steps that update x and read only x:sum()",
    "copying": "x[i] = x[i - 1] + 1 20,000 times, in 10^7 elements",
    "unseen_buffers": "2,000 arrays of 40 MB, with no collectgarbage",
}
# Tables that measure and print themselves.
TABLES = {
    "efficiency": print_efficiency,
    "embedding": print_embedding,
    "programs": print_programs,
    "tracing": print_tracing,
}


class Overhead(NamedTuple):
    seconds: float
    resident_bytes: float | None = None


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
    rows = [*WORKLOADS, *OPERATIONS, *OVERHEADS, *NETWORKS, *TABLES]
    built = str(HERE.parents[1] / "build/neap")
    parser.add_argument(
        "names",
        nargs="*",
        default=rows,
        help=f"{', '.join(SUITES)}, or some of the default: {', '.join(rows)}",
    )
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
    arguments.names = [row for name in arguments.names for row in SUITES.get(name, [name])]
    arguments.peers = [peer for peer in arguments.peers.split(",") if peer]
    for given, known in ((arguments.names, rows), (arguments.peers, PEERS)):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"'{unknown[0]}' is not one of {', '.join(known)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    contests = [name for name in arguments.names if name in WORKLOADS]
    solos = [name for name in arguments.names if name in OVERHEADS]
    timings: dict[str, Row] = {}
    for suite, members in SUITES.items():
        if chosen := [name for name in contests if name in members]:
            print(end="\n" if timings else "")
            peers = [peer for peer in arguments.peers if suite != "products" or peer == "torch"]
            timings |= print_workloads(suite, chosen, peers, arguments.neap)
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
    models = [name for name in arguments.names if name in NETWORKS]
    networks = print_networks(models, arguments.neap) if models else {}
    tables = {name: TABLES[name]() for name in arguments.names if name in TABLES}
    if arguments.json:
        figures = {
            "workloads": {
                n: {who: t._asdict() for who, t in row.items()} for n, row in timings.items()
            },
            "operations": operations,
            "growth": growth,
            "overheads": {name: overhead._asdict() for name, overhead in overheads.items()},
            "networks": networks,
            **tables,
        }
        arguments.json.write_text(json.dumps(figures, indent=1))
    all_ran = all("neap" in row for row in timings.values()) and overheads.keys() == set(solos)
    all_passed = operations.keys() == set(singles) and growth.keys() == set(growing)
    return 0 if all_ran and all_passed and networks.keys() == set(models) else 1


if __name__ == "__main__":
    sys.exit(main())
