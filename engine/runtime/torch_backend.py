"""The CUDA backend, which runs a model's graphs in PyTorch in float32."""

import torch

from seqassist.engine.models.factory import Model, build_model
from seqassist.engine.runtime.graphs import create_graphs
from seqassist.engine.runtime.interface import Array, GraphFunction
from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.storage.weights import load_weights
from seqassist.engine.tokenizers.base import Tokenizer


class TorchRuntime:
    """The `Runtime` for a PyTorch `model`, on the device that holds its weights."""

    def __init__(self, model: Model, tokenizer: Tokenizer) -> None:
        self.model = model
        self._tokenizer = tokenizer
        self._device = model.vocabulary.weight.device

    @classmethod
    def load(cls, directory: ModelDirectory, tokenizer: Tokenizer, device: str) -> TorchRuntime:
        """Return a runtime for the dequantized weights of `directory` on `device`."""
        model = build_model(directory.config)
        load_weights(directory, model)
        return cls(model.requires_grad_(False).eval().to(device), tokenizer)

    def load_graph(self, graph: str, threads: int | None) -> GraphFunction:
        """Return a function that runs `graph`. `threads` is ignored, because PyTorch's thread count is process-wide."""
        module = next(module for module in create_graphs(self.model, self._tokenizer) if module.name == graph)

        @torch.no_grad()
        def run_graph(*arrays: Array) -> list[Array]:
            outputs = module(*(torch.as_tensor(array, device=self._device) for array in arrays))
            return [
                output if index in module.device_output_indices else output.cpu().numpy()
                for index, output in enumerate(outputs)
            ]

        return run_graph

    def allocate_array(self, shape: tuple[int, ...]) -> Array:
        """Allocate an uninitialized float32 tensor of `shape` on the device."""
        return torch.empty(shape, device=self._device)
