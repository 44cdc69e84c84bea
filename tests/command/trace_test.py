"""--trace: every moment has a category and a line, and the file is valid however the run ends."""

import os
import signal
import subprocess

import pytest

from harness.command import IS_ARM, NEAP, neap, small_files
from harness.selection import ALL, INTERPRET
from harness.traces import WORKLOADS, Trace, check_workload, end, run, traced

SPIN = "local stop = os.clock() + 0.05; while os.clock() < stop do end"


@pytest.mark.parametrize("name", WORKLOADS[:2] if INTERPRET else WORKLOADS)
def test_workloads_are_tiled(tmp_path, name):
    check_workload(tmp_path, name, "full" if ALL else "small")


def test_planted_costs_land_in_their_own_category_and_line(tmp_path):
    code = f"""np.save("big.npy", np.zeros(4000000))
    {SPIN}
    local x = np.load "big.npy"
    local y = np.tanh(x) + 1
    np.eval(y)
    local cells = y[{{ {{ 1, 1000000 }} }}]:totable()
    os.execute "sleep 0.05"
    local z = 1"""
    trace, _ = traced(tmp_path, code, "--jit", "always")
    for category, line in ("script", 2), ("script", 7):
        assert trace.seconds(category, f"a.lua:{line}") > 0.04
    names = {(s["cat"], s["args"]["where"], s["name"]) for s in trace.top}
    assert names >= {
        ("load", "a.lua:1", "write a file"),
        ("load", "a.lua:3", "read a file"),
        ("compile", "a.lua:4", "LLVM"),
        ("kernel", "a.lua:4", "tanh, add"),
        ("plan", "a.lua:5", "plan"),
        ("load", "a.lua:6", "totable"),
    }
    assert min(trace.seconds("load", f"a.lua:{line}") for line in (3, 6)) > 0.0005
    again, _ = traced(tmp_path, code, "--jit", "always")
    assert not again.spans("compile")
    assert "cached kernel" in {s["name"] for s in again.spans("load", "a.lua:4")}


@pytest.mark.parametrize("flags", [(), ("--time-limit", 100), ("--sandbox",)])
def test_lua_in_callbacks_and_coroutines_and_after_errors_has_its_own_line(tmp_path, flags):
    spin = "local stop = np.clock() + 0.05; repeat for _ = 1, 1e5 do end until np.clock() > stop"
    code = f"""np.on("cpu", function()
      {spin}
    end)
    coroutine.wrap(function()
      {spin}
    end)()
    pcall(np.zeros, "no shape")
    {spin}"""
    trace, _ = traced(tmp_path, code, *flags)
    assert min(trace.seconds("script", f"a.lua:{line}") for line in (2, 5, 8)) > 0.03


def test_a_kernel_has_its_lines_tier_bytes_speed_and_workers(tmp_path):
    code = """local x = np.eval(np.ones(4000000) * 2)
    local y = x * x
    np.eval(y + 1)
    np.eval(np.sort(x))"""
    trace, _ = traced(tmp_path, code, "--jit", "never")
    (kernel,) = trace.spans("kernel", "a.lua:3")
    want = {"lines": "a.lua:2 a.lua:3", "tier": "interpreter", "bytes": 64000000, "threads": 2}
    assert kernel["args"].items() >= want.items()
    assert kernel["args"]["GB/s"] == pytest.approx(64000 / kernel["dur"], abs=0.002)
    assert kernel["args"]["page faults"] > 0
    (work,) = [s for s in trace.tracks["worker 1"] if s["args"]["where"] == "a.lua:3"]
    assert kernel["ts"] <= work["ts"] < end(work) <= end(kernel)
    assert [s["args"]["tier"] for s in trace.spans("kernel", "a.lua:4")] == ["routine"]
    assert [e["args"]["bytes"] for e in trace.phase("C") if e["ts"] <= kernel["ts"]][-1] >= 64000000


