"""Tests the import of small Llama checkpoints against the predictions of `transformers`."""

import json

import numpy as np
import pytest
import tokenizers
import torch
import transformers
from tokenizers import models, pre_tokenizers, trainers

from seqassist.engine import Completer, SeqassistError
from seqassist.engine.conversion.llama_import import import_llama_model
from seqassist.engine.text.unicode import encode_utf8
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID
from seqassist.engine.tokenizers.huggingface_tokenizer import TOKEN_ID_OFFSET, HuggingFaceTokenizer

WINDOW_TOKENS = 48
EDGE_CASE_TEXT = " <s>\r\n\t\x04 e\u0301 ▁ 𠮷🙂\ud800  two  spaces "


def train_hub_tokenizer(text, byte_level):
    hub = tokenizers.Tokenizer(models.BPE(byte_fallback=not byte_level))
    hub.normalizer = tokenizers.normalizers.NFC()
    hub.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True) if byte_level else pre_tokenizers.Metaspace()
    hub.train_from_iterator([text], trainers.BpeTrainer(vocab_size=300, special_tokens=["<s>"], show_progress=False))
    return hub


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory, prose):
    directory = tmp_path_factory.mktemp("hub")
    tokenizer = train_hub_tokenizer(prose(0, 100), byte_level=True)
    rope = {"rope_type": "llama3", "rope_theta": 5e4, "factor": 4.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
    config = transformers.LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(), hidden_size=64, intermediate_size=96, num_hidden_layers=1,
        num_attention_heads=4, num_key_value_heads=2, max_position_embeddings=WINDOW_TOKENS, bos_token_id=0,
        rms_norm_eps=0.01, initializer_range=0.15, tie_word_embeddings=False,
        rope_parameters=rope | {"original_max_position_embeddings": 16},
    )  # fmt: skip
    torch.manual_seed(0)
    model = transformers.LlamaForCausalLM(config).requires_grad_(False)
    model.save_pretrained(directory)
    tokenizer.save(str(directory / "tokenizer.json"))
    return directory, model


def test_imported_model_matches_the_original_with_an_attention_sink(checkpoint, tmp_path, prose):
    directory, original = checkpoint
    import_llama_model(str(directory), tmp_path / "out")
    completer = Completer(tmp_path / "out", 1)
    tokens = [BOS_EOS_TOKEN_ID, *completer.tokenizer.encode(prose(1, 20))]
    state = completer.create_state()
    for end in (1, 2, WINDOW_TOKENS - 1, WINDOW_TOKENS, WINDOW_TOKENS + 1, 4 * WINDOW_TOKENS, 4 * WINDOW_TOKENS + 1):
        state.rewind_and_append(state.length, tokens[state.length : end])
        # The receptive field of a model with one block is its window.
        window_tokens = [token - TOKEN_ID_OFFSET for token in tokens[max(1, end - WINDOW_TOKENS) : end]]
        positions = [0, *range(1, len(window_tokens) + 1)] if end <= WINDOW_TOKENS else [0, *range(WINDOW_TOKENS)]
        logits = original(
            torch.tensor([[0, *window_tokens]]), torch.ones(1, len(positions)), torch.tensor([positions])
        ).logits
        expected = logits[0, -1, 1:].log_softmax(-1).numpy()
        assert (
            np.abs(np.log(state.predict_next_token()[TOKEN_ID_OFFSET + 1 :][: len(expected)]) - expected).max() < 0.15
        )
    assert completer.draft().candidates("The server reads each fi")


@pytest.mark.parametrize("byte_level", [True, False])
def test_imported_tokenizer_is_lossless(prose, byte_level):
    tokenizer = HuggingFaceTokenizer.from_pretrained_json(
        json.loads(train_hub_tokenizer(prose(0, 100), byte_level).to_str())
    )
    for text in (EDGE_CASE_TEXT, prose(1, 10)):
        assert tokenizer.decode_bytes(tokenizer.encode(text)) == encode_utf8(text)
    assert len(tokenizer.encode(" the server reads")) < 8


def test_byte_fallback_does_not_change_a_byte_level_tokenizer(prose):
    hub = json.loads(train_hub_tokenizer(prose(0, 100), byte_level=True).to_str())
    expected = HuggingFaceTokenizer.from_pretrained_json(hub)
    hub["model"]["byte_fallback"] = True
    tokenizer = HuggingFaceTokenizer(HuggingFaceTokenizer.from_pretrained_json(hub).serialized)
    assert tokenizer.token_bytes == expected.token_bytes and b" the" in tokenizer.token_bytes
    assert tokenizer.encode(EDGE_CASE_TEXT + prose(1, 5)) == expected.encode(EDGE_CASE_TEXT + prose(1, 5))


def test_import_refuses_a_directory_with_the_users_files(checkpoint, tmp_path):
    (tmp_path / "training").mkdir()
    (tmp_path / "training/corpus.txt").write_text("user text")
    with pytest.raises(SeqassistError, match="is not empty"):
        import_llama_model(str(checkpoint[0]), tmp_path)


@pytest.mark.parametrize(
    ("config", "weights", "expected_message"),
    [
        ({"model_type": "gpt2", "architectures": ["GPT2LMHeadModel"]}, "model.safetensors", "is GPT2LMHeadModel"),
        ({"attention_bias": True}, "model.safetensors", "it has biases"),
        ({"num_hidden_layers": 2}, "model.safetensors", "are inconsistent"),
        ({}, "pytorch_model.bin", "pickled weights are never loaded"),
    ],
)
def test_error_names_the_unsupported_feature(checkpoint, tmp_path, config, weights, expected_message):
    directory, _ = checkpoint
    (tmp_path / "config.json").write_text(json.dumps(json.loads((directory / "config.json").read_text()) | config))
    for name, copy_name in (("model.safetensors", weights), ("tokenizer.json", "tokenizer.json")):
        (tmp_path / copy_name).write_bytes((directory / name).read_bytes())
    with pytest.raises(SeqassistError, match=expected_message):
        import_llama_model(str(tmp_path), tmp_path / "out")
    assert not (tmp_path / "out").exists()
