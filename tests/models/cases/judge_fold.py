"""python judge_fold.py build|check FOLDER

`build` writes each case's model as N.tflite and prints what is expected of it. `check` compares
each N.folded with its original in LiteRT, and prints what is wrong with it, or null.
"""

import traceback

import fold_blocks  # noqa: F401
import fold_file  # noqa: F401
import fold_gathers  # noqa: F401
import fold_pins  # noqa: F401
import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from fold_case import CASES, Parsed, same
from judging import BUILTIN, bits, build_or_check


def feed(detail, turn):
    """Depends only on the input's name and the turn."""
    rng = np.random.default_rng([turn, *detail["name"].encode()])
    if detail["dtype"] == np.bool_:
        return np.full(detail["shape"], turn == 0)
    return rng.uniform(0, 3, detail["shape"]).astype(detail["dtype"])


def outputs(raw, pins, resolver=BUILTIN):
    """Of each signature, or else of the first subgraph. An input that was not pinned is fed."""
    interpreter = Interpreter(model_content=raw, experimental_op_resolver_type=resolver)
    found = []
    for turn in range(2):
        for key in interpreter.get_signature_list():
            runner = interpreter.get_signature_runner(key)
            inputs = {
                name: np.asarray(pins.get(name, pins.get(d["name"], feed(d, turn))), d["dtype"])
                for name, d in runner.get_input_details().items()
            }
            found += runner(**inputs).values()
        if interpreter.get_signature_list():
            continue
        details = interpreter.get_input_details()
        values = [np.asarray(pins.get(d["name"], feed(d, turn)), d["dtype"]) for d in details]
        for detail, value in zip(details, values, strict=True):
            interpreter.resize_tensor_input(detail["index"], value.shape)
        interpreter.allocate_tensors()
        for detail, value in zip(details, values, strict=True):
            interpreter.set_tensor(detail["index"], value)
        interpreter.invoke()
        found += [interpreter.get_tensor(d["index"]) for d in interpreter.get_output_details()]
    assert found
    return found


def check(expect, raw):
    folded = Parsed(raw)
    if expect.operators is not None:
        same(folded.operators(), expect.operators)
    if expect.runs:
        # The folded model gets no pins: an input that it still had would be fed other values.
        wanted = outputs(expect.raw, expect.pins)
        assert bits(outputs(raw, {})) == bits(wanted), "the outputs differ"
        # The default delegate has kernels of its own, which round in their own way.
        for found, value in zip(outputs(raw, {}, OpResolverType.AUTO), wanted, strict=True):
            np.testing.assert_allclose(found, value, rtol=1e-5, atol=1e-5)
    if expect.check:
        expect.check(folded)


def verdict(_name, expect, path):
    try:
        check(expect, path.read_bytes())
    except (AssertionError, RuntimeError, ValueError):
        return traceback.format_exc()
    return None


def pin_as_json(value):
    if not isinstance(value, np.ndarray):
        return value
    return {"dtype": str(value.dtype), "shape": value.shape, "bytes": list(value.tobytes())}


def rows_of(expect):
    """What LiteRT's lookup gives."""
    return outputs(expect.raw, {})[0].ravel().tolist() if expect.reads_rows else None


def describe(name, expect):
    return {
        "name": name,
        "pins": {key: pin_as_json(value) for key, value in expect.pins.items()},
        "allowGrowth": expect.allow_growth,
        "rows": rows_of(expect),
        **{key: getattr(expect, key) for key in ("folded", "skipped", "error", "saves")},
    }


if __name__ == "__main__":
    build_or_check(CASES, (".tflite", ".folded"), describe, verdict)
