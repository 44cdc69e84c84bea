"""The profiling page's faster scripts give the answer, advice and plan that it shows."""

import re

import pytest

from harness.command import ROOT, neap
from harness.examples import fenced
from harness.selection import INTERPRET

PAGE = (ROOT / "docs/profiling.md").read_text()


@pytest.mark.skipif(INTERPRET, reason="too slow under the sanitizers")
def test_the_walk_is_true(tmp_path):
    loop, rest, last = fenced(PAGE, "lua")
    axis = "".join(loop.splitlines(keepends=True)[:3]) + rest
    scripts = {
        "axis.lua": axis.replace("print(", "io.stderr:write(np.explain(nearest:mean())); print("),
        "fused.lua": re.sub(r"local nearest.*\n", last, axis),
    }
    answer = float(re.search(r"^0\.\d{12,}$", PAGE, re.M)[0])
    printed = ""
    for name, code in scripts.items():
        (tmp_path / name).write_text(code)
        done = neap("--profile", "--jit", "always", name, cwd=tmp_path)
        assert float(done.stdout) == pytest.approx(answer)
        printed += done.stderr
    assert printed.endswith("\nno advice\n")
    shown = re.findall(r"^(?:axis\.lua:\d| +fusion stops).*", PAGE, re.M)
    assert len(shown) == 4 and [line for line in shown if line not in printed] == []
