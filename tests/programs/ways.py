"""Runs programs in several ways, each a long-lived process, and compares what they emit."""

import contextlib
import io
import math
import os
import re
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import lua
from harness.command import NEAP
from harness.expected import mismatch
from programs.tree import BAD_LINE, Program

PATIENCE = 900  # seconds for a batch


@dataclass(frozen=True)
class Way:
    options: str
    exports: bool = False

    def __str__(self) -> str:
        return self.options + ", exported and imported" * self.exports


FIRST = Way("--jit never --threads 1")  # whose bits the others must have
INTERPRETED = [
    FIRST,
    Way("--jit auto --threads 3 --disable pin"),  # which on the CPU moves no work
    Way("--jit never --threads 1 --disable fold"),
    Way("--jit never --threads 1 --disable fuse"),
    Way("--jit never --threads 2 --disable reuse"),
    Way("--jit never --threads 1", exports=True),
]
COMPILED = [Way("--jit always --threads 1"), Way("--jit always --threads 3")]
# Small inputs reach a GPU only with pinning off.
ON_CUDA = [Way("--jit never --device cuda --disable pin"), Way("--jit never --device cuda")]


@dataclass
class Fault:
    way: Way
    kind: str  # "crash", "error", "result", or "refusal" if the right one is missing
    detail: str


def encode(program: Program) -> list[bytes]:
    kinds = lua.literal([(f'"{a.dtype}"', a.shape) for a in program.inputs])
    texts = [program.source.encode(), kinds.encode(), *(a.tobytes() for a in program.inputs)]
    return [b"%d\n" % len(texts), *(x for text in texts for x in (b"%d\n" % len(text), text))]


def decode(answer: bytes) -> list[np.ndarray | str]:
    """For each read, its array or its error."""
    arrays, file = [], io.BytesIO(answer)
    for header in file:
        dtype, *sizes = header.decode().split()
        shape = tuple(map(int, sizes))
        if dtype == "refusal":
            arrays.append(file.read(*shape).decode(errors="replace"))
            continue
        data = file.read(math.prod(shape) * np.dtype(dtype).itemsize)
        arrays.append(np.frombuffer(data, dtype).reshape(shape))
    return arrays


class Worker:
    """A process of worker.lua, which starts when it is needed."""

    def __init__(self, way: Way, folder: Path):
        self.way, self.folder, self.process = way, folder, None
        self.errors = folder / f"errors-{id(self)}"

    def start(self) -> None:
        script = [Path(__file__).with_name("worker.lua"), self.folder / "program.nbc"]
        with self.errors.open("wb") as errors:
            self.process = subprocess.Popen(
                [NEAP, *self.way.options.split(), *script, *["whole"] * self.way.exports],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                # Its threads outnumber the cores, so they must not spin.
                env=os.environ | {"OMP_WAIT_POLICY": "passive"},
                pipesize=1 << 20,
            )

    def stop(self) -> Fault | None:
        if not self.process:
            return None
        process, self.process = self.process, None
        process.communicate()
        said = self.errors.read_text(errors="replace")[:3000]
        ending = Fault(self.way, "crash", f"exit status {process.returncode}\n{said}")
        return ending if process.returncode or said else None

    def answers(self, requests: list[list[bytes]]) -> list[bytes | Fault]:
        if not requests:
            return []
        if not self.process:
            self.start()
        process, answers = self.process, []
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.daemon = True
        watchdog.start()
        with contextlib.suppress(BrokenPipeError):
            process.stdin.writelines([b"%d\n" % len(requests), *(x for r in requests for x in r)])
            process.stdin.flush()
        while len(answers) < len(requests) and (length := process.stdout.readline()):
            answers.append(process.stdout.read(int(length)))
        watchdog.cancel()
        if len(answers) < len(requests):
            answers.append(self.stop() or Fault(self.way, "crash", "it ended early"))
        return answers + self.answers(requests[len(answers) :])


def names_bad_index(program: Program, got: np.ndarray | str, complaints: set[str]) -> bool:
    parts = isinstance(got, str) and re.fullmatch(r"program:(\d+): (.*?)( \(found .*)?", got)
    lines = ["", *program.source.splitlines()]
    return bool(parts) and parts[2] in complaints and BAD_LINE in lines[int(parts[1])]


def judge(program: Program, way: Way, answer: bytes | Fault, first: bytes | None) -> Fault | None:
    """`first` is FIRST's answer, which was right; or None, if this is that answer."""
    if isinstance(answer, Fault):
        return answer
    # An exported program is one call, so a bad index spoils all its results.
    spoilers = {x.fault for x in program.results if x.fault and way.exports}
    if answer == first and not spoilers:
        return None
    if answer.startswith(b"error "):
        return Fault(way, "error", answer[6:].decode(errors="replace"))
    results = decode(answer)
    if len(results) != len(program.results):
        return Fault(way, "result", f"{len(results)} results, not {len(program.results)}")
    firsts = results if first is None else decode(first)
    for i, (got, want, bits) in enumerate(zip(results, program.results, firsts, strict=True), 1):
        if complaints := spoilers or {want.fault} - {None}:
            if names_bad_index(program, got, complaints):
                continue
            said = got if isinstance(got, str) else "no error"
            return Fault(way, "refusal", f"result {i} gives {said}, and not one of {complaints}")
        if isinstance(got, str):
            return Fault(way, "error", f"result {i}: {got}")
        is_identical = not want.error and (got.dtype, got.shape) == want.kind
        if is_identical and got.tobytes() == want.array.tobytes():
            continue
        is_unknown = want.error == math.inf and (got.dtype, got.shape) == want.kind
        if not is_unknown and (detail := mismatch(got, want.expected())):
            return Fault(way, "result", f"result {i} is not NumPy's: {detail}")
        may_differ = want.is_loose or way in ON_CUDA  # a GPU has other maths functions
        if got is not bits and not may_differ and (detail := mismatch(got, bits)):
            return Fault(way, "result", f"result {i} has other bits than under {FIRST}: {detail}")
    return None


class Workers(contextlib.ExitStack):
    """Programs that go through the same workers share their caches of plans, code and buffers."""

    def __init__(self):
        super().__init__()
        self.folder, self.workers = Path(self.enter_context(tempfile.TemporaryDirectory())), {}
        self.callback(self.stop)

    def stop(self) -> list[Fault]:
        """What went wrong as they ended, such as a sanitizer's report of a leak."""
        return [fault for worker in self.workers.values() if (fault := worker.stop())]

    @np.errstate(all="ignore")
    def check(self, batch: list[tuple[Program, list[Way]]]) -> dict[int, Fault]:
        """The first fault of each program that has one, by its place. Its first way is FIRST."""
        requests, firsts, faults = [encode(program) for program, _ in batch], {}, {}
        for way in dict.fromkeys(way for _, ways in batch for way in ways):
            chosen = [i for i, (_, ways) in enumerate(batch) if way in ways and i not in faults]
            if way not in self.workers:
                self.workers[way] = Worker(way, self.folder)
            answers = self.workers[way].answers([requests[i] for i in chosen])
            for i, answer in zip(chosen, answers, strict=True):
                if fault := judge(batch[i][0], way, answer, firsts.get(i)):
                    faults[i] = fault
                firsts.setdefault(i, answer)
        return faults
