"""Pinned inputs, and the operators between them and a gather."""

import numpy as np
from fold_case import Expect, case, floats, same
from tflite_models import make

IDS = np.int32([[3, -1, 7], [0, 12, -9]])


def look_up(g, ids, shape):
    g.add_to_input(g.gather(g.constant(floats(200, 8)), ids, "float32", [*shape, 8]))


def keras_embedding(g, dtype="int32", **fields):
    ids = first = g.input("serving_default_ids:0", dtype, [2, 3], **fields)
    if dtype != "int32":
        ids = g.apply("CAST", [ids], "int32", [2, 3])
    negative = g.apply("LESS", [ids, g.constant(0)], "bool", [2, 3])
    wrapped = g.apply("ADD", [ids, g.constant(200)], "int32", [2, 3], make("AddOptions"))
    chosen = g.apply("SELECT", [negative, wrapped, ids], "int32", [2, 3])
    g.output(g.gather(g.constant(floats(200, 8)), chosen, "float32", [2, 3, 8]))
    return first


PINS = {
    "int32": IDS,
    "int64": IDS.astype(np.int64),
    "int8": IDS.astype(np.int8),
    "float32": IDS.astype(np.float32) * 1.25,
    "numbers": IDS.tolist(),
    "fractions": (IDS * 1.25).tolist(),
}


@case(
    *[("int32", given) for given in ("int32", "int64", "int8", "numbers")],
    *[("int64", given) for given in ("int32", "numbers")],
    *[("float32", given) for given in ("float32", "numbers", "fractions")],
)
def keras_ids_pinned(model, g, dtype, given):
    model.signature("serving_default", g, {"ids": keras_embedding(g, dtype)})

    def check(folded):
        same([len(folded.main.inputs), len(folded.root.signatureDefs[0].inputs)], [0, 0])

    return Expect(pins={"ids": PINS[given]}, operators=[], saves=4000, check=check)


@case()
def pinned_by_the_tensors_name(model, g):
    model.signature("serving_default", g, {"ids": keras_embedding(g)})
    return Expect(pins={"serving_default_ids:0": IDS})


@case()
def pinned_with_another_batch_size(model, g):
    keras_embedding(g, shapeSignature=[-1, 3])
    return Expect(pins={"serving_default_ids:0": np.tile(IDS, (2, 1))})


@case()
def pinned_in_every_signature(model, g):
    table = model.buffer(floats(200, 8).tobytes())
    for key, graph in ("prefill", g), ("decode", model.graph()):
        ids = graph.input(f"{key}_ids", "int32", [2])
        rows = graph.gather(graph.tensor("float32", [200, 8], buffer=table), ids, "float32", [2, 8])
        graph.add_to_input(rows)
        model.signature(key, graph, {"ids": ids, "x": graph.root.inputs[1]})
    return Expect(folded=2, pins={"ids": [199, 4]}, saves=4000)


@case()
def pinned_input_with_other_users(model, g):
    ids = g.input("ids", "int32", [2])
    doubled = g.apply("ADD", [ids, ids], "int32", [2], make("AddOptions"))
    look_up(g, doubled, [2])
    g.output(doubled, ids)
    return Expect(pins={"ids": [4, 9]}, operators=["ADD", "ADD"])


@case()
def pinned_with_nothing_to_fold(model, g):
    g.add_to_input(g.input("bias", "float32", [2]))
    return Expect(folded=0, pins={"bias": np.float32([0.5, 2])})


@case("ADD", "SUB", "MUL", "FLOOR_DIV", "FLOOR_MOD", "MINIMUM", "MAXIMUM")
def ids_through(model, g, operator):
    inputs = [g.input("ids", "int32", [2, 3]), g.constant([[-4], [5]])]
    options = make(f"{operator.title()}Options") if len(operator) == 3 else None
    value = g.apply(operator, inputs, "int32", [2, 3], options)
    look_up(
        g, g.apply("ADD", [value, g.constant(100)], "int32", [2, 3], make("AddOptions")), [2, 3]
    )
    return Expect(pins={"ids": IDS}, operators=["ADD"])


@case("LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL", "EQUAL", "NOT_EQUAL")
def ids_compared_by(model, g, operator):
    inputs = [g.input("ids", "int32", [2, 3]), g.constant([3, 0, -9])]
    look_up(
        g, g.apply("CAST", [g.apply(operator, inputs, "bool", [2, 3])], "int32", [2, 3]), [2, 3]
    )
    return Expect(pins={"ids": IDS}, operators=["ADD"])


@case(("LOGICAL_AND", "SELECT"), ("LOGICAL_OR", "SELECT_V2"))
def ids_chosen_by(model, g, logic, select):
    inverse = g.apply("LOGICAL_NOT", [g.input("mask", "bool", [4])], "bool", [4])
    mask = g.apply(logic, [inverse, g.constant(np.bool_([1, 0, 1, 0]))], "bool", [4])
    choices = [g.constant(np.arange(n, n + 16, dtype=np.int32).reshape(4, 4)) for n in (0, 50)]
    look_up(g, g.apply(select, [mask, *choices], "int32", [4, 4]), [4, 4])
    return Expect(pins={"mask": np.bool_([0, 0, 1, 1])}, operators=["ADD"])


@case()
def ids_reshaped(model, g):
    ids = g.apply("EXPAND_DIMS", [g.input("ids", "int32", [1, 6]), g.constant(-1)], "int32", [1])
    ids = g.apply("SQUEEZE", [ids], "int32", [1], make("SqueezeOptions", squeezeDims=[0]))
    g.output(g.gather(g.constant(floats(200)), ids, "float32", [6, 1]))
    look_up(
        g, g.apply("RESHAPE", [ids], "int32", [1], make("ReshapeOptions", newShape=[3, -1])), [3, 2]
    )
    return Expect(folded=2, pins={"ids": [[5, 4, 3, 2, 1, 0]]}, operators=["ADD"])


@case(
    ("MUL", 1 << 30, 0, "does not fit int32"),
    ("FLOOR_DIV", 0, None, "divides by zero"),
    ("ADD", -5, 1, "not constant"),
)
def skips_ids_through(model, g, operator, operand, activation, reason):
    options = None
    if activation is not None:
        options = make(f"{operator.title()}Options", fusedActivationFunction=activation)
    inputs = [g.constant([4, 8]), g.constant(operand)]
    look_up(g, g.apply(operator, inputs, "int32", [2], options), [2])
    return Expect(folded=0, skipped=(reason,), runs=False)


REFUSED = {
    "name": ({"id": IDS}, "INVALID_ARGUMENT", 'no input "id"; it has "ids"$'),
    "type": ({"ids": PINS["float32"]}, "UNSUPPORTED_TYPE", '"ids": it takes int32, not float32'),
    "shape": ({"ids": [1, 2, 3]}, "INVALID_ARGUMENT", r"takes shape \[2, 3\], not \[3\]"),
    "value": ({"ids": [[0, 1 << 32, 0]] * 2}, "INVALID_ARGUMENT", "4294967296 at position 1"),
    "repeat": ({"ids": IDS, "serving_default_ids:0": IDS}, "INVALID_ARGUMENT", "given twice"),
}


@case(*REFUSED)
def refuses_a_pins(model, g, fault):
    model.signature("serving_default", g, {"ids": keras_embedding(g)})
    pins, *error = REFUSED[fault]
    return Expect(pins=pins, error=error)
