"""Tables of every kind, and what NumPy, gguf and safetensors say should be saved from them.

tables.py          writes the inputs, and prints command lines with the tensors that each must save
tables.py FILE...  prints the tensors that those packages find in each file
"""

import hashlib
import json
import sys
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
import safetensors.numpy
from gguf import GGMLQuantizationType as Type

random = np.random.default_rng(16)
cases = []
IDS = [2, 0, 2]


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def brief(array, dtype=None):
    return f"{dtype or array.dtype.name} {list(array.shape)} {digest(array.tobytes())}"


def listed(file):
    """The tensors of a .safetensors, also of types that NumPy lacks."""
    return {
        name: f"{it['dtype']} {it['shape']} {digest(it['data'])}"
        for name, it in safetensors.deserialize(file)
    }


def opened(path):
    if path.endswith(".gguf"):
        tensors = gguf.GGUFReader(path).tensors
        return {tensor.name: brief(tensor.data, tensor.tensor_type.name) for tensor in tensors}
    if path.endswith(".npy"):
        return {"": brief(np.load(path))}
    return listed(Path(path).read_bytes())


def case(args, extension, tensors, **more):
    expected = tensors
    if extension == "npy":
        expected = {"": brief(tensors)}
    elif extension == "safetensors":
        arrays = {name: np.array(it, order="C") for name, it in tensors.items()}
        expected = listed(safetensors.numpy.save(arrays))
    output = f"saved-{len(cases)}.{extension}"
    cases.append({"args": f"{args} -o {output}", "output": output, "expected": expected, **more})
    return output


def nibbles(codes):
    flat = np.append(codes.ravel(), [0] * (codes.size % 2)).astype(np.uint8) & 15
    packed = flat[::2] | flat[1::2] << 4
    return packed if codes.shape[-1] % 2 else packed.reshape(*codes.shape[:-1], -1)


def symmetric(table, top, block):
    blocks = table.reshape(len(table), -1, block)
    scales = np.abs(blocks).max(2) / np.float32(top)
    return np.rint(blocks / scales[..., None]).astype(np.int8).reshape(table.shape), scales


