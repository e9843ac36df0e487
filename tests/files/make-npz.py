"""Writes .npz files into the current folder, and prints what NumPy reads from each."""

import io
import json
import os
import shutil
import zipfile

import numpy as np

random = np.random.default_rng(5)


def floats(*shape):
    return random.standard_normal(shape, np.float32)


class Pipe(io.RawIOBase):
    """A stream that cannot seek, for which zipfile writes each member's sizes after its data."""

    def __init__(self, file):
        self.write = file.write


class Sparse(io.FileIO):
    """A file that takes no disk space for long runs of zeros."""

    def write(self, data):
        if len(data) < 1 << 20 or np.frombuffer(data, np.uint8).max():
            return super().write(data)
        self.seek(len(data), os.SEEK_CUR)
        return len(data)


def describe(name, array):
    entry = {"name": name, "shape": array.shape, "dtype": array.dtype.name}
    if name in UNSUPPORTED:
        return {**entry, "dtype": None, "lacks": UNSUPPORTED[name]}
    return {**entry, "values": array.ravel().tolist()}


def listing(path):
    with np.load(path, allow_pickle=True, max_header_size=1 << 20) as file:
        return [describe(name, file[name]) for name in file if name != "notes.txt"]


UNSUPPORTED = {
    "words": "type U5; from .npz we read .*float32",
    "objects": "pickled objects",
    "fields": "a structured type",
    "dates": "type M8",
}
table = floats(300, 40)
arrays = {
    "table": table,
    "fields": np.zeros(2, [(f"größe🙂{i}", "<f4") for i in range(300)]),  # a long header
    "words": np.array(["one", "three"]),
    "objects": np.array([None, 1], object),
    "dates": np.array(["2020-01-01"], "M8[D]"),
    "größe/名前🙂": floats(3, 2).astype(np.float16),
    "x.npy": np.asfortranarray(floats(5, 3)),
    "data.pkl": np.arange(12, dtype=">i2").reshape(4, 3),
    "": np.float64(2.5),
    "empty": floats(0, 4),
    "n" * 5000: np.eye(3, dtype=bool),
}
np.savez("mixed.npz", **arrays)
with open("piped.npz", "wb") as out:
    np.savez(Pipe(out), **arrays)
np.savez("unnamed.npz", floats(2, 2), np.arange(3))
np.savez("nothing.npz")
np.savez("long-name.npz", **{"n" * 40000: floats(2, 2)})

# What other programs do to an archive.
shutil.copy("unnamed.npz", "annotated.npz")
with zipfile.ZipFile("annotated.npz", "a") as archive:
    archive.writestr("notes.txt", "some text", zipfile.ZIP_DEFLATED)
    archive.comment = b"c" * 65535
# With so low a limit, zipfile gives a small archive every Zip64 field.
limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 0
np.savez("zip64.npz", a=floats(3, 2), b=floats(4, 2))
zipfile.ZIP64_LIMIT = limit
listings = {path: listing(path) for path in sorted(os.listdir()) if path.endswith(".npz")}

np.savez("one.npz", table=table)
np.save("one.npy", table)
np.savez_compressed("compressed.npz", table=table)
np.savez("layers.npz", **{f"layer{i}": np.full((100, 40), i, np.float32) for i in range(60)})
np.savez("many.npz", *np.arange(66000 * 256, dtype=np.int32).reshape(-1, 1, 256))
with zipfile.ZipFile("other.zip", "w") as archive:
    archive.writestr("config.json", "{}")

codes = random.integers(-127, 128, (300, 40), np.int8)
scale = np.abs(floats(300))
np.savez("quantised.npz", codes=codes, scale=scale)

# One member is over 4 GiB, and so the next starts past that.
vast = np.zeros((1_050_000, 1024), np.float32)
vast[-1] = floats(1024)
with Sparse("vast.npz", "w") as out:
    np.savez(out, vast=vast, after=table)

print(
    json.dumps(
        {
            "listings": listings,
            "rows": table[[299, 0]].ravel().tolist(),
            "sum": table[[299, 0]].sum(0).tolist(),
            "nearest": np.argsort(-(table @ table[7]))[:5].tolist(),
            "decoded": (codes * scale[:, None])[[299, 0]].ravel().tolist(),
            "lastOfVast": vast[-1].tolist(),
        }
    )
)
