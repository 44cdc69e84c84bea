"""What a trace costs each workload, as tracing.lua measures it."""

import subprocess
import tempfile

from processes import HERE, build_program
from workloads import WORKLOADS


def measure(program: str, name: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [program, f"{HERE}/tracing.lua", name, f"{folder}/trace.json"]
        words = subprocess.check_output(command, env={"NEAP_CACHE_DIR": folder}, text=True).split()
    return dict(zip(("seconds", "traced", "untraced"), map(float, words), strict=True))


def print_tracing() -> dict[str, dict[str, float]]:
    program = build_program("bench_tracing")
    print(f"{'tracing':14} {'off, ms':>13} {'on':>13} {'off again':>13}   target: 3% on large work")
    rows = {}
    for name in WORKLOADS:
        row = rows[name] = measure(program, name)
        changes = (f"{row[key] - 1:+13.1%}" for key in ("traced", "untraced"))
        print(f"{name:14} {row['seconds'] * 1e3:13.2f}", *changes, flush=True)
    return rows
