"""The REPL's editing, completion, history and Ctrl-C, through a pseudo-terminal."""

import re
import termios

import pytest

from harness.terminal import Terminal

UP, LEFT, HOME, DELETE, BACKSPACE = "\x1b[A", "\x1b[D", "\x01", "\x1b[3~", "\x7f"
CTRL_C, CTRL_D, CTRL_R, CTRL_W = "\x03", "\x04", "\x12", "\x17"


@pytest.fixture
def repl(tmp_path):
    with Terminal(tmp_path) as terminal:
        terminal.prompt()
        yield terminal


def test_keys_edit_the_line(repl):
    assert repl.enter("12 + 4" + LEFT * 4 + BACKSPACE + "7") == ["21"]
    assert repl.enter("x5 * 2" + HOME + DELETE) == ["10"]
    assert repl.enter("1 + wrong" + CTRL_W + "2") == ["3"]
    assert repl.enter('#"é→' + BACKSPACE + '"') == ["2"]


def test_an_unfinished_entry_asks_for_more_and_is_recalled_whole(repl):
    for line in ["for i = 1, 2 do", "\tprint(i * 11)"]:
        repl.type(line + "\r")
        repl.prompt(" ...> ")
    assert repl.enter("end") == ["11", "22"]
    assert repl.enter(UP) == ["11", "22"]


def test_a_paste_is_one_entry_in_which_no_key_acts(repl):
    pasted = 'local s = "np.su\t"\r\nlocal n = 1\r\t+ #s\rn'
    assert repl.enter(f"\x1b[200~{pasted}\x1b[201~") == ["7"]


@pytest.mark.parametrize(
    ("keys", "printed"),
    [
        ("my_gl\t", "1"),
        ("my_lo\t", "2"),
        ("np.linsp\t(0, 1, 3).si\t", "3"),
        ("np.random.permu\t(4).ndi\t", "1"),
        ("x:toby\t():len()", "24"),
        ("(x + 1):sum():ite\t()", "9"),
        ("x.dt\t", "int64"),
        ("word:upp\t()", "AB"),
        ("object:inher\t()", "5"),
        (":transf\t", "no transfers"),
    ],
)
def test_tab_completes(repl, keys, printed):
    repl.enter("my_global = 1; local my_local, x, word = 2, np.range(1, 3), 'ab'")
    repl.enter("object = setmetatable({}, { __index = { inherited = function() return 5 end } })")
    assert repl.enter(keys) == [printed]


def test_tab_lists_the_choices_and_keeps_the_line(repl):
    repl.type("np.cum\t")
    assert re.search(r"cummax +cummin +cumprod +cumsum\n", repl.until("neap> np.cum"))
    assert repl.enter("s\t({ 1, 2 })[2]:item()") == ["3"]


def test_completion_runs_no_code(repl):
    repl.enter("calls = 0; t = setmetatable({}, { __index = function() calls = calls + 1 end })")
    repl.type("t.a.\t" + CTRL_C)
    repl.until("\x1b[?2004l")
    repl.prompt()
    assert repl.enter("calls") == ["0"]


def test_history_persists_is_searchable_and_is_shared(tmp_path):
    with Terminal(tmp_path) as first, Terminal(tmp_path) as second:
        first.prompt()
        second.prompt()
        first.enter("6 * 7 -- from the first")
        second.enter("'é' .. 1")
        first.enter("0")
    with Terminal(tmp_path) as later:
        later.prompt()
        assert later.enter(UP * 2) == ["é1"]
        assert later.enter(CTRL_R + "the fir") == ["42"]
    assert (tmp_path / ".local/state/neap/history").stat().st_mode & 0o077 == 0


def test_a_history_that_cannot_be_written_costs_nothing_else(tmp_path):
    (tmp_path / ".local").write_text("not a folder")
    with Terminal(tmp_path) as repl:
        repl.prompt()
        assert repl.enter("1 + 1") == repl.enter(UP) == ["2"]


def test_ctrl_c_drops_an_unfinished_entry(repl):
    repl.type("if true then\r")
    repl.prompt(" ...> ")
    repl.type("x = 1" + CTRL_C)
    repl.prompt()
    assert repl.enter("x") == ["nil"]


@pytest.mark.parametrize(
    "endless",
    [
        "while true do end",
        "while true do x = np.eval(x + 0) end",
        "io.read()",
        "coroutine.wrap(function() while true do io.read() end end)()",
    ],
)
def test_ctrl_c_stops_a_computation_and_keeps_every_variable(repl, endless):
    repl.enter("local x = np.range(1, 100); pending = x * 2")
    repl.type(f"local own = 7; print('has ' .. 'begun'); {endless} while true do end\r")
    repl.until("has begun")
    repl.type(CTRL_C)
    assert "interrupted" in repl.prompt()
    assert repl.enter("x:sum():item(), pending:sum():item(), own") == ["5050\t10100\t7"]


def test_ctrl_c_at_a_question_is_not_taken_for_an_answer(repl):
    repl.type("n = 0; print('sure' .. '?'); repeat local yes = io.read(); n = n + 1 until yes\r")
    repl.until("sure?")
    repl.type(CTRL_C)
    assert "interrupted" in repl.prompt()
    assert repl.enter("n") == ["0"]


def test_a_loop_has_a_bar_after_ctrl_c_has_stopped_another(repl):
    repl.type("collectgarbage 'stop'; for _ in np.progress(5) do while true do end end\r")
    repl.until("0/5")
    repl.type(CTRL_C)
    assert "interrupted" in repl.prompt()
    assert "3/3" in "".join(repl.enter("for _ in np.progress(3) do end"))


def test_ctrl_d_leaves_and_restores_the_terminal(repl):
    repl.enter("error 'seen'")
    repl.type(CTRL_D)
    assert repl.finish() == 0
    assert termios.tcgetattr(repl.master)[3] & termios.ECHO
    assert repl.received.rfind(b"\x1b[?2004l") > repl.received.rfind(b"\x1b[?2004h")


@pytest.mark.parametrize(("value", "coloured"), [("", True), ("1", False)])
def test_no_color_is_honoured(tmp_path, value, coloured):
    with Terminal(tmp_path, env={"NO_COLOR": value}) as repl:
        repl.prompt()
        for entry in ["np.ones(2)", "error 'x'", "help(np.sum)", "np.eye(3):show()"]:
            seen = len(repl.received)
            repl.enter(entry)
            assert bool(re.search(rb"\x1b\[[\d;]*m", repl.received[seen:])) == coloured, entry
