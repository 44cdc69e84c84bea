"""The pages' links lead somewhere, and their examples are true."""

import re
import subprocess
import sys

import pytest

from harness.command import ROOT
from harness.examples import check_example, fenced

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The names that GitHub gives to the headings, were none repeated."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_one_place(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchors(target).count(anchor) == 1, f"{path}#{anchor}"


@pytest.mark.parametrize("name", ["language", "programs", "gradients"])
def test_the_pages_example(name, tmp_path):
    (example,) = fenced((ROOT / f"docs/{name}.md").read_text(), "lua")
    check_example(example, tmp_path)


def test_an_include_against_the_architectures_direction_is_found(tmp_path):
    strays = {
        "base/a.c": '#include "compiler/ops.h"',
        "backends/cpu/a.c": '#include "backends/cpu/routines/sorter.h"',
        "backends/cpu/modules/llvm/a.c": '#include "backends/cuda/gpu.h"',
        "backends/cuda/routines/a.cuh": '#  include "vm/vm.h"',
        "compiler/a.h": '#include "base/../vm/vm.h"',
        "lua/programs/a.c": '#include "lua/api/state.h"',
        "vm/a.c": "#include <backends/cpu/cpu.h>",
        "vm/files/modules/png/a.c": '#include "vm/vm.h"',
    }
    for name, line in strays.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include <sys/stat.h>\n#include "base/vec.h"\n{line}\n')
    command = [sys.executable, ROOT / "scripts/layers.py", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert sorted(re.findall(r"^(.*):3: ", done.stderr, re.MULTILINE)) == sorted(strays)
    assert len(done.stderr.splitlines()) == len(strays)
