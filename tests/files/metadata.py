"""Prints the metadata of the files that it is given, and saves each again with Python's safetensors."""

import json
import sys

import numpy as np
import safetensors.numpy

found = []
for path in sys.argv[1:]:
    with safetensors.safe_open(path, "numpy") as file:
        found.append(file.metadata())
    safetensors.numpy.save_file({"t": np.zeros(2, np.float32)}, f"{path}.python", found[-1])
print(json.dumps(found))
