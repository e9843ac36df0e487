"""Native FAISS's side of the race: `native_peers.py ROWS.npy QUERIES.npy`.

Each line of input is an encoding and a number of lists to probe. The answer has the ids that all
the queries find, one query at a time on one thread, and the mean time of a query.
"""

import json
import sys
import time

import faiss
import numpy as np

K = 10
LISTS = 2048


def main() -> None:
    rows, queries = (np.load(path) for path in sys.argv[1:])
    width, metric = rows.shape[1], faiss.METRIC_INNER_PRODUCT
    # The first index trains these centres, and the second finds them ready.
    centres = faiss.IndexFlatIP(width)
    indexes = {
        "Flat": faiss.IndexIVFFlat(centres, width, LISTS, metric),
        "SQ8": faiss.IndexIVFScalarQuantizer(
            centres, width, LISTS, faiss.ScalarQuantizer.QT_8bit, metric
        ),
    }
    for index in indexes.values():
        index.train(rows)
        index.add(rows)
    faiss.omp_set_num_threads(1)
    print(json.dumps({"version": faiss.__version__}), flush=True)

    for line in sys.stdin:
        encoding, probes = line.split()
        index = indexes[encoding]
        index.nprobe = int(probes)
        start = time.perf_counter()
        found = [index.search(query, K)[1] for query in queries[:, None]]
        milliseconds = (time.perf_counter() - start) * 1000 / len(queries)
        ids = np.concatenate(found).tolist()
        print(json.dumps({"ids": ids, "milliseconds": milliseconds}), flush=True)


main()
