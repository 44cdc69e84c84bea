"""Asks PyTorch, which is the system's and so runs in another Python, for expected results."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SYSTEM_PYTHON = "/usr/bin/python3"


def evaluate(questions, prelude=""):
    """For each (expression, {name: array}), the list of arrays that the expression gives.

    It sees `torch`, `F` and whatever `prelude` defines. Floats arrive as float64.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arrays = {
            f"{i} {k}": a for i, (_, inputs) in enumerate(questions) for k, a in inputs.items()
        }
        exact = {k: a if a.dtype.kind in "bi" else a.astype("float64") for k, a in arrays.items()}
        np.savez(folder / "inputs.npz", **exact)
        (folder / "code.json").write_text(json.dumps([prelude, *(code for code, _ in questions)]))
        subprocess.run([SYSTEM_PYTHON, "-I", __file__, folder], check=True)
        answers = [[] for _ in questions]
        for key, array in np.load(folder / "answers.npz").items():
            answers[int(key.split()[0])].append(array)
        return answers


def answer(folder):
    import torch

    torch.set_num_threads(1)
    prelude, *expressions = json.loads((folder / "code.json").read_text())
    shared = {"torch": torch, "F": torch.nn.functional}
    exec(prelude, shared)
    scopes = [dict(shared) for _ in expressions]
    for key, array in np.load(folder / "inputs.npz").items():
        number, name = key.split()
        scopes[int(number)][name] = torch.from_numpy(array)
    answers = {}
    for number, (expression, scope) in enumerate(zip(expressions, scopes, strict=True)):
        results = eval(expression, scope)
        for i, result in enumerate([results] if torch.is_tensor(results) else results):
            answers[f"{number} {i}"] = result.detach().numpy()
    np.savez(folder / "answers.npz", **answers)


if __name__ == "__main__":
    answer(Path(sys.argv[1]))
