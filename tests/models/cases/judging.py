"""What the judges share. It imports no cases, since importing a case builds its model."""

import json
import sys
from pathlib import Path

import onnxruntime
from ai_edge_litert.interpreter import Interpreter, OpResolverType

BUILTIN = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES


def bits(values):
    return [(value.dtype, value.shape, value.tobytes()) for value in values]


def run_onnx(model, feeds, optimised=False):
    """`model` is its bytes or its path."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    if not optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options)
    return session.run(None, {given.name: feeds[given.name] for given in session.get_inputs()})


def run_tflite(model, feeds, optimised=False):
    resolver = OpResolverType.AUTO if optimised else BUILTIN
    given = {"model_content" if isinstance(model, bytes) else "model_path": model}
    interpreter = Interpreter(**given, experimental_op_resolver_type=resolver)
    found = []
    for key in interpreter.get_signature_list():
        runner = interpreter.get_signature_runner(key)
        found += runner(**{name: feeds[name] for name in runner.get_input_details()}).values()
    if found:
        return found
    details = interpreter.get_input_details()
    for detail in details:
        interpreter.resize_tensor_input(detail["index"], feeds[detail["name"]].shape, strict=True)
    interpreter.allocate_tensors()
    for detail in details:
        interpreter.set_tensor(detail["index"], feeds[detail["name"]])
    interpreter.invoke()
    return [interpreter.get_tensor(d["index"]) for d in interpreter.get_output_details()]


def build_or_check(cases, suffixes, describe, verdict):
    """A judge's command line. `suffixes` are those of an original and of what was made of it."""
    verb, folder = sys.argv[1], Path(sys.argv[2])
    printed = []
    for number, (name, expect) in enumerate(cases.items()):
        original, made = (folder / f"{number}{suffix}" for suffix in suffixes)
        if verb == "build":
            folder.mkdir(parents=True, exist_ok=True)
            original.write_bytes(expect.raw)
            printed.append(describe(name, expect))
        else:
            printed.append(None if expect.error else verdict(name, expect, made))
    print(json.dumps(printed))
