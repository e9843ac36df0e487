"""ONNX models as exporters write them, and each reason to leave a table in one."""

import ml_dtypes
import numpy as np
import onnx
from fold_case import floats, integers, same, scales
from onnx import helper
from onnx_models import Model, type_code
from split_case import ROWS, WIDTH, Expect, cases_of, skipped, some_ids
from tflite_models import pack

case = cases_of("onnx", Model)
FED = ["inputs_embeds"]


def ids_of(g, dtype="int64", name="input_ids"):
    return g.input(name, dtype, ["batch", "length"])


def feeds(**options):
    return {"input_ids": some_ids(2, 5, **options)}


def table_of(g, name="table", **options):
    return g.constant(floats(ROWS, WIDTH), name, **options)


def look_up(g, table=None, ids=None, **attributes):
    return g.apply("Gather", [table or table_of(g), ids or ids_of(g)], **attributes)


def use_in_float16(g, rows):
    g.output(g.apply("Mul", [rows, g.constant(np.float16(floats(WIDTH)))]), "f2")


@case("raw", "list", "node", "input")
def table_stored_as(model, g, form):
    g.use(look_up(g, table_of(g, form=form)))

    def check(raw):
        (fed,) = onnx.load_from_string(raw).graph.input
        wanted = helper.make_tensor_value_info(FED[0], type_code("f4"), ["batch", "length", WIDTH])
        same(fed == wanted, True)

    report = [{"table": "table", "ids": "input_ids", "input": "inputs_embeds"}]
    return Expect(feeds(negative=True), inputs=FED, split=report, check=check)


@case()
def old_model_whose_initializers_are_inputs(model, g):
    model.ir_version, model.opsets = 3, {"": 9}
    ids = g.apply("Unsqueeze", [ids_of(g)], axes=[0])
    rows = look_up(g, table_of(g, form="input"), ids)
    g.output(g.apply("Mul", [rows, g.constant(floats(WIDTH), "weights", "input")]), rank=4)
    return Expect(feeds(), inputs=["inputs_embeds", "weights"])


@case((None, 3), ([], 1), ([2, 5], 3))
def ids_of_shape(model, g, shape, rank):
    g.use(look_up(g, ids=g.input("input_ids", "int32", shape), axis=-2), rank=rank)
    ids = some_ids(2, 5, dtype="int32")
    return Expect({"input_ids": np.asarray(ids[0, 0]) if shape == [] else ids}, inputs=FED)


@case()
def ids_with_another_user_stay(model, g):
    g.output(look_up(g))
    g.use(g.input("mask", "float32", [2]), rank=1)
    g.output(g.apply("Shape", ["input_ids"]), "int64", 1)
    return Expect({**feeds(), "mask": floats(2)}, inputs=["input_ids", "mask", "inputs_embeds"])


@case("float16", "float64", "int32", "uint8")
def model_that_works_in(model, g, dtype):
    table = g.constant((floats(ROWS, WIDTH) * 30).astype(dtype), form="list")
    g.output(look_up(g, table), dtype)
    return Expect(feeds(), tables=(dtype,), inputs=FED)


@case(*[(dtype, side) for dtype in ("float16", "bfloat16", "int8") for side in ("before", "after")])
def cast_goes_with_the_table(model, g, dtype, side):
    table = g.constant((floats(ROWS, WIDTH) * 30).astype(getattr(ml_dtypes, dtype, dtype)))
    before = side == "before"
    g.use(look_up(g, g.cast(table, "f4")) if before else g.cast(look_up(g, table), "f4"))
    return Expect(feeds(), tables=(dtype,), operators=["Identity", "Neg"], opens_alike=False)


@case("before", "after")
def cast_that_rounds_stays(model, g, side):
    before = side == "before"
    use_in_float16(g, look_up(g, g.cast(table_of(g), "f2")) if before else g.cast(look_up(g), "f2"))
    return Expect(feeds())


@case()
def nodes_out_of_order(model, g):
    g.use(look_up(g, g.cast(g.constant(np.float16(floats(ROWS, WIDTH))), "f4")))
    g.root.node.reverse()
    return Expect(feeds(), tables=("float16",), operators=["Neg", "Identity"])


