"""`exact.py ROWS.npy QUERIES.npy` prints, for each query, the rows that count as its best 10."""

import json
import sys

import numpy as np

K = 10
# Texts of the same words have the same vector, so a row this close to the tenth best counts too.
TIE = 1e-6

rows, queries = (np.load(path, mmap_mode="r") for path in sys.argv[1:])
# The vectors have unit length, so these are cosines.
scores = queries @ rows.T
best = [np.flatnonzero(each >= np.partition(each, -K)[-K] - TIE).tolist() for each in scores]
print(json.dumps(best))
