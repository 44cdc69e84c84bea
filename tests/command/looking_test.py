"""np.show and np.progress, on a terminal and off one."""

import re

import pytest

from harness.command import neap
from harness.terminal import CONTROL_CODE, Terminal


def shown(value):
    done = neap("-e", f"np.show({value})", env={"LC_ALL": "C"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def dots(lines):
    """The rows that are marked in each column of a plot."""
    rows = [line.split("|")[1].ljust(66) for line in lines[:12]]
    return [[y for y, row in enumerate(rows) if row[x] == "*"] for x in range(66)]


def on_terminal(folder, code):
    with Terminal(folder, "-e", code) as terminal:
        terminal.finish()
        return terminal.received.decode()


@pytest.mark.parametrize("count", [2, 66, 67, 10007])
def test_a_ramp_rises_across_the_plot(count):
    lines = shown(f"np.range(1, {count})")
    columns = dots(lines)
    assert (columns[0][-1], columns[-1][0]) == (11, 0)
    assert [column[0] for column in columns] == sorted((c[0] for c in columns), reverse=True)
    assert lines[-1].split() == ["1", str(count)]


def test_a_spike_survives_and_nan_leaves_a_gap():
    columns = dots(shown("np.concatenate { np.zeros(5000), { 9 }, np.full(5000, np.nan) }"))
    assert columns[32] == list(range(12))
    assert (columns[0], columns[-1]) == ([11], [])


def test_labels_differ_and_extremes_do_not_overflow():
    assert shown("{ 1000000, 1000001 }")[0].startswith("1000001 |")
    assert all(dots(shown("{ -1e308, 1e308 }")))
    assert all(dots(shown("{ 3 }")))


def test_a_heat_map_averages_its_cells():
    stripes = "np.range(1, 7800) % 2"
    lines = shown(f"np.concatenate {{ np.zeros {{ 1, 7800 }}, np.stack {{ 4 * ({stripes}) }} }}")
    assert lines == ["." * 78, "@" * 78, "0 .:-=+*#%@ 2  {2, 7800}"]


def test_a_heat_map_fits_the_terminal(tmp_path):
    text = on_terminal(tmp_path, "np.show(np.random.uniform { 500, 700 })")
    lines = CONTROL_CODE.sub("", text).splitlines()
    assert "▀" in text
    assert 15 < len(lines) < 24
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("code", "fact"),
    [
        ("np.show(np.ones { 2, 2, 2 })", "{2, 2, 2}"),
        ("np.show {}", "{0}"),
        ("np.show { np.nan, np.inf }", "no finite value"),
        ("np.show 'x'", '"x"'),
        ("np.progress(-1)", "-1"),
    ],
)
def test_bad_input_is_refused(code, fact):
    done = neap("-e", code)
    assert done.returncode == 1
    assert fact in done.stderr


def test_progress_shows_a_rate_and_the_time_left(tmp_path):
    wait = "local t = np.clock() repeat until np.clock() > t + 0.11"
    text = on_terminal(tmp_path, f"for i in np.progress(2) do {wait} end")
    assert re.search(r" 50% █+░+ 1/2  [\d.]+(/s| s each)  \d+:\d\d left", text)
    assert re.search(r"100% █+ 2/2 .* in \d+:\d\d\x1b\[K\r\n$", text)


def test_progress_ends_its_line_however_the_loop_ends_and_nests(tmp_path):
    code = """for i in np.progress(10) do
        for j in np.progress(77) do end if i == 4 then break end end
      for i in np.progress(5) do error "broken" end"""
    lines = on_terminal(tmp_path, code).split("\r\n")
    assert "3/10" in lines[0]
    assert "/77" not in lines[0]
    assert "0/5" in lines[1]
    assert lines[2].startswith("neap: ")