# ---- Quantised tables ----


def quantised(dtype, *shape):
    dtype = getattr(ml_dtypes, dtype, dtype)
    if "float" in str(dtype):
        return floats(*shape).astype(dtype)
    limits = ml_dtypes.iinfo(dtype)
    return integers("int32", *shape, low=limits.min, high=limits.max + 1).astype(dtype)


def dequantize(g, value, dtype, shape, scale_type="f4", form="raw", **attributes):
    operands = [value, g.constant(scales(*shape).astype(scale_type), form=form)]
    if "float" not in dtype:
        operands.append(g.constant(quantised(dtype, *shape), form=form))
    return g.apply("DequantizeLinear", operands, **attributes)


@case(
    ("uint8", [], {}),
    ("int8", [1], {"form": "list"}),
    ("int16", [], {"form": "node"}),
    ("int4", [], {}),
    ("float8_e4m3fn", [ROWS], {"axis": 0}),
    ("int8", [ROWS], {"axis": 0}),
    ("uint4", [ROWS], {"axis": -2}),
    ("uint8", [WIDTH], {}),
    ("int8", [ROWS, 3], {"block_size": 16}),
    ("int4", [ROWS, 3], {"block_size": 16}),
    ("uint4", [ROWS, 2], {"block_size": 32, "form": "list"}),
    ("int4", [4, WIDTH], {"block_size": 16, "axis": 0}),
)
def dequantize_before_the_gather(model, g, dtype, shape, options):
    table = g.constant(quantised(dtype, ROWS, WIDTH), form=options.get("form", "raw"))
    g.use(look_up(g, dequantize(g, table, dtype, shape, **options)))
    return Expect(feeds(), tables=(dtype,), operators=["Identity", "Neg"], inputs=FED)


@case(([], {}), ([ROWS, 3], {"block_size": 16}), ([ROWS, 4], {"block_size": 12, "form": "list"}))
def dequantize_uint2(model, g, shape, options):
    model.ir_version, model.opsets[""] = 13, 25
    return dequantize_before_the_gather(model, g, "uint2", shape, options)


@case(([], {}), ([WIDTH], {"axis": -1}), ([WIDTH], {"axis": 2}))
def dequantize_after_the_gather(model, g, shape, options):
    rows = look_up(g, g.constant(quantised("uint8", ROWS, WIDTH)))
    g.use(dequantize(g, rows, "uint8", shape, **options))
    return Expect(feeds(), tables=("uint8",), operators=["Identity", "Neg"], inputs=FED)


@case("before", "after")
def dequantize_to_float16(model, g, side):
    table = g.constant(quantised("int8", ROWS, WIDTH))
    rows = dequantize(g, table if side == "before" else look_up(g, table), "int8", [], "f2")
    use_in_float16(g, look_up(g, rows) if side == "before" else rows)
    return Expect(feeds(), tables=("int8",))


@case()
def scales_by_position_stay_in_the_model(model, g):
    rows = look_up(g, g.constant(quantised("int8", ROWS, WIDTH)))
    g.use(dequantize(g, rows, "int8", [5], axis=1))
    return Expect(
        feeds(),
        tables=("int8",),
        operators=["Identity", "DequantizeLinear", "Neg"],
        opens_alike=False,
    )


@case()
def scale_that_others_use_stays(model, g):
    scale = g.constant(np.float32(0.37))
    table = g.apply("DequantizeLinear", [g.constant(quantised("int8", ROWS, WIDTH)), scale])
    g.output(g.apply("Mul", [look_up(g, table), scale]))
    return Expect(feeds(), tables=("int8",))


def block_gather(g, table, steps, zeros, ids=None, **attributes):
    operands = [g.constant(table), ids or ids_of(g), g.constant(steps)]
    operands += [] if zeros is None else [g.constant(zeros)]
    return g.apply("GatherBlockQuantized", operands, domain="com.microsoft", **attributes)


