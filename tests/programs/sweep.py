"""Checks the programs of some seeds, and shrinks and saves those that fail."""

import collections
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from programs.author import scale_of
from programs.generator import generate
from programs.shrink import salvaged, shrink
from programs.tree import Program
from programs.ways import COMPILED, FIRST, INTERPRETED, ON_CUDA, Fault, Way, Workers

BATCH_PROGRAMS, BATCH_BYTES = 50, 4 << 20
MOST_SHRUNK = 3  # in one sweep: one fault often fails many programs
LONGEST_PAST = 64  # programs that are tried before one that does not fail alone
PROLOGUE = """\
local np = require "neap"
local function input(k) return np.load((arg[0]:gsub("program%.lua$", k .. ".npy"))) end
local function shipped(...)
  np.export(arg[0] .. ".nbc", ...)
  return np.import(arg[0] .. ".nbc")
end
local function emit(a, mask)
  print((select(2, pcall(function() return tostring(mask and a[mask] or a) end))))
end
"""


@dataclass
class Shares:
    """Of the programs, for the ways that take far longer to compile them than to run them."""

    jit: float = 1
    cuda: float = 0
    interpreted: Sequence[Way] = tuple(INTERPRETED)

    def ways(self, seed: int) -> list[Way]:
        lot, most = random.Random(f"lot {seed}").random(), scale_of(seed).most
        # Much of the JIT's work shows only at size, and the stand-in is too slow for the largest.
        is_compiled = lot < self.jit * (10 if most > 100_000 else 1)
        is_on_cuda = 1 - lot <= self.cuda and most < 500_000
        return [*self.interpreted, *COMPILED * is_compiled, *ON_CUDA * is_on_cuda]


@dataclass
class Outcome:
    counts: collections.Counter = field(default_factory=collections.Counter)
    reports: list[str] = field(default_factory=list)


def batches(seeds: Sequence[int]) -> Iterator[dict[int, Program]]:
    batch, size = {}, 0
    for seed in seeds:
        batch[seed] = generate(seed)
        size += sum(value.array.nbytes for value in batch[seed].results)
        if len(batch) == BATCH_PROGRAMS or size > BATCH_BYTES or seed == seeds[-1]:
            yield batch
            batch, size = {}, 0


def fault_alone(program: Program, like: Fault) -> Fault | None:
    """In new processes, so that nothing depends on what ran before."""
    with Workers() as workers:
        fault = workers.check([(program, list(dict.fromkeys([FIRST, like.way])))]).get(0)
    return fault if fault and fault.kind == like.kind else None


@np.errstate(all="ignore")
def reproduced(program: Program, fault: Fault, past: list[int]) -> Program | None:
    """After as many of the programs that ran before it as it takes."""
    for count in (0, 1, 8, LONGEST_PAST):
        before = [x for seed in past[::-1][:count][::-1] for x in generate(seed).block.parts]
        joined = Program.of(salvaged((*before, *program.block.parts)))
        if fault_alone(joined, fault):
            return joined
    return None


def report(seed: int, program: Program, fault: Fault, past: list[int], folder: Path) -> str:
    if whole := reproduced(program, fault, past):
        program = shrink(whole, lambda candidate: bool(fault_alone(candidate, fault)))
        fault = fault_alone(program, fault) or fault
    folder = folder / f"seed-{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    notes = ""
    for k, array in enumerate(program.inputs, 1):
        np.save(folder / f"{k}.npy", np.asarray(array, order="C"))
        notes += f"-- input({k}) is {array.dtype}{list(array.shape)}\n"
    (folder / "program.lua").write_text(PROLOGUE + notes + program.source)
    state = "shrunk" if whole else "which does not fail alone"
    return (
        f"seed {seed}, under {fault.way}: {fault.detail}\n"
        f"{folder}/program.lua, {state}:\n{notes}{program.source}"
    )


def sweep(seeds: Sequence[int], shares: Shares, folder: Path) -> Outcome:
    outcome, pasts = Outcome(), collections.defaultdict(list)
    with Workers() as workers:
        for batch in batches(seeds):
            work = [(program, shares.ways(seed)) for seed, program in batch.items()]
            faults = workers.check(work)
            for i, (seed, (program, ways)) in enumerate(zip(batch, work, strict=True)):
                if (fault := faults.get(i)) and len(outcome.reports) < MOST_SHRUNK:
                    outcome.reports.append(report(seed, program, fault, pasts[fault.way], folder))
                elif fault:
                    outcome.reports.append(f"seed {seed}, under {fault.way}: {fault.detail}")
                for way in ways:
                    pasts[way].append(seed)
                outcome.counts.update(
                    {
                        "programs": 1,
                        "failed": int(i in faults),
                        "compiled": int(COMPILED[0] in ways),
                        "on CUDA": int(ON_CUDA[0] in ways),
                        scale_of(seed).name: 1,
                        "lines": program.source.count("\n"),
                        "results": len(program.results),
                        "exact results": sum(not value.error for value in program.results),
                        "refused results": sum(bool(value.fault) for value in program.results),
                    }
                )
        outcome.reports += [f"at the end, under {x.way}: {x.detail}" for x in workers.stop()]
    return outcome
