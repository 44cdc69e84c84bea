"""Running one contestant in a process of its own."""

import os
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
# Seconds for one contestant on one workload: torch.compile's compiler can take many minutes.
TIME_LIMIT = 60
# Peers keep the memory that they free, as their tuning guides advise. Otherwise page faults,
# which are slow in a virtual machine, would flatter Neap.
WARM_HEAP = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 34),
}


def build_program(target: str) -> str:
    """Builds one of CMake's targets, and gives its path."""
    build = ["cmake", "--build", str(BUILD), "--target", target]
    subprocess.run(build, stdout=subprocess.DEVNULL, check=True)
    return str(BUILD / target)


def run_for_figures(command: list[str], tuning: dict[str, str]) -> list[float]:
    """Runs a command with an empty cache, and gives the numbers on its last line."""
    with tempfile.TemporaryDirectory() as cache:
        env = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        env |= {"NEAP_CACHE_DIR": cache, "TORCHINDUCTOR_CACHE_DIR": cache, **tuning}
        try:
            done = subprocess.run(
                command, env=env, capture_output=True, text=True, check=False, timeout=TIME_LIMIT
            )
        except subprocess.TimeoutExpired as reason:
            raise RuntimeError(f"not done in {TIME_LIMIT} s") from reason
    if done.returncode:
        raise RuntimeError(done.stderr.strip()[-300:] or f"exit status {done.returncode}")
    return [float(word) for word in done.stdout.splitlines()[-1].split()]
