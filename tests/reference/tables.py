"""Prints, as JSON, tables of every dtype and what NumPy, gguf and ml_dtypes make of them.

Usage: tables.py decoded | nearest | quantized | limits
"""

import base64
import json
import sys

import gguf
import ml_dtypes
import numpy as np

rng = np.random.default_rng(7)
np.seterr(all="ignore")
GGUF = [
    "q4_0",
    "q4_1",
    "q5_0",
    "q5_1",
    "q8_0",
    "q2_k",
    "q3_k",
    "q4_k",
    "q5_k",
    "q6_k",
    "iq3_s",
    "iq4_nl",
    "iq4_xs",
    "mxfp4",
]


def tensor(data, dtype=None, shape=None, **quant):
    fields = {
        "dtype": dtype or str(data.dtype),
        "shape": list(data.shape if shape is None else shape),
        "base64": base64.b64encode(np.ascontiguousarray(data).tobytes()).decode(),
    }
    lists = {k: v.ravel().tolist() if isinstance(v, np.ndarray) else v for k, v in quant.items()}
    return fields | ({"quant": lists} if quant else {})


def floats(*shape):
    return rng.standard_normal(shape).astype("float32")


def pack(codes, bits=4):
    planes = np.unpackbits(codes.astype("uint8").reshape(-1, 1), axis=1, bitorder="little")
    return np.packbits(planes[:, :bits], bitorder="little")


def kind_of(name):
    return gguf.GGMLQuantizationType[name.upper()]


def gguf_table(name, rows, width, limit=1e12):
    """Random blocks, of those whose values are neither huge nor missing."""
    elements, size = gguf.GGML_QUANT_SIZES[kind_of(name)]
    count = rows * width // elements
    blocks = rng.integers(0, 256, (4 * count + 40, size), dtype="uint8")
    blocks = blocks[np.abs(gguf.dequantize(blocks, kind_of(name))).max(axis=1) < limit][:count]
    values = gguf.dequantize(blocks, kind_of(name)).reshape(rows, width)
    return tensor(blocks, name, values.shape), values


