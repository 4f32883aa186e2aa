"""Rewrites a model for speed. It runs as a program, so that the server never loads `onnx`."""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ocr.recognition.runtime import onnxruntime


def rewrite(source: Path, target: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
    model = onnx.load(target)
    graph = model.graph
    weights = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
    readers = {name: node for node in graph.node for name in node.input}

    def product(x, matrix, bias, y):
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-8) / 127
        weights[f"{y}/w"] = np.round(matrix / scale).astype(np.int8)
        weights[f"{y}/s"] = scale.astype(np.float32)
        inputs = [x, f"{y}/w", f"{y}/s", "", bias]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [y], domain="com.microsoft")

    nodes, replaced = [], set()
    for node in graph.node:
        if node.output[0] in replaced:
            continue
        chain = [node]
        while len(chain) < 7 and chain[-1].output[0] in readers:
            name = chain[-1].output[0]
            chain.append(next(n for n in graph.node if name in n.input))
        kinds = [link.op_type for link in chain]
        if kinds == ["Conv", "Div", "Erf", "Add", "Mul", "Mul", "Conv"]:
            last, y = chain[-1], chain[-1].output[0]
            first_matrix, last_matrix = (weights[n.input[1]][:, :, 0, 0].T for n in (node, last))
            nodes += [
                helper.make_node("Transpose", node.input[:1], [f"{y}/0"], perm=[0, 2, 3, 1]),
                product(f"{y}/0", first_matrix, node.input[2], f"{y}/1"),
                helper.make_node("FastGelu", [f"{y}/1"], [f"{y}/2"], domain="com.microsoft"),
                product(f"{y}/2", last_matrix, last.input[2], f"{y}/3"),
                helper.make_node("Transpose", [f"{y}/3"], [y], perm=[0, 3, 1, 2]),
            ]
            replaced |= {link.output[0] for link in chain}
        elif kinds == ["MatMul", "Add", "Softmax"]:
            add = chain[1]
            nodes.append(
                product(node.input[0], weights[node.input[1]], add.input[1], add.output[0])
            )
            replaced.add(add.output[0])
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    tensors = [numpy_helper.from_array(v, k) for k, v in weights.items() if k in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))
    onnx.save(model, target)


if __name__ == "__main__":
    rewrite(Path(sys.argv[1]), Path(sys.argv[2]))
