"""Tests that incremental inference in both backends matches one forward pass, for every architecture."""

import numpy as np
import pytest
import torch

from seqassist.engine import Completer, Translator
from seqassist.engine.conversion.onnx_export import export_model
from seqassist.engine.models.config import CONFIG_BY_ARCHITECTURE, GruConfig, LstmConfig, TransformerConfig
from seqassist.engine.models.factory import build_model
from seqassist.engine.runtime.loader import load_model
from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID
from seqassist.engine.translation.preprocessing.masking import POLITE_TOKEN

SHAPE = {"width": 32, "heads": 4, "feed_forward": 64, "window": 16}
SENTENCES = ["I am a student.", "The server reads each file once and keeps `it` in memory."]


def export_random_model(config_class, directory, **shape):
    torch.manual_seed(0)
    tokenizer = ModelDirectory.open_for_task(config_class.task, None).load_tokenizer()
    model = build_model(config_class(vocabulary=len(tokenizer), **shape))
    for name, parameter in model.named_parameters():
        if "sink" in name:
            torch.nn.init.normal_(parameter)
    export_model(model, tokenizer, directory, {})
    return directory


@pytest.mark.parametrize(
    ("config_class", "depth"), [(TransformerConfig, {"blocks": 2}), (LstmConfig, {"lstm_layers": 2})]
)
def test_completion_matches_one_pass_after_window_slides_and_rewinds(config_class, depth, tmp_path, prose):
    directory = export_random_model(config_class, tmp_path, **SHAPE, **depth)
    int8 = Completer(directory, 1)
    fp32 = Completer(directory, device="torch-cpu")
    tokens = [BOS_EOS_TOKEN_ID, *int8.tokenizer.encode(prose(0, 60))]
    model = fp32.runtime.model
    expected = (
        model.vocabulary.compute_logits(model(torch.tensor([tokens]), chunk_size=len(tokens))[0])
        .log_softmax(-1)
        .numpy()
    )
    for completer, tolerance in ((int8, 0.25), (fp32, 1e-3)):
        state = completer.create_state()
        for kept_count, end in [(0, 1), (1, 2), (2, 15), (15, 16), (16, 17), (17, 18), (5, 40), (40, 900), (700, 701)]:
            state.rewind_and_append(kept_count, tokens[kept_count:end])
            assert np.abs(np.log(state.predict_next_token()) - expected[end - 1]).max() < tolerance
            assert np.abs(np.log(state.predict_next_token(tokens[end : end + 2])) - expected[end + 1]).max() < tolerance
    assert "".join(int8.generate("The", 5, seed=0))


def test_gru_attention_aligns_the_predicted_token(tmp_path):
    directory = export_random_model(GruConfig, tmp_path, width=32)
    int8 = Translator(directory, 1)
    fp32 = Translator(directory, device="torch-cpu")
    _, tokenizer, runtime, _ = load_model("translation", directory, "torch-cpu")
    sources = [[*tokenizer.encode(sentence), BOS_EOS_TOKEN_ID] for sentence in SENTENCES]
    for source, hypothesis in zip(sources, fp32._decoder.search(sources, lambda *_: False, lambda: None), strict=True):
        _, expected = runtime.model(
            torch.tensor([source]), torch.tensor([[tokenizer.controls[POLITE_TOKEN], *hypothesis.tokens[:-1]]])
        )
        assert np.abs(hypothesis.attention - expected[0].numpy()).max() < 1e-4
        assert (
            np.abs(int8._decoder.compute_forced_alignment(source, hypothesis.tokens) - expected[0].numpy()).max() < 0.02
        )
    assert "`it`" in int8.translate_all(SENTENCES)[1].translation


@pytest.mark.parametrize("config_class", CONFIG_BY_ARCHITECTURE.values())
def test_models_create_tensors_only_on_their_device(config_class):
    """As on a GPU, an operation that mixes tensors of the meta device and the CPU raises."""
    with torch.device("meta"):
        model = build_model(config_class())
        tokens = torch.ones(2, 3, dtype=torch.int64)
    hidden = model(tokens) if config_class.task == "completion" else model(tokens, tokens)[0]
    assert hidden.is_meta and hidden.shape == (2, 3, config_class.width)
