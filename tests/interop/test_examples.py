"""The programs in docs/recipes.md and examples/.

What needs PyTorch or a real model runs only with TEST_REAL_MODEL, which tests/slow/real-model.sh
sets once it has installed them.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from checkpoints import export, from_safetensors, header_of
from elements import assert_same
from service import Daemon

ROOT = Path(__file__).parents[2]
IS_REAL = "TEST_REAL_MODEL" in os.environ


@pytest.fixture
def daemon():
    with Daemon() as running:
        yield running


def run(*command):
    result = subprocess.run(
        command, env=os.environ | {"no_proxy": "127.0.0.1"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_example(daemon, name, *arguments):
    url = f"http://127.0.0.1:{daemon.port}"
    return run(sys.executable, ROOT / "examples" / name, "--url", url, *arguments)


@pytest.mark.parametrize("title", ["NumPy", "C", *["PyTorch"] * IS_REAL])
def test_a_recipe_passes_its_own_checks(daemon, tmp_path, title):
    page = (ROOT / "docs/recipes.md").read_text()
    language, code = re.search(
        rf"^## [^\n]*{title}\n.*?^```(\w+)\n(.*?)^```", page, re.M | re.S
    ).groups()
    source = tmp_path / f"recipe.{language}"
    source.write_text(code.replace("localhost:7470", f"127.0.0.1:{daemon.port}"))
    if language == "c":
        run("cc", "-Wall", "-Wextra", "-Werror", source, "-o", tmp_path / "recipe", "-lcurl")
        run(tmp_path / "recipe")
    else:
        run(sys.executable, source)
    assert daemon.request("GET", "/v1/status").json()["arrays"] >= 3


def test_dask_workers_reduce_a_stored_array(daemon, chance):
    values = chance.numpy.integers(-1000, 1000, (300_001, 5))
    daemon.store("a/b", values)
    assert json.loads(run_example(daemon, "reduce.py", "a/b")) == values.sum(axis=0).tolist()


def shard_of(key, values, ways, rank):
    """As Megatron splits a layer, or None for a tensor that it does not split."""
    if ".c_attn." in key:
        return np.concatenate(
            [np.split(part, ways, -1)[rank] for part in np.split(values, 3, -1)], -1
        )
    if ".c_fc." in key:
        return np.split(values, ways, -1)[rank]
    return np.split(values, ways)[rank] if key.endswith("c_proj.weight") else None


def assert_resharded(daemon, original, merged):
    tensors, result = from_safetensors(original), from_safetensors(merged)
    assert result.keys() == tensors.keys()
    assert header_of(merged)["__metadata__"] == header_of(original)["__metadata__"]
    for key, values in tensors.items():
        assert_same(result[key], values)
    for ways in (4, 2):
        shards = from_safetensors(export(daemon, f"tp{ways}"))
        for key, values in tensors.items():
            for rank in range(ways):
                expected = shard_of(key, values, ways, rank)
                if expected is None:
                    assert_same(shards[key], values)
                else:
                    assert_same(shards[f"rank{rank}/{key}"], expected)


def small_model(chance, folder):
    shapes = {"wte.weight": (11, 8), "h.0.ln_1.bias": (8,)}
    for layer, inputs, outputs in [
        ("attn.c_attn", 8, 24),
        ("attn.c_proj", 8, 8),
        ("mlp.c_fc", 8, 32),
        ("mlp.c_proj", 32, 8),
    ]:
        shapes |= {f"h.0.{layer}.weight": (inputs, outputs), f"h.0.{layer}.bias": (outputs,)}
    tensors = {key: chance.numpy.random(shape, "float32") for key, shape in shapes.items()}
    safetensors.numpy.save_file(tensors, folder / "small.safetensors", {"format": "pt"})
    return folder / "small.safetensors"


def test_a_reshard_keeps_every_bit(daemon, chance, tmp_path):
    model, merged = small_model(chance, tmp_path), tmp_path / "merged.safetensors"
    run_example(daemon, "reshard.py", merged, "--model", model)
    assert_resharded(daemon, model.read_bytes(), merged.read_bytes())


if IS_REAL:

    def test_a_real_model_gives_the_same_logits_after_a_reshard(daemon, tmp_path):
        import huggingface_hub
        import torch
        import transformers

        name, merged = "distilbert/distilgpt2", tmp_path / "model.safetensors"
        run_example(daemon, "reshard.py", merged)
        original = Path(huggingface_hub.hf_hub_download(name, "model.safetensors"))
        assert_resharded(daemon, original.read_bytes(), merged.read_bytes())
        transformers.AutoConfig.from_pretrained(name).save_pretrained(tmp_path)
        tokens = torch.arange(1000, 1032).reshape(2, 16)
        before, after = (
            transformers.AutoModelForCausalLM.from_pretrained(place)(tokens).logits
            for place in (name, tmp_path)
        )
        assert torch.equal(before, after)
