"""Torch modules to ONNX files with int8 matrices, and those files back to weights."""

import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn


def export(
    module: nn.Module, inputs: dict[str, torch.Tensor], outputs: list[str], out: Path, int8: bool
) -> None:
    """The second axis of each input may have any length."""
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "plain.onnx") if int8 else out
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            plain,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {1: f"{name}_length"} for name in inputs},
            # Folding renames the weights, but an LSTM's cannot be quantised without it.
            do_constant_folding=any(isinstance(part, nn.LSTM) for part in module.modules()),
            opset_version=17,
            dynamo=False,
        )
        if int8:
            _fold_transposes(plain)
            # Seven bits: x86 processors without VNNI saturate on eight.
            quantize_dynamic(
                plain, out, ["MatMul", "LSTM"], True, reduce_range=True, weight_type=QuantType.QInt8
            )


def _fold_transposes(path: Path) -> None:
    """Store each matrix as MatMul reads it, or the quantiser would pass it over."""
    model = onnx.load(path)
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    folded = {}
    for node in list(model.graph.node):
        if node.op_type == "Transpose" and (name := node.input[0]) in weights:
            matrix = onnx.numpy_helper.to_array(weights[name]).T
            weights[name].CopyFrom(onnx.numpy_helper.from_array(matrix, name))
            folded[node.output[0]] = name
            model.graph.node.remove(node)
        else:
            node.input[:] = [folded.get(name, name) for name in node.input]
    onnx.save(model, path)


def load_weights(module: nn.Module, path: Path) -> None:
    """Undo ``export``, up to rounding, so that training can go on from a shipped model.

    A part that the file lacks keeps its weights.
    """
    stored = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load(path).graph.initializer
    }
    weights = module.state_dict()
    for name in weights:
        if f"{name}_quantized" in stored:
            weights[name] = (stored[f"{name}_quantized"] * stored[f"{name}_scale"]).T
        elif name in stored:
            weights[name] = stored[name]
    module.load_state_dict(weights)
