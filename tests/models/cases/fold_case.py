"""What a folding case is, and the list of them all."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from tflite_models import Model

CASES = {}
rng = np.random.default_rng(7)


@dataclass
class Expect:
    folded: int = 1
    skipped: tuple = ()  # a pattern for each reason
    error: tuple | None = None  # a code and a pattern
    pins: dict = field(default_factory=dict)
    allow_growth: bool = False
    saves: int | None = None  # at least so many bytes
    operators: list | None = None  # that are left in the first subgraph
    runs: bool = True  # LiteRT has kernels for the original
    reads_rows: bool = False  # its table is also looked up in the file, without folding
    check: Callable | None = None  # given the folded model
    raw: bytes | None = None  # the original, where it is not just the built model


def case(*variants):
    """Registers a function that fills in a model, once for each tuple of further arguments."""

    def register(function):
        for variant in variants or [()]:
            arguments = variant if isinstance(variant, tuple) else (variant,)
            model = Model()
            expect = function(model, model.main, *arguments) or Expect()
            expect.raw = expect.raw or model.bytes()
            name = " ".join([function.__name__.replace("_", " "), *map(str, arguments)])
            assert name not in CASES, name
            CASES[name] = expect

    return register


def floats(*shape):
    return rng.normal(size=shape).astype(np.float32)


def integers(dtype, *shape, low=0, high=100):
    return rng.integers(low, high, shape).astype(dtype)


def scales(*shape):
    return rng.uniform(0.01, 0.3, shape).astype(np.float32)


class Parsed:
    """A model, as LiteRT's schema reads it."""

    def __init__(self, raw):
        self.raw = raw
        self.root = schema.ModelT.InitFromPackedBuf(raw, 0)
        self.main = self.root.subgraphs[0]

    def buffer(self, index):
        buffer = self.root.buffers[index]
        if buffer.data is not None:
            return bytes(buffer.data)
        return self.raw[buffer.offset : buffer.offset + buffer.size]

    def tensor(self, name):
        (found,) = [tensor for tensor in self.main.tensors if tensor.name == name.encode()]
        return found

    def data(self, name):
        return self.buffer(self.tensor(name).buffer)

    def metadata(self):
        return {entry.name.decode(): self.buffer(entry.buffer) for entry in self.root.metadata}

    def operators(self):
        names = {code: name for name, code in vars(schema.BuiltinOperator).items()}
        codes = self.root.operatorCodes
        return [names[codes[operator.opcodeIndex].builtinCode] for operator in self.main.operators]


def same(actual, expected):
    np.testing.assert_equal(actual, expected)
