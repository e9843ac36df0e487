"""`model.py` writes a model with two gathers; `model.py FILE` prints what LiteRT makes of one."""

import json
import sys
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

POSITIONS = np.int32([70, 3])


def write(path, table):
    width = table.shape[1]
    kind = schema.TensorType
    tensors = [
        schema.TensorT(table.shape, kind.FLOAT32, 1, "positions/table"),
        schema.TensorT([2], kind.INT32, 0, "positions"),
        schema.TensorT([2, width], kind.FLOAT32, 0, "rows\x1b[2J"),
        schema.TensorT([1], kind.INT64, 0, "choice"),
        schema.TensorT([1, width], kind.FLOAT32, 0, "chosen"),
    ]
    gathers = [schema.OperatorT(0, [0, 1], [2]), schema.OperatorT(0, [2, 3], [4])]
    code = schema.BuiltinOperator.GATHER
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)],
        subgraphs=[schema.SubGraphT(tensors, [1, 3], [4], gathers)],
        buffers=[schema.BufferT(), schema.BufferT(data=table.view(np.uint8).ravel())],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path(path).write_bytes(builder.Output())
    np.save("positions.npy", POSITIONS.astype(np.int64))


def run(path):
    interpreter = Interpreter(path)
    interpreter.allocate_tensors()
    inputs = {detail["name"]: detail["index"] for detail in interpreter.get_input_details()}
    for name, index in inputs.items():
        interpreter.set_tensor(index, POSITIONS if name == "positions" else np.int64([1]))
    interpreter.invoke()
    output = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    print(json.dumps({"inputs": list(inputs), "output": output.tolist()}))


if __name__ == "__main__":
    if sys.argv[1:]:
        run(sys.argv[1])
    else:
        write("model.tflite", np.arange(4000, dtype=np.float32).reshape(1000, 4))
