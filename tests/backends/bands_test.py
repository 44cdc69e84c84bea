"""Chains around a matrix product run a band of rows at a time, if each step works row by row."""

from pathlib import Path

import pytest

from harness.command import output

ACROSS_ROWS = {"columns", "flipped", "shifted"}
MEGABYTES = 4.75  # each product has 4.8 or more


def run(options):
    words = output(*options.split(), Path(__file__).with_name("bands.lua"))
    rows = zip(words[::3], words[1::3], words[2::3], strict=True)
    return {name: (banded == "true", float(megabytes)) for name, banded, megabytes in rows}


@pytest.mark.parametrize("options", ["--threads 1 --jit never", "--threads 2 --jit always"])
def test_bands_need_no_room_for_the_whole_product(options):
    for name, (is_banded, megabytes) in run(options).items():
        assert is_banded == (name not in ACROSS_ROWS), name
        assert not is_banded or name == "both" or megabytes < MEGABYTES, name


@pytest.mark.parametrize(
    ("queries", "keys", "options"),
    [
        ("8, 1024", "8, 1024", "causal = true"),
        ("8, 1024", "1024", "mask = np.range(1, 1024):gt(9)"),
        ("3001", "3001", ""),
        ("3001", "3001", "causal = true"),
        ("16, 32", "16384", "causal = true"),
    ],
)
def test_attention_stores_few_of_its_scores(queries, keys, options):
    code = f"""local f32 = {{ dtype = "float32" }}
    local q, k = np.eval(np.ones({{ {queries}, 16 }}, f32), np.ones({{ {keys}, 16 }}, f32))
    local before = np.stats().bytes
    assert(np.allclose(np.eval(np.nn.attention(q, k, k, {{ {options} }})), 1))
    print((np.stats().peak_bytes - before) / (q.size // 16 * k.shape[k.ndim - 1] * 4))"""
    [share] = output("--threads", 2, "--jit", "never", "-e", code)
    assert float(share) < 0.25


def test_bands_go_with_fusion():
    assert not any(is_banded for is_banded, _ in run("--jit never --disable fuse").values())