def integer_table(dtype, rows, width, block=None, zero=None, bias=False, axis=0):
    bits = int(dtype[-1])
    low = 0 if dtype.startswith("u") else -(2 ** (bits - 1))
    codes = rng.integers(low, low + 2**bits, (rows, width))
    shape = (rows, -(-width // block)) if block else [(rows, 1), (1, width)][axis]
    quant = {"scale": floats(*shape) / 50}
    if zero is not None:
        quant["zeroPoint"] = rng.integers(0, zero + 1, shape)
    if bias:
        quant["bias"] = floats(*shape)
    wide = {k: v.repeat(block, 1)[:, :width] if block else v for k, v in quant.items()}
    values = (codes - wide.get("zeroPoint", 0)).astype("float32") * wide["scale"]
    if bias:
        values += wide["bias"]
    layout = {"axis": 1, "blockSize": block} if block else {"axis": axis}
    data = pack(codes, bits) if bits < 8 else codes.astype(dtype)
    return tensor(data, dtype, codes.shape, **quant, **layout), values


def rowwise_table(codes, bits, scale, bias):
    """Each row is its codes, its scale and its bias."""
    tails = np.hstack([scale, bias]).astype("float32" if bits == 8 else "float16")
    packed = codes.astype("uint8") if bits == 8 else pack(codes).reshape(len(codes), -1)
    scale, bias = tails.astype("float32").T[..., None]
    data = np.hstack([packed, tails.view("uint8")])
    return tensor(data, f"rowwise{bits}", codes.shape), codes.astype("float32") * scale + bias


def float8_table(name, rows, width):
    data = floats(rows, width).astype(getattr(ml_dtypes, name))
    scale = floats(rows, 1)
    return tensor(data, scale=scale, axis=0), data.astype("float32") * scale


def plain(data):
    return tensor(data), data.astype("float32")


def unrounded(data):
    return tensor(data), data.astype("float64")


def tables(rows):
    for name in GGUF:
        yield name, gguf_table(name, rows, 256 if "k" in name or name[-1] == "s" else 96)
    for width in 1, 7, 67, 96:
        yield f"float32 x {width}", plain(floats(rows, width))
    for dtype in "float16", ml_dtypes.bfloat16:
        for width in 11, 16, 43:
            yield f"{np.dtype(dtype)} x {width}", plain(floats(rows, width).astype(dtype))
    sizes = 10.0 ** rng.integers(-9, 0, (rows, 50))
    yield "float16 with subnormals and zeros", plain((floats(rows, 50) * sizes).astype("float16"))
    yield "q5_1 x 1056", gguf_table("q5_1", rows, 1056)
    for width in 13, 17, 64, 67:
        yield f"int2 x {width}", integer_table("int2", rows, width)
    for bits in 8, 4:
        for width in 12, 18, 50, 64:
            codes = rng.integers(0, 2**bits, (rows, width))
            table = rowwise_table(codes, bits, floats(rows, 1) / 50, floats(rows, 1))
            yield f"rowwise{bits} x {width}", table
    for name in "float8_e4m3fn", "float8_e5m2":
        yield name, float8_table(name, rows, 43)
    for dtype in "int8", "uint8", "int16", "int32":
        yield f"bare {dtype}", plain(rng.integers(-3, 4, (rows, 64)).astype(dtype))
    for dtype in "int8", "uint8", "int4", "uint4", "uint2":
        for width, form in [
            (96, {}),
            (37, {}),
            (15, {}),
            (16, {"bias": True}),
            (50, {"zero": 9}),
            (608, {}),
            (526, {"bias": True}),
            (70, {"block": 16}),
            (76, {"block": 32, "zero": 9}),
            (97, {"block": 32, "bias": True}),
            (64, {"axis": 1}),
            (96, {"block": 32}),
            (160, {"block": 64}),
            (96, {"block": 20, "bias": True}),
            (64, {"zero": 0}),
            (64, {"zero": 7}),
            (96, {"block": 32, "zero": 7, "bias": True}),
        ]:
            yield f"{dtype} x {width} {form}", integer_table(dtype, rows, width, **form)


def decoded():
    """Each table's rows, and float32 sums of them in order."""
    bags = rng.integers(0, 9, (3, 21))
    weights = floats(3, 21)
    infinite = floats(9, 50).astype("float16")
    infinite[2, 20], infinite[4, 49], infinite[:, 3] = np.inf, -np.inf, 65504
    for name, (table, values) in [*tables(9), ("float16 with infinities", plain(infinite))]:
        sums, weighted = np.zeros((2, 3, values.shape[1]), "float32")
        for column in range(bags.shape[1]):
            sums += values[bags[:, column]]
            weighted += values[bags[:, column]] * weights[:, column, None]
        results = {"rows": values, "sums": sums, "weighted": weighted, "weights": weights}
        results["maxima"] = values[bags].max(axis=1)
        yield {"name": name, "table": table, "bags": bags.tolist()} | {
            key: tensor(value) for key, value in results.items()
        }
    for name in "float8_e4m3fn", "float8_e5m2":
        every = np.arange(256, dtype="uint8").view(getattr(ml_dtypes, name))[None]
        yield {"name": f"every {name}", "table": tensor(every), "rows": plain_rows(every)}


def plain_rows(data):
    return tensor(data.astype("float32"))


def scores_of(values, queries):
    rows, queries = values.astype("float64"), queries.astype("float64")
    dots = (queries[:, None] * rows).sum(axis=-1)
    lengths = np.linalg.norm(queries, axis=1)[:, None] * np.linalg.norm(rows, axis=1)
    return {
        "dot": dots,
        "cosine": np.where(lengths == 0, 0, dots / lengths),
        "l2": ((queries[:, None] - rows) ** 2).sum(axis=-1),
    }


def hard_tables():
    near = floats(1, 64) * 100 + floats(150, 64) / 100
    yield "rows that are close together", plain(near), near[:3]
    sizes = (10.0 ** rng.integers(-35, 30, (150, 1))).astype("float32")
    for size in 1e-30, 1, 1e25:
        yield (
            f"rows of all sizes, query of {size}",
            plain(floats(150, 8) * sizes),
            floats(2, 8) * size,
        )
    odd = floats(30, 8)
    odd[[3, 20]], odd[[0, 9], 2], odd[5, 1], odd[[11, 7, 25]] = 0, np.nan, np.inf, odd[4]
    queries = np.stack([odd[4], odd[3], odd[0], -odd[4]])
    yield "zeros, NaN, infinity and twins", plain(odd), queries
    peaked = floats(2, 4096) / 30000
    peaked[:, 0] = 1
    codes = rng.integers(-128, 128, (40, 4096)).astype("int8")
    codes[:, 0] = 0
    yield "a query that int16 rounds badly", plain(codes), peaked
    rising = np.outer(np.arange(40), [0] + [3] * 99).astype("int8")
    yield "a query that int16 rounds away", plain(rising), np.float32([[1] + [1.5e-5] * 99]), "dot"
    full = np.full((9, 8192), -128, "int8")
    full[:, 0] += np.arange(9, dtype="int8")
    yield "sums past int32", plain(full), np.stack([full[0], ~full[0]]).astype("float32")


def close_calls():
    """Tables whose order float32 would get wrong."""
    fine = 1 + rng.standard_normal((90, 11)) * 3e-5
    yield "scores that are equal in float32", plain(fine.astype("float32")), floats(2, 11) / 1e5 + 1
    yield "float64 rows and queries", unrounded(fine), fine[:3] + 1e-9
    yield "float32 rows, float64 queries", plain(fine.astype("float32")), fine[:3]
    for size in 1e-60, 1e60:
        sized = rng.standard_normal((40, 9)) * size
        yield f"float64 of {size}", unrounded(sized), np.stack([sized[0], sized[1] / size])
    for dtype, start in ("int32", -(2**26)), ("uint32", 2**31), ("int64", 2**40), ("uint64", 2**63):
        steps = rng.integers(0, 200, (60, 5)).astype(dtype) * (2048 if start == 2**63 else 1)
        large = steps + np.array(start, dtype)
        yield f"large {dtype}", unrounded(large), large[-2:], "l2"
    codes = (2**30 + rng.integers(-60, 60, (70, 6))).astype("int32")
    quant = {"scale": np.full(70, 0.5), "bias": np.full(70, -(2.0**29) + 64), "axis": 0}
    yield "a bias that cancels", (tensor(codes, **quant), codes / 2 - 2**29 + 64), floats(2, 6)
    codes, scale = rng.integers(0, 2**32, (30, 11)).astype("uint32"), floats(30, 3)
    table = tensor(codes, scale=scale, zeroPoint=np.full(90, 2**30), axis=1, blockSize=5)
    yield "uint32 in blocks", (table, (codes - 2.0**30) * scale.repeat(5, 1)[:, :11]), floats(2, 11)
    for name, code in ("q8_0", 1), ("q4_0", 0x99):
        blocks = gguf.quantize(np.abs(floats(40, 32)) * 1e5, kind_of(name))
        blocks[[21, 38]] = [0, 0x7C] + [code] * (blocks.shape[1] - 2)
        blocks[:5, :2], blocks[:5, 2:] = [0xFF, 0x7B], 0x7F if name == "q8_0" else 0xFF
        table = tensor(blocks, name, (40, 32)), gguf.dequantize(blocks, kind_of(name))
        yield f"an infinite scale of {name}", table, np.abs(floats(2, 32)), "dot"


def crowded_tables():
    """Rows so alike, or so small, that an estimate with too narrow an error bound loses some."""
    rows, width = 120, 64
    centre = floats(1, width)
    near = centre + floats(rows, width) / 300
    queries = np.vstack([centre, -centre, near[:2] + floats(2, width) / 300])
    for dtype in "float16", ml_dtypes.bfloat16:
        yield f"crowded {np.dtype(dtype)}", plain(near.astype(dtype)), queries
    for size in 1e-6, 1e-4:
        tiny = (floats(rows, width) * size).astype("float16")
        yield f"float16 of about {size}", plain(tiny), floats(3, width) * size
    faint = np.float32([1] * 63 + [1e-9])
    odd = floats(rows, width).astype("float16")
    odd[[30, 90], 63], odd[[40, 100], 5], odd[70], odd[110] = np.inf, np.nan, 0, 6e4
    yield "float16 that is not finite", plain(odd), np.abs(floats(2, width)) * faint
    for name in GGUF[:5]:
        for size in 1, 1e-4:
            blocks = gguf.quantize(near * size, kind_of(name))
            table = tensor(blocks, name, near.shape), gguf.dequantize(blocks, kind_of(name))
            yield f"crowded {name} of {size}", table, queries * size
    for bits in 8, 4:
        top = 2**bits - 1
        codes = top - rng.permuted(np.tile(np.arange(width) < 3, (rows, 1)), axis=1)
        ones = np.ones((rows, 1))
        table = rowwise_table(codes, bits, ones, floats(rows, 1) / 20 - top)
        yield f"a bias that cancels rowwise{bits}", table, floats(3, width)
        zeros = np.full(rows, top)
        data = codes.astype("uint8") if bits == 8 else pack(codes)
        table = tensor(data, f"uint{bits}", codes.shape, scale=ones, zeroPoint=zeros, axis=0)
        values = (codes - top).astype("float32")
        yield f"a zero point that cancels uint{bits}", (table, values), floats(3, width)


def nearest():
    usual = ((n, t, floats(5, t[1].shape[1])) for n, t in tables(101))
    cases = [*usual, *hard_tables(), *close_calls(), *crowded_tables()]
    for name, (table, values), queries, *only in cases:
        scores = {
            k: tensor(v) for k, v in scores_of(values, queries).items() if [k] == only or not only
        }
        yield {"name": name, "table": table, "queries": tensor(queries), "scores": scores}
    for name, (queries, values) in tables(3):
        rows = floats(20, values.shape[1])
        scores = {"dot": tensor(scores_of(rows, values)["dot"])}
        yield {
            "name": f"queries of {name}",
            "table": tensor(rows),
            "queries": queries,
            "scores": scores,
        }
    for width in 1, 7, 48, 53:
        bits, queries = (rng.integers(0, 256, (n, width), dtype="uint8") for n in (203, 3))
        scores = {
            "hamming": plain_rows(np.unpackbits(queries[:, None] ^ bits, axis=-1).sum(axis=-1))
        }
        yield {
            "name": f"{width} bytes of bits",
            "table": tensor(bits),
            "queries": tensor(queries),
            "scores": scores,
        }


def symmetric(values, dtype, block):
    width = values.shape[-1]
    block = block or (width if values.ndim > 2 else None)
    step = block or width
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, -width % step)])
    blocks = padded.reshape(*values.shape[:-1], -1, step)
    scale = np.abs(blocks).max(axis=-1, keepdims=True) / np.float32(127 if dtype == "int8" else 7)
    codes = np.rint(np.where(scale == 0, 0, blocks / scale)).reshape(padded.shape)[..., :width]
    codes = codes.astype("int8")
    layout = {"axis": values.ndim - 1, "blockSize": block} if block else {"axis": 0}
    quant = {"scale": scale, **layout} if block or values.ndim > 1 else {"scale": scale.item()}
    return tensor(codes if dtype == "int8" else pack(codes), dtype, values.shape, **quant)


