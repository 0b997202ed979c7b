"""Optimization passes that rewrite an exported ONNX graph in place."""

import math

import onnx
from onnx.helper import make_node, make_tensor

QUANTIZATION_BLOCK_SIZE = 64  # Input features that share one scale.
_QUANTIZED_MATMUL = "DynamicQuantizeMatMul"


def _add_constant(graph: onnx.GraphProto, name: str, values: list[int]) -> str:
    graph.initializer.append(make_tensor(name, onnx.TensorProto.INT64, [len(values)], values))
    return name


def _replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    del graph.node[:]
    graph.node.extend(nodes)


def _preserves_element_order(node: onnx.NodeProto, output_shape: list[int]) -> bool:
    if node.op_type == "Transpose":
        nontrivial_axes = [axis for axis, size in zip(node.attribute[0].ints, output_shape, strict=True) if size != 1]
        return nontrivial_axes == sorted(nontrivial_axes)
    return node.op_type in ("Reshape", "Squeeze", "Unsqueeze")


def fuse_reshapes(proto: onnx.ModelProto) -> None:
    """Replace each chain of reshapes in `proto` that has a static shape by one reshape.

    A transpose that moves only axes of size 1 counts as a reshape.
    """
    graph = proto.graph
    shapes = {info.name: [axis.dim_value for axis in info.type.tensor_type.shape.dim] for info in graph.value_info}
    chain_inputs: dict[str, str] = {}
    for node in graph.node:
        name = node.output[0]
        shape = shapes.get(name)
        if shape and all(shape) and _preserves_element_order(node, shape):
            chain_inputs[name] = chain_inputs.get(node.input[0], node.input[0])
            inputs = [chain_inputs[name], _add_constant(graph, f"{name}.shape", shape)]
            node.CopyFrom(make_node("Reshape", inputs, [name]))


def fuse_matmuls(proto: onnx.ModelProto) -> None:
    """Fuse the matmuls of `proto` that share an input, such as query, key and value, so that it is quantized once.

    The concatenated matrices are constants, which ONNX Runtime folds when it loads the graph.
    """
    graph = proto.graph
    row_counts = {tensor.name: tensor.dims[0] for tensor in graph.initializer if tensor.dims}
    matmuls_by_input: dict[str, list[onnx.NodeProto]] = {}
    for node in graph.node:
        if node.op_type == _QUANTIZED_MATMUL and len(node.input) == 3:  # It has no bias.
            matmuls_by_input.setdefault(node.input[0], []).append(node)
    transpose_inputs = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Transpose"}
    nodes = []
    for node in graph.node:
        group = matmuls_by_input.get(node.input[0], []) if node.op_type == _QUANTIZED_MATMUL else []
        if len(group) < 2 or node not in group:
            nodes.append(node)
        elif node == group[0]:
            name = node.output[0]
            weights = [transpose_inputs[matmul.input[1]] for matmul in group]
            scales = [matmul.input[2] for matmul in group]
            split_sizes = _add_constant(graph, f"{name}.sizes", [row_counts[scale] for scale in scales])
            fused_inputs = [node.input[0], f"{name}.matrix", f"{name}.scales"]
            nodes += [
                make_node("Concat", weights, [f"{name}.rows"], axis=0),
                make_node("Transpose", [f"{name}.rows"], [f"{name}.matrix"], perm=[1, 0]),
                make_node("Concat", scales, [f"{name}.scales"], axis=0),
                make_node(node.op_type, fused_inputs, [f"{name}.all"], domain=node.domain),
                make_node("Split", [f"{name}.all", split_sizes], [matmul.output[0] for matmul in group], axis=-1),
            ]
    _replace_nodes(graph, nodes)


def apply_block_quantization(proto: onnx.ModelProto) -> None:
    """Make each matmul of `proto` quantize its input with one scale for each `QUANTIZATION_BLOCK_SIZE` features.

    This is slower, but large models need it: their outlier activations are hundreds of times larger than the rest,
    which a per-tensor scale would round to zero.
    """
    graph = proto.graph
    shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    producers = {node.output[0]: node for node in graph.node}
    graph.initializer.append(make_tensor("sign_bit", onnx.TensorProto.UINT8, [], [128]))
    nodes = []
    for node in graph.node:
        if node.op_type != _QUANTIZED_MATMUL:
            nodes.append(node)
            continue
        x, transposed_weight, scales, *optional_inputs = node.input
        name = node.output[0]
        weight = producers[transposed_weight].input[0]
        # A fused matmul's weight is the concatenation of several initializers.
        initializers = producers[weight].input if weight in producers else [weight]
        output_width = sum(shapes[initializer][0] for initializer in initializers)
        input_width = shapes[initializers[0]][1]
        block_size = math.gcd(input_width, QUANTIZATION_BLOCK_SIZE)
        block_count = input_width // block_size
        blocks_shape = _add_constant(graph, f"{name}.shape0", [output_width, block_count, block_size])
        column_shape = _add_constant(graph, f"{name}.shape1", [output_width, 1])
        block_scales_shape = _add_constant(graph, f"{name}.shape2", [output_width, block_count])
        bias_inputs = ["", "", optional_inputs[1]] if optional_inputs else []
        inputs = [x, f"{name}.blocks", f"{name}.block_scales", *bias_inputs]
        attributes = {"K": input_width, "N": output_width, "bits": 8, "block_size": block_size, "accuracy_level": 4}
        nodes += [
            make_node("Cast", [weight], [f"{name}.bytes"], to=onnx.TensorProto.UINT8),
            make_node("BitwiseXor", [f"{name}.bytes", "sign_bit"], [f"{name}.unsigned"]),
            make_node("Reshape", [f"{name}.unsigned", blocks_shape], [f"{name}.blocks"]),
            make_node("Reshape", [scales, column_shape], [f"{name}.column"]),
            make_node("Expand", [f"{name}.column", block_scales_shape], [f"{name}.block_scales"]),
            make_node("MatMulNBits", inputs, [name], domain=node.domain, **attributes),
        ]
    _replace_nodes(graph, nodes)
