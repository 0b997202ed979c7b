"""The int8 graphs agree with the PyTorch definition that they were exported from."""

import json
import re

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from seqassist.engine import Completer, SeqassistError
from seqassist.engine.runtime.loader import load_model
from seqassist.engine.runtime.onnx_backend import OnnxRuntime
from seqassist.engine.storage.model_directory import WEIGHTS_FILE, ModelDirectory
from seqassist.engine.storage.weights import quantize_weights
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID, pad_sequences
from seqassist.engine.translation.preprocessing.masking import POLITE_TOKEN

TASKS = ["completion", "translation"]


def test_quantization_changes_cross_entropy_by_less_than_one_percent(completer, load_torch_model, prose):
    model = load_torch_model("completion")
    text = prose(0, 50)
    tokens = torch.tensor([[BOS_EOS_TOKEN_ID, *completer.tokenizer.encode(text)]])
    nats = torch.nn.functional.cross_entropy(model.vocabulary.compute_logits(model(tokens[:, :-1]))[0], tokens[0, 1:])
    bits, token_count = completer.surprise(text)
    assert bits / token_count == pytest.approx(float(nats) / np.log(2), rel=0.01)


def test_translation_scores_and_alignment_agree(load_torch_model):
    directory = ModelDirectory.open_for_task("translation", None)
    model = load_torch_model("translation")
    tokenizer = directory.load_tokenizer()
    source = np.array([[*tokenizer.encode(" The server reads each file once."), BOS_EOS_TOKEN_ID, 0, 0]])
    target = np.array(
        [[tokenizer.controls[POLITE_TOKEN], *tokenizer.encode("サーバーは各ファイルを一度読み込みます。")]]
    )
    encode = OnnxRuntime(directory).load_graph("encode", 1)
    decode = OnnxRuntime(directory).load_graph("decode", 1)
    states = np.zeros(directory.config.get_state_shape(1), dtype=np.float32)
    scores, tokens, _, alignment = decode(target, states, np.arange(target.size), source[0, :-3], *encode(source))
    hidden, expected_alignment = model(torch.tensor(source[:, :-2]), torch.tensor(target))
    expected = model.vocabulary.compute_logits(hidden[0]).softmax(-1).numpy()
    assert np.abs(np.exp(scores) - np.take_along_axis(expected, tokens, 1)).max() < 0.06
    assert np.abs(alignment[:, :, 0, :-2] - expected_alignment.numpy()).max() < 0.06
    assert alignment[..., -2:].max() < 1e-6


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_latin_words_are_candidates_only_if_copyable(device):
    config, tokenizer, runtime, _ = load_model("translation", None, device)
    source = np.array([[*tokenizer.encode(" Open Visual Studio."), BOS_EOS_TOKEN_ID]])
    target = np.array([[tokenizer.controls[POLITE_TOKEN], *tokenizer.encode("Visual")]])
    memory = runtime.load_graph("encode", 1)(source)
    decode = runtime.load_graph("decode", 1)
    inputs = target, np.zeros(config.get_state_shape(1), dtype=np.float32), np.array([target.size - 1])
    _, with_copies, *_ = decode(*inputs, source[0, :-2], *memory)
    _, without_copies, *_ = decode(*inputs, source[0, :0], *memory)
    assert tokenizer.decode(with_copies[0, :1]) == " Studio"
    assert not any(map(tokenizer.is_latin_word, without_copies[0]))


def test_batched_int8_encoder_matches_float32(load_torch_model, prose):
    directory = ModelDirectory.open_for_task("translation", None)
    tokenizer = directory.load_tokenizer()
    source = pad_sequences([[*tokenizer.encode(prose(seed, 1)), BOS_EOS_TOKEN_ID] for seed in range(30)])
    _, *actual = OnnxRuntime(directory).load_graph("encode", 1)(source)
    _, expected = load_torch_model("translation").encode(torch.tensor(source))
    actual = np.stack(actual)[:, source.T != 0]
    expected = np.stack(expected)[:, source.T != 0]
    assert np.linalg.norm(actual - expected) < 0.025 * np.linalg.norm(expected)


@pytest.mark.parametrize("task", TASKS)
def test_dequantized_weights_requantize_exactly(task, load_torch_model):
    stored = load_file(ModelDirectory.open_for_task(task, None).path / WEIGHTS_FILE)
    requantized = quantize_weights(load_torch_model(task))
    assert stored.keys() == requantized.keys()
    for name, tensor in stored.items():
        np.testing.assert_allclose(requantized[name].numpy(), tensor, rtol=1e-5)
        # Two products of a full-range activation and a weight must fit 16 bits.
        assert tensor.dtype != np.int8 or 2 * 255 * int(np.abs(tensor).max()) < 2**15


@pytest.mark.parametrize("task", TASKS)
def test_a_directory_has_a_version_one_copy_of_the_weights_and_no_pickle(task):
    path = ModelDirectory.open_for_task(task, None).path
    assert json.loads((path / "config.json").read_text())["format_version"] == 1
    assert {file.suffix for file in path.iterdir()} <= {".json", ".md", ".model", ".onnx", ".safetensors", ".toml"}
    for graph in path.glob("*.onnx"):
        assert graph.stat().st_size < 200_000
        assert b".py" not in graph.read_bytes()


@pytest.mark.parametrize("name", ["config.json", "tokenizer.model", "weights.safetensors", "advance.onnx"])
def test_error_names_a_truncated_file(corrupt_model_factory, name):
    with pytest.raises(SeqassistError, match=re.escape(name)):
        Completer(corrupt_model_factory("completion", cut=name))


def test_checksum_detects_corrupt_weights(corrupt_model_factory):
    directory = corrupt_model_factory("completion")
    with (directory / WEIGHTS_FILE).open("r+b") as file:
        file.seek(5_000_000)
        file.write(bytes(4096))
    with pytest.raises(SeqassistError, match=f"damaged: {WEIGHTS_FILE}"):
        Completer(directory)


def test_newer_format_version_is_rejected(corrupt_model_factory):
    with pytest.raises(SeqassistError, match=r"format version 99.*upgrade"):
        Completer(corrupt_model_factory("completion", format_version=99))
