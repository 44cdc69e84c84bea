"""Runs the command under test: $NEAP_COMMAND, or else build/neap."""

import os
import platform
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NEAP = os.path.abspath(os.environ.get("NEAP_COMMAND", ROOT / "build/neap"))
IS_EMULATED = Path(NEAP).parent == ROOT / "build-sysroot/bin"  # by scripts/test --aarch64
IS_ARM = IS_EMULATED or platform.machine() == "aarch64"


def neap(*args, env=None, stdin="", cwd=None, under=()):
    """Run it and return the finished process. In `env`, None unsets a variable."""
    variables = {k: str(v) for k, v in (os.environ | (env or {})).items() if v is not None}
    return subprocess.run(
        [*under, NEAP, *map(str, args)],
        env=variables,
        input=stdin,
        cwd=cwd,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=900,
        check=False,
    )


def output(*args, **options):
    """The words that it prints, having succeeded without complaint."""
    done = neap(*args, **options)
    assert (done.returncode, done.stderr) == (0, ""), f"status {done.returncode}: {done.stderr}"
    return done.stdout.split()


def small_files(blocks):
    """For `under`: a write fails past this many blocks of 512 bytes."""
    # A build for coverage saves its counters aside, since the limit would cut the real ones short.
    script = f'trap "" XFSZ; ulimit -f {blocks}; GCOV_PREFIX="$NEAP_CACHE_DIR.gcov" exec "$@"'
    return ["sh", "-c", script, "sh"]
