"""The digits example, from fetching its images to running the file that it exports."""

import subprocess
import sys

import numpy as np

from harness.command import ROOT, neap, output

EXAMPLES = ROOT / "scripts/examples"


def test_the_exported_network_reads_held_out_digits(tmp_path):
    data = ROOT / "build/digits.csv"
    if not data.exists():
        data.parent.mkdir(exist_ok=True)
        subprocess.run([sys.executable, EXAMPLES / "digits/fetch.py", data], check=True)
    printed = output("--jit", "never", EXAMPLES / "digits.lua", data, 4, cwd=tmp_path)
    output("run", "digits.nbc", "held_out.npy", "-o", "found.npy", cwd=tmp_path)

    held_out = np.loadtxt(data, delimiter=",")[4::5]
    np.testing.assert_array_equal(
        np.load(tmp_path / "held_out.npy").reshape(-1, 64), held_out[:, :64]
    )
    right = np.load(tmp_path / "found.npy") == held_out[:, 64]
    assert right.mean() >= 0.95
    assert f"Right on {right.sum()} of 359 " in " ".join(printed)


def test_another_table_is_refused(tmp_path):
    (tmp_path / "other.csv").write_text("1,2\n3,4\n")
    done = neap(EXAMPLES / "digits.lua", "other.csv", cwd=tmp_path)
    assert (done.returncode, "64 pixels and a digit" in done.stderr) == (1, True)
