"""Times PyTorch on the workloads that bench.lua timed, and prints the two side by side.

Usage: time_torch.py torch|torch.compile DEVICE TIMES, with scripts/benchmarks on the module path.
"""

import signal
import sys
from pathlib import Path

import numpy as np
import torch
from suites import WORKLOADS
from time_peer import bind, measure, open_peer

PATIENCE = 25  # seconds for each workload: compiling a long loop can take many minutes


class OutOfTime(BaseException):
    """The compiler would catch an Exception."""


def give_up(*_: object) -> None:
    raise OutOfTime(f"it took over {PATIENCE} seconds")


def time_workload(peer_name: str, name: str, device: str) -> tuple[float, float]:
    workload, wait = WORKLOADS[name], getattr(torch, device).synchronize
    function = bind(workload, open_peer(peer_name))
    inputs = [torch.tensor(a, device=device) for a in workload.inputs(np.random.default_rng(1))]

    def call() -> None:
        function(*inputs)
        wait()

    torch.compiler.reset()  # or it would take the workloads for one function that keeps changing
    return measure(call)


def main(peer_name: str, device: str, times: str) -> None:
    print(f"\n{peer_name:14} {'first ms':>9} {'median ms':>10} {'neap ms':>8} {'/ neap':>8}")
    for name, seconds in map(str.split, Path(times).read_text().splitlines()):
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(PATIENCE)
        try:
            first, median = time_workload(peer_name, name, device)
        except (Exception, OutOfTime) as reason:  # its compiler raises all kinds
            print(f"{name:14} failed: {' '.join(str(reason).split())[:200]}")
            continue
        finally:
            signal.alarm(0)
        neap = float(seconds)
        row = f"{first * 1e3:9.0f} {median * 1e3:10.3f} {neap * 1e3:8.3f} {median / neap:7.2f}x"
        print(f"{name:14} {row}")


if __name__ == "__main__":
    main(*sys.argv[1:])
