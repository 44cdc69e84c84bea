"""The pages' links lead somewhere, and their examples are true."""

import re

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
