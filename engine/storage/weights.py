"""The single stored copy of a model's weights, which both the ONNX graphs and further training read.

Tensors keep PyTorch's names and layout. A matrix `x` is int8, with one float32 scale for each row in `x_scale`.
"""

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from seqassist.engine.models.factory import Model
from seqassist.engine.storage.model_directory import WEIGHTS_FILE, ModelDirectory

SCALE_SUFFIX = "_scale"
# x86 without VNNI adds two 8-bit products in 16 bits. With 7-bit weights that sum cannot saturate.
MAX_QUANTIZED_WEIGHT = 63
MAX_BLOCK_QUANTIZED_WEIGHT = 127  # The block-quantized operator has no 16-bit sum.


def is_matrix(name: str, tensor: Tensor) -> bool:
    """Return whether the parameter `tensor`, called `name`, is a weight matrix, which is stored quantized."""
    return tensor.ndim == 2 and "bias" not in name


def quantize_weights(model: Model) -> dict[str, Tensor]:
    """Return the tensors to store for `model`, with symmetric per-row int8 quantization of each matrix."""
    max_weight = MAX_BLOCK_QUANTIZED_WEIGHT if model.config.uses_block_quantization else MAX_QUANTIZED_WEIGHT
    stored = {}
    for name, tensor in model.state_dict().items():
        stored[name] = tensor
        if is_matrix(name, tensor):
            scale = (tensor.abs().amax(1) / max_weight).clamp(min=1e-12)
            stored |= {name: (tensor / scale[:, None]).round().to(torch.int8), name + SCALE_SUFFIX: scale}
    return stored


def load_weights(directory: ModelDirectory, model: nn.Module) -> None:
    """Dequantize the weights of `directory` and copy them into `model`."""
    try:
        stored = safetensors.torch.load_file(directory.path / WEIGHTS_FILE)
        for name in [name for name, tensor in stored.items() if is_matrix(name, tensor)]:
            stored[name] = stored[name] * stored.pop(name + SCALE_SUFFIX)[:, None]
        model.load_state_dict(stored)
    except OSError, KeyError, RuntimeError, safetensors.SafetensorError:
        raise directory.create_corruption_error(WEIGHTS_FILE) from None
