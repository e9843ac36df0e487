"""Tables that are quantised in blocks, and quantisation that must not be guessed at."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from fold_case import Expect, case, integers, scales
from fold_file import Packed, finish
from tflite_models import blockwise, quant

IDS = [3, 0, 29, 17]


def in_blocks(g, dtype, shape, block, zero_points=None, scale_type="float16"):
    counts = [-(-length // step) for length, step in zip(shape, block, strict=True)]
    zeros = g.constant(integers(zero_points, *counts, high=3)) if zero_points else -1
    steps = g.constant(scales(*counts).astype(scale_type))
    # LiteRT goes by the shape, and ignores the size beside it.
    form = blockwise(steps, 16, blockShape=block, zeroPoints=zeros)
    values = integers("uint8", *shape, high=256)
    return g.constant(values, dtype, name="table", quantization=form)


def look_up(g, table):
    shape = [len(IDS), *g.root.tensors[table].shape[1:]]
    g.output(g.apply("EMBEDDING_LOOKUP", [g.constant(IDS), table], "float32", shape))


READABLE = [
    ("int4", [32, 32], [16, 1]),
    ("int4", [30, 32], [16, 1], "int8"),
    ("int4", [32, 32], [1, 8], "int32", "float32"),
    ("int4", [32, 30], [1, 16]),
    ("int4", [32, 32], [1, 1]),
    ("int4", [32, 32], [32, 32], "int8"),
    ("int2", [32, 32], [1, 16]),
    ("uint4", [32, 32], [1, 16], "int8"),
    ("uint8", [32, 32], [1, 64], "int32"),
    ("int8", [32, 4, 8], [1, 2, 1]),
    ("int8", [32, 4, 8], [1, 4, 8], "int8"),
    ("int8", [32, 4, 8], [32, 4, 1]),
]


@case(*READABLE)
def block_shape_in_a_lookup(model, g, *form):
    look_up(g, in_blocks(g, *form))
    return Expect(reads_rows=True)


@case(*READABLE[:3], READABLE[5])
def block_shape_in_a_dequantize(model, g, *form):
    table = g.apply("DEQUANTIZE", [in_blocks(g, *form)], "float32", form[1])
    g.add_to_input(g.gather(table, g.constant(IDS), "float32", [len(IDS), form[1][1]]))
    return Expect(operators=["ADD"])


def unreadable(reason, **more):
    return Expect(folded=0, skipped=(f"table is not supported: {reason}",), **more)


@case(([4, 16],), ([4, 32],))
def block_shape_that_is_refused(model, g, block):
    look_up(g, in_blocks(g, "int4", [32, 32], block))
    return unreadable("its block_shape")


@case()
def block_size_ignores_zero_points(model, g):
    table = in_blocks(g, "int4", [32, 32], [1, 16], "int8")
    g.root.tensors[table].quantization.details.blockShape = None
    look_up(g, table)


@case()
def block_size_takes_only_float16_scales(model, g):
    table = in_blocks(g, "int4", [32, 32], [1, 16], None, "float32")
    g.root.tensors[table].quantization.details.blockShape = None
    look_up(g, table)
    return Expect(folded=0, skipped=("reads scales as float16",), runs=False)


@case("parameters", "details")
def newer_field_is_refused_in(model, g, part):
    table = in_blocks(g, "int4", [32, 32], [1, 16])
    look_up(g, table)
    builder = flatbuffers.Builder()
    form = g.root.tensors[table].quantization
    builder.StartObject(5)
    builder.PrependInt32Slot(0, form.details.scales, -1)
    builder.PrependInt32Slot(1, -1, 0)
    builder.PrependInt32Slot(2, 16, 0)
    builder.PrependInt32Slot(4, int(part == "details"), 0)
    details = builder.EndObject()
    builder.StartObject(8)
    builder.PrependUint8Slot(4, schema.QuantizationDetails.BlockwiseQuantization, 0)
    builder.PrependUOffsetTRelativeSlot(5, details, 0)
    builder.PrependInt32Slot(7, int(part == "parameters"), 0)
    g.root.tensors[table].quantization = Packed(builder.EndObject())
    return unreadable("an unknown quantisation", raw=finish(model, builder))


@case()
def zero_point_past_int32_is_refused(model, g):
    stored = g.constant(integers("int8", 32, 8), name="table", quantization=quant(0.5, 1 << 32))
    look_up(g, stored)
    return unreadable(".*zero point", runs=False)


@case()
def zero_points_past_int32_are_refused_along_an_axis(model, g):
    zeros = np.arange(32, dtype=np.int64) << 31
    look_up(g, g.constant(integers("int8", 32, 8), quantization=quant(scales(32), zeros)))
    return unreadable(".*zero point", runs=False)