@case(
    *[(dtype, size, zeros) for dtype in ("int4", "uint4") for size in (16, 32) for zeros in (0, 1)]
)
def gather_block_quantized(model, g, dtype, size, zeros):
    shape = [ROWS, -(-WIDTH // size)]
    table, points = quantised(dtype, ROWS, WIDTH), quantised(dtype, *shape) if zeros else None
    g.use(block_gather(g, table, scales(*shape), points, block_size=size))
    return Expect(feeds(negative=True), tables=(dtype,), operators=["Identity", "Neg"], inputs=FED)


@case(*[(bits, size, zeros) for bits in (2, 4, 8) for size in (16, 32, 64) for zeros in (0, 1)])
def gather_block_quantized_in_bytes(model, g, bits, size, zeros):
    blocks = -(-WIDTH // size)
    table = quantised("uint8", ROWS, WIDTH * bits // 8)
    lines = [pack(line, bits) for line in integers("uint8", ROWS, blocks, high=1 << bits)]
    points = np.array([list(line) for line in lines], np.uint8) if zeros else None
    g.use(block_gather(g, table, scales(ROWS, blocks), points, block_size=size, bits=bits))
    return Expect(feeds(), tables=(f"uint{bits}",), inputs=FED)


@case(
    ([ROWS, ROWS], 1, 0, [ROWS, 1]),
    ([ROWS, ROWS], 0, 0, [1, ROWS]),
    ([ROWS, 4, 8], -1, 0, [ROWS, 4, 1]),
    ([ROWS, 4, ROWS], 2, 0, [ROWS, 1, 1]),
    ([ROWS, WIDTH], 1, 0, [1, 1]),
    ([ROWS, WIDTH], 1, 16, [ROWS, 3]),
)
def gather_block_quantized_in_float8(model, g, shape, axis, size, counts):
    table = quantised("float8_e4m3fn", *shape)
    rows = block_gather(g, table, scales(*counts), None, block_size=size, quantize_axis=axis)
    g.use(rows, rank=len(shape) + 1)
    return Expect(feeds(), tables=("float8_e4m3fn",))


@case()
def skips_blocks_that_all_rows_share(model, g):
    table = quantised("float8_e4m3fn", ROWS, WIDTH)
    g.use(block_gather(g, table, scales(1, 3), None, block_size=16))
    return skipped(feeds(), "do not fit its shape")


@case("output", "cast", "kernel", "kernel after a cast")
def gather_block_quantized_to_float16_for(model, g, user):
    steps = np.float16(scales(ROWS, 3))
    ids = g.cast(ids_of(g), "int32") if user == "kernel after a cast" else None
    rows = block_gather(g, quantised("int4", ROWS, WIDTH), steps, None, ids, block_size=16)
    if user == "output":
        model.opsets.pop("")
        g.output(rows, "f2")
    elif user == "cast":
        g.use(g.cast(rows, "f4"))
    else:
        use_in_float16(g, rows)
    return Expect(feeds(), tables=("int4",))


# ---- The way of the ids ----


@case(("int32", "int64"), ("int64", "int32"), ("float32", "int64"), ("uint8", "int32"))
def ids_cast(model, g, given, taken):
    g.use(look_up(g, ids=g.apply("Identity", [g.cast(ids_of(g, given), taken)])))
    return Expect(feeds(dtype=given), inputs=FED, operators=["Identity", "Neg"])


@case(
    ("Reshape", [-1], 2),
    ("Reshape", [0, 1, -1], 4),
    ("Unsqueeze", [0], 4),
    ("Unsqueeze", [-1, 1], 5),
    ("Flatten", None, 3),
)
def ids_through(model, g, operator, operand, rank):
    operands = [ids_of(g), *([g.constant(operand, form="node")] if operand else [])]
    g.use(look_up(g, ids=g.apply(operator, operands)), rank=rank)
    return Expect(feeds(), inputs=FED)


@case(
    *[
        (shape, opset)
        for shape in ([0, 3], [0], [0, 2, 3], [2, 3, 0], [2, 3, 4])
        for opset in (11, 21)
    ]
)
def ids_flattened_from(model, g, shape, opset):
    model.opsets[""] = opset
    ids = g.input("input_ids", "int64", [None] * len(shape))
    g.use(look_up(g, ids=g.apply("Flatten", [ids])))
    return Expect({"input_ids": some_ids(*shape)}, inputs=FED)


@case((11, [-1]), (21, [-1]), (21, None))
def ids_squeezed(model, g, opset, axes):
    model.opsets[""] = opset
    ids = g.input("input_ids", "int64", ["batch", "length", 1])
    if opset < 13:
        ids = g.apply("Squeeze", [ids], axes=axes)
    else:
        ids = g.apply("Squeeze", [ids, *([g.constant(axes)] if axes else [])])
    g.use(look_up(g, ids=ids))
    return Expect({"input_ids": some_ids(2, 5, 1)}, inputs=FED)


@case()
def ids_reshaped_as_gpt2_does(model, g):
    length = g.apply("Gather", [g.apply("Shape", [ids_of(g)]), g.constant([0])])
    shape = g.apply("Concat", [g.constant([-1]), length], axis=0)
    g.use(look_up(g, ids=g.apply("Reshape", ["input_ids", shape], allowzero=1)))
    return Expect(feeds(), inputs=["input_ids", "inputs_embeds"])


def wrapped(g, how, rows=ROWS):
    ids = g.cast(ids_of(g, "float32"), "int32")
    negative = g.apply("Less", [ids, g.constant(np.int32(0))])
    moved = g.apply("Add", [ids, g.constant(np.int32([rows]))])
    if how == "select":
        return g.apply("Where", [negative, moved, ids])
    chosen = g.apply("Mul", [g.cast(negative, "int32"), moved])
    other = g.apply("Mul", [g.cast(g.apply("Not", [negative]), "int32"), ids])
    return g.apply("Add", [chosen, other])


@case("select", "products")
def ids_wrapped_by_keras_with(model, g, how):
    g.use(look_up(g, ids=wrapped(g, how)))
    return Expect(feeds(dtype="float32", negative=True), inputs=FED, operators=["Identity", "Neg"])


# ---- Several gathers, and graphs inside others ----


@case()
def one_table_for_an_encoder_and_a_decoder(model, g):
    table, ids = table_of(g), ids_of(g)
    g.use(look_up(g, table, ids))
    g.use(
        look_up(
            g, g.apply("Identity", [table]), g.input("decoder_input_ids", "int64", [1, "steps"])
        )
    )
    g.output(look_up(g, table, ids))
    given = {**feeds(), "decoder_input_ids": some_ids(1, 3)}
    return Expect(given, inputs=["inputs_embeds", "decoder_inputs_embeds"])


@case()
def two_tables_for_the_same_ids_and_names_that_clash(model, g):
    ids = ids_of(g)
    g.use(look_up(g, table_of(g, "__proto__"), ids, name="inputs_embeds"))
    g.use(look_up(g, table_of(g, 'per "layer"\n'), ids))
    return Expect(feeds(), tables=("float32",) * 2, inputs=["inputs_embeds_2", "inputs_embeds_3"])


def branches(model, g, fill):
    made = [model.graph(), model.graph()]
    for branch in made:
        branch.use(fill(branch))
    which = g.input("which", "bool", [])
    g.output(g.apply("If", [which], then_branch=made[0].root, else_branch=made[1].root))
    return {**feeds(), "which": np.array(False)}


@case()
def gathers_in_both_branches(model, g):
    table, ids = table_of(g), ids_of(g)
    given = branches(model, g, lambda branch: look_up(branch, table, ids))
    return Expect(given, inputs=["inputs_embeds", "which"])


@case()
def tables_of_one_name_in_both_branches(model, g):
    ids = ids_of(g)
    given = branches(model, g, lambda branch: look_up(branch, table_of(branch), ids))
    return Expect(given, tables=("float32",) * 2)


@case()
def rows_and_ids_that_a_branch_uses(model, g):
    rows = look_up(g)

    def fill(branch):
        ids = branch.apply("Unsqueeze", [branch.cast("input_ids", "f4"), branch.constant([2])])
        return branch.apply("Add", [rows, ids])

    return Expect(branches(model, g, fill), inputs=["input_ids", "which", "inputs_embeds"])


@case()
def skips_a_table_that_a_branch_uses(model, g):
    rows = look_up(g)
    given = branches(model, g, lambda b: b.apply("MatMul", [rows, b.apply("Transpose", ["table"])]))
    return skipped(given, "uses it too")


@case()
def skips_the_tables_of_a_fused_operator(model, g):
    norm = [g.constant(floats(WIDTH)) for _ in range(2)]
    operands = [ids_of(g, "int32"), "", table_of(g), table_of(g, "positions"), "", *norm]
    g.use(g.apply("EmbedLayerNormalization", operands, domain="com.microsoft"))
    g.root.node[0].output.append("mask")
    reason = "inside EmbedLayerNormalization"
    return skipped(feeds(dtype="int32"), reason, reason, options={"minBytes": 0})


@case("passed", "named", "its own")
def skips_a_table_that_a_function_reads(model, g, how):
    model.opsets["local"] = 1
    inner, outer = model.graph(), model.graph()
    look_up(
        inner,
        table_of(inner, form="node") if how == "its own" else inner.cast("t", "f4"),
        "i",
        name="y",
    )
    rows = outer.apply("Inner", ["i", "t"], domain="local")
    outer.apply("MatMul", [rows, "weights"], "y")
    model.function("Inner", inner, ["i", "t"])
    model.function("Outer", outer, ["weights", "t", "i"])
    operands = [g.constant(floats(WIDTH, WIDTH)), table_of(g, "given"), ids_of(g)]
    g.use(g.apply("Outer", operands, domain="local"))
    options = {"tables": ["given"]} if how == "named" else {"minBytes": 400}
    return skipped(feeds(), "a local function" if how == "its own" else "Outer", options=options)


@case()
def skips_a_table_that_a_loop_carries(model, g):
    body = model.graph()
    body.input("step", "int64", [])
    body.output(body.apply("Identity", [body.input("more", "bool", [])]), "bool", 0)
    body.output(body.apply("Identity", [body.input("t", "f4", [ROWS, WIDTH])]), rank=2)
    body.output(look_up(body, "t", ids_of(g)))
    operands = [g.constant(2), g.constant(True), table_of(g)]
    g.root.node.append(helper.make_node("Loop", operands, ["last", "rows"], body=body.root))
    g.use("rows", rank=4)
    return skipped(feeds(), "inside Loop")


@case(33, 34)
def graphs_nested(model, g, depth):
    # Python's protobuf will not nest so deep, so the fields are put together by hand.
    def field(number, contents):
        length, head = len(contents), [number << 3 | 2]
        while length > 127:
            head.append(length & 127 | 128)
            length >>= 7
        return bytes([*head, length]) + contents

    inner, outer = model.graph(), model.graph()
    inner.use(look_up(inner, table_of(outer), ids_of(outer)))
    graph = inner.root.SerializeToString()
    for _ in range(depth):
        graph = field(1, field(4, b"If") + field(5, field(6, graph)))
    raw = b"\x08\x0a" + field(7, graph + outer.root.SerializeToString())
    error = ("BAD_FILE", "nest past the limit of 33") if depth > 33 else None
    return Expect(feeds(), raw=raw, error=error, runs=False)


# ---- What is kept, chosen and left ----


@case()
def everything_else_stays(model, g):
    g.output(g.apply("MatMul", [look_up(g, name="rows"), g.constant(floats(WIDTH, 4))]))
    proto = onnx.shape_inference.infer_shapes(model.proto())
    proto.doc_string, proto.graph.node[1].doc_string = "a model", "a node"
    helper.set_model_props(proto, {"licence": "kept"})
    for message in proto, proto.graph, proto.graph.node[1], proto.graph.initializer[1]:
        message.MergeFromString(b"\xc2\x3e\x03new")  # field 1000

    def check(raw):
        split, wanted = onnx.load_from_string(raw), onnx.ModelProto()
        wanted.CopyFrom(proto)
        for graph in split.graph, wanted.graph:
            del graph.node[0], graph.input[0]
        del wanted.graph.initializer[0]
        same(split.SerializeToString(), wanted.SerializeToString())

    return Expect(feeds(), raw=proto.SerializeToString(), check=check)


@case(
    ({}, (), ()),
    ({"minBytes": ROWS * WIDTH * 4}, ("float32",), ()),
    ({"minBytes": 0}, ("float32", "float16"), ()),
    ({"tables": ["small"]}, ("float16",), ()),
    ({"tables": ["small"], "minBytes": 9000}, ("float16",), ("not among",)),
    ({"tables": [], "minBytes": 9000}, (), ("not among",)),
)
def tables_chosen_by(model, g, options, tables, reasons):
    g.use(look_up(g))
    g.output(look_up(g, g.constant(np.float16(floats(ROWS, 2)), "small"), "input_ids"), "f2")
    return Expect(feeds(), options=options, tables=tables, skipped=reasons)


@case()
def refuses_a_name_that_no_gather_reads(model, g):
    g.use(look_up(g))
    error = ("INVALID_ARGUMENT", 'no gather reads a table named "tabel"; the model has "table"')
    return Expect(feeds(), options={"tables": ["tabel"], "minBytes": 0}, error=error)


@case("tied", "output", "dequantised")
def skips_a_table_that_is(model, g, use):
    table = table_of(g)
    if use == "dequantised":
        table = dequantize(g, g.constant(quantised("int8", ROWS, WIDTH)), "int8", [])
    rows = look_up(g, table)
    g.output(g.apply("MatMul", [rows, g.apply("Transpose", [table])]) if use != "output" else rows)
    if use == "output":
        g.output(table, rank=2)
    return skipped(feeds(), "uses it too, as a tied output layer does")


@case("shifted", "clipped", "hashed", "wrapped wrongly", "narrowed", "broadcast", "constant too")
def skips_ids_that_are(model, g, how):
    table, given = g.constant(floats(300 if how == "narrowed" else ROWS, WIDTH)), feeds()
    ids = ids_of(g) if how != "wrapped wrongly" else None
    if how == "constant too":
        g.use(look_up(g, table, ids))
    made = {
        "shifted": lambda: g.apply("Sub", [ids, g.constant(1)]),
        "clipped": lambda: g.apply("Min", [ids, g.constant(ROWS - 1)]),
        "hashed": lambda: g.apply("Mod", [ids, g.constant(ROWS)]),
        "wrapped wrongly": lambda: wrapped(g, "select", ROWS - 1),
        "narrowed": lambda: g.cast(g.cast(ids, "int8"), "int64"),
        "broadcast": lambda: g.apply("Add", [ids, g.constant([[[0]]])]),
        "constant too": lambda: g.constant([[1]]),
    }[how]()
    g.use(look_up(g, table, made), rank=None)
    return skipped(given, "not an input of the model", runs=False)


@case(("Gather", {"axis": 1}, "along axis 1"), ("GatherND", {}, "read by GatherND"))
def skips_a_table_read_by(model, g, operator, attributes, reason):
    g.use(g.apply(operator, [table_of(g), ids_of(g)], **attributes), rank=None)
    return skipped(feeds(), reason, runs=False)


@case()
def skips_a_table_that_is_decoded_in_two_ways(model, g):
    table, ids = g.constant(quantised("int8", ROWS, WIDTH)), ids_of(g)
    for _ in range(2):
        g.use(dequantize(g, look_up(g, table, ids), "int8", []))
    return skipped(feeds(), "decode it in different ways")


@case()
def refuses_a_model_that_trains(model, g):
    g.use(look_up(g))
    proto = model.proto()
    proto.training_info.add()
    error = ("UNSUPPORTED_TYPE", "cannot be kept whole: its training_info")
    return Expect(feeds(), raw=proto.SerializeToString(), error=error)


@case("table", "weights")
def bytes_alone_with_external(model, g, name):
    g.output(g.apply("Mul", [look_up(g), g.constant(floats(WIDTH), "weights")]))
    (tensor,) = [tensor for tensor in g.root.initializer if tensor.name == name]
    onnx.external_data_helper.set_external_data(tensor, "model.data", 64)
    tensor.ClearField("raw_data")

    def check(raw):
        same(list(onnx.load_from_string(raw).graph.initializer) == [tensor], True)

    error = ("BAD_FILE", '"table" is in external data.*command') if name == "table" else None
    return Expect(feeds(), error=error, runs=False, check=check)