def test_the_collector_allocation_and_libraries_are_named(tmp_path):
    code = """local keep = {}; for i = 1, 20000 do keep[i] = {} end
    local m = np.eval(np.random.uniform({ 400, 400 }))
    for _ = 1, 20 do np.eval(np.ones(1000000) * m:sum()) end
    np.eval(m:matmul(m))
    np.eval(np.linalg.det(m[{ { 1, 20 }, { 1, 20 } }]))"""
    trace, _ = traced(tmp_path, code, "--jit", "never")
    assert {s["name"] for s in trace.parts} >= {"minor collection", "allocate"}
    assert [s["name"] for s in trace.spans("load", "a.lua:4")] == ["OpenBLAS"]
    assert [s["args"]["tier"] for s in trace.spans("kernel", "a.lua:4")] == ["OpenBLAS"]
    assert [s["name"] for s in trace.spans("load", "a.lua:5")] == ["LAPACK"]
    assert "LAPACK" in {s["args"]["tier"] for s in trace.spans("kernel", "a.lua:5")}


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("error 'no'", 1),
        ("np.zeros(3)[np.array { 9 }]:item()", 1),
        ("os.exit(3)", 3),
        ("np.on('cpu', os.exit, 0, true)", 0),
        ("while true do end", 1),
        ("end", 1),
    ],
)
def test_any_ending_leaves_a_whole_trace(tmp_path, ending, status):
    flags = ["--time-limit", 0.5] if "while" in ending else []
    trace, _ = traced(tmp_path, f"np.ones(100):sum():item()\n{ending}", *flags, status=status)
    assert ending == "end" or trace.spans("kernel", "a.lua:1")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_a_valid_trace(tmp_path, number):
    code = """local stop = os.clock() + 0.3; while os.clock() < stop do end
    print "ready"; io.flush(); while true do end"""
    command = [
        "env",
        "--default-signal=INT",
        NEAP,
        "--profile",
        "--trace",
        tmp_path / "trace.json",
        "-e",
        code,
    ]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert (b"total" in process.stderr.read()) == (number != signal.SIGKILL)
    assert process.returncode == -number
    assert Trace(tmp_path / "trace.json").seconds("script", "(command line):1") > 0.2


@pytest.mark.parametrize("path", ["missing/trace.json", ".", "/dev/full"])
def test_a_path_that_cannot_be_written_is_an_error_before_the_script(tmp_path, path):
    done = run(tmp_path, "print 'ran'", "--trace", path, status=1)
    assert (done.stdout, f"cannot write the trace {path}: " in done.stderr) == ("", True)


def test_a_script_is_never_taken_for_the_trace(tmp_path):
    for name, rest in ("a.lua", []), ("script", ["./script"]):
        (tmp_path / name).write_text("print(1)")
        done = neap("--trace", name, *rest, cwd=tmp_path)
        assert (done.returncode, (tmp_path / name).read_text()) == (2, "print(1)")
        assert "is a script" in done.stderr


@pytest.mark.parametrize("words", [("f.nbc", "x.npy"), ("x.npy", "f.nbc"), ("x.npz", "f.nbc")])
def test_a_program_or_an_array_is_never_taken_for_the_trace(tmp_path, words):
    (tmp_path / words[0]).write_text("kept")
    done = neap("run", "--trace", *words, cwd=tmp_path)
    assert (done.returncode, (tmp_path / words[0]).read_text()) == (2, "kept")
    assert "takes a file to write" in done.stderr


