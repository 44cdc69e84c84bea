"""Reads a trace, and checks what every trace must satisfy."""

import json
import re
from collections import defaultdict
from itertools import pairwise

from harness.command import ROOT, neap

CATEGORIES = {"script", "record", "plan", "compile", "load", "kernel", "transfer", "wait"}
FIELDS = {"X": {"dur", "cat", "args"}, "M": {"args"}, "C": {"args"}, "i": {"s"}}
FIELDS |= {"s": {"cat", "id"}, "f": {"cat", "id", "bp"}}
BENCHMARKS = ROOT / "scripts/benchmarks"
WORKLOADS = re.findall(r"^function W\.(\w+)", (BENCHMARKS / "workloads.lua").read_text(), re.M)


def end(span):
    return span["ts"] + span["dur"]


class Trace:
    def __init__(self, path):
        self.events = json.loads(path.read_text(encoding="utf-8"))["traceEvents"]
        for event in self.events:
            assert event.keys() >= {"ph", "name", "pid", "tid", "ts"} | FIELDS[event["ph"]], event
        names = {e["tid"]: e["args"]["name"] for e in self.events if e["name"] == "thread_name"}
        self.tracks = defaultdict(list)
        for span in sorted(self.phase("X"), key=lambda e: (e["ts"], -e["dur"])):
            self.tracks[names[span["tid"]]].append(span)
        nested = {name: self.outermost(spans) for name, spans in self.tracks.items()}
        self.top = nested.get("script", [])
        self.parts = [s for s in self.tracks["script"] if s["cat"] not in CATEGORIES]
        assert self.top == [s for s in self.tracks["script"] if s["cat"] in CATEGORIES]

    @staticmethod
    def outermost(spans):
        found, open_ends = [], []
        for span in spans:
            open_ends = [e for e in open_ends if e > span["ts"]]
            assert not open_ends or end(span) <= open_ends[-1], f"{span} overlaps another"
            assert re.fullmatch(r"(?s).*:\d+", span["args"]["where"]), span
            found += [] if open_ends else [span]
            open_ends.append(end(span))
        return found

    def phase(self, letter):
        return [e for e in self.events if e["ph"] == letter]

    def check_tiled(self):
        assert self.top[0]["ts"] == 0
        assert [(a, b) for a, b in pairwise(self.top) if end(a) != b["ts"]] == []

    def spans(self, category=None, where=None):
        return [
            s
            for s in self.top
            if category in (None, s["cat"]) and where in (None, s["args"]["where"])
        ]

    def seconds(self, category=None, where=None):
        return sum(s["dur"] for s in self.spans(category, where)) / 1e6


def run(folder, code, *flags, status=0, env=None):
    """Runs `code` as a.lua, with `np` defined on its first line and an empty kernel cache."""
    (folder / "a.lua").write_text(f'local np = require "neap"; {code}')
    variables = {"NEAP_CACHE_DIR": folder / "cache", "NEAP_JIT": None} | (env or {})
    done = neap("--threads", 2, *flags, "a.lua", cwd=folder, env=variables)
    assert done.returncode == status, done.stderr
    return done


def traced(folder, code, *flags, **options):
    """The tiled trace of `code`, and the numbers that it prints."""
    done = run(folder, code, "--trace", "trace.json", *flags, **options)
    trace = Trace(folder / "trace.json")
    trace.check_tiled()
    return trace, [float(word) for word in done.stdout.split()]


def advice(folder, code, *flags):
    """The first line of each piece of advice."""
    report = run(folder, code, "--profile", *flags).stderr
    assert re.search(r"^(no )?advice$", report, re.M), report
    return re.findall(r"^\S+:\d+: .*", report, re.M)


def check_workload(folder, name, size, *flags):
    """The trace spans the script's own clock, and has each of its kernels at a line of its own."""
    code = f"""local began = np.clock()
    local inputs = dofile([[{BENCHMARKS}/inputs.lua]])({name!r}, {size!r})
    np.eval {{ dofile([[{BENCHMARKS}/workloads.lua]])[{name!r}](table.unpack(np.eval(inputs))) }}
    print(np.clock() - began, np.stats().kernels)"""
    trace, (seconds, kernels) = traced(folder, code, *flags)
    assert trace.seconds() - trace.seconds(where="?:0") >= seconds
    spans = trace.spans("kernel")
    assert 0 < len(spans) <= kernels
    assert any("workloads.lua:" in s["args"]["where"] for s in spans)
    assert all(
        s["args"]["where"] in s["args"]["lines"] or "..." in s["args"]["lines"] for s in spans
    )
    return trace
