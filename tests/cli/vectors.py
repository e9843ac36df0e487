"""Writes vectors as .npy and as Python saves JSON, and prints what NumPy makes of them."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy

random = np.random.default_rng(28)


def best(table, queries):
    scores = queries.astype(np.float64) @ table.T / np.linalg.norm(table.astype(np.float64), axis=1)
    return np.argsort(-scores, kind="stable")[:, :5].tolist()


# Its JSON is larger than the memory that wasmtime is given.
large = random.standard_normal((7000, 256), np.float32)
large *= (10.0 ** random.integers(-42, 37, (len(large), 1))).astype(np.float32)
np.save("large.npy", large)
Path("large.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in large.tolist()))

# Doubles become the nearest float32. Some lie on, or just beside, the midpoint of two.
doubles = random.standard_normal((100, 8))
floats = doubles[:50].astype(np.float32)
doubles[:50] = (floats.astype(np.float64) + np.nextafter(floats, np.float32(9))) / 2
doubles[:25] = np.nextafter(doubles[:25], random.choice([-9, 9], (25, 8)))
np.save("rounded.npy", doubles.astype(np.float32))
Path("doubles.json").write_text(json.dumps(doubles.tolist()))

table = random.standard_normal((1500, 24), np.float32)
np.save("table.npy", table)
np.save("bits.npy", np.packbits(table > 0, axis=-1))
np.save("close.npy", 1.7e9 + np.float64([[50], [30], [1], [2]]))
np.save("counts.npy", 2**30 + np.int32([[50], [30], [1], [2]]))
safetensors.numpy.save_file({"words": table[:9], "places": table[:4]}, "many.safetensors")
bags = random.integers(0, len(table), (6, 3))
np.savetxt("bags.txt", bags, "%d")
differing = ((table > 0) != (table[7] > 0)).sum(1)

# Sums of products of eighths are exact in any order. These bags take several batches.
eighths = (random.integers(-99, 99, (300, 1024)) / 8).astype(np.float32)
ids = random.integers(0, len(eighths), (900, 3))
weights = random.integers(-16, 16, ids.shape) / 8
np.save("eighths.npy", eighths)
np.save("ids.npy", ids)
np.savetxt("ids.txt", ids, "%d")
np.savetxt("weights.txt", weights)
np.savetxt("weights.csv", weights, "%g", ",", "\r\n")
np.save("weights.npy", weights)
np.save("weights-flat.npy", weights.ravel().astype(np.float16))
Path("weights.jsonl").write_text("\n".join(map(json.dumps, weights.tolist())))
np.save("weighted.npy", (eighths[ids] * weights[:, :, None]).sum(1).astype(np.float32) + 0)

answers = {
    "ofBags": best(table, table[bags].mean(1)),
    "ofBits": np.argsort(differing, kind="stable")[:5].tolist(),
    "firstRows": table[:3].tolist(),
}
print(json.dumps(answers))
