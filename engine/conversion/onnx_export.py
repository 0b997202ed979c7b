"""Writes a model directory from a PyTorch model. The graphs hold no weights, only offsets into the weights file."""

import json
import logging
import warnings
import zlib
from pathlib import Path
from typing import Any

import onnx
import onnxscript.optimizer
import safetensors.torch
import torch

from seqassist.engine.conversion.int8_layers import copy_with_int8_layers
from seqassist.engine.conversion.onnx_passes import apply_block_quantization, fuse_matmuls, fuse_reshapes
from seqassist.engine.filesystem.atomic_write import encode_json, write_files_atomically
from seqassist.engine.models.factory import Model
from seqassist.engine.runtime.graphs import Graph, create_graphs
from seqassist.engine.storage.model_directory import CONFIG_FILE, WEIGHTS_FILE, serialize_config
from seqassist.engine.storage.weights import quantize_weights
from seqassist.engine.tokenizers.base import Tokenizer

ONNX_OPSET_VERSION = 23
_WEIGHT_NAME_PREFIX = "model."  # A `Graph` holds its model in the attribute `model`.
_HEADER_LENGTH_BYTES = 8  # A safetensors file starts with the length of its JSON header.


def _read_byte_ranges(weights: bytes) -> dict[str, list[int]]:
    """Return the start and end offsets of each tensor in `weights`, the content of a safetensors file."""
    data_start = _HEADER_LENGTH_BYTES + int.from_bytes(weights[:_HEADER_LENGTH_BYTES], "little")
    header = json.loads(weights[_HEADER_LENGTH_BYTES:data_start])
    return {name: [data_start + offset for offset in entry["data_offsets"]] for name, entry in header.items()}


def _trace_graph(graph: Graph) -> onnx.ModelProto:
    examples = graph.create_example_inputs()
    shapes = torch.export.ShapesCollection()
    for tensor, axes in examples:
        shapes[tensor] = dict.fromkeys(axes, torch.export.Dim.DYNAMIC)
    inputs = tuple(example.tensor for example in examples)
    for library in ("torch.onnx", "onnx_ir", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        traced = torch.export.export(graph.eval(), inputs, dynamic_shapes=shapes.dynamic_shapes(graph, inputs))
        program = torch.onnx.export(traced, opset_version=ONNX_OPSET_VERSION, optimize=False, verbose=False)
    assert program is not None
    # The weights are temporarily graph inputs, or constant folding would embed copies of them in the graph.
    weights = [
        value for name, value in program.model.graph.initializers.items() if name.startswith(_WEIGHT_NAME_PREFIX)
    ]
    program.model.graph.inputs.extend(weights)
    onnxscript.optimizer.optimize(program.model)
    for value in weights:
        program.model.graph.inputs.remove(value)
    return program.model_proto


def _externalize_weights(proto: onnx.ModelProto, byte_ranges: dict[str, list[int]]) -> None:
    for tensor in proto.graph.initializer:
        if tensor.name.startswith(_WEIGHT_NAME_PREFIX):
            start, end = byte_ranges[tensor.name.removeprefix(_WEIGHT_NAME_PREFIX)]
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS_FILE, start, end - start)
            tensor.ClearField("raw_data")


def _remove_stack_traces(proto: onnx.ModelProto) -> None:
    """Remove the exporter's stack traces from `proto`, because they contain paths of the training machine."""
    graph = proto.graph
    messages: list[Any] = [
        proto,
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.initializer,
        *graph.value_info,
    ]
    for message in messages:
        message.ClearField("metadata_props")


def export_model(
    model: Model, tokenizer: Tokenizer, output_directory: Path, metadata: dict[str, Any]
) -> dict[str, Any]:
    """Quantize `model`, and write it with `tokenizer` to `output_directory`.

    Return the content of `config.json`, which includes `metadata` and is written last.
    """
    quantized_weights = quantize_weights(model)
    weights = safetensors.torch.save(quantized_weights)
    files = {WEIGHTS_FILE: weights, tokenizer.file: tokenizer.serialized}
    for graph in create_graphs(copy_with_int8_layers(model, quantized_weights), tokenizer):
        proto = _trace_graph(graph)
        fuse_matmuls(proto)
        if model.config.uses_block_quantization:
            apply_block_quantization(proto)
        fuse_reshapes(proto)
        onnxscript.optimizer.remove_unused_nodes(proto)
        _externalize_weights(proto, _read_byte_ranges(weights))
        _remove_stack_traces(proto)
        files[f"{graph.name}.onnx"] = proto.SerializeToString()
    output_directory.mkdir(parents=True, exist_ok=True)
    checksums = {name: zlib.crc32(content) for name, content in files.items()}
    stored_config = {**serialize_config(model.config), **metadata, "crc32": checksums}
    files[CONFIG_FILE] = encode_json(stored_config)
    write_files_atomically({output_directory / name: content for name, content in files.items()})
    return stored_config
