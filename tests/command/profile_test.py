"""--profile: its table, and each kind of advice beside a script that must not get it."""

import re

import pytest

from harness.traces import CATEGORIES, advice, run


def test_the_table_has_each_lines_kernels_and_bytes_and_the_categories_add_up(tmp_path):
    code = """local x = np.eval(np.ones(1000000) * 2)
    for i = 1, 20 do np.eval(np.sin(x + i)) end
    print "done" """
    done = run(tmp_path, code, "--profile", "--jit", "never")
    assert done.stdout == "done\n"
    lines, categories, rest = done.stderr.split("\n\n")
    assert re.search(r"% +20 +320 MB +[\d.]+  kernel +a\.lua:2$", lines, re.M), lines
    shares = {name: float(share) for share, name in re.findall(r"([\d.]+)%  (\w+)", categories)}
    assert shares.pop("total") == 100 and shares.keys() == CATEGORIES
    assert sum(shares.values()) == pytest.approx(100, abs=0.5)
    assert sum(map(float, re.findall(r"([\d.]+)%", lines))) == pytest.approx(100, abs=0.5)
    assert rest == "no advice\n"


def test_a_read_in_a_hot_loop(tmp_path):
    code = """local x, total = np.eval(np.ones(100) * 2), 0
    for i = 1, 5000 do total = total + (x * i):sum()%s end
    print(total)"""
    flags = "--jit", "never", "--threads", 1
    (words,) = advice(tmp_path, code % ":item()", *flags)
    assert words.startswith("a.lua:2: a read inside a hot loop: 5000 reads")
    assert advice(tmp_path, code % "", *flags) == []


def test_repeated_compiles(tmp_path):
    code = """local x = np.eval(np.ones(100) * 2)
    for _, name in ipairs { %s } do np.eval(np[name](x)) end"""
    names = "abs sqrt floor ceil trunc round negative square sign isnan isinf signbit".split()
    (words,) = advice(tmp_path, code % ", ".join(map(repr, names)), "--jit", "always")
    assert words.startswith("a.lua:2: repeated compiles: it needed new code 12 times")
    assert advice(tmp_path, code % ("'exp', " * 12), "--jit", "always") == []


def test_a_large_temporary_and_why_it_was_stored(tmp_path):
    code = """local x = np.eval(np.ones(3000) * 2)
    local all = x:expand_dims(1) - x:expand_dims(2)
    np.eval(%s)"""
    (words,) = advice(tmp_path, code % "all:cumsum(2)", "--jit", "never")
    assert words.startswith("a.lua:2: a large temporary: 72.0 MB was stored, because a ")
    assert words.endswith("reads it.")
    assert advice(tmp_path, code % "all, all:sum(2)", "--jit", "never") == []


def test_work_too_small_for_the_threads(tmp_path):
    code = """local x = np.eval(np.ones(1000) * 2)
    for i = 1, 20000 do np.eval(x * i) end"""
    (words,) = advice(tmp_path, code, "--jit", "never")
    assert (
        words
        == "a.lua:2: work too small for the threads: 20000 kernels of 16.0 kB each ran on 1 of 2."
    )
    assert advice(tmp_path, code, "--jit", "never", "--threads", 1) == []
    chain = "np.scan(function(x, k) return x * k, k end, np.ones(1000), np.ones(5000))"
    assert advice(tmp_path, chain, "--jit", "never") == []
