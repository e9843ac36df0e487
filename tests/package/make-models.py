"""Writes the two models in app/files. Needs numpy, ai-edge-litert and onnx."""

import sys
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "models" / "cases"))

from tflite_models import Model


def constant_gather() -> bytes:
    """Adds rows 2 and 0 of [[1, 2], [3, 4], [5, 6]] to its input."""
    model = Model()
    graph = model.main
    table = graph.constant(np.arange(1, 7, dtype=np.float32).reshape(3, 2))
    graph.add_to_input(graph.gather(table, graph.constant([2, 0]), "float32", [2, 2], name="rows"))
    return model.bytes()


def doubling() -> bytes:
    """Its logits are twice its embeddings."""
    embeds, logits = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "length", "width"])
        for name in ("inputs_embeds", "logits")
    )
    add = helper.make_node("Add", [embeds.name, embeds.name], [logits.name])
    graph = helper.make_graph([add], "doubling", [embeds], [logits])
    opsets = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString()


(HERE / "app/files/constant-gather.tflite").write_bytes(constant_gather())
(HERE / "app/files/doubling.onnx").write_bytes(doubling())
