"""`graph.py ROWS.npy OUT` builds the graph that hnswlib-wasm searches, with hnswlib's defaults.

It uses the native library, because the wasm build would take many minutes.
"""

import struct
import sys
from pathlib import Path

import hnswlib
import numpy as np

# The file's header holds values of type size_t, which has 32 bits in wasm.
NATIVE_HEADER = struct.Struct("<6QiI3QdQ")
WASM_HEADER = struct.Struct("<6IiI3IdI")

rows, out = np.load(sys.argv[1]), Path(sys.argv[2])
graph = hnswlib.Index("ip", rows.shape[1])
graph.init_index(len(rows))
graph.add_items(rows)
graph.save_index(str(out))
saved = out.read_bytes()
out.write_bytes(WASM_HEADER.pack(*NATIVE_HEADER.unpack_from(saved)) + saved[NATIVE_HEADER.size :])
