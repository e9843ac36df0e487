"""What a splitting case is, and the list of them all."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from fold_case import rng

CASES = {}
ROWS, WIDTH = 50, 48


@dataclass
class Expect:
    feeds: dict  # the original's inputs; with several signatures, all of theirs
    tables: tuple = ("float32",)  # the dtype of each that is taken out
    inputs: list | None = None  # of the split model
    operators: list | None = None  # that are left in its first graph
    skipped: tuple = ()  # a pattern for each reason
    error: tuple | None = None  # a code and a pattern
    options: dict = field(default_factory=lambda: {"minBytes": 400})
    split: list | None = None  # the whole report
    runs: bool = True
    check: Callable | None = None  # given the split model's bytes
    opens_alike: bool = True  # opening the original gives the values of the split tables
    raw: bytes | None = None  # the original, where it is not just the built model


def skipped(feeds, *reasons, **more):
    return Expect(feeds, tables=(), skipped=reasons, **more)


def cases_of(kind, new_model):
    """Gives a decorator for functions that fill in a model, once for each tuple of arguments."""

    def case(*variants):
        def register(function):
            for variant in variants or [()]:
                arguments = variant if isinstance(variant, tuple) else (variant,)
                model = new_model()
                expect = function(model, model.main, *arguments)
                expect.raw = expect.raw or model.bytes()
                name = " ".join([kind, function.__name__.replace("_", " "), *map(str, arguments)])
                assert name not in CASES, name
                CASES[name] = expect
            return function

        return register

    return case


def some_ids(*shape, dtype="int64", negative=False):
    """They include the first and the last row."""
    ids = rng.integers(-ROWS if negative else 0, ROWS, shape)
    ids.flat[:2] = [-1 if negative else ROWS - 1, -ROWS if negative else 0][: ids.size]
    return np.asarray(ids, dtype)
