"""Converts a Llama-family checkpoint to a model directory. It reads only JSON and safetensors files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from seqassist.engine.conversion.hub_download import CONFIG_FILE_PATTERNS, resolve_model_source
from seqassist.engine.conversion.onnx_export import export_model
from seqassist.engine.errors import SeqassistError
from seqassist.engine.models.completion import CompletionModel
from seqassist.engine.models.config import ATTENTION_MASK_BIAS, LlamaConfig
from seqassist.engine.storage.model_registry import require_empty_directory
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID
from seqassist.engine.tokenizers.huggingface_tokenizer import TOKEN_ID_OFFSET, HuggingFaceTokenizer

MAX_WINDOW_TOKENS = 2048
MAX_PARAMETER_COUNT = 2_000_000_000
_ADDED_BYTE_TOKEN_BIAS = -20  # The logit bias of a byte token that the original vocabulary lacks.

_HUB_NAME_BY_LAYER_NAME = {
    "norm": "input_layernorm",
    "attention.query": "self_attn.q_proj",
    "attention.key": "self_attn.k_proj",
    "attention.value": "self_attn.v_proj",
    "attention.out": "self_attn.o_proj",
    "feed_forward.norm": "post_attention_layernorm",
    "feed_forward.gate": "mlp.gate_proj",
    "feed_forward.up": "mlp.up_proj",
    "feed_forward.down": "mlp.down_proj",
}


def _read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except FileNotFoundError:
        raise SeqassistError(f"it has no {file.name}") from None
    except ValueError:
        raise SeqassistError(f"its {file.name} is not valid JSON") from None


def _read_hub_config(directory: Path) -> Any:
    """Return the `transformers` config of the checkpoint in `directory`. Raise if the model is unsupported."""
    stored = _read_json(directory / "config.json")
    if stored.get("model_type") not in ("llama", "mistral"):
        name = (stored.get("architectures") or [stored.get("model_type") or "unknown"])[0]
        raise SeqassistError(f"its architecture is {name}, and only Llama and Mistral models are supported")
    import transformers

    hub_config = transformers.CONFIG_MAPPING[stored["model_type"]].from_dict(stored)
    rope_type = hub_config.rope_parameters["rope_type"]
    width = hub_config.hidden_size
    attention_width = hub_config.head_dim * hub_config.num_attention_heads
    block_parameter_count = 3 * width * (width + hub_config.intermediate_size)  # An estimate.
    parameter_count = width * hub_config.vocab_size + hub_config.num_hidden_layers * block_parameter_count
    unsupported = {
        f"{rope_type} rotary positions": rope_type not in ("default", "linear", "llama3"),
        f"the activation {hub_config.hidden_act}": hub_config.hidden_act != "silu",
        "biases": stored.get("attention_bias") or stored.get("mlp_bias"),
        "quantized weights": "quantization_config" in stored,
        "a hidden_size other than head_dim * num_attention_heads": attention_width != width,
        "widths that are not multiples of 32": width % 32 or hub_config.intermediate_size % 32,
        f"over {MAX_PARAMETER_COUNT:,} parameters": parameter_count > MAX_PARAMETER_COUNT,
    }
    if features := [feature for feature, is_present in unsupported.items() if is_present]:
        raise SeqassistError(f"it has {features[0]}, which seqassist does not support")
    return hub_config


def _read_tensors(directory: Path) -> dict[str, Tensor]:
    files = sorted(directory.glob("model*.safetensors"))
    if not files:
        raise SeqassistError("it has no model.safetensors, and pickled weights are never loaded")
    try:
        return {name: tensor for file in files for name, tensor in safetensors.torch.load_file(file).items()}
    except safetensors.SafetensorError as error:
        raise SeqassistError(f"its weights are damaged: {error}") from None


def _convert_embedding(hub_matrix: Tensor, bos_token_id: int, tokenizer: HuggingFaceTokenizer) -> Tensor:
    """Reindex `hub_matrix` by the IDs of `tokenizer`, and divide it by sqrt(width), which `embed` multiplies by."""
    matrix = hub_matrix.float().mean(0).repeat(len(tokenizer), 1)
    rows = hub_matrix[: len(tokenizer) - TOKEN_ID_OFFSET]
    matrix[BOS_EOS_TOKEN_ID] = hub_matrix[bos_token_id]
    matrix[TOKEN_ID_OFFSET : TOKEN_ID_OFFSET + len(rows)] = rows
    return matrix / matrix.shape[1] ** 0.5


@torch.no_grad()
def _convert_model(hub_config: Any, tensors: dict[str, Tensor], tokenizer: HuggingFaceTokenizer) -> CompletionModel:
    from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

    config = LlamaConfig(
        vocabulary=len(tokenizer),
        width=hub_config.hidden_size,
        blocks=hub_config.num_hidden_layers,
        heads=hub_config.num_attention_heads,
        key_value_heads=hub_config.num_key_value_heads,
        feed_forward=hub_config.intermediate_size,
        window=min(
            MAX_WINDOW_TOKENS,
            hub_config.max_position_embeddings,
            getattr(hub_config, "sliding_window", None) or MAX_WINDOW_TOKENS,
        ),
        norm_epsilon=hub_config.rms_norm_eps,
        is_tied=hub_config.tie_word_embeddings,
    )
    model = CompletionModel(config)
    bos_token_id = hub_config.bos_token_id or 0
    embeddings = _convert_embedding(tensors["model.embed_tokens.weight"], bos_token_id, tokenizer)
    weights = {
        "vocabulary.weight": embeddings,
        # A token without bytes is never predicted.
        "vocabulary.bias": torch.tensor([0 if piece else ATTENTION_MASK_BIAS for piece in tokenizer.token_bytes]),
        "norm.weight": tensors["model.norm.weight"].float() * config.width**0.5,
        "rotary.frequencies": LlamaRotaryEmbedding(hub_config).inv_freq,
    }
    weights["vocabulary.bias"][TOKEN_ID_OFFSET + hub_config.vocab_size :] = _ADDED_BYTE_TOKEN_BIAS
    if not config.is_tied:
        weights["input_vocabulary.weight"] = embeddings
        weights["vocabulary.weight"] = _convert_embedding(tensors["lm_head.weight"], bos_token_id, tokenizer)
    for index in range(config.blocks):
        for layer_name, hub_name in _HUB_NAME_BY_LAYER_NAME.items():
            weights[f"blocks.{index}.{layer_name}.weight"] = tensors[f"model.layers.{index}.{hub_name}.weight"]
    model.load_state_dict(weights, strict=False)
    _initialize_attention_sinks(model)
    return model


def _initialize_attention_sinks(model: CompletionModel) -> None:
    """Set each block's sink to the key and value of the BOS token, at the relative position of the window's edge."""
    _, _, keys_values = model.advance(torch.tensor([[BOS_EOS_TOKEN_ID]]), *model.create_empty_state(1), bias=None)
    rotation = model.rotary(torch.tensor([1.0 - model.config.window]))
    for block, key, value in zip(model.blocks, keys_values[::2], keys_values[1::2], strict=True):
        block.load_state_dict({"sink_key": rotation(key), "sink_value": value}, strict=False)


def import_llama_model(
    name: str, output_directory: Path, report_progress: Callable[[str], None] = lambda _: None
) -> None:
    """Convert `name`, a directory or a Hugging Face model ID, and write the result to `output_directory`.

    `report_progress` receives status messages for the user.
    """
    require_empty_directory(output_directory)
    # The config is downloaded first, so that an unsupported model is rejected before its weights are downloaded.
    directory = resolve_model_source(name, CONFIG_FILE_PATTERNS)
    try:
        hub_config = _read_hub_config(directory)
        directory = resolve_model_source(name)
        report_progress("Converting the model, which takes a minute or more")
        tokenizer = HuggingFaceTokenizer.from_pretrained_json(_read_json(directory / HuggingFaceTokenizer.file))
        model = _convert_model(hub_config, _read_tensors(directory), tokenizer)
    except SeqassistError as error:
        raise SeqassistError(f"{name} cannot be imported: {error}") from None
    except (KeyError, RuntimeError, ValueError, TypeError, AttributeError) as error:
        raise SeqassistError(f"{name} cannot be imported: its files are inconsistent: {error}") from None
    require_empty_directory(output_directory)  # Files can appear during the conversion, which takes minutes.
    export_model(model, tokenizer, output_directory, {"imported": Path(name).name if Path(name).is_dir() else name})
