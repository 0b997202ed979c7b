"""Export-only replacements for the layers that hold matrices. Each traces to an int8 operator of ONNX Runtime."""

import copy
from fnmatch import fnmatch

import torch
from torch import Tensor, nn

from seqassist.engine.models.layers import TiedEmbedding
from seqassist.engine.storage.weights import SCALE_SUFFIX


def _trace_quantized_matmul(x: Tensor, weight: Tensor, scale: Tensor, bias: Tensor | None = None) -> Tensor:
    inputs = [x, weight.T, scale, *([] if bias is None else [None, bias])]
    output_shape = (*x.shape[:-1], weight.shape[0])
    return torch.onnx.ops.symbolic(
        "com.microsoft::DynamicQuantizeMatMul", inputs, dtype=x.dtype, shape=output_shape, version=1
    )


class Int8Layer(nn.Module):
    """Holds a layer's `tensors` as buffers, under the names that they have in the weights file."""

    weight: Tensor
    weight_scale: Tensor

    def __init__(self, tensors: dict[str, Tensor]) -> None:
        super().__init__()
        for name, tensor in tensors.items():
            self.register_buffer(name, tensor)


class Int8Linear(Int8Layer):
    """Replaces an `nn.Linear` without a bias."""

    def forward(self, x: Tensor) -> Tensor:
        """Return the projection of `x`, which is quantized with one scale."""
        return _trace_quantized_matmul(x, self.weight, self.weight_scale)


class Int8PerTokenLinear(Int8Linear):
    """For inputs with outlier tokens 25 times larger than the rest, which would dominate a per-tensor scale."""

    def forward(self, x: Tensor) -> Tensor:
        """Return the projection of `x`, which is quantized with one scale for each token."""
        token_scale = x.abs().amax(-1, keepdim=True) + 1e-6
        return super().forward(x / token_scale) * token_scale


class Int8Embedding(Int8Layer):
    """Replaces a `TiedEmbedding`."""

    bias: Tensor
    embed = TiedEmbedding.embed

    def get_rows(self, tokens: Tensor) -> Tensor:
        """Return the dequantized rows of the matrix for `tokens`."""
        return nn.functional.embedding(tokens, self.weight).float() * self.weight_scale[tokens][..., None]

    def compute_logits(self, hidden: Tensor) -> Tensor:
        """Return the logits of the whole vocabulary for `hidden`."""
        return _trace_quantized_matmul(hidden, self.weight, self.weight_scale, self.bias)

    def compute_selected_logits(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Return the logits of `tokens` for `hidden`. ONNX Runtime gathers the rows of constant `tokens` on loading."""
        selected = (tensor.index_select(0, tokens) for tensor in (self.weight, self.weight_scale, self.bias))
        return _trace_quantized_matmul(hidden, *selected)


class _Int8RecurrentLayer(Int8Layer):
    """A recurrent layer whose gates are reordered for ONNX."""

    gate_order: tuple[int, ...]  # PyTorch's index of each gate, in ONNX order.

    def _reorder_gates(self, parameter_name: str, layer_index: int, suffix: str = "") -> list[Tensor]:
        """Return the input-to-hidden and hidden-to-hidden tensors of a parameter, in the ONNX layout."""
        tensors = []
        for connection in ("ih", "hh"):
            buffer = self.get_buffer(f"{parameter_name}_{connection}_l{layer_index}{suffix}")
            gates = buffer.chunk(len(self.gate_order))
            tensors.append(torch.cat([gates[index] for index in self.gate_order])[None])
        return tensors


class Int8Lstm(_Int8RecurrentLayer):
    """Replaces an `nn.LSTM`."""

    gate_order = (0, 3, 1, 2)

    def forward(self, x: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Return the outputs for `x` [T, B, D] after `state`, and the final hidden and cell states."""
        final_hidden_states = []
        final_cell_states = []
        for layer_index, (hidden, cell) in enumerate(zip(state[0].split(1), state[1].split(1), strict=True)):
            matrices = [matrix.transpose(1, 2) for matrix in self._reorder_gates("weight", layer_index)]
            input_scale, hidden_scale = self._reorder_gates("weight", layer_index, SCALE_SUFFIX)
            bias = torch.cat(self._reorder_gates("bias", layer_index), dim=1)
            zero_points = torch.zeros_like(input_scale, dtype=torch.int8)
            outputs, final_hidden, final_cell = torch.onnx.ops.symbolic_multi_out(
                "com.microsoft::DynamicQuantizeLSTM",
                [x, *matrices, bias, None, hidden, cell, None, input_scale, zero_points, hidden_scale, zero_points],
                {"hidden_size": x.shape[2]},
                dtypes=[x.dtype] * 3,
                shapes=[(x.shape[0], 1, *x.shape[1:]), hidden.shape, cell.shape],
                version=1,
            )
            x = outputs.squeeze(1)
            final_hidden_states.append(final_hidden)
            final_cell_states.append(final_cell)
        return x, (torch.cat(final_hidden_states), torch.cat(final_cell_states))


class Int8Gru(_Int8RecurrentLayer):
    """Replaces an `nn.GRU`. ONNX Runtime has no int8 GRU, so it dequantizes the weights when it loads the graph."""

    gate_order = (1, 0, 2)

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Return the outputs for `x` [T, B, D] after `state`, and the final state."""
        quantized_matrices = self._reorder_gates("weight", 0)
        scales = self._reorder_gates("weight", 0, SCALE_SUFFIX)
        matrices = [matrix.float() * scale[..., None] for matrix, scale in zip(quantized_matrices, scales, strict=True)]
        outputs, state = torch.onnx.ops.symbolic_multi_out(
            "GRU",
            [x, *matrices, torch.cat(self._reorder_gates("bias", 0), dim=1), None, state],
            {"hidden_size": x.shape[2], "linear_before_reset": 1},
            dtypes=[x.dtype] * 2,
            shapes=[(x.shape[0], 1, *x.shape[1:]), state.shape],
        )
        return outputs.squeeze(1), state


_INT8_CLASS_BY_LAYER_CLASS = {nn.Linear: Int8Linear, nn.LSTM: Int8Lstm, nn.GRU: Int8Gru, TiedEmbedding: Int8Embedding}


def copy_with_int8_layers(model: nn.Module, quantized_weights: dict[str, Tensor]) -> nn.Module:
    """Return a copy of `model` in which each layer with matrices is an `Int8Layer` that holds `quantized_weights`."""
    replacement_by_id = {}
    for layer_name, layer in model.named_modules():
        if int8_class := _INT8_CLASS_BY_LAYER_CLASS.get(type(layer)):
            tensors = {
                name.rpartition(".")[2]: tensor
                for name, tensor in quantized_weights.items()
                if name.rpartition(".")[0] == layer_name
            }
            has_outliers = fnmatch(layer_name, "encoder.*.down")
            replacement_by_id[id(layer)] = Int8PerTokenLinear(tensors) if has_outliers else int8_class(tensors)
    return copy.deepcopy(model, memo=replacement_by_id)
