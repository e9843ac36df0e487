"""Reads an index by docs/index-format.md alone, and checks it against the table that it was made of.

Usage: read-format.py INDEX TABLE. It prints the metadata and the records, by id.
"""

import json
import sys

import ml_dtypes
import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

index = load_file(sys.argv[1])
table = load_file(sys.argv[2])["array"].astype("f8")
with safe_open(sys.argv[1], "numpy") as file:
    metadata = file.metadata()
metric = metadata["wasm_gather.metric"]
width = table.shape[1]
columns = max(128, -(-width // 32) * 32)
origin, spread = index["origin"][0].astype("f8"), float(index["spread"][0, 0])


def checksum(first, array):
    words = np.frombuffer(array.tobytes() + bytes(-array.nbytes % 4), "<u4")
    places = (np.arange(len(words)) + int(first)).astype("u4")
    x = words + places * np.uint32(0x9E3779B1)
    x = (x ^ x >> 16) * np.uint32(0x85EBCA6B)
    return int((x ^ x >> 13).sum(dtype="u4"))


def field(rows, start, end, dtype):
    return rows[:, start:end].copy().view(dtype)


def rotate(points):
    hadamard = np.ones((1, 1))
    while 2 * len(hadamard) <= columns:
        hadamard = np.kron([[1, 1], [1, -1]], hadamard) / np.sqrt(2)
    state = 0
    for first in [0, columns - len(hadamard)] * 2:
        part = points[:, first : first + len(hadamard)]
        for column in part.T:
            state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
            column *= -1 if state >> 31 else 1
        part[:] = part @ hadamard
    return points


state = ["cosine", "dot", "l2"].index(metric)
for name in "origin", "spread", "lists", "means", "scales", "centroids":
    state = (state + checksum(state, index[name])) % 2**32
assert state == index["checksum"][0, 0]

rows = index["rows"]
heads = field(rows, 0, 20, "<u4")
ids = heads[:, 1]
assert (index["positions"][ids, 0] == np.arange(len(table))).all()
if rows.shape[1] == 20 + 4 * width:
    assert (field(rows, 20, None, "<f4") == table[ids]).all()
else:
    along, scale = field(rows, 20, 28, "<f4").T[:, :, None]
    values = along * origin + scale * field(rows, 28, None, "i1")
    assert (abs(values - table[ids]) <= 0.501 * scale).all()

records = [None] * len(table)
for position, (own, row, offset, length, of_record) in enumerate(heads):
    assert own == checksum(position, rows[position, 4:])
    record = index["records"][offset : offset + length]
    assert of_record == checksum(row, record)
    records[row] = record.tobytes().decode()

if metric == "cosine":
    table /= np.linalg.norm(table, axis=1, keepdims=True)
moved = (table[ids] - origin) / spread
points = rotate(np.pad(moved, [(0, 0), (0, columns - width)]))
priors = moved @ origin / spread if metric == "dot" else -(points**2).sum(1) / 2
codes = np.stack([index["centroids"] << 4, index["centroids"]], -1).view("i1") >> 4
centroids = codes.reshape(-1, columns) * index["scales"].astype("f8")

lists = index["lists"]
for (first_row, first, repeat, *sums), (end_row, end, *_), centroid, means in zip(
    lists[:-1], lists[1:], centroids, index["means"], strict=True
):
    if first_row == end_row:
        continue
    own = slice(first_row, end_row)
    length = np.sqrt((points[own] ** 2).sum(1).mean())
    assert np.allclose(means, [length, priors[own].mean()], atol=1e-4)
    postings = index["postings"][first:end]
    for start, stop, total in zip([first, repeat], [repeat, end], sums, strict=True):
        assert total == checksum(start * postings.shape[1] // 4, index["postings"][start:stop])
    positions = field(postings, 0, 4, "<u4")[:, 0]
    for position in positions[repeat - first :]:
        assert (table[: ids[position]] == table[ids[position]]).all(1).sum() >= 16
    assert set(range(first_row, end_row)) <= set(positions)
    assert np.allclose(field(postings, 4, 8, "<f4")[:, 0], priors[positions], atol=1e-4)
    residuals = points[positions] - centroid
    signs = np.unpackbits(postings[:, 12:], axis=1) * 2.0 - 1
    assert (residuals * signs > -1e-5).all()
    factors, corrections = field(postings, 8, 12, ml_dtypes.bfloat16).astype("f8").T
    assert np.allclose(factors, (residuals**2).sum(1) / (residuals * signs).sum(1), rtol=0.01)
    exact = (residuals - factors[:, None] * signs) @ centroid
    assert np.allclose(corrections, exact, rtol=0.01, atol=1e-4)

print(json.dumps({"metadata": metadata, "records": records, "lists": len(lists) - 1}))
