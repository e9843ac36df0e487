"""Tables in linear memory, by the exports for tensors and plans."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import wasmtime
from numpy.typing import NDArray

# In the order of their codes. NumPy has no bfloat16.
DTYPES = ["float32", "float64", "float16", "bfloat16", "complex64", "bool", "int64", "uint64"]
DTYPES += ["int32", "uint32", "int16", "uint16", "int8", "uint8"]
MEAN = 0


class GatherError(Exception):
    """Its arguments are the status and the message."""


class Library:
    def __init__(self, path: str) -> None:
        self.store = wasmtime.Store()
        module = wasmtime.Module.from_file(self.store.engine, path)
        self.exports: Any = wasmtime.Instance(self.store, module, []).exports(self.store)
        self.owned: list[tuple[str, int]] = []
        self.call("_initialize")

    def call(self, name: str, *args: int) -> Any:
        return self.exports[name](self.store, *args)

    def view(self, address: int, dtype: str, count: int) -> NDArray[Any]:
        """Linear memory itself: valid until the next call that may allocate."""
        memory = self.exports["memory"].get_buffer_ptr(self.store)
        return np.frombuffer(memory, dtype, count, address & 0xFFFFFFFF)

    def check(self, status: int) -> None:
        if status:
            text = self.view(self.call("error_message"), "uint8", 512).tobytes()
            raise GatherError(status, text.partition(b"\0")[0].decode(errors="replace"))

    def create(self, name: str, *args: int) -> int:
        """Calls an export that gives a handle."""
        handle: int = self.call(name, *args)
        self.check(0 if handle else self.call("error_status"))
        return handle

    def own(self, kind: str, name: str, *args: int) -> int:
        """The same, for a handle that is released when its scope ends."""
        handle = self.create(name, *args)
        self.owned.append((kind, handle))
        return handle

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer, self.owned = self.owned, []
        try:
            yield
        finally:
            for kind, handle in reversed(self.owned):
                self.call(f"{kind}_release", handle)
            self.owned = outer

    def array(self, tensor: int) -> NDArray[Any]:
        rank = self.call("tensor_rank", tensor)
        shape = self.view(self.call("tensor_shape", tensor), "int64", rank)
        dtype = DTYPES[self.call("tensor_dtype", tensor)]
        return self.view(self.call("tensor_data", tensor), dtype, int(shape.prod())).reshape(shape)

    def tensor(self, values: NDArray[Any]) -> int:
        self.view(self.call("shape_buffer"), "int64", 8)[: values.ndim] = values.shape
        tensor = self.own("tensor", "tensor_new", DTYPES.index(values.dtype.name), values.ndim)
        self.array(tensor)[...] = values
        return tensor


def pool_in_memory(wg: Library) -> None:
    table = wg.tensor(np.arange(12, dtype=np.float32).reshape(4, 3))
    ids = wg.tensor(np.zeros((1, 2), np.int32))  # one bag of two
    plan = wg.own("plan", "plan_embedding_bag", table, ids, 0, MEAN, 0, 0, 0)
    out = wg.own("tensor", "plan_new_result", plan)

    for request in [2, 0], [1, 4], [3, 3]:
        wg.array(ids)[0] = request
        try:
            wg.check(wg.call("plan_run", plan, out, ids, 0, 0))
            print(request, wg.array(out).tolist())
        except GatherError as error:
            print(request, error.args[1])
