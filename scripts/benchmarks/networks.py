"""The examples' networks beside PyTorch's: GPT-2 in distilgpt2's size, and the digits network.

The weights are random, which changes no timing and needs no download.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from processes import HERE, WARM_HEAP, run_for_figures

CONFIG = {"n_embd": 768, "n_head": 12, "n_layer": 6, "n_positions": 1024, "vocab_size": 50257}
WARM_UP = 5  # tokens
Arrays = dict[str, Any]


def gpt2_shapes() -> dict[str, tuple[int, ...]]:
    width = CONFIG["n_embd"]
    block = {
        "ln_1": (width,),
        "attn.c_attn": (width, 3 * width),
        "attn.c_proj": (width, width),
        "ln_2": (width,),
        "mlp.c_fc": (width, 4 * width),
        "mlp.c_proj": (4 * width, width),
    }
    layers = {f"h.{i}.{name}": s for i in range(CONFIG["n_layer"]) for name, s in block.items()}
    shapes: dict[str, tuple[int, ...]] = {
        "wte.weight": (CONFIG["vocab_size"], width),
        "wpe.weight": (CONFIG["n_positions"], width),
    }
    for name, shape in (layers | {"ln_f": (width,)}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    return shapes


def gpt2_weights() -> Arrays:
    rng = np.random.default_rng(1)

    def weight(name: str, shape: tuple[int, ...]) -> Any:
        is_gain = "ln_" in name and name.endswith("weight")
        return (rng.random(shape, np.float32) - 0.5) / 10 + is_gain

    return {name: weight(name, shape) for name, shape in gpt2_shapes().items()}


def write_gpt2(folder: Path, prompt_length: int) -> Arrays:
    weights, header, end = gpt2_weights(), {}, 0
    for name, a in weights.items():
        header[name] = {"dtype": "F32", "shape": a.shape, "data_offsets": [end, end + a.nbytes]}
        end += a.nbytes
    text = json.dumps(header).encode()
    with (folder / "model.safetensors").open("wb") as file:
        file.writelines(
            [len(text).to_bytes(8, "little"), text, *(a.data for a in weights.values())]
        )
    (folder / "config.json").write_text(json.dumps(CONFIG))
    return {
        "prompt": np.random.default_rng(2).integers(CONFIG["vocab_size"], size=prompt_length),
        "bytes": end - weights["wpe.weight"].nbytes,  # that each token reads
        "warm_up": WARM_UP,
    }


def digits_inputs() -> Arrays:
    rng = np.random.default_rng(3)
    inputs: Arrays = {
        "images": rng.uniform(0, 16, (64, 8, 8)).astype("float32"),
        "digits": rng.integers(10, size=64),
    }
    layers = {"first": ((16, 1, 3, 3), 16), "second": ((32, 16, 3, 3), 32), "last": ((512, 10), 10)}
    for name, (shape, outputs) in layers.items():
        inputs[f"weights.{name}.weight"] = rng.standard_normal(shape, np.float32) / 10
        inputs[f"weights.{name}.bias"] = np.zeros(outputs, "float32")
    return inputs


class Network(NamedTuple):
    steps: int
    unit: str  # what a step is
    prepare: Callable[[Path], Arrays]  # writes its files, and gives its other inputs


NETWORKS = {
    "gpt2_decode": Network(100, "tokens, after 16", lambda folder: write_gpt2(folder, 16)),
    "gpt2_prompt": Network(15, "prompts of 256 tokens", lambda folder: write_gpt2(folder, 256)),
    "digits_step": Network(1000, "steps of Adam on 64 images", lambda _: digits_inputs()),
}


def measure_network(name: str, neap: list[str]) -> dict[str, float]:
    """The seconds of both, if their results agree."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = NETWORKS[name].prepare(Path(folder))
        np.savez(f"{folder}/inputs.npz", steps=NETWORKS[name].steps, **inputs)
        peer = [sys.executable, str(HERE / "network_peer.py"), name, folder]
        theirs = run_for_figures(peer, WARM_HEAP)
        ours = run_for_figures([*neap, str(HERE / "networks.lua"), name, folder], {})
        got, want = (dict(np.load(f"{folder}/{who}.npz")) for who in ("neap", "torch"))
    row: dict[str, Any] = {"torch": np.median(theirs), "neap": np.median(ours)}
    row |= {"torch_mean": np.mean(theirs), "neap_mean": np.mean(ours)}
    if "reading" in want:
        reading = min(got.pop("reading"), want.pop("reading"))
        row |= {"bandwidth": inputs["bytes"] / reading, "share": reading / row["neap"]}
        row |= {"compiles": got["compiles"]}
    for key, wanted in want.items():
        if not np.allclose(got[key], wanted, rtol=0, atol=1e-3):
            raise RuntimeError(f"its {key} are not PyTorch's")
    return {key: float(figure) for key, figure in row.items()}


def print_networks(names: list[str], neap: list[str]) -> dict[str, dict[str, float]]:
    """Gives the rows that ran. The means include warming up and compiling."""
    print(f"{'median ms':14} {'torch':>13} {'neap':>13} {'torch / neap':>14} {'of the means':>14}")
    rows = {}
    for name in names:
        try:
            row = rows[name] = measure_network(name, neap)
        except (RuntimeError, OSError) as reason:
            print(f"{name:14} failed: {reason}", flush=True)
            continue
        print(
            f"{name:14} {row['torch'] * 1e3:13.2f} {row['neap'] * 1e3:13.2f}",
            f"{row['torch'] / row['neap']:13.2f}x {row['torch_mean'] / row['neap_mean']:13.2f}x",
            f"  {NETWORKS[name].steps} {NETWORKS[name].unit}",
        )
        if "share" in row:
            print(
                f"{'':14} reads its weights at {row['share']:.0%} of the faster plain sum's"
                f" {row['bandwidth'] / 1e9:.1f} GB/s;"
                f" {row['compiles']:.0f} compiles after token {WARM_UP}"
            )
    return rows
