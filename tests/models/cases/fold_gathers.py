"""Each gather, type and form of quantisation, and each reason to leave a gather alone."""

import numpy as np
from fold_case import Expect, case, floats, integers, same, scales
from tflite_models import blockwise, make, pack, quant

IDS = [3, 0, 39, 3]
PACKED = {"int4": (-8, 8), "int2": (-2, 2)}


def holds(values):
    return lambda folded: same(folded.data("rows"), values.tobytes())


@case("float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool")
def gather_of(model, g, dtype):
    table = integers(dtype, 40, 64, high=2 if dtype == "bool" else 100)
    g.output(g.gather(g.constant(table), g.constant(IDS), dtype, [4, 64]))
    return Expect(operators=[], saves=table.nbytes // 2)


@case(
    ("float64", "float64"),
    ("complex64", "complex64"),
    ("uint64", "uint64"),
    ("uint32", "uint32"),
    ("bfloat16", "uint16"),
    ("float8_e4m3fn", "uint8"),
)
def gather_as_numpy_does_of(model, g, dtype, held_as):
    table = integers(held_as, 40, 3)
    g.output(g.gather(g.constant(table, dtype), g.constant(IDS), dtype, [4, 3], name="rows"))
    return Expect(runs=False, check=holds(table[IDS]))


@case("int16", "int64")
def gather_at_indices_of(model, g, dtype):
    ids = g.constant(np.array(IDS, dtype))
    g.add_to_input(g.gather(g.constant(floats(40, 3)), ids, "float32", [4, 3]))


@case(
    (0, 0, [], [5, 6]),
    (1, 0, [2, 3], [4, 2, 3, 6]),
    (-1, 0, [2], [4, 5, 2]),
    (1, 1, [4, 2], [4, 2, 6]),
    (2, -1, [4, 2], [4, 5, 2]),
    (2, 2, [4, 5, 3], [4, 5, 3]),
)
def gather_with_axis_and_batch_dims(model, g, axis, batch_dims, ids_shape, shape):
    ids = g.constant(integers("int32", *ids_shape, high=4))
    g.add_to_input(g.gather(g.constant(floats(4, 5, 6)), ids, "float32", shape, axis, batch_dims))


@case((1, [3, 5, 6]), (2, [3, 6]), (3, [3]))
def gather_nd_of_depth(model, g, depth, shape):
    inputs = [g.constant(floats(4, 5, 6)), g.constant(integers("int64", 3, depth, high=4))]
    g.add_to_input(g.apply("GATHER_ND", inputs, "float32", shape))


@case()
def stablehlo_gather_clamps(model, g):
    options = make("StablehloGatherOptions", offsetDims=[1, 2], collapsedSliceDims=[0])
    options.startIndexMap, options.indexVectorDim, options.sliceSizes = [1, 0], 1, [1, 2, 3]
    inputs = [g.constant(floats(4, 5, 6)), g.constant([[1, 2], [-3, 0], [9, 9]])]
    g.add_to_input(g.apply("STABLEHLO_GATHER", inputs, "float32", [3, 2, 3], options))


@case()
def lookup_of_floats(model, g):
    inputs = [g.constant(IDS), g.constant(floats(40, 2, 3))]
    g.add_to_input(g.apply("EMBEDDING_LOOKUP", inputs, "float32", [4, 2, 3]))


@case(
    *[
        (dtype, count, result)
        for dtype in ("int8", "uint8", "int4", "int2")
        for count in (1, 40)
        for result in ("float32", "float16")
    ]
)
def lookup_that_dequantises(model, g, dtype, count, result):
    low, high = PACKED.get(dtype, (0, 256))
    values = integers("uint8", 40, 64, low=low, high=high)
    # LiteRT ignores all zero points but the first. The scales span float16's range, and more.
    steps = scales(count)
    steps[:4] *= np.float32([1e-5, 1, 1, 1e4])[:count]
    table = g.constant(values, dtype, quantization=quant(steps, np.arange(count)))
    g.output(g.apply("EMBEDDING_LOOKUP", [g.constant(IDS), table], result, [4, 64]))


@case("int4", "int2")
def lookup_in_blocks_of(model, g, dtype):
    low, high = PACKED[dtype]
    steps = g.constant(scales(400, 2).astype(np.float16), name="scales")
    values = integers("int8", 400, 64, low=low, high=high)
    table = g.constant(values, dtype, quantization=blockwise(steps, 32))
    g.add_to_input(g.apply("EMBEDDING_LOOKUP", [g.constant(IDS), table], "float32", [4, 64]))
    return Expect(saves=4000, check=lambda folded: same(folded.data("scales"), b""))


@case()
def gather_of_int4(model, g):
    values = integers("int8", 40, 6, low=-8, high=8)
    table = g.constant(values, "int4", quantization=quant(0.5))
    rows = g.gather(table, g.constant(IDS), "int4", [4, 6], name="rows", quantization=quant(0.5))
    g.output(g.apply("DEQUANTIZE", [rows], "float32", [4, 6]))
    return Expect(check=lambda folded: same(folded.data("rows"), pack(values[IDS], 4)))


@case()
def result_keeps_quantisation_and_range(model, g):
    ranged = quant(0.25, 3, min=[-0.75], max=[63.0])
    table = g.constant(integers("uint8", 40, 8), quantization=ranged)
    first = g.gather(table, g.constant(IDS), "uint8", [4, 8], quantization=quant(0.25, 3))
    g.output(g.gather(first, g.constant([1]), "uint8", [1, 8], name="rows"))

    def check(folded):
        q = folded.tensor("rows").quantization
        same([q.scale, q.zeroPoint, q.min, q.max], [[0.25], [3], [-0.75], [63]])

    return Expect(folded=2, check=check)


@case()
def result_keeps_the_scales_that_it_declares(model, g):
    table = g.constant(integers("int8", 400, 8), quantization=quant(scales(400)))
    rows = g.gather(table, g.constant(IDS), "int8", [4, 8], quantization=quant(scales(4)))
    g.add_to_input(g.apply("DEQUANTIZE", [rows], "float32", [4, 8]))
    return Expect(operators=["DEQUANTIZE", "ADD"], saves=400 * (8 + 12) - 1200)


@case(("int8", 0, []), ("uint8", 7, ["DEQUANTIZE"]), ("int8", 7, None))
def rows_dequantised_for_an_output(model, g, dtype, zero_point, operators):
    form = quant(0.0137, zero_point)
    table = g.constant(integers(dtype, 40, 8), quantization=form)
    rows = g.gather(table, g.constant(IDS), dtype, [4, 8], quantization=form)
    g.output(g.apply("DEQUANTIZE", [rows], "float32", [4, 8]))
    if operators is None:
        return Expect(folded=0, skipped=("round these rows differently",))
    return Expect(operators=operators)


@case((0, [4], 0), (0, [1, 4], 1), (1, [2, 2], 2))
def result_takes_its_tables_scales(model, g, axis, ids_shape, lands_on):
    steps, zeros = scales(40), integers("int64", 40)
    table = g.constant(integers("int8", 40, 40), quantization=quant(steps, zeros, axis))
    ids = g.constant(np.int32(IDS).reshape(ids_shape))
    declared = quant(steps, zeros, axis)
    g.output(g.gather(table, ids, "int8", [*ids_shape, 40], name="rows", quantization=declared))

    def check(folded):
        q = folded.tensor("rows").quantization
        kept = slice(None) if axis else IDS
        same([q.scale, q.zeroPoint, q.quantizedDimension], [steps[kept], zeros[kept], lands_on])

    return Expect(runs=False, check=check)


# ---- Through DEQUANTIZE ----


def dequantised(g, kind):
    values = floats(400, 16).astype(np.float16) if kind == "float16" else integers("int8", 400, 16)
    forms = {
        "symmetric": quant(0.0137),
        "asymmetric": quant(0.0137, 7),
        "rows": quant(scales(400), integers("int64", 400)),
        "columns": quant(scales(16), integers("int64", 16), axis=1),
    }
    stored = g.constant(values, quantization=forms.get(kind))
    return g.apply("DEQUANTIZE", [stored], "float32", [400, 16])


@case(
    *[(kind, [1, 4], True) for kind in ("float16", "symmetric", "asymmetric", "rows", "columns")],
    ("rows", [4], True),
    ("rows", [2, 2], False),
    ("rows", [1], False),
)
def rows_stay_as_small_as_stored(model, g, kind, ids_shape, small):
    ids = g.constant(integers("int32", *ids_shape))
    g.add_to_input(g.gather(dequantised(g, kind), ids, "float32", [*ids_shape, 16]))
    return Expect(operators=["DEQUANTIZE", "ADD"] if small else ["ADD"], saves=4000)


@case()
def every_float16_is_decoded_for_an_output(model, g):
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(2, -1)
    table = g.apply("DEQUANTIZE", [g.constant(values)], "float32", values.shape)
    g.output(g.gather(table, g.constant([1, 0]), "float32", values.shape))
    return Expect(operators=[], allow_growth=True)


@case()
def chain_through_dequantize(model, g):
    first = g.gather(dequantised(g, "float16"), g.constant(IDS), "float32", [4, 16])
    g.add_to_input(g.gather(first, g.constant([5, 1]), "float32", [4, 2], axis=1))
    return Expect(folded=2, operators=["DEQUANTIZE", "ADD"], saves=10000)


@case()
def gather_nd_through_dequantize(model, g):
    inputs = [dequantised(g, "rows"), g.constant([[1, 2], [399, 15]])]
    g.add_to_input(g.apply("GATHER_ND", inputs, "float32", [2]))
    return Expect(operators=["ADD"])


@case()
def table_reshaped_after_dequantize(model, g):
    inputs = [dequantised(g, "float16"), g.constant([-1, 8])]
    table = g.apply("RESHAPE", inputs, "float32", [800, 8])
    g.add_to_input(g.gather(table, g.constant([799, 2]), "float32", [2, 8]))
    return Expect(operators=["ADD"], saves=10000)


@case()
def dequantize_with_another_user_stays(model, g):
    table = dequantised(g, "float16")
    g.add_to_input(g.gather(table, g.constant(IDS), "float32", [4, 16]))
    g.add_to_input(table, "y")
    return Expect(operators=["DEQUANTIZE", "DEQUANTIZE", "ADD", "ADD"])


# ---- Left alone ----


def skipped(reason, **more):
    return Expect(folded=0, skipped=(reason,), **{"runs": False, **more})


@case(40, -1)
def skips_the_index(model, g, index):
    g.output(g.gather(g.constant(floats(40, 3)), g.constant([0, index]), "float32", [2, 3]))
    return skipped(f"index {index} at position 1 is out of bounds")


@case()
def skips_an_input_even_with_data(model, g):
    ids = g.constant(IDS, name="ids")
    g.root.inputs.append(ids)
    g.output(g.gather(g.constant(floats(40, 3)), ids, "float32", [4, 3]))
    return skipped('index tensor is not constant: it depends on "ids"')


@case("sparse", "variable", "string", "another file", "unknown shape", "complex128", "needs")
def skips_a_table(model, g, reason):
    table = g.constant(floats(40, 3))
    changes = {
        "sparse": ("sparsity", make("SparsityParameters")),
        "variable": ("isVariable", True),
        "string": ("type", 5),
        "another file": ("externalBuffer", 1 << 31),
        "unknown shape": ("shape", []),
        "complex128": ("type", 11),
        "needs": ("shape", [41, 3]),
    }
    setattr(g.root.tensors[table], *changes[reason])
    g.output(g.gather(table, g.constant(IDS), "float32", [4, 3]))
    return skipped(f"table is not supported: .*{reason}")


@case()
def skips_rows_that_end_inside_a_byte(model, g):
    table = g.constant(integers("int8", 40, 3, high=8), "int4")
    g.output(g.gather(table, g.constant(IDS), "int4", [4, 3]))
    return skipped("end inside a byte")


@case()
def skips_what_dequantize_would_round_differently(model, g):
    g.add_to_input(
        g.gather(dequantised(g, "asymmetric"), g.constant([[1]]), "float32", [400, 1, 1], axis=1)
    )
    inputs = [dequantised(g, "asymmetric"), g.constant([[1, 2]])]
    g.add_to_input(g.apply("GATHER_ND", inputs, "float32", [1]), "y")
    return Expect(folded=1, skipped=("round these rows differently",))


@case()
def skips_a_lookup_that_litert_refuses(model, g):
    table = g.constant(integers("int8", 40, 4), quantization=quant(0.5, 3))
    g.output(g.apply("EMBEDDING_LOOKUP", [g.constant(IDS), table], "float32", [4, 4]))
    return skipped("no zero point, and the table has 3")


@case(False, True)
def growth_allowed(model, g, allowed):
    table = g.constant(integers("int8", 2, 4), quantization=quant(0.25))
    ids = g.constant(integers("int32", 1000, high=2))
    g.output(g.gather(table, ids, "int8", [1000, 4], quantization=quant(0.25)))
    return Expect(allow_growth=True) if allowed else skipped("would grow.* 4000 bytes", runs=True)


@case(False, True)
def halves_of_a_table_that_stays(model, g, stays):
    table = g.constant(floats(100, 20))
    for half in np.arange(100, dtype=np.int32).reshape(2, 50):
        g.output(g.gather(table, g.constant(half), "float32", [50, 20]))
    if not stays:
        return Expect(folded=2)
    g.add_to_input(table)
    return Expect(folded=0, skipped=("would grow",) * 2)
