"""Traces and profiles of work on a GPU."""

import json

import pytest

from harness.selection import ALL
from harness.traces import WORKLOADS, advice, check_workload, end, run, traced

CUDA = "--device", "cuda"
PLANTED = """local x = np.frombytes(("\\0"):rep(4 * 1500000), "float32")
local y = x[{ { 1, 100000 } }] + 1
local cells = y:totable()
local z = np.eval(y + 2)
np.eval(z:to("cuda:1"))
np.eval(x:copy():to("cpu"))"""


@pytest.mark.parametrize("name", WORKLOADS if ALL else ["chain", "mlp", "small_steps"])
def test_workloads_are_tiled(tmp_path, name):
    trace = check_workload(tmp_path, name, "small", *CUDA)
    launched = [s for s in trace.spans("kernel") if s["args"]["device"] == "cuda:0"]
    launched = [s for s in launched if "bytes" in s["args"]]  # a compile may split a step's span
    timed = [s for s in trace.tracks["cuda:0"] if "tier" in s["args"]]
    assert [s["name"] for s in timed] == [s["name"] for s in launched]


def test_transfers_waits_and_compiles_have_their_own_lines(tmp_path):
    trace, _ = traced(tmp_path, PLANTED, *CUDA)
    keys = "where", "reason", "bytes", "from", "to"
    assert [tuple(s["args"][key] for key in keys) for s in trace.spans("transfer")] == [
        ("a.lua:1", "enter", 6000000, "cpu", "cuda:0"),
        ("a.lua:3", "read", 400000, "cuda:0", "cpu"),
        ("a.lua:5", "to", 400000, "cuda:0", "cuda:1"),
    ]
    assert [s["name"] for s in trace.spans("compile", "a.lua:2")] == ["NVRTC"]
    waits = {s["args"]["where"]: s["args"]["for"] for s in trace.spans("wait")}
    assert waits["a.lua:3"] == "cuda:0 to finish add at a.lua:2"
    assert waits["a.lua:4"] == "cuda:0 to finish add at a.lua:4"
    (kernel,) = [s for s in trace.tracks["cuda:0"] if s["args"]["where"] == "a.lua:2"]
    assert kernel["args"].items() >= {"tier": "cuda", "bytes": 800000, "lines": "a.lua:2"}.items()
    assert kernel["args"]["GB/s"] > 0
    assert trace.seconds("wait", "a.lua:3") > 0.9 * kernel["dur"] / 1e6


def test_a_wave_that_a_transfer_interrupts_keeps_its_lines_and_bytes(tmp_path):
    code = """local away = np.eval(np.ones({ 300, 300 }, { device = "cuda" }) * 2)
    for _, u in ipairs { np.eval(np.ones { 300, 300 } * 2), away:to "cpu" } do
      for _ = 1, 4 do u[{ { 1, -2 } }] = u[{ { 2, -1 } }] + 1 end
      np.eval(u)
    end"""
    trace, _ = traced(tmp_path, code, "--jit", "never", "--threads", 1)
    spans = [s for s in trace.top if s["name"] == "wave" or s["cat"] == "transfer"]
    assert [s["name"] for s in spans] == ["wave", "cuda:0 to cpu", "wave"]
    plain, interrupted = [{**s["args"], "GB/s": None} for s in spans[::2]]
    assert interrupted == plain and plain["lines"] == "a.lua:3"


def test_an_arrow_joins_each_launch_to_its_work(tmp_path):
    trace, _ = traced(tmp_path, PLANTED, *CUDA)
    jobs = trace.tracks["cuda:0"] + trace.tracks["cuda:1"]
    starts, ends = trace.phase("s"), trace.phase("f")
    assert len(jobs) == len(starts) == len(ends) == 5
    for start, finish in zip(starts, ends, strict=True):
        (job,) = [s for s in jobs if (s["tid"], s["ts"]) == (finish["tid"], finish["ts"])]
        (launch,) = [s for s in trace.top if s["ts"] <= start["ts"] < end(s)]
        assert start["id"] == finish["id"] and start["ts"] <= finish["ts"]
        assert launch["args"]["where"] == job["args"]["where"]


def test_timing_adds_no_wait(tmp_path):
    code = """local x = np.random.uniform(1000)
    for i = 1, 50 do x = np.cumsum(x) / i end
    print(x:sum():item() ~= 0 and np.stats().syncs)"""
    seen = []
    for flags in (), ("--trace", "trace.json"):
        done = run(tmp_path, code, *CUDA, *flags, env={"CUDA_SIM_REPORT": "counts.json"})
        seen.append((done.stdout, json.loads((tmp_path / "counts.json").read_text())["waits"]))
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    "call", ["cudaEventCreateWithFlags", "cudaEventRecord", "cudaEventElapsedTime"]
)
def test_an_event_that_fails_costs_only_a_span(tmp_path, call):
    code = "local x = np.ones(1000):cumsum(); print(x:max():item(), x:min():item())"
    trace, printed = traced(tmp_path, code, *CUDA, env={"CUDA_SIM_FAIL": f"{call}:2"})
    assert printed == [1000, 1] and trace.tracks["cuda:0"]


@pytest.mark.parametrize(
    "back", ['(y:to("cpu") * 2):to("cuda")', "np.array(cells)"], ids=["to", "table"]
)
def test_a_round_trip(tmp_path, back):
    code = f"""for i = 1, 10 do local y = np.random.uniform(100) + i
      local cells = y:totable()
      np.eval({back} + 1)
    end"""
    (words,) = advice(tmp_path, code, *CUDA)
    assert words.startswith("a.lua:3: a round trip: 8.0 kB went to a GPU in 10 transfers")
    assert words.endswith("left one at a.lua:2.")


def test_a_round_trip_through_a_wave(tmp_path):
    code = """for i = 1, 3 do local u = np.full({ 300, 300 }, i):to "cpu"
      for _ = 1, 4 do u[{ { 1, -2 } }] = u[{ { 2, -1 } }] + 1 end
      np.eval(u:to "cuda")
    end"""
    assert any("a round trip" in words for words in advice(tmp_path, code, *CUDA, "--threads", 1))


def test_a_stream_of_batches_is_no_round_trip(tmp_path):
    code = """for i = 1, 20 do
      local result = (np.frombytes(("\\1"):rep(800), "float64") + i):tobytes()
    end"""
    assert advice(tmp_path, code, *CUDA) == []


def test_a_loop_that_drops_large_results_needs_no_full_collection_at_each_step(tmp_path):
    code = """local x, y = np.eval(np.ones(5000000) + 1), np.eval(np.ones(5000000) + 2)
    for _ = 1, 8 do np.eval(x + y) end
    print(np.stats().peak_bytes)"""
    trace, (peak,) = traced(tmp_path, code, "--device", "cuda")
    assert sum(part["name"] == "full collection" for part in trace.parts) <= 2
    assert peak == 4 * 40e6