def stacked_table(axis, block=None):
    """int4 of rank 3, whose rows start inside bytes, with scales along any axis."""
    codes = rng.integers(-8, 8, (3, 4, 5))
    lengths = codes.shape if block else [1] * 3
    count = -(-codes.shape[axis] // (block or 1))
    scale = floats(*lengths[:axis], count, *lengths[axis + 1 :])
    wide = scale.repeat(block or 1, axis).take(range(codes.shape[axis]), axis)
    layout = {"axis": axis} | ({"blockSize": block} if block else {})
    table = tensor(pack(codes), "int4", codes.shape, scale=scale, **layout)
    return table, codes.astype("float32") * wide


def quantized():
    halves = rng.integers(-254, 255, (8, 64)).astype("float32") / 2
    halves[:, 5], halves[::2, 9], halves[:, 40] = 127, -127, -127
    mixed = floats(7, 64) * (10.0 ** rng.integers(-9, 5, (7, 1))).astype("float32")
    mixed[2], mixed[3, :32] = 0, 3
    every_half = np.arange(0x7C00, dtype="uint16").view("float16").astype("float32")
    between = np.append(every_half[:-1] + np.diff(every_half) / 2, np.float32(65519))
    inputs = {
        "ties": plain(halves),
        "rows of all sizes": plain(mixed),
        "scales that underflow": plain(
            floats(4, 32) * np.float32([[1e-6], [1e-8], [1e-20], [1e-33]])
        ),
        "an odd width": plain(floats(5, 37)),
        "a vector": plain(floats(96)),
        "rank 4": plain(floats(2, 1, 3, 64)),
        **{f"rank 3, scales on axis {axis}": stacked_table(axis) for axis in range(3)},
        **{f"rank 3, blocks on axis {axis}": stacked_table(axis, 2) for axis in range(3)},
        "ties of float16": plain(np.stack([between, -np.nextafter(between, 0)])),
        "q6_k": gguf_table("q6_k", 2, 256, 6e4),
        "blocked int4": integer_table("int4", 3, 96, block=32),
    }
    for name, (table, values) in inputs.items():
        results = [({"dtype": "bits"}, tensor(np.packbits(values > 0, axis=-1)))]
        for dtype in "float32", "float16", "bfloat16":
            results.append(({"dtype": dtype}, tensor(values.astype(dtype))))
        for dtype in "int8", "int4":
            results.append(({"dtype": dtype}, symmetric(values, dtype, None)))
            for block in 32, 7:
                results.append(
                    ({"dtype": dtype, "blockSize": block}, symmetric(values, dtype, block))
                )
        for dtype in GGUF[:5] if values.shape[-1] % 32 == 0 else []:
            blocks = gguf.quantize(values, kind_of(dtype))
            results.append(({"dtype": dtype}, tensor(blocks, dtype, values.shape)))
        yield {"name": name, "table": table, "results": results}


def limits():
    """Blocks with one large value, on both sides of each dtype's limit, and whether they survive."""
    largest = float(np.finfo("float32").max)
    edges = {"float16": 65520, "bfloat16": 2.0**128 - 2.0**119, "int8": largest, "int4": largest}
    edges |= {"q8_0": 65520 * 127, "q4_0": 65520 * 8, "q5_0": 65520 * 16}
    edges |= {"q4_1": 65520 * 15, "q5_1": 65520 * 31}
    for dtype, edge in edges.items():
        for value in np.outer([edge, -edge, 65520, -65520], [0.9999, 1, 1.0001]).ravel():
            row = np.ones(32, "float32")
            row[5] = np.clip(value, -largest, largest)
            if dtype in GGUF:
                kept = gguf.dequantize(gguf.quantize(row, kind_of(dtype)), kind_of(dtype))
            elif dtype.startswith("int"):
                scale = abs(row[5]) / np.float32(127 if dtype == "int8" else 7)
                kept = np.rint(row / scale) * scale
            else:
                kept = row.astype(dtype).astype("float32")
            yield {"dtype": dtype, "value": float(row[5]), "fits": bool(np.isfinite(kept).all())}


if __name__ == "__main__":
    cases = {"decoded": decoded, "nearest": nearest, "quantized": quantized, "limits": limits}[
        sys.argv[1]
    ]
    json.dump(list(cases()), sys.stdout)
