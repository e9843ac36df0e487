"""A table in a file. This is a whole host of wasm-gather.wasm: pip install wasmtime numpy."""

import os
from array import array
from io import FileIO
from pathlib import Path
from typing import Any

import numpy as np
import wasmtime
from numpy.typing import ArrayLike, DTypeLike, NDArray

MODES, METRICS = ["mean", "sum", "max"], ["cosine", "dot", "l2", "hamming"]
HIT = np.dtype([("id", "<i4"), ("score", "<f4")])


def int64s(values: ArrayLike) -> bytes:
    """Unlike a cast, this refuses numbers that are not integers."""
    return array("q", np.ravel(values).tolist()).tobytes()


class Table:
    """Each call reads only the bytes that it needs. A file's only tensor needs no `name`."""

    def __init__(self, module: str, path: str, name: str = "") -> None:
        self.store = wasmtime.Store()
        compiled = wasmtime.Module.from_file(self.store.engine, module)
        self.exports: Any = wasmtime.Instance(self.store, compiled, []).exports(self.store)
        self.call("_initialize")
        if "job_table_open" not in self.exports or self.call("abi_version") != 1:
            raise ValueError(f"{module} is not wasm-gather.wasm with version 1 of the ABI")
        self.path, self.parts, self.handle = Path(path), {0: FileIO(path)}, 0
        names, size = name.encode() + os.fsencode(self.path.name), os.path.getsize(path)
        try:
            facts = self.ask("open", names, "<i8", size, len(name.encode()))
        except BaseException:
            self.close()
            raise
        self.handle, self.rows, self.width = facts.tolist()

    def lookup(self, ids: ArrayLike) -> NDArray[Any]:
        rows = self.ask("lookup", int64s(ids), "<f4", self.handle)
        return rows.reshape(*np.shape(ids), self.width)

    def pool(self, ids: ArrayLike, offsets: Any = None, mode: str = "mean") -> NDArray[Any]:
        """A row for each bag. `offsets` says where each starts; else each row of `ids` is one."""
        count, length = np.atleast_2d(ids).shape
        starts = np.arange(count) * length if offsets is None else offsets
        request, bags = int64s(starts) + int64s(ids), np.size(starts)
        rows = self.ask("pool", request, "<f4", self.handle, bags, MODES.index(mode))
        return rows.reshape(bags, self.width)

    def search(self, query: ArrayLike, k: int = 10, metric: str = "cosine") -> NDArray[np.void]:
        request = bytes(
            np.ravel(query).tolist() if metric == "hamming" else np.asarray(query, "<f4")
        )
        return self.ask("search", request, HIT, self.handle, METRICS.index(metric), k)

    def close(self) -> None:
        self.call("tensor_release", self.handle)
        for file in self.parts.values():
            file.close()

    def ask(self, verb: str, request: bytes, record: DTypeLike, *args: int) -> NDArray[Any]:
        """Runs a job, reading each piece that it wants straight to the piece's address."""
        self.memory(self.get("request_buffer", len(request)))[: len(request)] = request
        job = self.get(f"job_table_{verb}", *args)
        try:
            while address := self.call("job_next", job):
                memory, pieces = self.memory(0), self.records(address, "4<i8").tolist()
                for part, offset, length, at in pieces:
                    if part not in self.parts:
                        name = self.text(self.get("job_table_part", job, part))
                        self.parts[part] = FileIO(self.path.parent / name)
                    file, into = self.parts[part], memory[at : at + length]
                    if offset < 0:  # the job wants the part's size
                        into[:] = int64s(file.seek(0, os.SEEK_END))
                    elif file.seek(offset) != offset or file.readinto(into) != length:
                        raise EOFError(f"{file.name} ends before byte {offset + length}")
                self.call("job_supply", job, 0, len(pieces))
            return self.records(self.get("job_finish", job, 0), record)
        finally:
            self.call("job_release", job)

    def call(self, name: str, *args: int) -> Any:
        return self.exports[name](self.store, *map(int, args))

    def get(self, name: str, *args: int) -> int:
        """Calls an export that gives 0 if it fails."""
        if result := self.call(name, *args):
            return int(result)
        raise ValueError(f"{self.path}: {self.text(self.call('error_message'))}")

    def memory(self, address: int) -> memoryview:
        """Linear memory from an address on. It is valid until a call that allocates."""
        whole = self.exports["memory"].get_buffer_ptr(self.store)
        return memoryview(whole).cast("B")[address & 0xFFFFFFFF :]

    def text(self, address: int) -> str:
        return self.memory(address)[:1024].tobytes().partition(b"\0")[0].decode(errors="replace")

    def records(self, address: int, record: DTypeLike) -> NDArray[Any]:
        """Copies a list: an int64 count, and so many records."""
        memory = self.memory(address)
        return np.frombuffer(memory, record, int.from_bytes(memory[:8], "little"), 8).copy()
