"""Compares with NumPy what the example's Table does beyond its demonstration.

Usage: use-table.py MODULE, with the example on PYTHONPATH, in a folder to write to
"""

import os
import sys
from contextlib import closing
from unittest import TestCase

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from table import Table

module = sys.argv[1]
fails = TestCase().assertRaisesRegex
rng = np.random.default_rng(5)
values = rng.standard_normal((9000, 48), np.float32)
np.save("floats.npy", values)

with closing(Table(module, "floats.npy")) as table:
    assert (table.rows, table.width) == values.shape
    for shape in (), (0,), (3, 1000):
        ids = rng.integers(0, len(values), shape)
        assert_array_equal(table.lookup(ids), values[ids], strict=True)
    for mode in "mean", "sum", "max":
        pooled = [getattr(values[bag], mode)(0) for bag in ([7, 8000], [3], [7, 1, 1])]
        assert_allclose(table.pool([7, 8000, 3, 7, 1, 1], [0, 2, 3], mode), pooled, atol=1e-6)
    assert_allclose(table.pool([[1, 2], [3, 4]]), values[1:5].reshape(2, 2, -1).mean(1), atol=1e-6)
    query = rng.standard_normal(48, np.float32)
    for metric, costs in ("dot", -values @ query), ("l2", ((values - query) ** 2).sum(1)):
        hits = table.search(query, np.int64(5), metric)
        assert_array_equal(hits["id"], np.argsort(costs)[:5])
        assert_allclose(hits["score"], abs(np.sort(costs)[:5]), rtol=1e-5)

    used = table.call("memory_used")
    fails(TypeError, "float", table.lookup, [1.5])
    fails(ValueError, "index 9000 at position 0", table.pool, [9000])
    fails(ValueError, "offset 3 at position 1", table.pool, [1, 2], [0, 3])
    fails(ValueError, "width 48", table.search, query[1:])
    fails(ValueError, "k is -1", table.search, query, -1)
    os.truncate("floats.npy", 1000)
    fails(EOFError, "floats.npy ends before byte", table.lookup, [8000])
    assert table.call("memory_used") == used
assert table.call("memory_used") == 0

bits = rng.integers(0, 256, (100, 16), np.uint8)
np.save("bits.npy", bits)
with closing(Table(module, "bits.npy")) as table:
    distances = np.bitwise_count(bits ^ bits[9]).sum(1)
    hits = table.search(bits[9], 1000, "hamming")
    assert_array_equal(hits["id"], np.argsort(distances, stable=True))
    assert_array_equal(hits["score"], np.sort(distances))
    fails(TypeError, "float", table.search, query[:16], 1, "hamming")
print("checked")
