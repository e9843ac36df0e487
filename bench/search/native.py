"""Native FAISS's side of the race: times a turn on one thread of what run.mjs names."""

import json
import sys
import time
from collections.abc import Callable
from itertools import groupby

import faiss
import numpy as np
from numpy.typing import NDArray

K = 10
TURN_SECONDS = 0.05
QUERIES = 16
# The kinds that have our sizes, and that search with a float32 query as we do.
KINDS = {
    "float16": faiss.ScalarQuantizer.QT_fp16,
    "int8": faiss.ScalarQuantizer.QT_8bit_uniform,
    "int4": faiss.ScalarQuantizer.QT_4bit_uniform,
}


def contender(name: str, vectors: NDArray[np.float32]) -> Callable[[int], object]:
    """Sets up "search DTYPE" or "quantize DTYPE". The result takes the number of a query."""
    work, dtype = name.split()
    width = vectors.shape[1]
    data = np.packbits(vectors > 0, axis=1) if dtype == "bits" else vectors
    if dtype in KINDS:
        index = faiss.IndexScalarQuantizer(width, KINDS[dtype], faiss.METRIC_INNER_PRODUCT)
        index.train(vectors[:1000])
    else:
        index = faiss.IndexBinaryFlat(width) if dtype == "bits" else faiss.IndexFlatIP(width)
    if work == "quantize":
        return lambda _: index.sa_encode(data)
    index.add(data)
    return lambda query: index.search(data[query : query + 1], K)


def main() -> None:
    rows, width = map(int, sys.argv[1:])
    faiss.omp_set_num_threads(1)
    vectors = np.random.default_rng(1).uniform(-1, 1, (rows, width)).astype("float32")
    print(json.dumps({"version": faiss.__version__}), flush=True)

    for name, turns in groupby(sys.stdin):
        run = contender(name, vectors)
        for _ in turns:
            run(0)
            calls, start = 0, time.perf_counter()
            while (seconds := time.perf_counter() - start) < TURN_SECONDS:
                run(calls % QUERIES)
                calls += 1
            print(seconds / calls * 1e6, flush=True)


main()
