"""Native FAISS's side of the race: times a turn on one thread whenever run.mjs names a table."""

import json
import sys
import time

import faiss
import numpy as np

K = 10
TURN_SECONDS = 0.05


def main() -> None:
    rows, width = map(int, sys.argv[1:])
    faiss.omp_set_num_threads(1)
    vectors = np.random.default_rng(1).uniform(-1, 1, (rows, width)).astype("float32")
    bits = np.packbits(vectors > 0, axis=1)
    floats, binary = faiss.IndexFlatIP(width), faiss.IndexBinaryFlat(width)
    # The 8-bit index that takes a float32 query, as ours does.
    kind = faiss.ScalarQuantizer.QT_8bit_uniform
    codes = faiss.IndexScalarQuantizer(width, kind, faiss.METRIC_INNER_PRODUCT)
    codes.train(vectors[:1000])
    indexes = {"float32": (floats, vectors), "int8": (codes, vectors), "bits": (binary, bits)}
    for index, data in indexes.values():
        index.add(data)
    print(json.dumps({"version": faiss.__version__}), flush=True)

    for line in sys.stdin:
        index, data = indexes[line.strip()]
        index.search(data[:1], K)
        calls, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < TURN_SECONDS:
            index.search(data[calls : calls + 1], K)
            calls += 1
        print(seconds / calls * 1e6, flush=True)


main()
