"""`resize.py ROWS.npy COUNT OUT.npy` makes a table of fewer or more rows, all of unit length.

Fewer are the first ones. For more, the table is repeated, and each row of a repeat has half of a
random row added to it.
"""

import sys

import numpy as np

rows, count = np.load(sys.argv[1]), int(sys.argv[2])
out = np.lib.format.open_memmap(sys.argv[3], "w+", np.float32, (count, rows.shape[1]))
random = np.random.default_rng(1)
for start in range(0, count, len(rows)):
    mixed = rows + random.permutation(rows) / 2 if start else rows
    lengths = np.linalg.norm(mixed, axis=1, keepdims=True).clip(min=1e-30)
    out[start : start + len(rows)] = (mixed / lengths)[: count - start]
