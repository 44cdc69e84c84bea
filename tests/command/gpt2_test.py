"""The GPT-2 example, on a tiny random model, against PyTorch."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from harness import pytorch
from harness.command import ROOT, neap, output
from harness.selection import INTERPRET
from harness.values import generator

EXAMPLES = ROOT / "scripts/examples"
WIDTH, HEADS, LAYERS, POSITIONS = 32, 4, 2, 80
MERGES = ["Ġ t", "h e", "Ġt he", "' s", "Ã ©", "Ġ Ġ", "1 2", 'Ġ "', "e Ġ", "e Â", "a 1"]
SEEN = [*range(33, 127), *range(161, 173), *range(174, 256)]
VOCABULARY = [*map(chr, SEEN), *map(chr, range(256, 324)), *(m.replace(" ", "") for m in MERGES)]
VOCABULARY.append("<|endoftext|>")
BYTES = [*SEEN, *(byte for byte in range(256) if byte not in SEEN)]
PROMPT, COUNT = "the cat", 70  # which crosses a block of the cache

# With no cache: every step reads the whole text again.
REFERENCE = f"""
def generate(w, tokens):
    def linear(x, name):
        return x @ w[name + ".weight"] + w[name + ".bias"]

    def norm(x, name):
        return F.layer_norm(x, [{WIDTH}], w[name + ".weight"], w[name + ".bias"], 1e-3)

    for _ in range({COUNT}):
        x = w["wte.weight"][tokens] + w["wpe.weight"][: len(tokens)]
        future = torch.full([len(tokens)] * 2, -torch.inf).triu(1)
        for h in (f"h.{{i}}." for i in range({LAYERS})):
            spread = linear(norm(x, h + "ln_1"), h + "attn.c_attn")
            q, k, v = spread.view(len(x), 3, {HEADS}, -1).permute(1, 2, 0, 3)
            attended = (q @ k.mT / q.shape[-1] ** 0.5 + future).softmax(-1) @ v
            x = x + linear(attended.transpose(0, 1).flatten(1), h + "attn.c_proj")
            wide = linear(norm(x, h + "ln_2"), h + "mlp.c_fc")
            x = x + linear(F.gelu(wide, approximate="tanh"), h + "mlp.c_proj")
        logits = norm(x, "ln_f") @ w["wte.weight"].T
        tokens = torch.cat([tokens, logits[-1:].argmax(1)])
    return tokens, logits
"""


def random_weights():
    block = {"ln_1": [1], "attn.c_attn": [1, 3], "attn.c_proj": [1, 1], "ln_2": [1]}
    block |= {"mlp.c_fc": [1, 4], "mlp.c_proj": [4, 1]}
    layers = {f"h.{i}.{name}": sizes for i in range(LAYERS) for name, sizes in block.items()}
    shapes = {"wte.weight": (len(VOCABULARY), WIDTH), "wpe.weight": (POSITIONS, WIDTH)}
    for name, sizes in (layers | {"ln_f": [1]}).items():
        shape = [WIDTH * size for size in sizes]
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    weights = {k: generator(k).normal(0, 0.4, shape).astype("f") for k, shape in shapes.items()}
    weights["wte.weight"][-1] = 0  # so that the text does not end
    weights["wpe.weight"] *= 20  # or go round in a circle
    return weights


@pytest.fixture
def folder(tmp_path):
    weights = {f"transformer.{name}": a for name, a in random_weights().items()}
    save_file(weights, tmp_path / "model.safetensors")
    config = {"n_embd": WIDTH, "n_head": HEADS, "n_layer": LAYERS, "n_positions": POSITIONS}
    config |= {"vocab_size": len(VOCABULARY), "layer_norm_epsilon": 1e-3, "n_inner": None}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "vocab.json").write_text(json.dumps({t: i for i, t in enumerate(VOCABULARY)}))
    (tmp_path / "merges.txt").write_text("\n".join(["#version: 0.2", *MERGES]), "utf-8")
    return tmp_path


def run(code, folder, *options):
    return output(*options, "-e", f"package.path = [[{EXAMPLES}/?.lua]]; {code}", cwd=folder)


@pytest.mark.skipif(INTERPRET, reason="it counts compiles, and PyTorch is slow to start")
def test_logits_and_greedy_text_are_pytorchs(folder):
    prompt = np.array([VOCABULARY.index(part) for part in ["t", "he", "Ġ", "c", "a", "t"]])
    question = ("generate(globals(), prompt)", random_weights() | {"prompt": prompt})
    [(tokens, logits)] = pytorch.evaluate([question], REFERENCE)
    assert len(set(tokens)) > 10

    done = neap(EXAMPLES / "gpt2.lua", folder, PROMPT, COUNT)
    written = "".join(VOCABULARY[token] for token in tokens)
    text = bytes(BYTES[VOCABULARY.index(character)] for character in written) + b"\n"
    assert done.stdout.split() == text.decode(errors="replace").split()
    assert "tokens a second" in done.stderr

    np.save(folder / "tokens.npy", tokens[:-1] + 1)
    code = """local model, tokens = require("gpt2.model").load ".", np.load "tokens.npy"
    local cache = model:new_cache(#tokens)
    local states = { model:advance(cache, tokens[{ { 1, 9 } }]:totable()) }
    for i = 10, #tokens do
      states[#states + 1] = np.eval(model:advance(cache, { tokens[i]:item() }))
      if i == 12 then np.reset_stats() end
    end
    print(np.stats().compiles)
    np.save("logits.npy", model:logits(np.concatenate(states)))"""
    assert run(code, folder, "--jit", "always") == ["0"]
    np.testing.assert_allclose(np.load(folder / "logits.npy"), logits, atol=1e-4)


def test_the_tokeniser_merges_only_within_words(folder):
    texts = {
        "the the's": "t he Ġthe 's",
        'a12   the "x"': 'a 12 ĠĠ Ġthe Ġ" x "',
        "he«é\n\n": "he Â « Ã© Ċ Ċ",
    }
    code = "local tokeniser = require('gpt2.tokeniser').load '.'"
    for text in texts:
        code += f""" tokens = tokeniser:encode [[{text}]]
        assert(tokeniser:decode(tokens) == [[{text}]]); print(table.concat(tokens, ","))"""
    got = [" ".join(VOCABULARY[int(i) - 1] for i in line.split(",")) for line in run(code, folder)]
    assert got == list(texts.values())


def test_bad_input_is_named(folder):
    def complaint(*arguments):
        done = neap(EXAMPLES / "gpt2.lua", *arguments)
        assert done.returncode == 1
        return done.stderr

    assert "usage" in complaint()
    assert "absent/config.json" in complaint(folder / "absent")
    assert f"at most {POSITIONS} tokens" in complaint(folder, PROMPT, POSITIONS)
    weights = random_weights()
    save_file(weights | {"h.1.ln_2.bias": np.zeros(5, "f")}, folder / "model.safetensors")
    assert "h.1.ln_2.bias has shape {5}, but config.json implies {32}" in complaint(folder)
    del weights["ln_f.weight"]
    save_file(weights, folder / "model.safetensors")
    assert "has no ln_f.weight" in complaint(folder)