def gguf_blocks():
    writer = gguf.GGUFWriter("blocks.gguf", "test")
    for name in ["Q2_K", "Q3_K", "IQ3_S", "IQ4_NL", "IQ4_XS", "MXFP4"]:
        elements, size = gguf.GGML_QUANT_SIZES[Type[name]]
        # With this bit clear, no scale is infinite.
        data = random.integers(0, 256, (3, 256 // elements * size), np.uint8) & 0xBF
        writer.add_tensor(name, data, raw_dtype=Type[name])
        table = f"blocks.gguf --tensor {name} --indices 2,0,2"
        case(f"lookup {table}", "npy", gguf.dequantize(data, Type[name])[IDS])
        case(f"gather {table}", "gguf", {name: brief(data[IDS], name)})
    case(f"gather {table}", "npy", data[IDS])
    case(f"gather {table} --name kept", "safetensors", {"kept": data[IDS]})
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()


def narrow_floats():
    for dtype in [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.bfloat16]:
        values = random.normal(size=(3, 5)).astype(dtype)
        file = f"{values.dtype.name}.safetensors"
        safetensors.numpy.save_file({"t": values}, file)
        for verb in ["lookup", "gather"]:
            case(f"{verb} {file} --indices 2,0,2", "npy", values[IDS].astype(np.float32))
        case(f"gather {file} --indices 2,0,2", "safetensors", {"t": values[IDS]})


def rowwise():
    codes = random.integers(0, 16, (3, 6), np.uint8)
    for dtype, data, tail in [("rowwise8", codes, "f4"), ("rowwise4", nibbles(codes), "f2")]:
        pairs = random.normal(size=(3, 2)).astype(tail)
        packed = np.hstack([data, pairs.view(np.uint8)])
        np.save(f"{dtype}.npy", packed)
        decoded = codes * pairs[:, :1].astype("f4") + pairs[:, 1:].astype("f4")
        gather = f"gather {dtype}.npy --as {dtype} --indices 2,0,2"
        case(gather, "npy", packed[IDS])
        raw = case(gather, "safetensors", {"array": packed[IDS]})
        case(f"lookup {raw} --indices 1", "npy", decoded[:1])
        case(f"bag {raw} --indices 0,1 --mode max", "npy", decoded[IDS].max(0, keepdims=True))


def scales_beside():
    codes = random.integers(-99, 99, (3000, 1024), np.int8)
    scale, bias = random.normal(size=(2, 3000)).astype(np.float32)
    zero = random.integers(-9, 9, 3000, np.int32)
    safetensors.numpy.save_file({"t": codes, "s": scale, "z": zero, "b": bias}, "int8.safetensors")
    table = "int8.safetensors --tensor t --scale s --zero-point z --bias b"

    def kept(data, pick):
        arrays = {"scale": scale, "zeroPoint": zero, "bias": bias}
        return {"t": data} | {f"t.quant.{name}": pick(it) for name, it in arrays.items()}

    ids = random.integers(0, 3000, (1500, 2))
    np.save("pairs.npy", ids)
    flat = ids.ravel()
    text = "\n".join(map(str, flat))
    rows = kept(codes[flat], lambda it: it[flat])
    case(f"gather {table} --indices -", "safetensors", rows, input=text, everywhere=True)
    case(
        f"gather {table} --indices pairs.npy",
        "safetensors",
        kept(codes[ids], lambda it: it[ids, None]),
    )
    case(f"gather {table} --indices 2,0,2 --axis 1", "safetensors", kept(codes[:, IDS], np.copy))
    decoded = ((codes - zero[:, None]).astype("f4") * scale[:, None] + bias[:, None])[flat]
    case(f"lookup {table} --indices -", "safetensors", {"t": decoded}, input=text)
    case(
        f"lookup {table} --indices -",
        "gguf",
        {"t": brief(decoded, "F32")},
        input=text,
        everywhere=True,
    )
    slices = "--slice-sizes 2,1024 --start-index-map 0 --offset-dims 1,2"
    np.save("plain.npy", codes)
    case(
        f"stablehlo plain.npy --indices 7 {slices}",
        "gguf",
        {"array": brief(codes[None, 7:9], "I8")},
    )

    # Ten scales for 300 columns: the last block is short.
    scale = random.normal(size=(3, 10)).astype(np.float32)
    safetensors.numpy.save_file({"t": codes[:3, :300].copy(), "s": scale}, "short.safetensors")
    table = "short.safetensors --tensor t --scale s --scale-block 32"
    decoded = codes[:3, :300] * scale.repeat(32, 1)[:, :300]
    case(f"lookup {table} --indices 2,0,2", "npy", decoded[IDS])


def quantising():
    table = random.normal(size=(2501, 512)).astype(np.float32)
    np.save("floats.npy", table)
    for dtype in ["q8_0", "q4_0", "q4_1", "q5_0", "q5_1"]:
        kind = Type[dtype.upper()]
        data = gguf.quantize(table, kind)
        lost = gguf.dequantize(data, kind).astype(np.float64) - table
        report = {
            "bytesBefore": table.nbytes,
            "bytesAfter": data.nbytes,
            "relativeError": np.linalg.norm(lost) / np.linalg.norm(table.astype(np.float64)),
            "largestError": np.abs(lost).max(),
        }
        expected = {"array": brief(data, kind.name)}
        case(f"quantize floats.npy --dtype {dtype} --json", "gguf", expected, report=report)
    quantize = "quantize floats.npy --dtype"
    case(f"{quantize} float16", "npy", table.astype(np.float16))
    case(f"{quantize} bfloat16", "safetensors", {"array": table.astype(ml_dtypes.bfloat16)})
    case(f"{quantize} bits", "npy", np.packbits(table > 0, axis=-1))
    codes, scales = symmetric(table, 127, 512)
    expected = {"array": codes, "array.quant.scale": scales[:, 0]}
    saved = case(f"{quantize} int8", "safetensors", expected, everywhere=True)
    case(f"quantize {saved} --dtype float32", "npy", codes * scales)
    codes, scales = symmetric(table, 7, 32)
    expected = {"array": nibbles(codes), "array.quant.scale": scales}
    case(f"{quantize} int4 --block-size 32", "safetensors", expected)

    # These rows end mid-byte, and so do the pieces in which they are written.
    np.save("odd.npy", table[:, :511])
    codes, scales = symmetric(table[:, :511], 7, 511)
    expected = {"array": nibbles(codes), "array.quant.scale": scales[:, 0]}
    saved = case("quantize odd.npy --dtype int4", "safetensors", expected)
    ids = random.integers(0, len(table), 4501)
    np.savetxt("odd.txt", ids, "%d")
    expected = {"array": nibbles(codes[ids]), "array.quant.scale": scales[ids, 0]}
    case(f"gather {saved} --indices odd.txt", "safetensors", expected)

    np.save("stacked.npy", table.reshape(41, 61, 512))
    codes, scales = symmetric(table, 127, 512)
    expected = {"array": codes.reshape(41, 61, 512), "array.quant.scale": scales.reshape(41, 61, 1)}
    case("quantize stacked.npy --dtype int8", "safetensors", expected)

    np.save("vector.npy", table[0].astype(np.float64))
    codes, scales = symmetric(table[:1], 127, 512)
    expected = {"array": codes[0], "array.quant.scale": scales[0, 0]}
    case("quantize vector.npy --dtype int8", "safetensors", expected)
    np.save("tiny.npy", np.full((2, 2), 1e-200))
    table[2500, 3] = np.nan
    np.save("nan.npy", table)


if sys.argv[1:]:
    print(json.dumps({path: opened(path) for path in sys.argv[1:]}))
else:
    for make in [gguf_blocks, narrow_floats, rowwise, scales_beside, quantising]:
        make()
    print(json.dumps(cases))
