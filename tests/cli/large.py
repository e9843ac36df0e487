"""Writes a table of 100 MB, alone and in a model, and prints command lines with NumPy's results."""

import json

import numpy as np
from model import write

random = np.random.default_rng(13)
table = random.integers(-99, 99, (65536, 384), np.int8).astype(np.float32) / 8
ids = random.permutation(len(table))
np.save("large.npy", table)
np.save("ids.npy", ids)
write("large.tflite", table)

rows = "--slice-sizes 1,384 --start-index-map 0 --collapsed-slice-dims 0 --offset-dims 1"
cases = {
    "lookup large.npy --indices ids.npy": "shuffled.npy",
    "gather large.tflite --indices ids.npy": "shuffled.npy",
    f"stablehlo large.npy --indices ids.npy --index-vector-dim 1 {rows}": "shuffled.npy",
    "gather large.npy --indices 383,0 --axis 1": "columns.npy",
    "bag large.npy --indices ids.npy --mode sum": "sum.npy",
    "quantize large.npy --dtype float16": "halves.npy",
}
np.save("shuffled.npy", table[ids])
np.save("columns.npy", table.take([383, 0], 1))
np.save("halves.npy", table.astype(np.float16))
np.save("sum.npy", table.sum(0, keepdims=True))
print(json.dumps([{"args": args, "expected": name} for args, name in cases.items()]))
