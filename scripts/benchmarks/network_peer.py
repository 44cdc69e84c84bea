"""Times the examples' networks in PyTorch; networks.lua is its twin.

Usage: network_peer.py NAME FOLDER
Prints each step's seconds, and saves results to check, in FOLDER/torch.npz.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from networks import CONFIG, gpt2_weights
from time_peer import measure

Outcome = dict[str, Any]


def time_steps(step: Callable[[], object], inputs: dict[str, Any]) -> list[float]:
    times = []
    for _ in range(inputs["steps"]):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return times


class Gpt2:
    """With fused attention and a cache that is written in place."""

    def __init__(self) -> None:
        self.weights = {name: torch.tensor(a) for name, a in gpt2_weights().items()}
        self.width, self.heads = CONFIG["n_embd"], CONFIG["n_head"]

    def start(self, room: int) -> None:
        self.cache = torch.empty(
            CONFIG["n_layer"], 2, 1, self.heads, room, self.width // self.heads
        )
        self.length = 0

    def linear(self, x: Any, name: str) -> Any:
        return torch.addmm(self.weights[f"{name}.bias"], x, self.weights[f"{name}.weight"])

    def norm(self, x: Any, name: str) -> Any:
        return F.layer_norm(
            x, [self.width], self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        )

    def next_logits(self, tokens: Any) -> Any:
        """Takes the prompt, and then one token at a time."""
        first, count, embedding = self.length, len(tokens), self.weights["wte.weight"]
        self.length += count
        x = embedding[tokens] + self.weights["wpe.weight"][first : self.length]
        for i, cache in enumerate(self.cache):
            spread = self.linear(self.norm(x, f"h.{i}.ln_1"), f"h.{i}.attn.c_attn")
            heads = spread.view(1, count, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            cache[..., first : self.length, :] = heads[1:]
            k, v = cache[..., : self.length, :]
            attended = F.scaled_dot_product_attention(heads[0], k, v, is_causal=count > 1)
            x += self.linear(attended.transpose(1, 2).reshape(count, -1), f"h.{i}.attn.c_proj")
            wide = self.linear(self.norm(x, f"h.{i}.ln_2"), f"h.{i}.mlp.c_fc")
            x += self.linear(F.gelu(wide, approximate="tanh"), f"h.{i}.mlp.c_proj")
        return F.linear(self.norm(x[-1], "ln_f"), embedding)


def gpt2_prompt(inputs: dict[str, Any]) -> Outcome:
    model = Gpt2()

    def read() -> Any:
        model.start(len(inputs["prompt"]))
        return model.next_logits(inputs["prompt"])

    with torch.inference_mode():
        return {"times": time_steps(read, inputs), "logits": read()}


def gpt2_decode(inputs: dict[str, Any]) -> Outcome:
    model = Gpt2()

    def step() -> None:
        tokens.append(int(model.next_logits(torch.tensor(tokens[-1:])).argmax()))

    with torch.inference_mode():
        model.start(len(inputs["prompt"]) + int(inputs["steps"]))
        tokens = [int(model.next_logits(inputs["prompt"]).argmax())]
        times = time_steps(step, inputs)
    _, reading = measure(torch.ones(int(inputs["bytes"]) // 4).sum)
    return {"times": times, "tokens": tokens[1:], "reading": reading}


def digits_step(inputs: dict[str, Any]) -> Outcome:
    w = {k.removeprefix("weights."): a.requires_grad_() for k, a in inputs.items() if "." in k}
    adam, losses = torch.optim.Adam(w.values(), lr=3e-3, fused=True), []

    def step() -> None:
        x = inputs["images"][:, None] / 16
        for layer in ("first", "second"):
            x = F.conv2d(x, w[f"{layer}.weight"], w[f"{layer}.bias"], padding=1).relu_()
        logits = torch.addmm(w["last.bias"], F.max_pool2d(x, 2).flatten(1), w["last.weight"])
        loss = F.cross_entropy(logits, inputs["digits"])
        adam.zero_grad()
        loss.backward()
        adam.step()
        losses.append(loss.item())

    return {"times": time_steps(step, inputs), "losses": losses[:8]}


def main(name: str, folder: Path) -> None:
    rows = {"gpt2_prompt": gpt2_prompt, "gpt2_decode": gpt2_decode, "digits_step": digits_step}
    inputs = {key: torch.tensor(a) for key, a in np.load(folder / "inputs.npz").items()}
    results = rows[name](inputs)
    print(*results.pop("times"))
    np.savez(folder / "torch.npz", **results)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
