"""Writes tables into a folder with their formats' own libraries, and prints what NumPy makes of them.

Usage: make-tables.py FOLDER
"""

import json
import os
import sys
from typing import Any

import gguf
import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

os.chdir(sys.argv[1])
rng = np.random.default_rng(3)
cases = []


def floats(*shape: int) -> NDArray[np.float32]:
    return rng.standard_normal(shape, np.float32)


def expect(file: str, name: str, decoded: NDArray[Any], ids: list[int] | None = None) -> None:
    ids = ids or [len(decoded) - 1, 5, 5, 0]
    table = decoded.astype(np.float32).astype(np.float64)
    mean = table[ids].mean(0)
    scores = table @ mean / np.linalg.norm(table, axis=1) / np.linalg.norm(mean)
    near = [[int(row), scores[row]] for row in np.argsort(-scores)[:3]]
    answers = {"rows": table[ids].tolist(), "mean": mean.tolist(), "near": near}
    cases.append({"file": file, "name": name, "ids": ids, **answers})


writer = gguf.GGUFWriter("model.gguf", "llama")
for name, kind, ids in ("token_embd.weight", "Q8_0", [2, 0, 2]), ("output.weight", "Q4_0", None):
    raw_dtype = gguf.GGMLQuantizationType[kind]
    blocks = gguf.quantize(floats(300, 64), raw_dtype)
    writer.add_tensor(name, blocks, raw_dtype=raw_dtype)
    expect("model.gguf", name, gguf.dequantize(blocks, raw_dtype), ids)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()

tables = {
    "埋め込み": floats(200, 24).astype(ml_dtypes.bfloat16),
    "float64": rng.standard_normal((50, 7)),
    "int8": rng.integers(-128, 128, (50, 9), np.int8),
}
others = {f"layer.{i}.bias": floats(3) for i in range(2000)}
save_file(tables | others, "many.safetensors")
for name, values in tables.items():
    expect("many.safetensors", name, values)

# A search takes several rounds over it, and a slab has several pieces.
large = floats(40_000, 64)
np.save("large.npy", large)
expect("large.npy", "", large)

print(json.dumps(cases))