def test_a_pipe_whose_reader_leaves_is_reported_and_the_script_ends(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    code = "for i = 1, 1000 do (np.ones(100) * i):sum():item() end print 'ended'"
    with subprocess.Popen(["head", "-c", "1", tmp_path / "pipe"], stdout=subprocess.DEVNULL):
        done = neap("--trace", tmp_path / "pipe", "--jit", "never", "-e", code)
    assert (done.returncode, done.stdout) == (1, "ended\n")
    assert "cannot write the trace" in done.stderr


def test_a_disk_that_fills_is_reported_and_leaves_valid_json(tmp_path):
    limit = small_files(200)
    code = "for i = 1, 3000 do (np.ones(100) * i):sum():item() end"
    done = neap("--trace", tmp_path / "trace.json", "--jit", "never", "-e", code, under=limit)
    assert (done.returncode, "cannot write the trace" in done.stderr) == (1, True)
    assert Trace(tmp_path / "trace.json").phase("X")


def test_any_bytes_in_a_name_stay_valid(tmp_path):
    name = os.fsdecode(b'a"\\\n\x01\x1b\xff\xc3\xa9\xed\xa0\x80.lua')
    (tmp_path / name).write_text('require "neap".ones(100):sum():item()')
    done = neap("--profile", name, cwd=tmp_path, env={"NEAP_TRACE": "trace.json"})
    (kernel,) = Trace(tmp_path / "trace.json").spans("kernel")
    assert kernel["args"]["where"] == 'a"\\\n\x01\x1b\ufffdé\ufffd\ufffd\ufffd.lua:1'
    assert "\\x1b" in done.stderr and "\x1b" not in done.stderr


def test_a_long_run_merges_its_spans_and_loses_no_kernel(tmp_path):
    code = "local x = np.eval(np.ones(100) * 2)\nfor i = 1, 30000 do (x * i):sum():item() end"
    trace, _ = traced(tmp_path, code, "--jit", "never")
    kernels = trace.spans("kernel", "a.lua:2")
    assert sum(s["args"].get("merged", 1) for s in kernels) == 30000 > len(kernels)


def test_onednn_names_its_preparation_and_reorders(tmp_path):
    code = """local f32 = { dtype = "float32" }
    local x, w = np.ones({ 8, 32, 48, 48 }, f32), np.ones({ 32, 32, 3, 3 }, f32)
    np.eval(np.nn.conv2d(x, w))"""
    trace, _ = traced(tmp_path, code, "--jit", "never")
    parts = {s["name"] for s in trace.parts if s["args"]["where"] == "a.lua:3"}
    assert "prepare a oneDNN convolution" in parts
    assert "oneDNN reorder" in parts or IS_ARM  # where, without SVE, it wants the plain layouts
    assert "oneDNN" in {s["args"]["tier"] for s in trace.spans("kernel", "a.lua:3")}


def test_a_programs_kernels_have_the_lines_that_recorded_them(tmp_path):
    code = f"""local f = np.compile(function(x)
      {SPIN}
      return np.scan(function(carry, row)
        return carry + np.tanh(row), carry:sum()
      end, x[1], x)
    end)
    f(np.ones {{ 30, 100 }})
    np.export("f.nbc", function(x)
      return np.exp(x)
    end, np.spec {{ "n" }})
    np.import "f.nbc" (np.ones(100))"""
    trace, _ = traced(tmp_path, code, "--jit", "never")
    assert trace.seconds("script", "a.lua:2") > 0.04
    assert sum("tanh" in s["name"] for s in trace.spans("kernel", "a.lua:4")) == 30
    assert trace.spans("plan", "a.lua:7") and trace.spans("load", "a.lua:11")
    assert [s["name"] for s in trace.spans("kernel", "a.lua:9")] == ["exp"]


def test_a_loop_of_small_steps_stays_fast_and_is_one_span(tmp_path):
    code = """local start = np.eval(np.ones(100) * 2)
    np.while_loop(function(i) return i:lt(100000) end,
      function(i, x) return i + 1, x * 0.5 + 1 end, np.array(0), start)
    print(np.stats().kernels)"""
    trace, (kernels,) = traced(tmp_path, code, "--jit", "always")
    (loop,) = [s["args"] for s in trace.spans("kernel") if s["name"] == "loop"]
    assert loop["where"] == "a.lua:2" and "a.lua:3" in loop["lines"]
    assert kernels > loop["steps"] > 99000 and loop["bytes"] > 1600 * loop["steps"]


def test_a_wave_is_one_span_that_its_lines_share(tmp_path):
    code = """local u, low, high = np.eval(np.ones { 500, 500 } * 2), { 1, -2 }, { 2, -1 }
    for _ = 1, 4 do
      u[{ low }] = u[{ high }] + 1
      u[{ high }] = u[{ low }] * 2
    end
    np.eval(u)"""
    flags = "--jit", "never", "--threads", 2
    trace, _ = traced(tmp_path, code, *flags)
    (wave,) = [s["args"] for s in trace.spans("kernel") if s["name"] == "wave"]
    assert (wave["steps"], wave["lines"], wave["threads"]) == (8, "a.lua:3 a.lua:4", 2)
    rows = run(tmp_path, code, "--profile", *flags).stderr.splitlines()
    assert [row.split()[3:6] for row in rows if row.endswith((":3", ":4"))] == [
        ["4", "16.0", "MB"]
    ] * 2


def test_running_a_bytecode_file_is_traced(tmp_path):
    code = """np.save("x.npy", np.ones(100))
    np.export("f.nbc", function(x) return np.exp(x) end, np.spec { "n" })"""
    run(tmp_path, code)
    done = neap("--trace", "trace.json", "run", "f.nbc", "x.npy", "-o", "y.npy", cwd=tmp_path)
    trace = Trace(tmp_path / "trace.json")
    trace.check_tiled()
    assert done.returncode == 0 and [s["name"] for s in trace.spans("kernel", "a.lua:2")] == ["exp"]
    assert {"read a file", "write a file"} <= {s["name"] for s in trace.spans("load")}


def test_the_repl_waits_for_input(tmp_path):
    done = neap("--trace", tmp_path / "trace.json", stdin="np.ones(100):sum()\n")
    trace = Trace(tmp_path / "trace.json")
    trace.check_tiled()
    assert done.returncode == 0 and trace.spans("kernel")
    assert {s["args"]["for"] for s in trace.spans("wait")} == {"input"}
